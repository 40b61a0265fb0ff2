"""How inner loops are compiled, and the vector operations that they share."""

import inspect
import math
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from kernel_sarsa_nav.core.arrays import Array

F = TypeVar("F", bound=Callable[..., object])

# Reordering sums lets loops use SIMD. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_HERE = Path(__file__).parent


def compiled(function: F, **options: Any) -> F:
    """For a function that Python calls: compile on first use, and keep the code on disk."""
    # Numba's cache misses an edit to a function that is called from another file, so each
    # version of the sources has a cache folder of its own.
    version = _checksum(_HERE) ^ _checksum(Path(inspect.getfile(function)).parent) << 32
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(chosen or _HERE / "__pycache__") / f"numba-{version:x}")
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS, **options)(function))
    finally:
        numba.config.CACHE_DIR = chosen


def in_place(function: F) -> F:
    """Like `compiled`, for one that makes no array, and so needs no reference counts.

    Numba does not document the option. Without it, an update at 100 samples is a quarter slower.
    """
    return compiled(function, _nrt=False)


def inner(function: F) -> F:
    """For a function that compiled code calls. Having no Python entry halves compile time."""
    return register_jitable(**_OPTIONS)(function)


def in_order(function: F) -> F:
    """Like `inner`, for arithmetic that must stay in the order in which it is written."""
    return register_jitable(**(_OPTIONS | {"fastmath": {"contract"}}))(function)


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


_TAYLOR = tuple(1 / math.factorial(power) for power in range(11))
_EXP_CUTOFF = 100.0  # beyond it the result is 0, which keeps slow subnormal numbers out
# Adding this rounds a double to a whole number n, and leaves the exponent of 2ⁿ in its low bits.
_ROUNDER = 1.5 * 2**52 + 1023


@in_order  # reordering would undo the rounding
def exp_minus(x: float) -> float:
    """exp(−x) for x ≥ 0, to 3e-13 relative. Unlike the C library's, it vectorises."""
    bounded = x if x < _EXP_CUTOFF else _EXP_CUTOFF
    rounded = _ROUNDER - bounded * (1 / math.log(2))
    r = (_ROUNDER - rounded) * math.log(2) - bounded  # exp(−x) = 2ⁿ exp(r), |r| ≤ ln 2 / 2
    c, r2 = _TAYLOR, r * r
    low = (c[0] + c[1] * r) + r2 * (c[2] + c[3] * r)
    middle = (c[4] + c[5] * r) + r2 * (c[6] + c[7] * r)
    high = (c[8] + c[9] * r) + r2 * c[10]
    series = low + (r2 * r2) * (middle + (r2 * r2) * high)
    power = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return 0.0 if x >= _EXP_CUTOFF else series * power


@inner
def dot(x: Array, y: Array, count: int) -> float:
    """Over the first `count` entries. Not BLAS, whose threads cost more than they save here."""
    total = 0.0
    for i in range(count):
        total += x[i] * y[i]
    return total


@inner
def add_scaled(y: Array, scale: float, x: Array, count: int) -> None:
    """y += scale · x, over the first `count` entries."""
    for i in range(count):
        y[i] += scale * x[i]


@inner
def all_finite(x: Array) -> bool:
    """Whether no entry is NaN or infinite."""
    for value in x:  # noqa: SIM110 (Numba has no generator expressions)
        if not math.isfinite(value):
            return False
    return True
