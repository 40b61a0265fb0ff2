"""Sparse on-line support vector regression (Jung and Uthmann, 2004), and sarsa's use of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.learning.compiled import add_scaled, all_finite, compiled, dot, inner
from kernel_sarsa_nav.learning.dictionary import (
    Dictionary,
    append,
    as_points,
    as_widths,
    finish_projection,
    has_room_for,
    kernel_matrix,
    kernel_row,
    new_dictionary,
    residual,
    stored_samples,
)
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.learner import MAX_ERROR, Learner
from kernel_sarsa_nav.learning.svr_programme import Programme, new_programme, solve_programme


@dataclass(frozen=True)
class SvrSettings(Settings):
    """The settings of `SparseSvr`."""

    cost: float = setting(10.0, "C, the bound on each weight", limits=(1e-9, 1e9))
    tube: float = setting(0.1, "ε: smaller errors cost nothing", limits=(0, 1e9))
    bias: bool = setting(True, "fit a constant too; without one, f is 0 far from the samples")
    instance_tolerance: float = setting(
        0.005, "TOL1: a sample this near a stored one replaces its target", limits=(0, 2)
    )
    tolerance: float = setting(0.1, "TOL2: the residual that admits a sample", limits=(0, 1))
    budget: int = setting(500, "the most samples in the dictionary", limits=(1, 2000))
    max_instances: int = setting(
        20_000, "beyond these, a sample replaces its nearest one's target", limits=(1, 200_000)
    )


@dataclass(frozen=True)
class SvrSarsaSettings(SvrSettings):
    """The defaults are the repaired learner's; `AS_PRINTED` is the paper's."""

    cost: float = setting(100.0, "C, the bound on each weight", limits=(1e-9, 1e9))
    bias: bool = setting(False, "fit a constant too; it hides which states are unexplored")
    instance_tolerance: float = setting(
        0.05, "TOL1: the fewer the stored targets, the more each step counts", limits=(0, 2)
    )
    discount: float = setting(1.0, "γ, the weight of the next step's value", limits=(0, 1))
    learning_rate: float = setting(0.7, "α, the step size", limits=(0, 1))
    additive: bool = setting(True, "add the step to a stored target, rather than replace it")


AS_PRINTED = SvrSarsaSettings(cost=10.0, bias=True, instance_tolerance=0.005, additive=False)


class SvrState(NamedTuple):
    """All that the regressor knows, in arrays that the updates change in place."""

    dictionary: Dictionary
    programme: Programme
    instances: Dictionary  # X, in its spare slots
    seen: NDArray[np.int64]  # (1,): ℓ
    y: Array  # (max_instances,)
    a: Array  # A, (max_instances, budget)
    aty: Array  # Aᵀy, (budget,)
    inverse: Array  # (AᵀA)⁻¹, (budget, budget)
    k: Array  # scratch
    tol1: float
    tol2: float
    additive: bool


@compiled
def absorb(state: SvrState, x: Array, y: float, step: float) -> None:
    """Steps 1 and 2 of Algorithm 2. `step` is y − f(x), which only the repair uses."""
    count, m, k = state.seen[0], state.dictionary.size[0], state.k
    kernel_row(state.instances, x, count, k)
    nearest, closeness = 0, -1.0
    for i in range(count):
        if k[i] > closeness:
            nearest, closeness = i, k[i]
    if 2 - 2 * closeness < state.tol1 or count == len(state.y):  # (11)
        change = step if state.additive else y - state.y[nearest]
        state.y[nearest] += change
        add_scaled(state.aty, change, state.a[nearest], m)
        return

    for axis in range(len(x)):
        state.instances.samples[axis, count] = x[axis]
    state.y[count], state.seen[0] = y, count + 1
    a, gram = state.a[count], state.programme.gram
    kernel_row(state.dictionary, x, m, k)
    for i in range(m):
        a[i] = k[i]
    distance = residual(state.dictionary, a)  # (8)
    if (distance > state.tol2 or m == 0) and has_room_for(state.dictionary, distance):
        append(state.dictionary, x, a, distance)  # in place of (14)
        for i in range(m):
            gram[m, i] = gram[i, m] = k[i]
            a[i] = 0.0
        a[m] = gram[m, m] = state.inverse[m, m] = 1.0  # (12)
        state.aty[m] = y  # (13)
        return

    finish_projection(state.dictionary, a)  # (7)
    for i in range(m):
        k[i] = dot(state.inverse[i], a, m)
    denominator = 1.0 + dot(a, k, m)
    for i in range(m):
        add_scaled(state.inverse[i], -k[i] / denominator, k, m)  # (15)
    add_scaled(state.aty, y, a, m)  # (16)


@compiled
def retrain(state: SvrState) -> None:
    """Step 3: the reduced programme, for the targets ỹ = (AᵀA)⁻¹ Aᵀy."""
    m = state.dictionary.size[0]
    for i in range(m):
        state.k[i] = dot(state.inverse[i], state.aty, m)
    solve_programme(state.programme, state.k, m)


@inner
def value(state: SvrState, x: Array) -> float:
    """f(x) = Σᵢ βᵢ k(xᵢ, x) + b."""
    m = state.dictionary.size[0]
    kernel_row(state.dictionary, x, m, state.k)
    return dot(state.programme.beta, state.k, m) + state.programme.bias[0]


@compiled
def update(state: SvrState, x: Array, column: int, target: float, alpha: float) -> float:
    """learn(F, s, v + α [target − v]), of Algorithm 1."""
    v = value(state, x)
    if not (abs(v - target) < MAX_ERROR and all_finite(x)):
        return np.nan
    step = alpha * (target - v)
    absorb(state, x, v + step, step)
    retrain(state)
    return v - target


class SparseSvr:
    """A regressor whose cost depends on its dictionary, not on how many samples it has seen."""

    def __init__(
        self, widths: ArrayLike, settings: SvrSettings | None = None, profile: Array | None = None
    ) -> None:
        self.widths, self.settings = as_widths(widths), settings or SvrSettings()
        budget, instances = self.settings.budget, self.settings.max_instances
        self.state = SvrState(
            dictionary=new_dictionary(self.widths, budget, 0, profile),
            programme=new_programme(
                budget, self.settings.cost, self.settings.tube, self.settings.bias
            ),
            instances=new_dictionary(self.widths, 0, instances, profile),
            seen=np.zeros(1, np.int64),
            y=np.zeros(instances),
            a=np.zeros((instances, budget)),
            aty=np.zeros(budget),
            inverse=np.zeros((budget, budget)),
            k=np.zeros(max(budget, instances)),
            tol1=self.settings.instance_tolerance,
            tol2=self.settings.tolerance,
            additive=False,
        )

    def partial_fit(self, points: ArrayLike, targets: ArrayLike) -> "SparseSvr":
        """Add points (p, n) and their targets (p,) to what has been seen, and solve once."""
        x, y = as_points(points, len(self.widths)), np.asarray(targets, dtype=float)
        if y.shape != (len(x),) or not (np.isfinite(x).all() and np.isfinite(y).all()):
            raise InputError("expected finite points, each with one finite target")
        for point, target in zip(x, y.tolist(), strict=True):
            absorb(self.state, point, target, 0.0)
        if self.instances:
            retrain(self.state)
        return self

    def predict(self, points: ArrayLike) -> Array:
        """(p,), for points (p, n)."""
        k = kernel_matrix(tuple(self.state.dictionary), as_points(points, len(self.widths)))
        return k @ self.state.programme.beta[: self.size] + self.state.programme.bias[0]

    def projection_error(self) -> float:
        """‖y − AA†y‖²: what the reduction loses of the stored targets."""
        state, m, count = self.state, self.size, self.instances
        reduced = state.inverse[:m, :m] @ state.aty[:m]
        return float(((state.y[:count] - state.a[:count, :m] @ reduced) ** 2).sum())

    @property
    def samples(self) -> Array:
        """The dictionary, (m, n)."""
        return stored_samples(self.state.dictionary)

    @property
    def size(self) -> int:
        """m, the number of samples in the dictionary."""
        return int(self.state.dictionary.size[0])

    @property
    def instances(self) -> int:
        """ℓ, the number of stored targets."""
        return int(self.state.seen[0])


class SvrSarsa(Learner):
    """Learns state values V, in one column; its caller picks actions with a model of the task."""

    state: SvrState

    def __init__(
        self, widths: ArrayLike, settings: SvrSarsaSettings, profile: Array | None = None
    ) -> None:
        self.regressor, self.settings = SparseSvr(widths, settings, profile), settings
        super().__init__(len(self.regressor.widths), 1, settings.discount, settings.learning_rate)
        self.state = self.regressor.state._replace(additive=settings.additive)
        # Compile now, and not in the first tick. A target of NaN teaches nothing.
        origin = np.zeros((1, self.dimensions))
        self._update(origin[0], 0, np.nan, 0.0)
        self.values(origin)

    @classmethod
    def resume(cls, expansion: KernelExpansion, settings: SvrSarsaSettings) -> "SvrSarsa":
        """A learner that starts from stored values, with its samples as its only instances."""
        if (count := len(expansion.samples)) > settings.budget:
            raise InputError(
                f"{count} stored samples exceed the budget of {settings.budget}; raise it"
            )
        learner = cls(expansion.widths, settings, expansion.profile)
        # A support vector's target lies on the edge of the tube, on the side of its weight.
        targets = expansion.values(expansion.samples) + settings.tube * np.sign(expansion.weights)
        learner.regressor.partial_fit(expansion.samples, targets[:, 0])
        return learner

    def kernel(self, points: ArrayLike) -> Array:
        """k(point, stored sample), (p, m)."""
        return kernel_matrix(tuple(self.state.dictionary), as_points(points, self.dimensions))

    def expansion(self) -> KernelExpansion:
        """A frozen copy of V, less its bias."""
        regressor, weights = self.regressor, self.state.programme.beta[: self.size, None].copy()
        return KernelExpansion(
            regressor.samples, weights, regressor.widths, self.state.dictionary.profile
        )

    def end_episode(self) -> None:
        """TD(0) has no trace."""

    @property
    def size(self) -> int:
        """m, the number of samples in the dictionary."""
        return self.regressor.size

    def _values(self, points: Array) -> Array:
        return self.regressor.predict(points)[:, None]

    def _update(self, x: Array, column: int, target: float, eta: float) -> float:
        return update(self.state, x, column, target, eta)
