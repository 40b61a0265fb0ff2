"""The interface that every learner has."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.learning.dictionary import as_points

MAX_ERROR = 1e12  # a larger temporal difference is divergence, and is not learned from


class DivergenceError(KsnavError):
    """The values grew without bound."""

    def __init__(self, message: str = "learning diverged; lower learning_rate or trace_decay"):
        super().__init__(message)


@dataclass(frozen=True)
class TraceSettings(Settings):
    """What all forms of SARSA(λ) share."""

    discount: float = setting(0.99, "γ, the weight of the next step's value", limits=(0, 1))
    trace_decay: float = setting(0.8, "λ, how far back an error is passed", limits=(0, 1))
    learning_rate: float = setting(0.2, "η, the step size", limits=(0, 10))
    regularisation: float = setting(0.0, "ξ: weights shrink by ηξ a step", limits=(0, 10))


class Learner(ABC):
    """A value function of (point, column), learned one temporal difference at a time.

    A column is an action, or there is only one. Choosing actions is the caller's job.
    Not safe across threads.
    """

    state: Any  # what compiled loops work on

    def __init__(self, dimensions: int, columns: int, discount: float, learning_rate: float):
        if dimensions < 1 or columns < 1:
            raise InputError("a learner needs at least one dimension and one column")
        self.dimensions, self.columns = dimensions, columns
        self.discount, self.learning_rate = discount, learning_rate

    def values(self, points: ArrayLike) -> Array:
        """Q, (p, columns), for points (p, n)."""
        return self._values(as_points(points, self.dimensions))

    def update(self, point: ArrayLike, column: int, target: float) -> float:
        """Move Q(point, column) towards target = r + γ Q(x′). Returns Q − target, as it was."""
        x = as_points(point, self.dimensions, ndim=1)
        if not 0 <= column < self.columns:
            raise InputError(f"the column must be from 0 to {self.columns - 1}, not {column}")
        err = self._update(x, int(column), float(target), float(self.learning_rate))
        if math.isnan(err):
            if not np.isfinite(x).all():
                raise InputError(f"cannot learn from a point that is not finite: {x}")
            raise DivergenceError
        return err

    @abstractmethod
    def end_episode(self) -> None:
        """Clear the eligibility trace."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Stored samples, or basis functions in use."""

    @abstractmethod
    def _values(self, points: Array) -> Array: ...

    @abstractmethod
    def _update(self, x: Array, column: int, target: float, eta: float) -> float:
        """The error; or NaN, with nothing learned, if x is not finite or the error too large."""
