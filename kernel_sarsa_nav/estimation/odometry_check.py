"""Whether odometry is finite, fresh and continuous. No stamp is compared with a clock."""

from math import isfinite

from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.jumps import clock_jumped, pose_jump
from kernel_sarsa_nav.core.records import MAX_SPEED, TICK, Cause, Fault, Odometry

MIN_TIME_STEP = 0.75 * TICK  # s; a run of shorter steps would exceed the acceleration limits
HASTY_TICKS = 4  # such steps in a row; thinning odometry of any rate gives two at most
HOLD_TICKS = 10  # a jump is over at once, so its fault lasts this long and the base does not jerk
FARTHEST = 1e12  # m or rad; beyond it, differences are rounding

NOT_FINITE = Fault(Cause.NOT_FINITE, "the odometry is not finite or is out of range")
STALE = Fault(Cause.STALE, "no fresh odometry: its stamp has stopped")


class OdometryCheck:
    """Compares each sample with the last usable one.

    Attributes:
        last: The last usable sample.
        usable: Whether the latest sample was finite and had a new stamp.
        jumped: Whether its pose, or its time, was out of line with the one before.
        displaced: Whether its pose was.
    """

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self.last: Odometry | None = None
        self.usable = self.jumped = self.displaced = False
        self._jump: Fault | None = None
        self._hasty = self._hold = 0

    def check(self, odometry: Odometry, missed: int = 0) -> Fault | None:
        """Take a tick's sample, `missed` ticks after the one that should have followed `last`."""
        time, x, y, yaw, v, omega = odometry
        last, self.usable, self.jumped = self.last, False, False
        self.displaced = False
        sane = isfinite(time) and abs(x) + abs(y) + abs(yaw) < FARTHEST
        if not (sane and abs(v) <= MAX_SPEED and abs(omega) <= MAX_SPEED):
            return NOT_FINITE
        if last is not None and time == last.time:
            return STALE
        self.last, self.usable = odometry, True
        if last is not None and (jump := self._find_jump(last, odometry, missed)):
            self._jump, self._hold, self.jumped = jump, HOLD_TICKS + 1, True
            self.displaced = pose_jump(last, odometry, self._settings, missed) is not None
        if not self._hold:
            return None
        self._hold -= 1
        return self._jump

    def _find_jump(self, last: Odometry, odometry: Odometry, missed: int) -> Fault | None:
        dt = odometry.time - last.time
        if clock_jumped(last, odometry, missed):
            return Fault(Cause.TIME_JUMP, f"the odometry's time jumped by {dt:+.2f} s")
        self._hasty = self._hasty + 1 if dt < MIN_TIME_STEP else 0
        if self._hasty >= HASTY_TICKS:
            return Fault(Cause.TIME_JUMP, f"the steps come too fast; make one every {TICK} s")
        if jump := pose_jump(last, odometry, self._settings, missed):
            moved, turned = jump
            return Fault(Cause.POSE_JUMP, f"the pose jumped by {moved:.2f} m and {turned:.2f} rad")
        return None
