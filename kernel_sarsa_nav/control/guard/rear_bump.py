"""A robot that reverses blind learns of what is behind it only by being held."""

from kernel_sarsa_nav.core.records import TICK

LONGEST_PUSH = 0.15  # m that it has been told to reverse, and has not
STILL, MOVING = 0.02, 0.04  # m/s
MEMORY = 60.0  # s after which whoever it was may have gone


class RearBump:
    """Call `update` once a tick."""

    def __init__(self) -> None:
        self._pushed = self._time_left = 0.0

    @property
    def felt(self) -> bool:
        """Whether it has lately been held while reversing, and has not driven on since."""
        return self._time_left > 0

    def update(self, expected: float, speed: float) -> None:
        """Take the metres ahead that the commands should have moved it, and its speed in m/s."""
        self._time_left = 0.0 if speed > MOVING else self._time_left - TICK
        self._pushed = self._pushed - expected if expected < 0 and abs(speed) < STILL else 0.0
        if self._pushed > LONGEST_PUSH:
            self._pushed, self._time_left = 0.0, MEMORY
