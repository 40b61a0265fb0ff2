from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.sparse_svr import (
    AS_PRINTED,
    SparseSvr,
    SvrSarsa,
    SvrSarsaSettings,
    SvrSettings,
)

SIGMA = 0.05
WIDTHS = [SIGMA**0.5] * 2
PROBES = np.random.default_rng(99).random((50, 2))
problems = given(
    st.integers(0, 1000), st.sampled_from([0.01, 1.0, 100.0]), st.sampled_from([0, 0.1, 3])
)


def data(seed, count):
    random = np.random.default_rng(seed)
    x = random.random((count, 2))
    return x, np.sin(6 * x[:, 0]) + 2 * x[:, 1] + 0.1 * random.normal(size=count)


def kernel(x, y):
    return rbf_kernel(x, y, gamma=1 / SIGMA)


def libsvm(x, y, settings):
    return SVR(gamma=1 / SIGMA, C=settings.cost, epsilon=settings.tube, tol=1e-7).fit(x, y)


def reduction(x, y, samples):
    """A of (7) and ỹ = A†y. A row may use only the samples that were stored by its turn."""
    a = np.zeros((len(x), len(samples)))
    stored = np.cumsum([(point == samples).all(axis=1).any() for point in x])
    for row, point, m in zip(a, x, stored, strict=True):
        row[:m] = np.linalg.solve(kernel(samples[:m], samples[:m]), kernel(samples[:m], [point]))[
            :, 0
        ]
    return a, np.linalg.lstsq(a, y, rcond=None)[0]


@problems
def test_with_no_tolerances_it_is_libsvm(seed, cost, tube):
    x, y = data(seed, 25)
    settings = SvrSettings(cost, tube, instance_tolerance=0, tolerance=0, max_instances=25)
    ours = SparseSvr(WIDTHS, settings).partial_fit(x, y)
    assert ours.size == 25
    assert ours.predict(PROBES) == pytest.approx(libsvm(x, y, settings).predict(PROBES), abs=1e-3)


@problems
def test_solving_from_the_last_solution_ends_where_a_fresh_solve_does(seed, cost, tube):
    x, y = data(seed, 60)
    settings = SvrSettings(cost, tube, max_instances=60)
    stepwise = SparseSvr(WIDTHS, settings)
    for i in range(len(x)):
        stepwise.partial_fit(x[i : i + 1], y[i : i + 1])
    at_once = SparseSvr(WIDTHS, settings).partial_fit(x, y)
    assert stepwise.predict(PROBES) == pytest.approx(at_once.predict(PROBES), abs=1e-5)


def test_the_recursions_give_libsvms_answer_to_the_reduced_programme():
    x, y = data(0, 200)
    settings = SvrSettings(instance_tolerance=0)
    ours = SparseSvr(WIDTHS, settings).partial_fit(x, y)
    a, reduced = reduction(x, y, ours.samples)
    assert (ours.instances, 30 < ours.size < 60) == (200, True)
    assert ours.projection_error() == pytest.approx(((y - a @ reduced) ** 2).sum())
    expected = libsvm(ours.samples, reduced, settings).predict(PROBES)
    assert ours.predict(PROBES) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("cost", [0.5, 100.0])
def test_without_a_bias_it_agrees_with_a_general_optimiser(cost):
    x, y = data(1, 15)
    gram = kernel(x, x)

    def objective(both):  # α* and α
        beta = both[:15] - both[15:]
        slope = gram @ beta - y
        return beta @ (slope - y) / 2 + 0.1 * both.sum(), np.concatenate([slope, -slope]) + 0.1

    best = minimize(objective, np.zeros(30), jac=True, bounds=[(0, cost)] * 30, tol=1e-14).x
    settings = SvrSettings(cost, 0.1, bias=False, instance_tolerance=0, tolerance=0)
    ours = SparseSvr(WIDTHS, settings).partial_fit(x, y).predict(PROBES)
    assert ours == pytest.approx(kernel(PROBES, x) @ (best[:15] - best[15:]), abs=1e-4)


def test_a_sample_near_a_stored_one_replaces_its_target():
    x, y = data(2, 60)
    settings = SvrSettings(instance_tolerance=1e-4)
    revised = SparseSvr(WIDTHS, settings).partial_fit(x, y).partial_fit(x + 1e-4, -y)
    assert revised.instances == 60
    expected = SparseSvr(WIDTHS, settings).partial_fit(x, -y).predict(PROBES)
    assert revised.predict(PROBES) == pytest.approx(expected, abs=1e-5)


def test_memory_stays_within_both_limits():
    regressor = SparseSvr(WIDTHS, SvrSettings(budget=10, max_instances=40))
    regressor.partial_fit(*data(3, 500))
    assert (regressor.size, regressor.instances) == (10, 40)


@pytest.mark.parametrize(
    ("points", "targets"),
    [([[0, 0], [0, np.nan]], [1, 1]), ([[0, 0]], [np.inf]), ([[0, 0]], [1, 2]), ([[0]], [1])],
)
def test_bad_data_is_refused_whole(points, targets):
    regressor = SparseSvr(WIDTHS)
    with pytest.raises(InputError):
        regressor.partial_fit(points, targets)
    assert regressor.instances == 0


@pytest.mark.parametrize("additive", [False, True])
def test_the_repair_moves_the_stored_target_and_not_the_prediction(additive):
    learner = SvrSarsa([1.0], SvrSarsaSettings(tube=1.0, learning_rate=0.5, additive=additive))
    learner.update([0.0], 0, -10.0)  # stores −5, of which the tube predicts −4
    learner.update([0.0], 0, -10.0)  # a step of −3
    assert learner.values([[0.0]])[0, 0] == pytest.approx(-7.0 if additive else -6.0)


def test_as_printed_it_feeds_algorithm_1s_targets_to_the_regressor():
    settings = replace(AS_PRINTED, instance_tolerance=0.2)
    learner, regressor = SvrSarsa(WIDTHS, settings), SparseSvr(WIDTHS, settings)
    for point, target in zip(*data(4, 150), strict=True):
        learner.update(point, 0, target)
        v = regressor.predict([point])
        regressor.partial_fit([point], v + 0.7 * (target - v))
    assert regressor.instances < 100
    assert learner.values(PROBES)[:, 0] == pytest.approx(regressor.predict(PROBES), abs=1e-6)
