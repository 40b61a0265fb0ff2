"""Whether one sensor can be relied on."""

from kernel_sarsa_nav.core.records import TICK, Fault

MAX_UNSEEN = 0.3  # m driven without a usable reading, which stops a fast robot before the timeout
RECOVERY_TICKS = 5  # with a usable one, in a row, which show that a fault has gone
SLOWEST = 3  # ticks from one reading to the next; a longer gap is an outage


class SensorHealth:
    """Call `note` once a tick.

    Args:
        silent: The fault for a sensor from which nothing comes.
        timeout: The seconds without a usable reading that are a fault.

    Attributes:
        fault: Why the sensor cannot be relied on. It begins as `silent`.
    """

    def __init__(self, silent: Fault, timeout: float) -> None:
        self.fault: Fault | None = silent
        self._silent = self._trouble = silent
        self._timeout, self._has_seen = round(timeout / TICK), False
        self._age = self._owed = 0  # ticks since a usable reading; and until a fault is over
        self._unseen = 0.0  # m driven since that reading

    @property
    def seeing(self) -> bool:
        """Whether it has no fault, and has not missed a reading."""
        return self.fault is None and self._age < SLOWEST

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
