"""A cloud, or the scan of a laser that is not level, as rays in three dimensions."""

import math
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array, Mask, Points, as_complex
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan

MAX_POINTS = 5_000_000
MOST_POINTS = 20_000  # of a cloud that are used; a 640 × 480 camera then has a ray each 0.01 rad
NEAREST, FARTHEST = 0.05, 100.0  # m; drivers give other points for no return
FINEST_BIN = 0.02  # rad
SCAN_THICKNESS = 0.06  # rad across its plane that a sweeping laser's beam stands for
USUAL_VIEW = 1.5  # sr that a camera's points cover

Indices = NDArray[np.intp]
Cell = TypeVar("Cell", bound=np.generic)


@lru_cache(maxsize=8)
def sample_of(count: int) -> Indices:
    """Up to `MOST_POINTS` indices, spread evenly. A plain stride would pick whole columns."""
    if count <= MOST_POINTS:
        return np.arange(count)
    jitter = np.random.default_rng(0).random(MOST_POINTS)
    return ((np.arange(MOST_POINTS) + jitter) * (count / MOST_POINTS)).astype(np.intp)


def cloud_returns(points: Array) -> Array:
    """(n, 3) in m: those of a cloud's `sample_of` points that are returns."""
    sample = np.reshape(points, (-1, 3))[sample_of(np.size(points) // 3)].astype(float)
    sizes = np.abs(sample).max(axis=1, initial=0.0)
    return np.asarray(sample[(sizes > NEAREST) & (sizes < FARTHEST)])


def scan_returns(scan: Scan, ranges: Array) -> Array:
    """(n, 3) in m in the laser's frame, from its `scan_ranges`. One at `FARTHEST` is no echo."""
    beams = np.flatnonzero(ranges > 0)
    ranges, angles = ranges[beams].clip(max=FARTHEST), scan.angle_min + scan.angle_increment * beams
    return np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles), 0 * ranges])


def cloud_bin(count: int) -> float:
    """The angle in rad that holds a few of the rays of a cloud with so many points."""
    return min(max(FINEST_BIN, 1.5 * math.sqrt(USUAL_VIEW / max(count, 1))), 0.2)


def neighbours(image: NDArray[Cell], axis: int) -> tuple[NDArray[Cell], NDArray[Cell]]:
    """The cell before each one along an axis, and the cell after it. Both wrap round."""
    cells = np.arange(image.shape[axis])
    return image.take(cells - 1, axis), image.take(cells + 1, axis, mode="wrap")


class Rays:
    """One reading, with a coarse image of its ranges over azimuth and elevation.

    Args:
        time: Its stamp, in s.
        points: (n, 3) returns in the sensor's frame, in m. One at `FARTHEST` is no echo.
        mount: (4, 4) from the sensor's frame to the base's.
        bin: The angle in rad of one cell of the image.
        planar: It is a laser's scan.

    Attributes:
        origin, points: (3,) and (n, 3), in the base frame.
        image: The range of a ray in each cell; NaN where there is none.
        base: Where the base frame was in `odom` at that time.
    """

    def __init__(self, time: float, points: Array, mount: Array, bin: float, planar: bool) -> None:
        self.time, self.planar, self.base = time, planar, Pose()
        self.origin, self.points = mount[:3, 3], points @ mount[:3, :3].T + mount[:3, 3]
        # A cloud's own axes may be a camera's, with z ahead, so its image has the base's.
        self._axes = mount[:3, :3] if planar else np.eye(3)
        self._bins = bin, SCAN_THICKNESS if planar else bin
        # A laser has a row for its plane, and an empty one for all that is above it or below.
        self._middle = math.ceil(math.pi / bin), 1 if planar else math.ceil(math.pi / 2 / bin)
        self.image = np.full((2 * self._middle[1] + 1, 2 * self._middle[0] + 1), np.nan)
        cells, ranges = self._project(self.points)
        self.image[cells] = ranges
        # Cells are narrow far below the horizon, and some fall between the rays.
        for axis in (1,) if planar else (1, 0):
            between = np.minimum(*neighbours(self.image, axis))
            np.copyto(self.image, between, where=np.isnan(self.image))

    def towards(self, places: Points, heights: Array) -> tuple[tuple[Indices, Indices], Array]:
        """The image's cells in which points of `odom` at those heights lie, and their ranges."""
        local = self.base.points_to_local(places)
        return self._project(np.column_stack([local.real, local.imag, heights]))

    def floor_under(self, cells: Mask) -> Points:
        """Where the rays of those cells meet the floor, in the base frame, if they go down."""
        rows, columns = cells.nonzero()
        if len(rows) == 0:
            return np.empty(0, complex)
        up = (rows - self._middle[1]) * self._bins[1]
        round_ = (columns - self._middle[0]) * self._bins[0]
        own = np.array([np.cos(up) * np.cos(round_), np.cos(up) * np.sin(round_), np.sin(up)])
        directions = (self._axes @ own).T
        return self.crossings(directions[directions[:, 2] < -0.1])

    def crossings(self, directions: Array) -> Points:
        """Where (n, 3) rays that go down meet the floor, in the base frame."""
        along = as_complex(directions) / -directions[:, 2]
        return np.asarray(complex(*self.origin[:2]) + self.origin[2] * along, complex)

    def _project(self, points: Array) -> tuple[tuple[Indices, Indices], Array]:
        x, y, z = ((points - self.origin) @ self._axes).astype(np.float32).T
        level = np.sqrt(x * x + y * y)
        rows = np.rint(np.arctan2(z, level) / self._bins[1]).astype(np.intp) + self._middle[1]
        rows = np.minimum(np.maximum(rows, 0), len(self.image) - 1)
        columns = np.rint(np.arctan2(y, x) / self._bins[0]).astype(np.intp) + self._middle[0]
        return (rows, columns), np.sqrt(level * level + z * z)
