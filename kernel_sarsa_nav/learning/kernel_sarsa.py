"""Memory-efficient Kernel-SARSA(λ). The arithmetic of Algorithm 1 is in projectron.py."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import setting
from kernel_sarsa_nav.learning import projectron
from kernel_sarsa_nav.learning.dictionary import (
    MAX_BUDGET,
    as_points,
    as_widths,
    kernel_matrix,
    new_dictionary,
    restore,
    stored_samples,
)
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.learner import DivergenceError, Learner, TraceSettings

__all__ = ["DivergenceError", "KernelSarsa", "SarsaSettings"]


@dataclass(frozen=True)
class SarsaSettings(TraceSettings):
    """The settings of `KernelSarsa`."""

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


class KernelSarsa(Learner):
    """Q(x, column) = Σᵢ α[i, column] k(xᵢ, x). Compiled by the time the constructor returns.

    `profile` is a table from `kernel_profile.profile_of`, for another kernel than the Gaussian.
    """

    state: projectron.KernelState

    def __init__(
        self, widths: ArrayLike, columns: int, settings: SarsaSettings, profile: Array | None = None
    ) -> None:
        self.widths, self.settings, self.profile = as_widths(widths), settings, profile
        super().__init__(len(self.widths), columns, settings.discount, settings.learning_rate)
        self.state = self._new_state()
        self._plain = projectron.plain(self.state)
        deferred = settings.projection_interval > 1
        self._step = projectron.step_deferred if deferred else projectron.step
        # Compile now, and not in the first tick. A target of NaN teaches nothing.
        origin = np.zeros((1, self.dimensions))
        self._update(origin[0], 0, math.nan, 0.0)
        self.values(origin)
        self.kernel(origin)

    @classmethod
    def resume(cls, expansion: KernelExpansion, settings: SarsaSettings) -> "KernelSarsa":
        """A learner that starts from stored values. Raises InputError if they exceed the budget."""
        learner = cls(expansion.widths, expansion.weights.shape[1], settings, expansion.profile)
        restore(learner.state.dictionary, expansion.samples)
        learner.weights = expansion.weights
        return learner

    def kernel(self, points: ArrayLike) -> Array:
        """k(point, stored sample), (p, m)."""
        return kernel_matrix(self._plain[0], as_points(points, self.dimensions))

    def end_episode(self) -> None:
        """Clear the eligibility trace."""
        self.state.beta[:, : self.size + self.state.held[0]] = 0.0

    @property
    def size(self) -> int:
        """m, the number of stored samples."""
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
        return KernelExpansion(samples, self.weights, self.widths.copy(), self.profile)

    def _values(self, points: Array) -> Array:
        return projectron.values(self._plain, points)

    def _update(self, x: Array, column: int, target: float, eta: float) -> float:
        return self._step(self._plain, x, column, target, eta)

    def _new_state(self) -> projectron.KernelState:
        settings = self.settings
        slots = settings.budget + settings.projection_interval
        return projectron.KernelState(
            dictionary=new_dictionary(
                self.widths, settings.budget, settings.projection_interval, self.profile
            ),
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
