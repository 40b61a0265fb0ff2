"""The stored samples of a Gaussian kernel machine, with the Cholesky factor of their Gram matrix.

k(x, y) = exp(−‖(x − y) / widths‖²) and K = L Lᵀ. Both papers update K⁻¹ instead, which on
trajectory data soon loses so many digits that residuals turn negative.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernel_sarsa_nav.arrays import Array
from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.learning.compiled import add_scaled, compiled, dot, exp_minus

MAX_BUDGET = 10_000  # the factor then takes 400 MB
MIN_RESIDUAL = 1e-9  # a sample any closer to the span would leave K numerically singular


class Dictionary(NamedTuple):
    """Arrays of fixed size, changed in place by the functions of this module."""

    widths: Array  # (n,)
    samples: Array  # (n, slots): by dimension, so that a kernel row is one SIMD pass for each
    factor: Array  # the rows of L, end to end
    size: NDArray[np.int64]  # (1,): how many samples are stored
    budget: int


def new_dictionary(widths: ArrayLike, budget: int, spare: int = 0) -> Dictionary:
    """An empty dictionary. `spare` more slots can hold points that are not part of the factor."""
    checked = np.array(widths, dtype=float)
    if checked.ndim != 1 or not checked.size or not (np.isfinite(checked) & (checked > 0)).all():
        raise InputError(f"kernel widths must be one positive number a dimension, not {widths!r}")
    samples = np.zeros((len(checked), budget + spare))
    factor = np.zeros(budget * (budget + 1) // 2)
    return Dictionary(checked, samples, factor, np.zeros(1, np.int64), budget)


def stored_samples(dictionary: Dictionary) -> Array:
    """A copy of the samples, (m, n)."""
    return dictionary.samples[:, : dictionary.size[0]].T.copy()


def as_points(points: ArrayLike, dimensions: int, ndim: int = 2) -> Array:
    """Points (p, n), or one point (n,), fit for compiled code, which checks no bounds."""
    checked = np.ascontiguousarray(points, dtype=np.float64)
    if checked.ndim != ndim or checked.shape[-1] != dimensions:
        wanted = f"(p, {dimensions})" if ndim == 2 else f"({dimensions},)"
        raise InputError(f"expected an array of shape {wanted}, not {checked.shape}")
    return checked


@compiled
def kernel_row(dictionary: Dictionary, point: Array, count: int, out: Array) -> None:
    """out[i] = k(sample i, point), for the first `count` slots."""
    for i in range(count):
        out[i] = 0.0
    for axis in range(len(point)):
        coordinates, centre = dictionary.samples[axis], point[axis]
        scale = 1.0 / dictionary.widths[axis]
        for i in range(count):
            offset = (coordinates[i] - centre) * scale
            out[i] += offset * offset
    for i in range(count):
        out[i] = exp_minus(out[i])


@compiled
def kernel_matrix(dictionary: Dictionary, points: Array) -> Array:
    """k(point, sample), (p, m)."""
    out = np.empty((len(points), dictionary.size[0]))
    for p in range(len(points)):
        kernel_row(dictionary, points[p], dictionary.size[0], out[p])
    return out


@compiled
def _factor_row(dictionary: Dictionary, i: int) -> Array:
    start = i * (i + 1) // 2
    return dictionary.factor[start : start + i + 1]


@compiled
def residual(dictionary: Dictionary, k: Array) -> float:
    """k(x, x) − kᵀ K⁻¹ k: the squared distance of x from the span. Leaves L⁻¹ k in `k`."""
    m = dictionary.size[0]
    for i in range(m):
        row = _factor_row(dictionary, i)
        k[i] = (k[i] - dot(row, k, i)) / row[i]
    return 1.0 - dot(k, k, m)


@compiled
def finish_projection(dictionary: Dictionary, k: Array) -> None:
    """After `residual`, turn `k` into d = K⁻¹ k, the coefficients of x's projection."""
    for i in range(dictionary.size[0] - 1, -1, -1):
        row = _factor_row(dictionary, i)
        k[i] /= row[i]
        add_scaled(k, -k[i], row, i)


@compiled
def solve(dictionary: Dictionary, vectors: Array) -> None:
    """Replace each row v by K⁻¹ v. Memory sets the cost, so all share each pass over L."""
    m = dictionary.size[0]
    for i in range(m):
        row = _factor_row(dictionary, i)
        for v in range(len(vectors)):
            vectors[v, i] = (vectors[v, i] - dot(row, vectors[v], i)) / row[i]
    for i in range(m - 1, -1, -1):
        row = _factor_row(dictionary, i)
        for v in range(len(vectors)):
            vectors[v, i] /= row[i]
            add_scaled(vectors[v], -vectors[v, i], row, i)


@compiled
def has_room_for(dictionary: Dictionary, distance: float) -> bool:
    """Whether a point with this residual can be appended."""
    return dictionary.size[0] < dictionary.budget and distance >= MIN_RESIDUAL


@compiled
def append(dictionary: Dictionary, point: Array, k: Array, distance: float) -> None:
    """Store a point, given what `residual` left in `k` and returned."""
    m = dictionary.size[0]
    row = _factor_row(dictionary, m)
    for i in range(m):
        row[i] = k[i]
    row[m] = math.sqrt(distance)
    for axis in range(len(point)):
        dictionary.samples[axis, m] = point[axis]
    dictionary.size[0] = m + 1


def restore(dictionary: Dictionary, samples: Array) -> None:
    """Fill an empty dictionary with samples (m, n) that were stored before."""
    if len(samples) > dictionary.budget:
        raise InputError(
            f"{len(samples)} stored samples exceed the budget of {dictionary.budget}; raise it"
        )
    k = np.empty(len(samples))
    for m, point in enumerate(as_points(samples, len(dictionary.widths))):
        kernel_row(dictionary, point, m, k)
        append(dictionary, point, k, max(residual(dictionary, k), MIN_RESIDUAL))
