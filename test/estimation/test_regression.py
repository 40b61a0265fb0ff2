import numpy as np
import pytest

from kernel_sarsa_nav.estimation.regression import RunningRegression

GROUPS = (range(2), 0.5), (range(2, 5), 0.2)
MEAN = np.array([1.0, 0, 0, 0, 0])


def fitted(true, count=300):
    random, regression = np.random.default_rng(1), RunningRegression(5, [1e-3], memory=1e12)
    features = random.normal(size=(count, 5))
    targets = features @ true + 0.1 * random.normal(size=count)
    for row, target in zip(features, targets, strict=True):
        regression.add(row, np.array([target]))
    for _ in range(3):
        found = regression.solve(0, GROUPS, MEAN)
    return features, targets, regression.noise[0], found


def test_it_agrees_with_a_gaussian_process_over_the_samples():
    features, targets, noise, found = fitted(np.array([0.7, 0.3, 0.2, -0.1, 0.1]))
    prior = np.diag([0.5, 0.5, 0.2, 0.2, 0.2]) ** 2
    gram = features @ prior @ features.T + noise**2 * np.eye(len(targets))
    assert noise == pytest.approx(0.1, rel=0.1)
    posterior = prior @ features.T @ np.linalg.solve(gram, targets - features @ MEAN)
    assert found == pytest.approx(posterior, abs=1e-5)


def test_only_what_the_data_prove_is_kept():
    assert not fitted(MEAN)[-1].any()
    assert list(fitted(np.array([0.7, 0.3, 0, 0, 0]))[-1] != 0) == [True] * 2 + [False] * 3
    assert not fitted(np.array([0.7, 0.3, 0, 0, 0]), count=5)[-1].any()
