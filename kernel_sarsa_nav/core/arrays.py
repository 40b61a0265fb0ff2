"""The array types of every signature."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Points = NDArray[np.complex128]  # x + iy, in m
Mask = NDArray[np.bool_]
