"""A robot that reverses blind learns of what is behind it only by being held."""

from kernel_sarsa_nav.core.records import TICK

LONGEST_PUSH = 0.15  # m that it has been told to reverse, and has not
SLUGGISH = 0.5  # share of the expected motion, at which a base still counts as free
DRIVEN_ON = 0.1  # m
MEMORY = 60.0  # s after which whoever it was may have gone


class RearBump:
    """Call `update` once a tick. It sums distances, so noise in the speed does not matter."""

    def __init__(self) -> None:
        self._shortfall = self._driven = self._time_left = 0.0

    @property
    def felt(self) -> bool:
        """Whether it has lately been held while reversing, and has not driven on since."""
        return self._time_left > 0

    def update(self, expected: float, speed: float) -> None:
        """Take the metres ahead that the commands should have moved it, and its speed in m/s."""
        self._driven += speed * TICK
        self._time_left = 0.0 if self._driven > DRIVEN_ON else self._time_left - TICK
        shortfall = self._shortfall + speed * TICK - SLUGGISH * expected
        self._shortfall = max(shortfall, 0.0) if expected < -1e-3 else 0.0
        if self._shortfall > SLUGGISH * LONGEST_PUSH:
            self._shortfall, self._driven, self._time_left = 0.0, 0.0, MEMORY
