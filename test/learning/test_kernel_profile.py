import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.kernel_profile import profile_of
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings

WIDTHS = np.array([0.3, 0.5, 1.0])
KERNELS = {
    "laplace": lambda r: np.exp(-r),
    "matern": lambda r: (1 + 2 * r) * np.exp(-2 * r),
    "inverse multiquadric": lambda r: 1 / np.sqrt(1 + r**2),
    "wendland": lambda r: np.maximum(1 - r / 3, 0) ** 4 * (4 * r / 3 + 1),
}


def taught(kernel, points, settings):
    learner = KernelSarsa(WIDTHS, 1, settings, profile_of(kernel, len(WIDTHS)))
    for point in points:
        learner.update(point, 0, math.sin(4 * point.sum()))
    return learner


@pytest.mark.parametrize("name", KERNELS)
def test_learning_and_driving_both_use_the_users_kernel_scaled_to_one(name):
    random = np.random.default_rng(0)
    learner = taught(lambda r: 7 * KERNELS[name](r), random.random((50, 3)), SarsaSettings())
    frozen, points = learner.expansion(), random.normal(size=(200, 3)) ** 3
    exact = KERNELS[name](cdist(points / WIDTHS, frozen.samples / WIDTHS))
    assert learner.kernel(points) == pytest.approx(exact, abs=1e-6)
    assert frozen.kernel(points) == pytest.approx(exact, abs=1e-6)
    resumed = KernelSarsa.resume(frozen, SarsaSettings())
    assert resumed.values(points) == pytest.approx(exact @ frozen.weights, abs=1e-5)


def test_a_tabulated_gaussian_learns_what_the_computed_one_learns():
    points = np.random.default_rng(1).random((500, 3))
    table = taught(lambda r: math.exp(-r * r), points, SarsaSettings())
    computed = taught(None, points, SarsaSettings())
    assert table.values(points) == pytest.approx(computed.values(points), abs=1e-4)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_point_that_is_not_finite_is_refused_and_reads_nothing_outside_the_table(bad):
    learner = taught(KERNELS["laplace"], np.eye(3), SarsaSettings())
    assert not learner.kernel([[bad, 0, 0]]).any()
    with pytest.raises(InputError, match="not finite"):
        learner.update([bad, 0, 0], 0, 1.0)


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (lambda x, y: 1.0, "function of one argument"),
        (lambda r: math.sin(r) / r, r"ZeroDivisionError.* at line \d+ of .*, given 0\.0"),
        (lambda r: None, "finite number, not None"),
        (lambda r: math.nan, "finite number, not nan"),
        (lambda r: r, "largest at r = 0"),
        (lambda r: 0.5 + math.exp(-r), "must fade"),
        (lambda r: r < 1, "not positive definite in 5 dimensions"),
        (lambda r: math.exp(-(r**4)), "not positive definite"),
    ],
)
def test_what_is_no_kernel_is_refused(kernel, cause):
    with pytest.raises(InputError, match=cause):
        profile_of(kernel, 5)
