"""The floor round the robot that a sensor has shown to be there."""

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Mask, Points

CELL = 0.1  # m
SIZE = 128  # cells along each axis; a place is forgotten when one 12.8 m away is seen


class SeenFloor:
    """Cells in `odom`, in a table of fixed size that wraps round."""

    def __init__(self) -> None:
        self._cells = np.full(SIZE * SIZE, np.nan, complex)

    def add(self, points: Points) -> None:
        """Take returns from the floor, in m."""
        slots, cells = _slots(points)
        self._cells[slots] = cells

    def holds(self, points: Points) -> Mask:
        """Which of those places have been seen."""
        slots, cells = _slots(points)
        return np.asarray(self._cells[slots] == cells)


def _slots(points: Points) -> tuple[NDArray[np.intp], Points]:
    x, y = np.floor(points.real / CELL), np.floor(points.imag / CELL)
    return x.astype(np.intp) % SIZE * SIZE + y.astype(np.intp) % SIZE, x + 1j * y
