"""What the map and its masks say: where the floor is, what bounds it, and how fast it is."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, UNKNOWN, OccupancyGrid

MAX_AREA = 160_000.0  # m² of the rectangle round the free floor: 400 m square
MAX_OUTLINE_POINTS = 5_000_000  # 250 km of wall at 5 cm
STRIP = 1_000_000  # cells outlined at a time, to save memory
OUTLINE_SPACING = 0.05  # m, at most, between the points that stand for a wall
OFF_MAP = -2  # a value that no cell has
RELUCTANCE = 4.0  # m of detour that avoid 1 m of the darkest keep-out cell that is not forbidden


class StaticLayer:
    """A map, a keep-out mask and a speed mask, each optional and each with its own geometry.

    Attributes:
        walls: Points on the outline of the map's free floor, in m in the map frame.
        outlines: `walls`, and the points round the keep-out zones.
        bounds: (2, 2) least and greatest x y of the free floor; infinite without a map.

    Raises:
        InputError: The free floor spans more than `MAX_AREA`, or has too long an outline.
    """

    def __init__(
        self,
        map: OccupancyGrid | None = None,
        keepout: OccupancyGrid | None = None,
        speed_mask: OccupancyGrid | None = None,
    ) -> None:
        self.map, self._keepout, self.speed_mask = map, keepout, speed_mask
        walls = np.empty((0, 2)) if map is None else _outline(map, map.free)
        self.walls = self.outlines = cKDTree(walls, balanced_tree=False)
        if keepout is not None:
            zones = _outline(keepout, keepout.occupied)
            self.outlines = cKDTree(np.concatenate([walls, zones]), balanced_tree=False)
        self.bounds = np.array([[-math.inf] * 2, [math.inf] * 2])
        if len(walls):
            self.bounds = np.array([self.walls.mins, self.walls.maxes])

    def costs(self, points: Array) -> Array:
        """The cost of a metre at (…, 2) points: 1 on plain floor, inf where it may not drive."""
        costs = 1 / self.speed_shares(points)
        if self._keepout is not None:
            values = self._keepout.values_at(points).clip(FREE)
            costs = np.where(values >= OCCUPIED, np.inf, costs + values * (RELUCTANCE / OCCUPIED))
        return np.where(self.is_floor(points), costs, np.inf)

    def is_floor(self, points: Array) -> NDArray[np.bool_]:
        """Whether the map calls (…, 2) points free. Without a map, everything is."""
        if self.map is None:
            return np.ones(points.shape[:-1], dtype=bool)
        values = self.map.values_at(points)
        return (values >= FREE) & (values < OCCUPIED)

    def speed_shares(self, points: Array) -> Array:
        """The share of the top speed that is allowed at (…, 2) points.

        As in Nav2's speed filter with base 100 and multiplier −1, a cell of value p allows
        100 − p percent, and both 0 and 100 mean no limit.
        """
        if self.speed_mask is None:
            return np.ones(points.shape[:-1])
        values = self.speed_mask.values_at(points)
        return np.where((values > FREE) & (values < OCCUPIED), 1 - values / OCCUPIED, 1.0)

    def objection(self, point: Array) -> str:
        """Why the robot may not be at a (2,) point, such as "in a wall"; empty if it may."""
        if self.map is not None and not self.is_floor(point):
            value = int(self.map.values_at(point, outside=OFF_MAP))
            return {OFF_MAP: "off the map", UNKNOWN: "in unknown space"}.get(value, "in a wall")
        if self._keepout is not None and self._keepout.values_at(point) >= OCCUPIED:
            return "in a keep-out zone"
        return ""


def _outline(grid: OccupancyGrid, region: NDArray[np.bool_]) -> Array:
    """(k, 2) points along the cell edges that bound a region of the grid."""
    rows, columns = np.flatnonzero(region.any(axis=1)), np.flatnonzero(region.any(axis=0))
    if len(rows) == 0:
        return np.empty((0, 2))
    region = region[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    area = region.size * grid.resolution**2
    if area > MAX_AREA:
        raise InputError(
            f"the map spans {area:,.0f} m²; the planner's limit is {MAX_AREA:,.0f}, so crop it"
        )
    split = math.ceil(grid.resolution / OUTLINE_SPACING - 1e-6)
    padded, strips, count = np.pad(region, 1).view(np.uint8), [], 0
    height = max(STRIP // (padded.shape[1] * split**2), 1)
    for row in range(0, len(padded) - 1, height):
        cells = padded[row : row + height + 1].repeat(split, axis=0).repeat(split, axis=1)
        cells = cells[split - 1 :]  # the corners within the first row belong to the strip before
        inside = cells[:-1, :-1] + cells[:-1, 1:] + cells[1:, :-1] + cells[1:, 1:]  # round a corner
        i, j = np.nonzero(inside % 4)
        count += len(i)
        if count > MAX_OUTLINE_POINTS:
            length = MAX_OUTLINE_POINTS * grid.resolution / split / 1000
            raise InputError(
                f"the map has over {length:,.0f} km of wall, which is the planner's limit; "
                "clean its speckles away, or crop it"
            )
        strips.append(
            grid.centres(rows[0] + row + i / split - 0.5, columns[0] + (j + 1) / split - 1.5)
        )
    return np.concatenate(strips)
