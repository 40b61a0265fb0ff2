"""The compiled updates of memory-efficient Kernel-SARSA(λ) (Robards et al., 2011).

Q(s, a) = Σᵢ α[a, i] k(sᵢ, s), and the eligibility trace is Σᵢ β[a, i] k(sᵢ, ·).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.learning.compiled import (
    add_scaled,
    all_finite,
    compiled,
    dot,
    in_place,
    inner,
)
from kernel_sarsa_nav.learning.dictionary import (
    Dictionary,
    append,
    finish_projection,
    has_room_for,
    kernel_row,
    residual,
    solve,
)
from kernel_sarsa_nav.learning.learner import MAX_ERROR

NEGLIGIBLE_TRACE = 1e-30  # cut to zero before it decays into slow subnormal numbers
PlainState = tuple[tuple[Any, ...], tuple[Any, ...]]


class KernelState(NamedTuple):
    """All that the learner knows, in arrays that the updates change in place."""

    dictionary: Dictionary
    alpha: Array  # (columns, slots)
    beta: Array  # (columns, slots)
    k: Array  # (slots,), scratch
    held: NDArray[np.int64]  # (1,): pairs that wait, unprojected, in the slots after the samples
    novelty: Array  # (projection interval,): for each held pair, an upper bound on its residual
    decay: float  # γλ
    xi: float
    epsilon: float
    admit_by_error: bool


@inner
def update(state: KernelState, x: Array, column: int, target: float, eta: float) -> float:
    """Algorithm 1. Returns err = Q(x) − target."""
    dictionary, alpha, beta, k = state.dictionary, state.alpha, state.beta, state.k
    m = dictionary.size[0]
    kernel_row(dictionary, x, m, k)
    err = dot(alpha[column], k, m) - target
    if not (abs(err) < MAX_ERROR and all_finite(x)):
        return np.nan

    distance = residual(dictionary, k)  # k(x, x) − kᵀ K⁻¹ k
    delta_squared = (eta * err) ** 2 * distance if state.admit_by_error else distance  # (17)
    if delta_squared >= state.epsilon and has_room_for(dictionary, distance):
        append(dictionary, x, k, distance)
        beta[column, m] = 1.0  # (13)
        m += 1
    else:
        finish_projection(dictionary, k)  # d = K⁻¹ k
        add_scaled(beta[column], 1.0, k, m)  # (21)
    descend(alpha, beta, m, eta * err, 1.0 - eta * state.xi, state.decay)  # (23)
    return err


@inner
def descend(alpha: Array, beta: Array, count: int, step: float, keep: float, decay: float) -> None:
    """α ← keep · α − step · β, then β ← decay · β, ready for the next pair."""
    for column in range(len(alpha)):
        weights, trace = alpha[column], beta[column]
        for i in range(count):
            weights[i] = keep * weights[i] - step * trace[i]
            trace[i] = decay * trace[i] if abs(trace[i]) > NEGLIGIBLE_TRACE else 0.0


@inner
def update_deferred(state: KernelState, x: Array, column: int, target: float, eta: float) -> float:
    """Hold the pair as section 3 would, at O(m); project once the held slots are full."""
    dictionary, k = state.dictionary, state.k
    m, held = dictionary.size[0], state.held[0]
    slot = m + held
    kernel_row(dictionary, x, slot, k)
    err = dot(state.alpha[column], k, slot) - target
    if not (abs(err) < MAX_ERROR and all_finite(x)):
        return np.nan

    nearest = 0.0
    if m < dictionary.budget:
        for i in range(m):
            nearest = max(nearest, k[i])
    state.novelty[held] = 1.0 - nearest**2  # the residual against the nearest sample alone
    for axis in range(len(x)):
        dictionary.samples[axis, slot] = x[axis]
    state.beta[column, slot] = 1.0
    state.held[0] = held + 1
    descend(state.alpha, state.beta, slot + 1, eta * err, 1.0 - eta * state.xi, state.decay)
    if held + 1 == len(state.novelty):
        while _admit_most_novel(state):
            pass
        project_held(state, state.alpha, state.beta)
        state.held[0] = 0
    return err


@inner
def _admit_most_novel(state: KernelState) -> bool:
    """Put the admission test to the held pair that is likeliest to pass it."""
    dictionary, m = state.dictionary, state.dictionary.size[0]
    best, best_weight, best_bound = -1, 0.0, -1.0
    for j in range(state.held[0]):
        # A held pair's α is what projection would lose; after one step it is η · err, as in (17).
        weight = 1.0
        if state.admit_by_error:
            weight = 0.0
            for column in range(len(state.alpha)):
                weight += state.alpha[column, m + j] ** 2
        if weight * state.novelty[j] > best_bound:
            best, best_weight, best_bound = j, weight, weight * state.novelty[j]
    if best_bound < state.epsilon or m == dictionary.budget:
        return False
    x = dictionary.samples[:, m + best].copy()
    kernel_row(dictionary, x, m, state.k)
    distance = residual(dictionary, state.k)
    if best_weight * distance < state.epsilon or not has_room_for(dictionary, distance):
        return False

    for table in (dictionary.samples, state.alpha, state.beta):
        for row in range(len(table)):
            table[row, m], table[row, m + best] = table[row, m + best], table[row, m]
    append(dictionary, x, state.k, distance)
    state.held[0] -= 1
    state.novelty[best] = state.novelty[0]
    kernel_row(dictionary, x, m + 1 + state.held[0], state.k)
    for j in range(state.held[0]):
        state.novelty[j] = min(state.novelty[j + 1], 1.0 - state.k[m + 1 + j] ** 2)
    return True


@compiled
def project_held(state: KernelState, alpha: Array, beta: Array) -> None:
    """Move the held pairs' share of α and β onto the stored samples, with one solve."""
    dictionary, m, columns = state.dictionary, state.dictionary.size[0], len(alpha)
    sums = np.zeros((2 * columns, m))
    for slot in range(m, m + state.held[0]):
        kernel_row(dictionary, dictionary.samples[:, slot].copy(), m, state.k)
        for column in range(columns):
            add_scaled(sums[column], alpha[column, slot], state.k, m)
            add_scaled(sums[columns + column], beta[column, slot], state.k, m)
            alpha[column, slot] = beta[column, slot] = 0.0
    solve(dictionary, sums)
    for column in range(columns):
        add_scaled(alpha[column], 1.0, sums[column], m)
        add_scaled(beta[column], 1.0, sums[columns + column], m)


@inner
def values_at(state: KernelState, x: Array, out: Array) -> None:
    """out[column] = Q(x, column)."""
    count = state.dictionary.size[0] + state.held[0]
    kernel_row(state.dictionary, x, count, state.k)
    for column in range(len(out)):
        out[column] = dot(state.alpha[column], state.k, count)


# Python calls the functions below at every step. They take the state as `plain` gives it, because
# Numba needs as long to recognise a named tuple as to update 100 samples.
def plain(state: KernelState) -> PlainState:
    """The same arrays and numbers, in tuples without names."""
    return tuple(state.dictionary), tuple(state[1:])


@inner
def _named(state: PlainState) -> KernelState:
    return KernelState(Dictionary(*state[0]), *state[1])


@in_place
def step(state: PlainState, x: Array, column: int, target: float, eta: float) -> float:
    """`update`, for Python to call."""
    return update(_named(state), x, column, target, eta)


@compiled
def step_deferred(state: PlainState, x: Array, column: int, target: float, eta: float) -> float:
    """`update_deferred`, for Python to call."""
    return update_deferred(_named(state), x, column, target, eta)


@compiled
def values(state: PlainState, points: Array) -> Array:
    """Q, (p, columns), for points (p, n)."""
    named = _named(state)
    out = np.empty((len(points), len(named.alpha)))
    for p in range(len(points)):
        values_at(named, points[p], out[p])
    return out
