"""A user's kernel as data: a table of its value against distance, its *profile*.

The kernel is k(x, y) = f(r), where r = ‖(x − y) / widths‖. The table holds f at even steps of
r / (1 + r), so it is finest near zero and still reaches every distance. Learning and driving both
interpolate it, and neither calls the user's function.
"""

from collections.abc import Callable

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.user_function import number_from

KernelFunction = Callable[[float], float]

INTERVALS = 4096  # the usual kernels are then interpolated to within 1e-6
FAR, FADED = 100.0, 0.02  # from this distance on, a kernel must be under this share of its peak
TRIAL_POINTS = 400
TRIAL_SPREADS = (0.1, 0.3, 1.0, 3.0, 10.0)  # kernel widths
LEAST_EIGENVALUE = -1e-4  # interpolation alone stays well above this


def profile_of(kernel: KernelFunction | None, dimensions: int) -> Array | None:
    """The table of `kernel`, scaled to 1 at r = 0. None stands for the Gaussian.

    Raises:
        InputError: The function fails, or is no kernel for points of so many dimensions.
    """
    if kernel is None:
        return None
    steps = np.arange(INTERVALS)
    distances = steps / (INTERVALS - steps)
    values = np.array([number_from(kernel, r, "kernel") for r in distances.tolist()])
    if values[0] <= 0 or np.abs(values).max() > values[0]:
        raise InputError("the kernel must be positive and largest at r = 0, as exp(-r) is")
    if np.abs(values[distances >= FAR]).max() > FADED * values[0]:
        raise InputError(
            f"the kernel must fade to under {FADED:.0%} of its peak by r = {FAR:g}, or the guard "
            "cannot tell where the policy has no samples; make it narrower"
        )
    profile = np.append(values / values[0], 0.0)
    _check_positive_definite(profile, dimensions)
    return profile


def kernel_values(profile: Array | None, squared_distances: Array) -> Array:
    """The kernel at each r². `kernel_row` in dictionary.py is its compiled twin."""
    if profile is None:
        return np.exp(-squared_distances)
    places = 1 - 1 / (1 + np.sqrt(squared_distances))
    return np.interp(places, np.linspace(0.0, 1.0, len(profile)), profile)


def check_profile(profile: Array | None) -> None:
    """Raise InputError unless this is None, or a table that goes from 1 to 0."""
    if profile is None:
        return
    if (
        profile.ndim != 1
        or [*profile[:1], *profile[-1:]] != [1, 0]
        or not (abs(profile) <= 1).all()
    ):
        raise InputError("the kernel's profile is damaged: it must go from 1 to 0")


def _check_positive_definite(profile: Array, dimensions: int) -> None:
    """Projection needs it. Trial points can disprove it, though they cannot prove it."""
    points = np.random.default_rng(0).random((TRIAL_POINTS, dimensions))
    squared = ((points[:, None] - points) ** 2).sum(axis=2)
    for spread in TRIAL_SPREADS:
        if np.linalg.eigvalsh(kernel_values(profile, spread**2 * squared))[0] < LEAST_EIGENVALUE:
            raise InputError(
                f"the kernel is not positive definite in {dimensions} dimensions; "
                "use one that is, such as a Matérn or rational quadratic kernel"
            )
