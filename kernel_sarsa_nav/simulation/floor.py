"""Where on a map a robot has room, and which parts of that are joined."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.grid import OccupancyGrid

CELL = 0.1  # m; finer maps are coarsened to about this
NEIGHBOURS = np.ones((3, 3))


class Floor:
    """The free floor of `grid`, for a robot that needs `half_width` metres to either side."""

    def __init__(self, grid: OccupancyGrid, half_width: float) -> None:
        step = max(int(CELL / grid.resolution + 1e-6), 1)
        fine = np.pad(grid.free, [(0, -size % step) for size in grid.data.shape])
        free = np.asarray(fine.reshape(len(fine) // step, step, -1, step).all(axis=(1, 3)))
        self._grid = OccupancyGrid(free.view(np.int8), step * grid.resolution, grid.origin)
        cells_away = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1]
        self._room = (cells_away - 0.5) * self._grid.resolution
        self._half_width = half_width

    def room(self, points: ArrayLike) -> Array:
        """Metres from (…, 2) points to the nearest cell that is not free."""
        return self._values(self._room, points)

    def regions(self, points: ArrayLike, discs: Iterable[ArrayLike] = ()) -> NDArray[np.intp]:
        """A number for each of (N, 2) points: the same where the robot can drive between them.

        It is 0 where the robot does not fit. `discs` of x, y and radius in m stand in the way.
        """
        return self._values(self._labels(discs), points)

    def places(self, room: float, joined_to: ArrayLike | None = None) -> Array:
        """(N, 2) points with `room` metres round them, roomiest first.

        They can be reached from the point `joined_to`, or else lie in the largest region.
        """
        labels = self._labels(())
        sizes = np.bincount(labels.ravel(), minlength=2)
        label = 1 + sizes[1:].argmax() if joined_to is None else self._values(labels, joined_to)
        rows, columns = np.nonzero((labels == label) & (labels > 0) & (self._room >= room))
        order = np.argsort(-self._room[rows, columns], kind="stable")
        return self._grid.centres(rows[order], columns[order])

    def _labels(self, discs: Iterable[ArrayLike]) -> NDArray[np.intp]:
        passable = self._room >= self._half_width
        for disc in map(np.asarray, discs):
            reach = disc[2] + self._half_width
            span = math.ceil(reach / self._grid.resolution) + 1
            row, column = self._grid.cells(disc[:2])
            rows, columns = np.mgrid[row - span : row + span + 1, column - span : column + span + 1]
            rows, columns = rows.clip(0, len(passable) - 1), columns.clip(0, passable.shape[1] - 1)
            near = np.linalg.norm(self._grid.centres(rows, columns) - disc[:2], axis=-1) < reach
            passable[rows[near], columns[near]] = False
        return ndimage.label(passable, NEIGHBOURS)[0]

    def _values(self, cells: NDArray, points: ArrayLike) -> NDArray:
        """The cells under (…, 2) points, and 0 off the map."""
        rows, columns = self._grid.cells(points)
        inside = rows.clip(0, len(cells) - 1), columns.clip(0, cells.shape[1] - 1)
        return np.where((inside[0] == rows) & (inside[1] == columns), cells[inside], 0)
