from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.store_everything import StoreEverything

WIDTHS, ACTIONS, EPISODE = [0.3, 0.3], 3, 17
PROBES = np.random.default_rng(99).random((40, 2))
seeds, shares = st.integers(0, 1000), st.floats(0, 1)


def transitions(seed, count, dimensions=2):
    random = np.random.default_rng(seed)
    points, actions = (
        random.random((count + 1, dimensions)),
        random.integers(ACTIONS, size=count + 1),
    )
    return points, actions, random.normal(size=count)


def teach(learner, points, actions, rewards):
    for t, reward in enumerate(rewards):
        terminal = t % EPISODE == EPISODE - 1
        later = 0.0 if terminal else learner.values(points[t + 1][None])[0, actions[t + 1]]
        learner.update(points[t], actions[t], reward + learner.discount * later)
        if terminal:
            learner.end_episode()
    return learner


@given(seeds, shares, st.sampled_from([0.0, 0.1]), st.sampled_from(["error", "residual"]))
def test_with_no_sparsification_it_is_the_store_everything_form(seed, decay, xi, admission):
    settings = SarsaSettings(0.95, decay, 0.3, xi, admission, tolerance=0.0)
    experience, widths = transitions(seed, 40, dimensions=3), [0.3] * 3
    sparse = teach(KernelSarsa(widths, ACTIONS, settings), *experience)
    whole = teach(StoreEverything(widths, ACTIONS, settings), *experience)
    assert sparse.size == whole.size == 40
    assert sparse.weights == pytest.approx(whole.expansion().weights, abs=1e-9)


@pytest.mark.parametrize("interval", [1, 8])
@given(seeds, shares)
def test_with_a_delta_kernel_it_is_tabular_sarsa(interval, seed, decay):
    _, actions, rewards = transitions(seed, 120)
    states = np.random.default_rng(seed).integers(6, size=121)
    q, trace = np.zeros((2, 6, ACTIONS))
    for t, reward in enumerate(rewards):  # Sutton and Barto's, with accumulating traces
        terminal = t % EPISODE == EPISODE - 1
        later = 0.0 if terminal else q[states[t + 1], actions[t + 1]]
        delta = reward + 0.9 * later - q[states[t], actions[t]]
        trace[states[t], actions[t]] += 1
        q += 0.2 * delta * trace
        trace *= 0.0 if terminal else 0.9 * decay

    settings = SarsaSettings(0.9, decay, 0.2, projection_interval=interval)
    learner = teach(KernelSarsa([1e-3], ACTIONS, settings), states[:, None], actions, rewards)
    assert learner.size == len(set(states[:-1]))
    assert learner.values(np.arange(6)[:, None]) == pytest.approx(q, abs=1e-8)


@pytest.mark.parametrize(("admission", "tolerance"), [("error", 0.005), ("residual", 0.1)])
def test_it_is_algorithm_1_with_the_papers_explicit_inverse(admission, tolerance):
    gamma, decay, eta, xi = 0.9, 0.7, 0.3, 0.01
    points, actions, rewards = transitions(3, 300)
    samples, inverse = np.empty((0, 2)), np.empty((0, 0))
    alpha, beta = np.empty((2, 0, ACTIONS))
    for t, reward in enumerate(rewards):
        terminal = t % EPISODE == EPISODE - 1
        k, next_k = np.exp(-cdist(points[t : t + 2], samples, "sqeuclidean") / 0.3**2)
        later = 0.0 if terminal else next_k @ alpha[:, actions[t + 1]]
        err = k @ alpha[:, actions[t]] - reward - gamma * later
        d = inverse @ k
        beta *= gamma * decay
        if (1 - k @ d) * ((eta * err) ** 2 if admission == "error" else 1) < tolerance:
            beta[:, actions[t]] += d
        else:
            inverse = np.pad(inverse, (0, 1)) + np.outer([*d, -1], [*d, -1]) / (1 - k @ d)  # (24)
            samples = np.vstack([samples, points[t]])
            alpha = np.vstack([alpha, np.zeros(ACTIONS)])
            beta = np.vstack([beta, np.eye(ACTIONS)[actions[t]]])
        alpha = (1 - eta * xi) * alpha - eta * err * beta
        beta *= not terminal

    settings = SarsaSettings(gamma, decay, eta, xi, admission, tolerance)
    learner = teach(KernelSarsa(WIDTHS, ACTIONS, settings), points, actions, rewards)
    assert 10 < len(samples) < 60
    assert np.array_equal(learner.expansion().samples, samples)
    assert learner.weights == pytest.approx(alpha, abs=1e-6)


def test_it_learns_with_no_trace():
    """The extra γλ that Algorithm 1 is printed with would leave Q at zero."""
    learner = KernelSarsa([1.0], 1, SarsaSettings(trace_decay=0.0, learning_rate=0.5))
    assert learner.update([0.0], 0, 4.0) == -4.0
    assert learner.values([[0.0]])[0, 0] == pytest.approx(2.0)


@pytest.mark.parametrize("interval", [1, 7])
@pytest.mark.parametrize("admission", ["error", "residual"])
def test_the_budget_holds_and_learning_goes_on_past_it(interval, admission):
    settings = SarsaSettings(0.9, 0.0, 0.1, 0.0, admission, 1e-4, 12, interval)
    learner, sizes = KernelSarsa([0.5, 0.5], 1, settings), []
    for point in np.random.default_rng(0).random((3000, 2)):
        learner.update(point, 0, 3 + point[0])
        sizes.append(learner.size)
    assert max(sizes) == sizes[200] == 12
    assert np.abs(learner.values(PROBES)[:, 0] - 3 - PROBES[:, 0]).mean() < 0.15


def test_deferred_projection_is_the_least_squares_projection_of_the_held_updates():
    first = teach(KernelSarsa(WIDTHS, ACTIONS, SarsaSettings()), *transitions(0, 200)).expansion()
    first = replace(first, weights=0 * first.weights)
    settings = SarsaSettings(budget=len(first.samples), projection_interval=10)
    deferred = teach(KernelSarsa.resume(first, settings), *transitions(1, 10))
    exact = teach(StoreEverything(WIDTHS, ACTIONS, settings), *transitions(1, 10))
    # A projection in the kernel's space is the function that agrees at the stored samples.
    assert deferred.state.held[0] == 0
    assert deferred.values(first.samples) == pytest.approx(exact.values(first.samples), abs=1e-8)


def test_deferred_projection_learns_nearly_the_same_values():
    settings = SarsaSettings(discount=0.9, learning_rate=0.05, tolerance=0.01)
    each, deferred = (
        teach(KernelSarsa(WIDTHS, ACTIONS, s), *transitions(4, 2000)).values(PROBES)
        for s in (settings, replace(settings, projection_interval=32))
    )
    assert np.abs(each - deferred).max() < 0.1 * each.std()


@pytest.mark.parametrize("interval", [1, 16])
def test_taking_a_checkpoint_changes_nothing(interval):
    settings = SarsaSettings(projection_interval=interval)
    watched, alone = (KernelSarsa(WIDTHS, ACTIONS, settings) for _ in range(2))
    for seed in range(3):
        teach(watched, *transitions(seed, 25)).expansion()
        teach(alone, *transitions(seed, 25))
    assert np.array_equal(watched.values(PROBES), alone.values(PROBES))


def test_a_resumed_learner_goes_on_as_the_original_does():
    settings = SarsaSettings(tolerance=0.02)
    original = teach(KernelSarsa(WIDTHS, ACTIONS, settings), *transitions(0, 2 * EPISODE))
    frozen = original.expansion()
    assert frozen.values(PROBES) == pytest.approx(original.values(PROBES), abs=1e-10)
    resumed = KernelSarsa.resume(frozen, settings)
    for learner in (original, resumed):
        teach(learner, *transitions(1, 100))
    assert resumed.size == original.size > len(frozen.samples)
    assert resumed.values(PROBES) == pytest.approx(original.values(PROBES), abs=1e-9)


def test_points_of_any_type_and_layout_give_the_same_values():
    learner = teach(KernelSarsa(WIDTHS, ACTIONS, SarsaSettings()), *transitions(0, 50))
    points = np.array([[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]])
    strided, swapped = np.repeat(points, 2, axis=1)[:, ::2], points.astype(">f8")
    for other in (points.astype(int), points.astype("f4"), points.T.copy().T, strided, swapped):
        assert np.array_equal(learner.values(other), learner.values(points))
        assert np.array_equal(learner.kernel(other), learner.kernel(points))


def test_weights_of_the_wrong_shape_are_refused():
    learner = teach(KernelSarsa(WIDTHS, ACTIONS, SarsaSettings()), *transitions(0, 5))
    with pytest.raises(InputError, match="shape"):
        learner.weights = np.zeros((1, 1))
