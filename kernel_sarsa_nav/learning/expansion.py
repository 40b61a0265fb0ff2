"""A frozen value function. NumPy only, so that driving never waits for a compiler."""

from dataclasses import dataclass

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.kernel_profile import check_profile, kernel_values


@dataclass(frozen=True, eq=False)
class KernelExpansion:
    """f_c(x) = Σᵢ weights[i, c] · k(samples[i], x), where k depends on ‖(x − y) / widths‖."""

    samples: Array  # (m, n)
    weights: Array  # (m, columns)
    widths: Array  # (n,)
    profile: Array | None = None  # the kernel's table; None for the Gaussian

    def __post_init__(self) -> None:
        shapes = (self.samples.shape, self.weights.shape, self.widths.shape)
        if (
            [len(shape) for shape in shapes] != [2, 2, 1]
            or len(self.samples) != len(self.weights)
            or self.samples.shape[1] != len(self.widths)
        ):
            raise InputError(f"the shapes of samples, weights and widths disagree: {shapes}")
        for name in ("samples", "weights", "widths"):
            if not np.isfinite(getattr(self, name)).all():
                raise InputError(f"the {name} are not all finite")
        if not (self.widths > 0).all():
            raise InputError("every kernel width must be above zero")
        check_profile(self.profile)

    @property
    def kernel_kind(self) -> str:
        """As a policy file names it: "gaussian", or "tabulated" for a user's kernel."""
        return "gaussian" if self.profile is None else "tabulated"

    def kernel(self, points: Array) -> Array:
        """k(point, sample), (p, m), for points (p, n)."""
        x, y = points / self.widths, self.samples / self.widths
        squares = ((x[:, i, None] - y[:, i]) ** 2 for i in range(len(self.widths)))
        return kernel_values(self.profile, np.asarray(sum(squares)))

    def values(self, points: Array) -> Array:
        """(p, columns), for points (p, n)."""
        return self.kernel(points) @ self.weights
