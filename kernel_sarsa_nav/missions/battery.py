"""What is known of the battery: its level, and how far that will take the robot."""

import math
from collections import deque
from numbers import Real
from statistics import median

SURELY_PERCENT = 1.5  # no share is higher, though some drivers give a full battery as 1.1
STEP = 0.01  # of a full battery; each such drop gives one estimate of the range
RECHARGED = 0.05  # of a full battery; a smaller rise is noise, or the cells' recovery at rest
DIP = 0.2  # of a full battery; no true level falls and rises by this much in three readings
STEPS_NEEDED, STEPS_KEPT = 5, 30
LEAST_DRIVE = 0.1  # m; a step with less was spent standing, and says nothing of the range


class Battery:
    """Takes readings and the distance driven.

    Attributes:
        level: The latest share of a full battery, from 0 to 1; None before the first.
        silence: Seconds since the latest reading.
    """

    def __init__(self) -> None:
        self.level: float | None = None
        self.silence, self._levels = 0.0, deque([math.inf] * 3, maxlen=3)  # the latest readings
        self._in_percent = False  # the last reading was, as a TurtleBot3's are
        self._mark, self._driven = -math.inf, 0.0  # the level at the last step, and m since
        self._ranges: deque[float] = deque(maxlen=STEPS_KEPT)  # m on a full battery

    @property
    def dipped(self) -> bool:
        """Whether the reading before the latest was false, being far below both its neighbours."""
        earlier, middle, latest = self._levels
        return min(earlier, latest) > middle + DIP

    def update(self, reading: object, elapsed: float, driven: float) -> None:
        """Take a tick of `elapsed` s and `driven` m. What is no level counts as no reading."""
        self.silence, self._driven = self.silence + elapsed, self._driven + driven
        if not (isinstance(reading, Real) and 0 <= float(reading) <= 100 * SURELY_PERCENT):
            return
        nearly_empty = self._in_percent and (self.level or 0.0) < 2 * SURELY_PERCENT / 100
        self._in_percent = float(reading) > SURELY_PERCENT or nearly_empty
        level = min(float(reading) / (100 if self._in_percent else 1), 1.0)
        self._levels.append(level)
        self.level, self.silence, drop = level, 0.0, self._mark - level
        if drop >= STEP and self._driven > LEAST_DRIVE:
            self._ranges.append(self._driven / drop)
        if not -RECHARGED < drop < STEP:
            self._mark, self._driven = level, 0.0

    def cost_of(self, distance: float) -> float:
        """The share of a full battery that so many metres take; 0 until that has been seen."""
        return distance / median(self._ranges) if len(self._ranges) >= STEPS_NEEDED else 0.0
