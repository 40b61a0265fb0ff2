"""A map or a mask as a grid of cells, with the meanings of nav_msgs/OccupancyGrid."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose

UNKNOWN, FREE, OCCUPIED = -1, 0, 100
MAX_CELLS = 100_000_000  # 500 m square at 5 cm


def check_size(rows: int, columns: int) -> None:
    """Raise `InputError` for a grid that is empty or has more than `MAX_CELLS` cells."""
    if not 0 < rows * columns <= MAX_CELLS:
        raise InputError(f"a map must have 1 to {MAX_CELLS:,} cells, not {columns:,} × {rows:,}")


@dataclass(frozen=True, eq=False)
class OccupancyGrid:
    """Square cells in rows along the origin's y axis and columns along its x axis.

    Attributes:
        data: (rows, columns) int8, with row 0 at the origin: -1 is unknown, 0 free and 100
            occupied. Maps in `scale` or `raw` mode also hold the values between.
        resolution: The side of a cell, in m.
        origin: The outer corner of cell (0, 0) in the map frame, in m and rad.

    Raises:
        InputError: The grid is empty or too large, or its geometry is not finite.
    """

    data: NDArray[np.int8]
    resolution: float
    origin: Pose = field(default_factory=Pose)

    def __post_init__(self) -> None:
        if self.data.ndim != 2:
            raise InputError(f"a map must have rows and columns, not shape {self.data.shape}")
        check_size(*self.data.shape)
        if not 0 < self.resolution < math.inf:
            raise InputError(f"a map's resolution must be above 0, not {self.resolution}")
        if not all(map(math.isfinite, self.origin)):
            raise InputError(f"a map's origin must be finite, not {tuple(self.origin)}")

    @property
    def occupied(self) -> NDArray[np.bool_]:
        """(rows, columns): the walls. As in Nav2's static layer, lesser values are floor."""
        return self.data >= OCCUPIED

    @property
    def free(self) -> NDArray[np.bool_]:
        """(rows, columns): the cells that are neither occupied nor unknown."""
        return (self.data >= FREE) & (self.data < OCCUPIED)

    def centres(self, rows: ArrayLike, columns: ArrayLike) -> Array:
        """(…, 2) x y of these cells' centres, in m in the map frame."""
        local = (np.asarray(columns) + 0.5 + 1j * (np.asarray(rows) + 0.5)) * self.resolution
        z = complex(self.origin.x, self.origin.y) + local * np.exp(1j * self.origin.yaw)
        return np.stack([z.real, z.imag], axis=-1)

    def cells(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns of (…, 2) x y in the map frame, which may lie off the grid."""
        xy = np.asarray(points, dtype=float)
        z = xy[..., 0] - self.origin.x + 1j * (xy[..., 1] - self.origin.y)
        z = z * np.exp(-1j * self.origin.yaw) / self.resolution
        return np.floor(z.imag).astype(np.intp), np.floor(z.real).astype(np.intp)

    def values_at(self, points: ArrayLike, outside: int = UNKNOWN) -> NDArray[np.int8]:
        """The cells' values under (…, 2) x y in the map frame, and `outside` off the grid."""
        rows, columns = self.cells(points)
        height, width = self.data.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        values = self.data[rows.clip(0, height - 1), columns.clip(0, width - 1)]
        return np.where(inside, values, outside).astype(np.int8)
