"""Finds the places on a map that a view may have been seen from, by correlation.

The score of a place is Σᵢ L(x + R(θ) pᵢ), where L is a coarse image that is bright at walls. For
one heading, the scores of a whole block of places are a sum of shifted windows of L.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED
from kernel_sarsa_nav.estimation.wall_map import WallMap

CELL, TURN = 0.15, 0.035  # m and rad between the places that are tried
REACH = 12.0  # m; farther returns move by too much from one heading to the next
POINTS = 80  # at most, so that a score fits in a byte
BRIGHTNESS = ((1, 2, 1), (2, 3, 2), (1, 2, 1))  # round a wall; the frontier is a little dimmer
BLOCK = 128  # cells; its windows fit in a processor's cache
PEAKS = 40  # kept for each block and heading
CLOSE_SECOND = 0.75  # share of the best score, below which a place is no candidate
APART = (0.5, 0.3)  # m or rad by which two places differ
PULL = 0.1  # share of its score that a place loses for each metre or radian from a guess


def distinct(one: Pose, other: Pose) -> bool:
    """Whether two poses are different places, and not two estimates of one."""
    turn = abs(wrap_angle(one.yaw - other.yaw))
    return math.dist(one[:2], other[:2]) > APART[0] or turn > APART[1]


class PlaceSearch:
    """For one map. Points are in the base frame and poses in the map's, in m and rad."""

    def __init__(self, walls: WallMap) -> None:
        self._grid, height, width = walls.grid, *walls.grid.data.shape
        corners = walls.grid.centres([0, 0, height, height], [0, width, 0, width])
        if len(walls.faces):  # most of a mapper's image is often unknown space
            faces = walls.faces.view(float).reshape(-1, 2)
            low, high = faces.min(axis=0) - REACH, faces.max(axis=0) + REACH
            corners = corners.clip(low, high)
        self._margin = margin = math.ceil(REACH / CELL) + 1
        self._corner = complex(*corners.min(axis=0)) - margin * CELL * (1 + 1j)
        self._size = np.ceil(np.ptp(corners, axis=0) / CELL).astype(int)[::-1] + 1
        # The second image lacks the frontier, whose clutter can drown a few real walls.
        self._images = np.zeros((2, *(self._size + 2 * margin + BLOCK)), np.uint8)
        rows, columns = _rounded((walls.faces - self._corner) / CELL)
        for (row, column), value in np.ndenumerate(BRIGHTNESS):
            around = rows + row - 1, columns + column - 1
            for image, dimmer in zip(self._images, (value > 1, value), strict=True):
                image[around] = np.maximum(image[around], value - walls.frontier * dimmer)

    def near(
        self, points: Points, guess: Pose, shift: float, turn: float, count: int
    ) -> list[Pose]:
        """Up to `count` places within `shift` m along each axis and `turn` rad, the best first."""
        span, turns = math.ceil(shift / CELL), np.arange(-(turn // TURN), turn // TURN + 1) * TURN
        centre = (complex(guess.x, guess.y) - self._corner) / CELL
        corner = np.array([round(centre.imag), round(centre.real)], float) - span
        if (corner < self._margin - 2 * span).any() or (corner > self._margin + self._size).any():
            return []
        row, column = corner.clip(self._margin).astype(int)
        peaks = np.vstack(
            [*self._peaks(points, row, column, 2 * span + 1, guess.yaw + turns, False)]
        )
        peaks[:, 0] *= 1 - PULL * np.linalg.norm(peaks[:, 1:] - np.array(guess), axis=1)
        return _best_apart(peaks, count)

    def everywhere(
        self, points: Points, count: int, drawn_only: bool = False
    ) -> Generator[None, None, list[Pose]]:
        """Yields after each block and heading, and returns up to `count` places.

        `drawn_only` goes by the occupied cells alone.
        """
        best, headings = np.empty((0, 4)), np.arange(-math.pi, math.pi, TURN)
        for row, column in np.ndindex(*-(-self._size // BLOCK)):
            corner, found = (self._margin + BLOCK * row, self._margin + BLOCK * column), [best]
            for peaks in self._peaks(points, *corner, BLOCK, headings, drawn_only):
                found.append(peaks)
                yield
            best = np.vstack(found)
            best = best[np.argsort(-best[:, 0], kind="stable")[: count * 200]]
        return _best_apart(best, count)

    def _peaks(
        self, points: Points, row: int, column: int, size: int, headings: Array, drawn_only: bool
    ) -> Iterator[Array]:
        """For each heading, rows of score, x, y and yaw for the best floor of a square block."""
        steps = np.arange(size)
        places = (self._corner + CELL * (column + steps + 1j * (row + steps[:, None]))).ravel()
        values = self._grid.values_at(places.view(float).reshape(-1, 2))
        clear = self._images[0, row : row + size, column : column + size].ravel() == 0
        floor = ((values >= FREE) & (values < OCCUPIED) & clear).view(np.uint8)
        points = points[np.abs(points) < REACH] / CELL
        points = points[np.linspace(0, len(points) - 1, min(len(points), POINTS)).astype(int)]
        windows = sliding_window_view(self._images[int(drawn_only)], (size, size))
        yield np.empty((0, 4))
        for heading in headings if floor.any() else ():
            rows, columns = _rounded(points * np.exp(1j * heading))
            scores = windows[row + rows, column + columns].sum(axis=0, dtype=np.uint8)
            scores = scores.ravel() * floor
            best = np.flatnonzero(scores > int(CLOSE_SECOND * scores.max()))
            best = best[np.argsort(~scores[best], kind="stable")[:PEAKS]]
            at = places[best]
            yield np.array([scores[best], at.real, at.imag, np.full(len(best), heading)]).T


def _rounded(cells: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return np.rint(cells.imag).astype(np.intp), np.rint(cells.real).astype(np.intp)


def _best_apart(peaks: Array, count: int) -> list[Pose]:
    peaks = peaks[peaks[:, 0] >= CLOSE_SECOND * peaks[:, 0].max(initial=0.0)]
    places: list[Pose] = []
    while len(peaks) and len(places) < count:
        _, x, y, yaw = peaks[peaks[:, 0].argmax()].tolist()
        places.append(Pose(x, y, wrap_angle(yaw)))
        turned = np.cos(peaks[:, 3] - yaw) < math.cos(APART[1])
        peaks = peaks[(np.hypot(peaks[:, 1] - x, peaks[:, 2] - y) > APART[0]) | turned]
    return places
