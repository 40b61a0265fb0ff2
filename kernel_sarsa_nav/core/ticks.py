"""Which odometry samples are control ticks. Only stamps count, so any clock will do."""

import math

from kernel_sarsa_nav.core.records import TICK


class Ticker:
    """Thins odometry of 10 Hz or more to one sample a tick, on average exactly."""

    def __init__(self) -> None:
        self.last_tick = -math.inf  # s
        self._last_sample = -math.inf
        self._due = -math.inf

    def is_tick(self, stamp: float) -> bool:
        """A repeated stamp is never a tick; a jump back always is, so that the guard sees it."""
        gap, self._last_sample = stamp - self._last_sample, stamp
        if stamp < self.last_tick or gap > 0.9 * TICK:
            self._due = stamp + TICK
        elif gap > 0 and stamp + gap / 2 >= self._due:  # nearer than the next sample will be
            self._due += TICK
        else:
            return False
        self.last_tick = stamp
        return True
