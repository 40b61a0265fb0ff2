"""The quadratic programme of support vector regression, solved from the last solution.

With β = α* − α, Jung and Uthmann's (10) is

    minimise ½ βᵀKβ − yᵀβ + ε‖β‖₁   subject to |βᵢ| ≤ C and, if there is a bias, Σ βᵢ = 0.

On-line learning solves it after every step, for targets that have hardly moved. libsvm starts
from zero each time; this active-set method keeps the factor of K over the free variables, so
that most solves are one O(m²) pass.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.learning.compiled import dot, inner
from kernel_sarsa_nav.learning.dictionary import (
    MIN_RESIDUAL,
    Dictionary,
    append,
    new_dictionary,
    residual,
    solve,
)

OPTIMALITY = 1e-6  # the largest violation of the KKT conditions that is accepted
ROUNDING = 1e-11
PIVOTS_PER_VARIABLE = 50  # bounds the work should rounding make the method cycle


class Programme(NamedTuple):
    """The programme and its last solution, which `solve_programme` changes in place."""

    gram: Array  # K, (budget, budget)
    beta: Array  # (budget,)
    bias: Array  # (1,)
    side: Array  # (budget,): +1 if βᵢ is free within [0, C], −1 within [−C, 0], 0 if it is fixed
    free: NDArray[np.int64]  # the free variables, in the order of the factor
    factor: Dictionary  # of K over the free variables; it needs no samples
    cost: float  # C
    epsilon: float
    has_bias: bool


def new_programme(budget: int, cost: float, epsilon: float, has_bias: bool) -> Programme:
    """Room for `budget` variables, all zero and fixed."""
    gram, factor = np.zeros((budget, budget)), new_dictionary(np.ones(0), budget)
    beta, side, free = np.zeros(budget), np.zeros(budget), np.zeros(budget, np.int64)
    return Programme(gram, beta, np.zeros(1), side, free, factor, cost, epsilon, has_bias)


@inner
def solve_programme(programme: Programme, y: Array, m: int) -> None:
    """Update β and the bias for the first m variables."""
    if programme.has_bias and programme.factor.size[0] == 0:  # one free variable fixes the bias
        _release(programme, programme.free[0], 1.0)
    for _ in range(PIVOTS_PER_VARIABLE * m):
        blocked = _step(programme, y, m)
        if blocked >= 0:
            _fix(programme, blocked)
        elif not _release_worst(programme, y, m):
            break
    if programme.has_bias and _all_at_bounds(programme):
        _centre_bias(programme, y, m)


@inner
def _step(programme: Programme, y: Array, m: int) -> int:
    """Move the free variables towards their optimum. Returns which one hit a bound, or −1."""
    beta, side, count = programme.beta, programme.side, programme.factor.size[0]
    # K p + b 1 = y − Kβ − ε side, with Σ p = 0
    vectors = np.ones((2, count))
    for f in range(count):
        i = programme.free[f]
        vectors[0, f] = y[i] - dot(programme.gram[i], beta, m) - programme.epsilon * side[i]
    solve(programme.factor, vectors)
    if programme.has_bias:
        programme.bias[0] = vectors[0].sum() / vectors[1].sum()
        if count == 1:
            return -1

    share, blocked, bound = 1.0, -1, 0.0
    for f in range(count):
        i = programme.free[f]
        vectors[0, f] = p = vectors[0, f] - programme.bias[0] * vectors[1, f]
        end = side[i] * programme.cost if p * side[i] > 0 else 0.0
        if abs(end - beta[i]) < share * abs(p):
            share, blocked, bound = abs(end - beta[i]) / abs(p), f, end
    for f in range(count):
        beta[programme.free[f]] += share * vectors[0, f]
    if blocked >= 0:
        beta[programme.free[blocked]] = bound
    return blocked


@inner
def _bias_range(programme: Programme, y: Array, m: int, i: int) -> tuple[float, float]:
    """The biases for which βᵢ would neither rise nor fall."""
    beta, epsilon = programme.beta[i], programme.epsilon
    error = y[i] - dot(programme.gram[i], programme.beta, m)
    low = error - (epsilon if beta >= 0 else -epsilon) if beta < programme.cost else -np.inf
    high = error + (epsilon if beta <= 0 else -epsilon) if beta > -programme.cost else np.inf
    return low, high


@inner
def _release_worst(programme: Programme, y: Array, m: int) -> bool:
    """Free the fixed variable that most wants to move, if any does."""
    worst, worst_side, worst_violation = -1, 0.0, OPTIMALITY
    for i in range(m):
        if programme.side[i] == 0:
            low, high = _bias_range(programme, y, m, i)
            violation = max(low - programme.bias[0], programme.bias[0] - high)
            if violation > worst_violation:
                rising = low > programme.bias[0]
                worst, worst_violation = i, violation
                worst_side = np.sign(programme.beta[i]) or (1.0 if rising else -1.0)
    if worst >= 0:
        _release(programme, worst, worst_side)
    return worst >= 0


@inner
def _all_at_bounds(programme: Programme) -> bool:
    """Σ βᵢ = 0 often carries free variables to a bound too, to within rounding. Put them on it."""
    for f in range(programme.factor.size[0]):
        i = programme.free[f]
        bound = programme.side[i] * programme.cost * (2 * abs(programme.beta[i]) > programme.cost)
        if abs(programme.beta[i] - bound) > ROUNDING * min(programme.cost, 1.0):
            return False
        programme.beta[i] = bound
    return True


@inner
def _centre_bias(programme: Programme, y: Array, m: int) -> None:
    """With every variable at a bound a range of biases is optimal. Take its middle, as libsvm."""
    lowest, highest = -np.inf, np.inf
    for i in range(m):
        low, high = _bias_range(programme, y, m, i)
        lowest, highest = max(lowest, low), min(highest, high)
    programme.bias[0] = (lowest + highest) / 2


@inner
def _release(programme: Programme, i: int, side: float) -> None:
    count = programme.factor.size[0]
    k = np.empty(count)
    for f in range(count):
        k[f] = programme.gram[i, programme.free[f]]
    append(programme.factor, k[:0], k, max(residual(programme.factor, k), MIN_RESIDUAL))
    programme.free[count], programme.side[i] = i, side


@inner
def _fix(programme: Programme, position: int) -> None:
    """Take a variable out of the factor. The rows before it stay as they are."""
    count = programme.factor.size[0]
    programme.side[programme.free[position]] = 0.0
    programme.factor.size[0] = position
    for f in range(position + 1, count):
        _release(programme, programme.free[f], programme.side[programme.free[f]])
