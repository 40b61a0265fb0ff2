import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning import dictionary as d
from kernel_sarsa_nav.learning.compiled import exp_minus
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings

WIDTHS = np.array([0.2, 0.35])


def gaussian(x, y):
    return np.exp(-cdist(x / WIDTHS, y / WIDTHS, "sqeuclidean"))


def gram(samples):
    return gaussian(samples, samples) + d.NUGGET * np.eye(len(samples))


def lower_triangle(dictionary):
    m = dictionary.size[0]
    factor = np.zeros((m, m))
    factor[np.tril_indices(m)] = dictionary.factor[: m * (m + 1) // 2]
    np.fill_diagonal(factor, 1 / factor.diagonal())
    return factor


def grown(points, tolerance):
    learner = KernelSarsa(WIDTHS, 1, SarsaSettings(tolerance=tolerance))
    for point in points:
        learner.update(point, 0, 0.0)
    return learner.state.dictionary


@given(st.integers(0, 1000), st.sampled_from([0.3, 0.01, 1e-4]))
def test_the_factor_is_lapacks(seed, tolerance):
    dictionary = grown(np.random.default_rng(seed).random((80, 2)), tolerance)
    samples = d.stored_samples(dictionary)
    expected = np.linalg.cholesky(gram(samples))
    assert np.abs(lower_triangle(dictionary) - expected).max() < 1e-7


def test_a_sample_is_admitted_exactly_when_its_residual_reaches_the_tolerance():
    points = np.random.default_rng(0).random((300, 2))
    expected = points[:1]
    for point in points[1:, None]:
        k = gaussian(expected, point)[:, 0]
        if 1 - k @ np.linalg.solve(gaussian(expected, expected), k) >= 0.05:
            expected = np.vstack([expected, point])
    assert 20 < len(expected) < 100
    assert np.array_equal(d.stored_samples(grown(points, 0.05)), expected)


def test_the_factor_stays_sound_along_a_trajectory_at_a_tiny_tolerance():
    time = np.linspace(0, 40, 3000)
    spiral = 0.5 + time[:, None] / 80 * np.column_stack([np.cos(time), np.sin(time)])
    dictionary = grown(spiral, 1e-6)
    samples, factor = d.stored_samples(dictionary), lower_triangle(dictionary)
    assert np.abs(factor @ factor.T - gram(samples)).max() < 1e-11
    residuals = [
        d.residual(dictionary, k) for k in d.kernel_matrix(tuple(dictionary), spiral[::20].copy())
    ]
    assert min(residuals) > 0
    assert max(residuals) < 1e-6


def test_a_repeated_point_is_stored_once_even_with_no_tolerance():
    assert grown(np.full((5, 2), 0.3), 0.0).size[0] == 1


def test_restoring_the_samples_gives_the_same_factor():
    original, copy = (
        grown(np.random.default_rng(1).random((200, 2)), 0.01),
        d.new_dictionary(WIDTHS, 99),
    )
    d.restore(copy, d.stored_samples(original))
    assert lower_triangle(copy) == pytest.approx(lower_triangle(original), abs=1e-10)
    with pytest.raises(InputError, match="exceed the budget of 3"):
        d.restore(d.new_dictionary(WIDTHS, 3), d.stored_samples(original))


def test_compiled_and_frozen_kernels_are_the_gaussian():
    random = np.random.default_rng(2)
    dictionary, points = grown(random.random((50, 2)), 0.1), random.uniform(-3, 3, (200, 2))
    samples = d.stored_samples(dictionary)
    frozen = KernelExpansion(samples, np.zeros((len(samples), 1)), WIDTHS)
    for kernel in (d.kernel_matrix(tuple(dictionary), points), frozen.kernel(points)):
        assert kernel == pytest.approx(gaussian(points, samples), rel=1e-11, abs=1e-43)


@given(st.floats(0, 99.9))
def test_the_vectorised_exponential_is_accurate(x):
    assert exp_minus(x) == pytest.approx(np.exp(-x), rel=1e-12, abs=0)


@pytest.mark.parametrize("widths", [[], [0.0], [-1.0], [np.nan], [[1.0]], 0.5])
def test_bad_widths_are_refused(widths):
    with pytest.raises(InputError, match="one positive number a dimension"):
        d.as_widths(widths)
