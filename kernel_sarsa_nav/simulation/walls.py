"""What never moves in a simulated world: walls and posts.

A point is the complex number x + iy, so that turning many points is one multiplication. A face
is one side of a wall: a pair of points that runs anticlockwise round whoever can see it.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.grid import OCCUPIED, OccupancyGrid

Points = NDArray[np.complex128]

SLACK = 0.5  # m that a query may move before its neighbourhood is gathered again
CLEARING = 1.5  # m within which the nearest wall is looked for, at least


class Walls:
    """Straight walls and round posts.

    Args:
        segments: (N, 4) x0, y0, x1, y1 in m: walls of no thickness.
        posts: (M, 3) x, y and radius in m.
        grid: A map, whose occupied cells are solid. Unknown cells are open floor.
    """

    def __init__(
        self, segments: ArrayLike = (), posts: ArrayLike = (), grid: OccupancyGrid | None = None
    ) -> None:
        ends = as_complex(np.reshape(segments, (-1, 2, 2)))
        ends = ends[ends[:, 0] != ends[:, 1]].T
        outlines = [] if grid is None else [_outline(grid)]
        self.faces: Points = np.hstack([ends, ends[::-1], *outlines])  # (2, F) starts and ends
        self.posts: Array = np.asarray(posts, dtype=float).reshape(-1, 3)
        self.grid = grid
        self._clearing = (0j, 0.0)  # the centre and radius of a circle that is known to be empty
        self._neighbourhoods: dict[float, tuple[complex, Points, Array]] = {}

    def contain(self, x: float, y: float) -> bool:
        """Whether the point, in m, lies in an occupied cell of the map."""
        return self.grid is not None and bool(self.grid.values_at((x, y)) >= OCCUPIED)

    def are_beyond(self, point: complex, reach: float) -> bool:
        """Whether every wall and post is further than `reach` metres from `point`."""
        centre, room = self._clearing
        if room - abs(point - centre) <= reach:
            limit = max(reach, CLEARING) + SLACK
            faces, posts = self.near(point, math.ceil(limit))
            room = distances_to_faces(point, faces).min(initial=limit)
            if len(posts):
                room = distances_to_discs(point, posts).min(initial=room)
            self._clearing = centre, room = point, float(room)
        return room - abs(point - centre) > reach

    def near(self, point: complex, reach: float) -> tuple[Points, Array]:
        """The faces and posts within `reach` metres of `point`, and some beyond.

        Faces that are turned away from everywhere near `point` are left out.
        """
        known = self._neighbourhoods.get(reach)
        if known is None or abs(point - known[0]) > SLACK:
            faces = self.faces[:, distances_to_faces(point, self.faces) < reach + SLACK]
            along = faces[1] - faces[0]
            in_front = ((point - faces[0]) * along.conj()).imag / np.abs(along)
            posts = self.posts[distances_to_discs(point, self.posts) < reach + SLACK]
            faces = np.ascontiguousarray(faces[:, in_front > -SLACK])
            known = self._neighbourhoods[reach] = point, faces, posts
        return known[1:]


def distances_to_faces(point: complex | Points, faces: Points) -> Array:
    """(F,) m from a point to each of (2, F) faces; (…, F) from (…, 1) points."""
    offset, along = point - faces[0], faces[1] - faces[0]
    share = np.minimum(np.maximum((offset / along).real, 0.0), 1.0)
    return np.abs(offset - share * along)


def distances_to_discs(point: complex, discs: Array) -> Array:
    """(M,) m from a point to the rim of each of (M, 3) discs; negative inside."""
    return np.hypot(discs[:, 0] - point.real, discs[:, 1] - point.imag) - discs[:, 2]


def runs(cells: NDArray[np.bool_]) -> tuple[NDArray[np.intp], ...]:
    """The row, first column and column after the last of each unbroken run along a row."""
    rows, columns = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    return rows[::2], columns[::2], columns[1::2]


def _outline(grid: OccupancyGrid) -> Points:
    """(2, F) faces between occupied cells and the others, each as long as it runs straight."""
    solid = np.pad(grid.occupied, 1)
    below, above = solid[:-1, 1:-1], solid[1:, 1:-1]
    left, right = solid[1:-1, :-1].T, solid[1:-1, 1:].T
    faces = []
    for edges, along, across, direction in (
        (below & ~above, 1, 1j, 1),
        (above & ~below, 1, 1j, -1),
        (right & ~left, 1j, 1, 1),
        (left & ~right, 1j, 1, -1),
    ):
        line, *ends = runs(edges)
        faces.append((line * across + np.array(ends) * along)[::direction])
    x, y, yaw = grid.origin
    return complex(x, y) + np.hstack(faces) * grid.resolution * np.exp(1j * yaw)
