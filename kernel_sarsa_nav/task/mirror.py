"""Making a state and its mirror image one point, so that left and right are learned together."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array

TIP = 0.3  # kernel widths over which the cone's tip is rounded


def fold(z: NDArray[Any], out: Array) -> None:
    """Roll the complex plane of two signed quantities into a cone, (p, 3), on which z meets −z.

    Unlike flipping the sign where one of them is negative, this has no seam, and it keeps short
    distances as they were.
    """
    square, norm = z * z, z.real**2 + z.imag**2
    scale = 0.5 / np.sqrt(norm + TIP**2)
    out[:, 0], out[:, 1] = square.real * scale, square.imag * scale
    out[:, 2] = math.sqrt(3) * norm * scale


def unfold(cone: Array) -> NDArray[Any]:
    """The z, with a real part of 0 or more, that `fold` took to each row of `cone`."""
    height = (2 * cone[:, 2]) ** 2 / 3  # = |z|⁴ / (|z|² + TIP²)
    norm = (height + np.sqrt(height**2 + 4 * height * TIP**2)) / 2
    return np.sqrt(norm) * np.exp(0.5j * np.arctan2(cone[:, 1], cone[:, 0]))
