"""The stored samples of a kernel machine, with the Cholesky factor of their Gram matrix.

k(x, y) = exp(−‖(x − y) / widths‖²), or a user's profile, and K = L Lᵀ. Both papers update K⁻¹
instead, which on trajectory data soon loses so many digits that residuals turn negative.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.compiled import compiled, dot, exp_minus, in_order, inner

MAX_BUDGET = 10_000  # the factor then takes 400 MB
MIN_RESIDUAL = 1e-9  # a sample any closer to the span would leave K numerically singular
NUGGET = 1e-10  # added to K's diagonal; without it, small tolerances let rounding ruin the factor


class Dictionary(NamedTuple):
    """Arrays of fixed size, changed in place by the functions of this module."""

    scales: Array  # (n,): 1 / widths
    samples: Array  # (n, slots): by dimension, for SIMD
    factor: Array  # the rows of L end to end, with the diagonal inverted to spare divisions
    size: NDArray[np.int64]  # (1,): how many samples are stored
    budget: int
    profile: Array | None  # the kernel's table; None for the Gaussian


def as_widths(widths: ArrayLike) -> Array:
    """Kernel widths as an (n,) array. Raises InputError unless each is finite and positive."""
    checked = np.array(widths, dtype=float)
    if checked.ndim != 1 or not checked.size or not (np.isfinite(checked) & (checked > 0)).all():
        raise InputError(f"kernel widths must be one positive number a dimension, not {widths!r}")
    return checked


def new_dictionary(
    widths: Array, budget: int, spare: int = 0, profile: Array | None = None
) -> Dictionary:
    """An empty dictionary. `spare` more slots can hold points that are not part of the factor."""
    samples = np.zeros((len(widths), budget + spare))
    factor = np.zeros(budget * (budget + 1) // 2)
    return Dictionary(1 / widths, samples, factor, np.zeros(1, np.int64), budget, profile)


def stored_samples(dictionary: Dictionary) -> Array:
    """A copy of the samples, (m, n)."""
    return dictionary.samples[:, : dictionary.size[0]].T.copy()


def as_points(points: ArrayLike, dimensions: int, ndim: int = 2) -> Array:
    """Points (p, n), or one point (n,), fit for compiled code, which checks no bounds."""
    checked = np.ascontiguousarray(points, np.float64)
    if checked.ndim != ndim or checked.shape[-1] != dimensions:
        wanted = f"(p, {dimensions})" if ndim == 2 else f"({dimensions},)"
        raise InputError(f"expected an array of shape {wanted}, not {checked.shape}")
    return checked


@inner
def kernel_row(dictionary: Dictionary, point: Array, count: int, out: Array) -> None:
    """out[i] = k(sample i, point), for the first `count` slots."""
    for i in range(count):
        out[i] = 0.0
    for axis in range(len(point)):
        centre, scale = point[axis], dictionary.scales[axis]
        for i in range(count):
            offset = (dictionary.samples[axis, i] - centre) * scale
            out[i] += offset * offset
    for i in range(count):
        out[i] = _kernel_value(dictionary.profile, out[i])


@inner
def _kernel_value(profile: Array | None, squared_distance: float) -> float:
    if profile is None:  # decided when it is compiled, so the Gaussian pays nothing for the choice
        return exp_minus(squared_distance)
    last = len(profile) - 1
    place = last - last / (1.0 + math.sqrt(squared_distance))
    if not place < last:  # nor may NaN become an index
        return 0.0
    below = int(place)
    return profile[below] + (place - below) * (profile[below + 1] - profile[below])


@compiled
def kernel_matrix(fields: tuple[Any, ...], points: Array) -> Array:
    """k(point, sample), (p, m), given a dictionary's fields: a plain tuple is quicker to pass."""
    dictionary = Dictionary(*fields)
    out = np.empty((len(points), dictionary.size[0]))
    for p in range(len(points)):
        kernel_row(dictionary, points[p], dictionary.size[0], out[p])
    return out


@inner
def _forward(factor: Array, i: int, v: Array) -> None:
    """Row i of v ← L⁻¹ v."""
    row, total = np.uint64(i * (i + 1) // 2), 0.0  # unsigned indices need no wrap-around test
    for j in range(i):
        total += factor[row + np.uint64(j)] * v[j]
    v[i] = (v[i] - total) * factor[row + np.uint64(i)]


@in_order
def _backward(factor: Array, end: int, v: Array) -> int:
    """The rows of v ← L⁻ᵀ v just before `end`, four to a pass over v. Returns the first of them."""
    if end % 4:
        i = np.uint64(end - 1)
        row = np.uint64((end - 1) * end // 2)
        v[i] = solved = v[i] * factor[row + i]
        for j in range(i):
            v[j] -= solved * factor[row + j]
        return end - 1
    i0, i1, i2, i3 = np.uint64(end - 4), np.uint64(end - 3), np.uint64(end - 2), np.uint64(end - 1)
    a = np.uint64((end - 4) * (end - 3) // 2)  # where each of the four rows starts
    b, c, d = a + i1, a + i1 + i2, a + i1 + i2 + i3
    v[i3] = s3 = v[i3] * factor[d + i3]
    v[i2] = s2 = (v[i2] - s3 * factor[d + i2]) * factor[c + i2]
    v[i1] = s1 = (v[i1] - s3 * factor[d + i1] - s2 * factor[c + i1]) * factor[b + i1]
    rest = v[i0] - s3 * factor[d + i0] - s2 * factor[c + i0] - s1 * factor[b + i0]
    v[i0] = s0 = rest * factor[a + i0]
    for j in range(i0):
        rest = v[j] - s3 * factor[d + j] - s2 * factor[c + j]
        v[j] = rest - s1 * factor[b + j] - s0 * factor[a + j]
    return end - 4


@inner
def residual(dictionary: Dictionary, k: Array) -> float:
    """k(x, x) − kᵀ K⁻¹ k: the squared distance of x from the span. Leaves L⁻¹ k in `k`."""
    m, factor = dictionary.size[0], dictionary.factor
    for i in range(m):
        _forward(factor, i, k)
    return 1.0 - dot(k, k, m)


@inner
def finish_projection(dictionary: Dictionary, k: Array) -> None:
    """After `residual`, turn `k` into d = K⁻¹ k, the coefficients of x's projection."""
    end, factor = dictionary.size[0], dictionary.factor
    while end:
        end = _backward(factor, end, k)


@inner
def solve(dictionary: Dictionary, vectors: Array) -> None:
    """Replace each row v by K⁻¹ v. Memory sets the cost, so all share each pass over L."""
    m = dictionary.size[0]
    for i in range(m):
        for v in range(len(vectors)):
            _forward(dictionary.factor, i, vectors[v])
    while m:
        for v in range(1, len(vectors)):
            _backward(dictionary.factor, m, vectors[v])
        m = _backward(dictionary.factor, m, vectors[0])


@inner
def has_room_for(dictionary: Dictionary, distance: float) -> bool:
    """Whether a point with this residual can be appended."""
    return dictionary.size[0] < dictionary.budget and distance >= MIN_RESIDUAL


@inner
def append(dictionary: Dictionary, point: Array, k: Array, distance: float) -> None:
    """Store a point, given what `residual` left in `k` and returned."""
    m = dictionary.size[0]
    row = m * (m + 1) // 2
    for i in range(m):
        dictionary.factor[row + i] = k[i]
    dictionary.factor[row + m] = 1 / math.sqrt(distance + NUGGET)
    for axis in range(len(point)):
        dictionary.samples[axis, m] = point[axis]
    dictionary.size[0] = m + 1


def restore(dictionary: Dictionary, samples: Array) -> None:
    """Fill an empty dictionary with samples (m, n) that were stored before."""
    if len(samples) > dictionary.budget:
        raise InputError(
            f"{len(samples)} stored samples exceed the budget of {dictionary.budget}; raise it"
        )
    _append_all(dictionary, as_points(samples, len(dictionary.scales)))


@compiled
def _append_all(dictionary: Dictionary, samples: Array) -> None:
    k = np.empty(len(samples))
    for m in range(len(samples)):
        kernel_row(dictionary, samples[m], m, k)
        append(dictionary, samples[m], k, max(residual(dictionary, k), MIN_RESIDUAL))
