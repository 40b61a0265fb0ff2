"""Notices a driver that sends one reading again and again, under new stamps."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array

REPEATED = "the same one is sent again and again"


class RepetitionCheck:
    """For one sensor. A simulated one without noise may repeat itself, and is not stuck."""

    def __init__(self) -> None:
        self._bytes, self._repeats = b"", False

    def is_stuck(self, ranges: Array, moving: bool) -> bool:
        """Take a reading's ranges, in the order of its rays, and whether the sensor moves."""
        before, self._bytes = self._bytes, ranges.tobytes()
        self._repeats = self._bytes == before and (moving or self._repeats)
        return self._repeats and _is_noisy(ranges)


def _is_noisy(ranges: Array) -> bool:
    """Whether the ranges zigzag, so that no second reading could be the same to the last digit."""
    bends = np.diff(ranges[np.isfinite(ranges)], 2)
    return bool(np.count_nonzero(bends[1:] * bends[:-1] < -1e-8) > len(ranges) / 8)
