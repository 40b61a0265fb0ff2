"""A map's walls as the laser meets them: surfaces that face the floor, and that stop beams."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Mask, Points
from kernel_sarsa_nav.core.grid import OCCUPIED, UNKNOWN, OccupancyGrid

SMOOTHING = 0.075  # m, or 1.5 cells if that is more, over which a wall's direction is averaged
NEIGHBOURS = 3  # nearest faces, of which the first that is turned to the laser is taken
REACH = 0.4  # m within which a return is paired with a face
GREY_WALLS = 2.0  # frontier over occupied faces, from which the frontier is taken to stop beams
FAR_AWAY = 1e6  # m
SIDES = (1, 1j, -1, -1j)  # of a cell, with columns along the real axis


class WallMap:
    """The faces of a grid's occupied cells, and the frontier between floor and unknown space.

    A mapper leaves many a wall grey, so a return may come from the frontier too. Everything is
    in the map frame, in m.

    Attributes:
        grid: The map.
        faces: Their midpoints.
        frontier: Which of them are not those of an occupied cell.
    """

    def __init__(self, grid: OccupancyGrid) -> None:
        self.grid, self._corner = grid, complex(grid.origin.x, grid.origin.y)
        self._cell = cmath.rect(grid.resolution, grid.origin.yaw)
        occupied, smoothing = grid.occupied, min(max(SMOOTHING / grid.resolution, 1.5), 3.0)
        not_floor = ~grid.free
        walls = _faces(occupied, occupied, smoothing)
        frontier = _faces(not_floor & ~occupied, not_floor, smoothing)
        faces, normals = np.hstack([walls, frontier])
        self.frontier = np.arange(len(faces)) >= walls.shape[1]
        self._grey_walls = frontier.shape[1] > GREY_WALLS * walls.shape[1]
        self._first_frontier = walls.shape[1]
        self.faces: Points = self._corner + self._cell * faces
        # The tree gives the index after the last for a face that it does not find.
        self._points = np.append(self.faces, FAR_AWAY * (1 + 1j) + self._corner)
        self._normals = np.append(normals * self._cell / grid.resolution, 1.0)
        self._tree = cKDTree(self.faces.view(float).reshape(-1, 2), balanced_tree=False)

    def pair(self, points: Points, beams: Points) -> tuple[Points, Points, Mask]:
        """Pair each return with the nearest face that its beam, a unit vector, could hit.

        Returns its offset from the face, which is huge if there is none, the face's normal, and
        whether the face is that of an occupied cell.
        """
        first = self._facing(points, beams)
        if (behind := first == len(self.faces)).any():  # past a thin wall, its back is nearer
            pulled = points[behind] - REACH / 2 * beams[behind]
            first[behind] = self._facing(pulled, beams[behind])
        return points - self._points[first], self._normals[first], first < self._first_frontier

    def cast(self, origins: Points, beams: Points, reach: float, grey_too: bool) -> Array:
        """How far beams go before they enter a wall; inf for none within `reach`.

        With `grey_too`, unknown space is a wall on a map whose walls are mostly left grey.
        """
        steps = np.arange(0.0, reach, 0.7 * max(self.grid.resolution, 0.04))
        along = beams / self._cell
        cells = ((origins - self._corner) / self._cell)[:, None] + along[:, None] * steps
        height, width = self.grid.data.shape
        rows, columns = cells.imag, cells.real
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        index = rows.astype(np.intp) * width + columns.astype(np.intp)
        values = self.grid.data.take(index, mode="clip")
        solid = inside & (
            (values >= OCCUPIED) | ((grey_too and self._grey_walls) & (values == UNKNOWN))
        )
        return np.where(solid.any(axis=1), steps[solid.argmax(axis=1)], np.inf)

    def is_floor(self, point: complex) -> bool:
        """Whether the map calls `point` free."""
        cell, (height, width) = (point - self._corner) / self._cell, self.grid.data.shape
        inside = 0 <= cell.imag < height and 0 <= cell.real < width
        return inside and bool(UNKNOWN < self.grid.data[int(cell.imag), int(cell.real)] < OCCUPIED)

    def clearance(self, point: complex) -> float:
        """The distance from `point` to the nearest wall."""
        return float(self._tree.query((point.real, point.imag))[0])

    def are_near(self, points: Points, reach: float) -> Mask:
        """Which points have a wall within `reach`."""
        pairs = points.view(float).reshape(-1, 2)
        return np.isfinite(self._tree.query(pairs, distance_upper_bound=reach)[0])

    def _facing(self, points: Points, beams: Points) -> NDArray[np.intp]:
        pairs = points.view(float).reshape(-1, 2)
        near = self._tree.query(pairs, NEIGHBOURS, distance_upper_bound=REACH)[1]
        facing = (self._normals[near] * beams.conj()[:, None]).real < 0
        first = near[np.arange(len(near)), facing.argmax(axis=1)]
        return np.where(facing.any(axis=1), first, len(self.faces))


def _faces(cells: Mask, solids: Mask, smoothing: float) -> Points:
    """(2, n) midpoints, in cells, and normals of the faces of `cells` that no solid one covers.

    The normals point away from all solid cells nearby. A grid draws a slanting wall as stairs,
    whose own normals would seem to fix a place along it.
    """
    pad = math.ceil(2 * smoothing) + 1
    width = cells.shape[1] + 2 * pad
    own, solid = np.pad(cells, pad).ravel(), np.pad(solids, pad).ravel()
    inside = np.pad(~solids, pad).ravel()
    steps = (int(side.real + side.imag * width) for side in SIDES)
    opened = [np.flatnonzero(np.roll(own, step) & inside) for step in steps]
    floor, sides = np.concatenate(opened), np.repeat(SIDES, [len(each) for each in opened])

    away = np.zeros(len(floor), complex)
    for row, column in np.mgrid[1 - pad : pad, 1 - pad : pad].reshape(2, -1).T.tolist():
        offset = complex(column, row)
        weight = math.exp(-((abs(offset) / smoothing) ** 2) / 2)
        away[solid[floor + row * width + column]] -= weight * offset
    away = np.where((away * sides.conj()).real > 0.05 * np.abs(away), away, sides)
    rows, columns = np.divmod(floor, width)
    centres = columns - pad + 0.5 + 1j * (rows - pad + 0.5)
    return np.array([centres - sides / 2, away / np.abs(away)])
