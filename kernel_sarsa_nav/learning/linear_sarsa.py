"""The papers' baselines: SARSA(λ) on a fixed grid of tiles or radial basis functions.

Points lie in the unit cube. Traces accumulate, as in equation (3) of Robards et al. A step
touches only the features near the point and those still in the trace.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import setting
from kernel_sarsa_nav.learning.compiled import all_finite, compiled, inner
from kernel_sarsa_nav.learning.learner import MAX_ERROR, Learner, TraceSettings

MAX_WEIGHTS = 50_000_000
SMALLEST_TRACE = 1e-3  # features and traces below it count as zero
RBF_REACH = 3  # centres each side of a point; exp(−3²) is below SMALLEST_TRACE


@dataclass(frozen=True)
class LinearSettings(TraceSettings):
    """The settings of `LinearSarsa`."""

    basis: str = setting("tiles", "the features", choices=("tiles", "rbf"))
    spacing: float = setting(
        0.1, "σ: a tile's side, or the RBFs' spacing and width", limits=(1e-3, 1)
    )
    tilings: int = setting(10, "overlapping grids of tiles", limits=(1, 100))


class LinearState(NamedTuple):
    """All that a linear learner knows, in arrays that the updates change in place."""

    weights: Array  # (features · columns,), to be multiplied by `scale`
    scale: Array  # (1,): regularisation shrinks this instead of every weight
    trace: Array  # like weights
    traced: NDArray[np.int64]  # where the trace is not zero; the last entry is their count
    used: NDArray[np.bool_]  # (features,)
    indices: NDArray[np.int64]  # scratch: the features that are active at a point
    activations: Array  # scratch: their values
    columns: int
    tilings: int  # 0 for RBFs
    side: int  # tiles or centres along an axis
    spacing: float
    decay: float  # γλ
    xi: float


@inner
def _activate_tiles(state: LinearState, x: Array) -> int:
    for tiling in range(state.tilings):
        index = tiling
        for axis in range(len(x)):
            # Offsets of 1, 3, 5, … steps avoid diagonal artefacts (Miller and Glanz, 1996).
            offset = (tiling * (2 * axis + 1)) % state.tilings / state.tilings
            index = index * state.side + int(_clipped(x[axis]) / state.spacing + offset)
        state.indices[tiling], state.activations[tiling] = index, 1.0
    return state.tilings


@inner
def _activate_rbfs(state: LinearState, x: Array) -> int:
    """φ = exp(−‖x − centre‖² / σ²), built up as a product over the axes."""
    indices, activations = state.indices, state.activations
    indices[0], activations[0] = 0, 1.0
    start, end = 0, 1
    for axis in range(len(x)):
        position, count = _clipped(x[axis]) / state.spacing, end
        below = int(position)
        for centre in range(max(below + 1 - RBF_REACH, 0), min(below + 1 + RBF_REACH, state.side)):
            factor = math.exp(-((position - centre) ** 2))
            for i in range(start, end):
                if activations[i] * factor >= SMALLEST_TRACE:
                    indices[count] = indices[i] * state.side + centre
                    activations[count] = activations[i] * factor
                    count += 1
        start, end = end, count
    for i in range(end - start):
        indices[i], activations[i] = indices[start + i], activations[start + i]
    return end - start


@inner
def _clipped(value: float) -> float:
    return min(value, 1.0) if value > 0.0 else 0.0


@inner
def _activate(state: LinearState, x: Array) -> int:
    return _activate_tiles(state, x) if state.tilings else _activate_rbfs(state, x)


@compiled
def values_at(state: LinearState, x: Array, out: Array) -> None:
    """out[column] = Q(x, column)."""
    count = _activate(state, x)
    for column in range(state.columns):
        out[column] = _value(state, count, column)


@inner
def _value(state: LinearState, count: int, column: int) -> float:
    total = 0.0
    for i in range(count):
        total += state.activations[i] * state.weights[state.indices[i] * state.columns + column]
    return state.scale[0] * total


@compiled
def update(state: LinearState, x: Array, column: int, target: float, eta: float) -> float:
    """One step of SARSA(λ). Returns Q(x) − target, or NaN if nothing could be learned."""
    weights, trace, traced = state.weights, state.trace, state.traced
    count = _activate(state, x)
    err = _value(state, count, column) - target
    if not (abs(err) < MAX_ERROR and all_finite(x)):
        return np.nan

    total = traced[-1]
    for i in range(count):  # e ← e + φ
        state.used[state.indices[i]] = True
        index = state.indices[i] * state.columns + column
        if trace[index] == 0.0:
            traced[total] = index
            total += 1
        trace[index] += state.activations[i]

    state.scale[0] *= 1.0 - eta * state.xi
    if abs(state.scale[0]) < 1e-100:
        for index in range(len(weights)):
            weights[index] *= state.scale[0]
        state.scale[0] = 1.0
    step, kept = eta * err / state.scale[0], 0
    for i in range(total):  # w ← w − η err e, then e ← γλ e
        index = traced[i]
        weights[index] -= step * trace[index]
        trace[index] *= state.decay
        if trace[index] < SMALLEST_TRACE:
            trace[index] = 0.0
        else:
            traced[kept] = index
            kept += 1
    traced[-1] = kept
    return err


class LinearSarsa(Learner):
    """`size` counts the basis functions used so far, which is all a hash table would store."""

    state: LinearState

    def __init__(self, dimensions: int, columns: int, settings: LinearSettings) -> None:
        super().__init__(dimensions, columns, settings.discount, settings.learning_rate)
        self.settings = settings
        tilings = settings.tilings if settings.basis == "tiles" else 0
        side = math.ceil(1 / settings.spacing) + 1
        features = max(tilings, 1) * side**dimensions
        if features * columns > MAX_WEIGHTS:
            raise InputError(
                f"a spacing of {settings.spacing:g} in {dimensions} dimensions needs more than "
                f"{MAX_WEIGHTS:,} weights; widen it"
            )
        scratch = tilings or 2 * min(2 * RBF_REACH, side) ** dimensions
        self.state = LinearState(
            weights=np.zeros(features * columns),
            scale=np.ones(1),
            trace=np.zeros(features * columns),
            traced=np.zeros(features * columns + 1, np.int64),
            used=np.zeros(features, np.bool_),
            indices=np.zeros(scratch, np.int64),
            activations=np.zeros(scratch),
            columns=columns,
            tilings=tilings,
            side=side,
            spacing=settings.spacing,
            decay=settings.discount * settings.trace_decay,
            xi=settings.regularisation,
        )

    def end_episode(self) -> None:
        """Clear the eligibility trace."""
        traced = self.state.traced
        self.state.trace[traced[: traced[-1]]] = 0.0
        traced[-1] = 0

    @property
    def size(self) -> int:
        """The number of basis functions that have been active."""
        return int(np.count_nonzero(self.state.used))

    def _values(self, points: Array) -> Array:
        out = np.empty((len(points), self.columns))
        for point, row in zip(points, out, strict=True):
            values_at(self.state, point, row)
        return out

    def _update(self, x: Array, column: int, target: float, eta: float) -> float:
        return update(self.state, x, column, target, eta)
