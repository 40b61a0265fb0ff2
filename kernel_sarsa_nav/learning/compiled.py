"""How inner loops are compiled, and the vector operations that they share."""

import math

import numpy as np
from numba import njit

from kernel_sarsa_nav.arrays import Array

# Reordering sums lets loops use SIMD. NaN and infinity keep their meaning, so that divergence
# is still seen.
compiled = njit(cache=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")

_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_EXP_CUTOFF = 100.0  # beyond it the result is 0, which keeps slow subnormal numbers out


@compiled
def exp_minus(x: float) -> float:
    """exp(−x) for x ≥ 0, to 1e-13 relative. Unlike the C library's, it vectorises."""
    bounded = x if x < _EXP_CUTOFF else _EXP_CUTOFF
    halvings = np.int32(bounded * (1 / math.log(2)) + 0.5)
    rest = halvings * math.log(2) - bounded
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    scale = np.int64((1023 - halvings) << 52).view(np.float64)  # 2 ** −halvings, from its bits
    return 0.0 if x >= _EXP_CUTOFF else series * scale


@compiled
def dot(x: Array, y: Array, count: int) -> float:
    """Over the first `count` entries. Not BLAS, whose threads cost more than they save here."""
    total = 0.0
    for i in range(count):
        total += x[i] * y[i]
    return total


@compiled
def add_scaled(y: Array, scale: float, x: Array, count: int) -> None:
    """y += scale · x, over the first `count` entries."""
    for i in range(count):
        y[i] += scale * x[i]


@compiled
def all_finite(x: Array) -> bool:
    for value in x:  # noqa: SIM110 (Numba has no generator expressions)
        if not math.isfinite(value):
            return False
    return True
