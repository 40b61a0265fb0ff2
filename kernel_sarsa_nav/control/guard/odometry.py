"""The rule for single odometry samples. It counts ticks, and compares no stamp with a clock."""

from math import isfinite

from kernel_sarsa_nav.control.guard.states import Fault, GuardEvent
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.jumps import clock_jumped, pose_jump
from kernel_sarsa_nav.core.records import MAX_SPEED, TICK, Cause, Odometry

MIN_TIME_STEP = 0.75 * TICK  # s; a run of shorter steps would exceed the acceleration limits
HASTY_TICKS = 4  # such steps in a row; thinning odometry of any rate gives two at most


class OdometryWatch:
    """Finds samples that are not finite, not fresh, or not continuous with the last good one.

    Attributes:
        missed: Ticks in a row without a fresh, finite sample.
    """

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._last: Odometry | None = None
        self._hasty = 0
        self.missed = 0

    def miss(self, what: str) -> Fault:
        """Take a tick in which `what` did not come."""
        self.missed += 1
        return Fault(Cause.STALE, f"no fresh {what}")

    def check(self, odometry: Odometry) -> Fault | None:
        """Take a tick's sample."""
        time, x, y, yaw, v, omega = odometry
        if not (isfinite(time + x + y + yaw) and abs(v) <= MAX_SPEED and abs(omega) <= MAX_SPEED):
            self.missed += 1
            return Fault(Cause.NOT_FINITE, "the odometry is not finite or is out of range")
        last = self._last
        if last is not None and time == last.time:
            return self.miss("odometry: its stamp has stopped")
        missed, self.missed, self._last = self.missed, 0, odometry
        if last is None:
            return None
        dt = time - last.time
        if clock_jumped(last, odometry, missed):
            return _jump(Cause.TIME_JUMP, f"the odometry's time jumped by {dt:+.2f} s")
        self._hasty = self._hasty + 1 if dt < MIN_TIME_STEP else 0
        if self._hasty >= HASTY_TICKS:
            return _jump(Cause.TIME_JUMP, f"the steps come too fast; make one every {TICK} s")
        if jump := pose_jump(last, odometry, self._settings, missed):
            moved, turned = jump
            return _jump(Cause.POSE_JUMP, f"the pose jumped by {moved:.2f} m and {turned:.2f} rad")
        return None


def _jump(cause: Cause, reason: str) -> Fault:
    return Fault(cause, reason, GuardEvent.JUMP)
