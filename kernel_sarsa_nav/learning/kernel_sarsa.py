"""Memory-efficient Kernel-SARSA(λ). The arithmetic of Algorithm 1 is in projectron.py."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.arrays import Array
from kernel_sarsa_nav.errors import InputError, KsnavError
from kernel_sarsa_nav.learning import projectron
from kernel_sarsa_nav.learning.dictionary import (
    MAX_BUDGET,
    as_points,
    kernel_matrix,
    new_dictionary,
    restore,
    stored_samples,
)
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.settings import Settings, setting


class DivergenceError(KsnavError):
    """The values grew without bound."""

    def __init__(self, message: str = "learning diverged; lower learning_rate or trace_decay"):
        super().__init__(message)


@dataclass(frozen=True)
class SarsaSettings(Settings):
    discount: float = setting(0.99, "γ, the weight of the next step's value", limits=(0, 1))
    trace_decay: float = setting(0.8, "λ, how far back an error is passed", limits=(0, 1))
    learning_rate: float = setting(0.2, "η, the step size", limits=(0, 10))
    regularisation: float = setting(0.0, "ξ: weights shrink by ηξ a step", limits=(0, 10))
    admission: str = setting(
        "residual",
        "what must reach the tolerance for a sample to be stored: "
        "η² err² times its residual, as in the paper, or the residual alone",
        choices=("error", "residual"),
    )
    tolerance: float = setting(0.1, "ε, the threshold of admission", limits=(0, 1e6))
    budget: int = setting(1000, "the most samples ever stored", limits=(1, MAX_BUDGET))
    projection_interval: int = setting(
        1, "updates that share one projection; 1 is the paper's algorithm", limits=(1, 1000)
    )


class KernelSarsa:
    """Learns Q(point, column). A column is an action, or there is one and points include actions.

    Everything is compiled by the time the constructor returns. Not safe across threads.
    """

    def __init__(self, widths: ArrayLike, columns: int, settings: SarsaSettings) -> None:
        self.settings = settings
        self.learning_rate = settings.learning_rate
        self.columns = columns
        self.state = self._new_state(widths)
        self.widths = np.array(widths, dtype=float)
        self.dimensions = len(self.widths)
        deferred = settings.projection_interval > 1
        self._update = projectron.update_deferred if deferred else projectron.update
        self._warm_up()

    @classmethod
    def resume(cls, expansion: KernelExpansion, settings: SarsaSettings) -> "KernelSarsa":
        learner = cls(expansion.widths, expansion.weights.shape[1], settings)
        restore(learner.state.dictionary, expansion.samples)
        learner.weights = expansion.weights
        return learner

    def values(self, points: ArrayLike) -> Array:
        """Q, (p, columns), for points (p, n)."""
        return projectron.values(self.state, as_points(points, self.dimensions))

    def kernel(self, points: ArrayLike) -> Array:
        """k(point, stored sample), (p, m)."""
        return kernel_matrix(self.state.dictionary, as_points(points, self.dimensions))

    def update(self, point: ArrayLike, column: int, target: float) -> float:
        """Move Q(point, column) towards target = r + γ Q(x′). Returns Q − target, as it was."""
        x = as_points(point, self.dimensions, ndim=1)
        if not 0 <= column < self.columns:
            raise InputError(f"the column must be from 0 to {self.columns - 1}, not {column}")
        err = self._update(self.state, x, int(column), float(target), float(self.learning_rate))
        if math.isnan(err):
            if not np.isfinite(x).all():
                raise InputError(f"cannot learn from a point that is not finite: {x}")
            raise DivergenceError
        return err

    def end_episode(self) -> None:
        """Clear the eligibility trace."""
        self.state.beta[:, : self.size + self.state.held[0]] = 0.0

    @property
    def size(self) -> int:
        """Stored samples."""
        return int(self.state.dictionary.size[0])

    @property
    def weights(self) -> Array:
        """A copy of α, (m, columns), with held pairs projected. Reading it changes nothing."""
        alpha = self.state.alpha
        if self.state.held[0]:
            alpha = alpha.copy()
            projectron.project_held(self.state, alpha, np.zeros_like(alpha))
        return alpha[:, : self.size].T.copy()

    @weights.setter
    def weights(self, weights: Array) -> None:
        """Replace α, and with it the trace and the held pairs."""
        if np.shape(weights) != (self.size, self.columns) or not np.isfinite(weights).all():
            raise InputError(f"weights must be finite and of shape {(self.size, self.columns)}")
        self.state.alpha[:] = self.state.beta[:] = self.state.held[0] = 0
        self.state.alpha[:, : self.size] = np.transpose(weights)

    def expansion(self) -> KernelExpansion:
        """A frozen copy of Q."""
        samples = stored_samples(self.state.dictionary)
        return KernelExpansion(samples, self.weights, self.widths.copy())

    def _new_state(self, widths: ArrayLike) -> projectron.KernelState:
        settings = self.settings
        slots = settings.budget + settings.projection_interval
        return projectron.KernelState(
            dictionary=new_dictionary(widths, settings.budget, settings.projection_interval),
            alpha=np.zeros((self.columns, slots)),
            beta=np.zeros((self.columns, slots)),
            k=np.zeros(slots),
            held=np.zeros(1, np.int64),
            novelty=np.zeros(settings.projection_interval),
            decay=settings.discount * settings.trace_decay,
            xi=settings.regularisation,
            epsilon=settings.tolerance,
            admit_by_error=settings.admission == "error",
        )

    def _warm_up(self) -> None:
        origin = np.zeros((1, self.dimensions))
        self.values(origin)
        self.kernel(origin)
        self._update(self.state, origin[0], 0, math.nan, 0.0)  # a NaN target changes nothing
