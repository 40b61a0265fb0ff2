"""Kernel-SARSA(λ) as in section 3 of Robards et al.: every pair visited is stored for ever."""

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.learning.dictionary import as_widths
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.learner import MAX_ERROR, Learner, TraceSettings


class StoreEverything(Learner):
    """The reference for the memory-efficient form. Step t costs O(t), so keep runs short."""

    def __init__(self, widths: ArrayLike, columns: int, settings: TraceSettings) -> None:
        self.widths, self.settings = as_widths(widths), settings
        super().__init__(len(self.widths), columns, settings.discount, settings.learning_rate)
        self._samples = np.empty((0, self.dimensions))
        self._alpha = np.empty((0, columns))
        self._episode_columns: list[int] = []  # of the pairs since t₀

    def end_episode(self) -> None:
        """Clear the eligibility trace."""
        self._episode_columns = []

    @property
    def size(self) -> int:
        """The number of steps so far, each of which stored a sample."""
        return len(self._samples)

    def expansion(self) -> KernelExpansion:
        """A frozen copy of Q."""
        return KernelExpansion(self._samples.copy(), self._alpha.copy(), self.widths)

    def _values(self, points: Array) -> Array:
        return KernelExpansion(self._samples, self._alpha, self.widths).values(points)

    def _update(self, x: Array, column: int, target: float, eta: float) -> float:
        err = float(self._values(x[None])[0, column]) - target
        if not (abs(err) < MAX_ERROR and np.isfinite(x).all()):
            return np.nan
        self._samples = np.vstack([self._samples, x])
        self._alpha = np.vstack([self._alpha, np.zeros(self.columns)])
        self._episode_columns.append(column)

        t = self.size - 1
        i = np.arange(self.size - len(self._episode_columns), self.size)  # t₀ … t
        decay = self.discount * self.settings.trace_decay
        self._alpha *= 1 - eta * self.settings.regularisation  # (9)
        self._alpha[i, self._episode_columns] -= eta * err * decay ** (t - i)  # (10), (11)
        return err
