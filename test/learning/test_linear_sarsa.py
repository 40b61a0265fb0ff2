from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.linear_sarsa import LinearSarsa, LinearSettings

SPACING, TILINGS = 0.25, 4


def tiles(points):
    """One indicator for each tile, by testing the point against its edges."""
    features = []
    for tiling, i, j in product(range(TILINGS), range(5), range(5)):
        corner = SPACING * (np.array([i, j]) - np.array([tiling, 3 * tiling % TILINGS]) / TILINGS)
        features.append(((points >= corner) & (points < corner + SPACING)).all(axis=1))
    return np.column_stack(features).astype(float)


def rbfs(points):
    centres = SPACING * np.array(list(product(range(5), repeat=2)))
    return np.exp(-cdist(points, centres, "sqeuclidean") / SPACING**2)


@pytest.mark.parametrize(("basis", "features"), [("tiles", tiles), ("rbf", rbfs)])
@pytest.mark.parametrize("xi", [0.0, 0.2])
def test_it_is_dense_linear_sarsa(basis, features, xi):
    random = np.random.default_rng(0)
    points, actions = random.random((150, 2)), random.integers(2, size=150)
    targets, phi = 2 + random.normal(size=150), features(points)
    learner = LinearSarsa(2, 2, LinearSettings(0.9, 0.7, 0.05, xi, basis, SPACING, TILINGS))
    weights, trace = np.zeros((2, phi.shape[1], 2))
    for t, (action, target) in enumerate(zip(actions, targets, strict=True)):
        trace *= 0.9 * 0.7
        trace[:, action] += phi[t]
        weights = (1 - 0.05 * xi) * weights - 0.05 * (phi[t] @ weights[:, action] - target) * trace
        learner.update(points[t], action, target)
    # Features and traces under 0.001 are dropped.
    assert learner.values(points) == pytest.approx(phi @ weights, abs=0.005)
    assert learner.size == phi.any(axis=0).sum()


def test_regularisation_goes_on_past_the_range_of_a_float():
    learner = LinearSarsa(1, 1, LinearSettings(1, 0, 0.5, 1.0, tilings=1))
    for _ in range(1200):  # the weights' scale halves each time
        learner.update([0.5], 0, 4.0)
    assert learner.values([[0.5]])[0, 0] == pytest.approx(2.0)


@pytest.mark.parametrize("basis", ["tiles", "rbf"])
def test_points_outside_the_cube_count_as_on_its_face(basis):
    learner = LinearSarsa(2, 1, LinearSettings(basis=basis))
    learner.update([7.0, -3.0], 0, 1.0)
    outside, face = learner.values([[1e9, -1e9], [1.0, 0.0]])[:, 0]
    assert outside == face > 0


def test_a_grid_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="widen it"):
        LinearSarsa(12, 2, LinearSettings())
