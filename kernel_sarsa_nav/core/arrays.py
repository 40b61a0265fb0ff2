"""The array types of every signature. Points are complex where they have to be turned."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Points = NDArray[np.complex128]  # x + iy, in m
Mask = NDArray[np.bool_]


def as_complex(points: Array) -> Points:
    """The x and y of (…, 2) rows, or of longer ones, as (…) x + iy."""
    return np.ascontiguousarray(points[..., :2], dtype=float).view(complex)[..., 0]


def as_pairs(points: Points) -> Array:
    """(…) x + iy as (…, 2) x y."""
    return np.ascontiguousarray(points, dtype=complex)[..., None].view(float)
