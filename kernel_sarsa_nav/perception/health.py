"""Whether one sensor can be relied on."""

from kernel_sarsa_nav.core.records import TICK, Fault
from kernel_sarsa_nav.estimation.motion_estimator import HISTORY

MAX_UNSEEN = 0.3  # m driven without a usable reading, which stops a fast robot before the timeout
RECOVERY_TICKS = 5  # with a usable one, in a row, which show that a fault has gone
SLOWEST = 3  # ticks from one reading to the next; a longer gap is an outage
LATEST = (HISTORY - 0.5) * TICK  # s; the robot no longer knows where it was before that
OTHER_CLOCK = 60.0  # s; no reading is as late as this

TOO_LATE = f"its stamps are over {LATEST:.1f} s behind the odometry's"


class SensorHealth:
    """Call `note` once a tick.

    Args:
        silent: The fault for a sensor from which nothing comes.
        timeout: The seconds without a usable reading that are a fault.
        same_clock: Whether it shares the odometry's clock. If not, that is found out.

    Attributes:
        fault: Why the sensor cannot be relied on. It begins as `silent`.
    """

    def __init__(self, silent: Fault, timeout: float, same_clock: bool = False) -> None:
        self._same_clock = same_clock
        self.fault: Fault | None = silent
        self._silent = self._trouble = silent
        self._timeout, self._has_seen = round(timeout / TICK), False
        self._age = self._owed = 0  # ticks since a usable reading; and until a fault is over
        self._unseen = 0.0  # m driven since that reading

    @property
    def seeing(self) -> bool:
        """Whether it has no fault, and has not missed a reading."""
        return self.fault is None and self._age < SLOWEST

    def is_late(self, age: float) -> bool:
        """Whether a reading, stamped `age` s before the odometry, is too old to be placed."""
        self._same_clock |= abs(age) < LATEST
        return self._same_clock and LATEST < age < OTHER_CLOCK

    def note(self, trouble: Fault | None, step: float) -> None:
        """Take what was wrong with the tick's reading, if anything, and the metres driven."""
        if trouble is None:
            self._has_seen, self._trouble, self._age, self._unseen = True, self._silent, 0, 0.0
            self._owed = max(self._owed - 1, 0)
            if not self._owed:
                self.fault = None
            return
        self._age, self._unseen = self._age + 1, self._unseen + step
        if trouble != self._silent:
            self._trouble = trouble
        lapsed = self._age >= self._timeout or self._unseen > MAX_UNSEEN
        if lapsed or (self.fault is not None and trouble != self._silent):
            self.fault = self._trouble
            self._owed = RECOVERY_TICKS if self._has_seen else 0
