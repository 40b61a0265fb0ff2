"""From a Gymnasium task's observations to the kernel's points. NumPy only."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.expansion import KernelExpansion


@dataclass(frozen=True, eq=False)
class BoxEncoding:
    """Maps the box from `low` to `high` onto the unit cube; what lies outside it is clipped."""

    kind: ClassVar[str] = "box"

    environment: str  # the Gymnasium id
    low: Array  # (n,), of the flattened observation
    high: Array  # (n,)
    actions: int
    first_action: int = 0
    prior: float = 0.0  # Q far from every stored sample; the expansion holds the difference

    def __post_init__(self) -> None:
        if self.low.ndim != 1 or self.low.shape != self.high.shape:
            raise InputError("low and high must each have one number for every observed value")
        if not (np.isfinite(self.high - self.low) & (self.high > self.low)).all():
            raise InputError("low and high must be finite, with each high above its low")
        if self.actions < 1 or not np.isfinite(self.prior):
            raise InputError("a task needs at least one action, and a finite prior")

    def point(self, observation: ArrayLike) -> Array:
        """An observation in the unit cube. Raises InputError if it is not n finite numbers."""
        flat = np.asarray(observation, dtype=float).ravel()
        if flat.shape != self.low.shape or not np.isfinite(flat).all():
            raise InputError(
                f"an observation of {self.environment} is {len(self.low)} finite numbers, "
                f"not {flat.tolist()}"
            )
        return np.minimum(np.maximum((flat - self.low) / (self.high - self.low), 0.0), 1.0)

    def values(self, expansion: KernelExpansion, observation: ArrayLike) -> Array:
        """Q of each action."""
        return self.prior + expansion.values(self.point(observation)[None])[0]

    def action(self, index: int) -> int:
        """The environment's action for a column of Q."""
        return self.first_action + int(index)

    def check_shapes(self, expansion: KernelExpansion) -> None:
        """Raises InputError if the expansion was learned for other observations or actions."""
        if (len(expansion.widths), expansion.weights.shape[1]) != (len(self.low), self.actions):
            raise InputError("its samples or weights do not have the shape that its task needs")

    def describe(self) -> dict[str, Any]:
        """What a policy file stores of it, as JSON."""
        return {
            "environment": self.environment,
            "low": self.low.tolist(),
            "high": self.high.tolist(),
            "actions": self.actions,
            "first_action": self.first_action,
            "prior": self.prior,
        }

    @classmethod
    def from_description(cls, description: Mapping[str, Any]) -> "BoxEncoding":
        """The inverse of `describe`. Raises InputError if the description is damaged."""
        try:
            return cls(
                str(description["environment"]),
                np.array(description["low"], dtype=float),
                np.array(description["high"], dtype=float),
                int(description["actions"]),
                int(description["first_action"]),
                float(description["prior"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the task's description is damaged: {error}") from error
