from dataclasses import replace

import numpy as np
import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.experiments.papers.methods import TABLE_1
from kernel_sarsa_nav.learning.learner import DivergenceError, TraceSettings
from kernel_sarsa_nav.learning.store_everything import StoreEverything
from kernel_sarsa_nav.simulation.environments import tasks
from kernel_sarsa_nav.simulation.environments.episodes import run_episode

KERNEL, RBF, TILES = TABLE_1[:3]
CAR, PROBES = tasks.MOUNTAIN_CAR, np.random.default_rng(0).random((30, 2))
SETUPS = [KERNEL, replace(KERNEL, projection_interval=8), RBF, TILES]


def trained(setup, seed, episodes=5):
    learner, random = setup.learner(), np.random.default_rng(seed)
    return learner, [run_episode(learner, CAR, random, 0.05) for _ in range(episodes)]


@pytest.mark.parametrize("setup", SETUPS)
def test_equal_seeds_give_equal_runs(setup):
    (first, episodes), (again, same), (_, others) = (trained(setup, seed) for seed in (1, 1, 2))
    assert episodes == same
    assert np.array_equal(first.values(PROBES), again.values(PROBES))
    assert episodes != others or not any(episode.reached for episode in episodes)


@pytest.mark.parametrize("max_steps", [20, 1000])
def test_the_compiled_loop_is_sarsa_through_the_public_methods(max_steps):
    task = CAR._replace(max_steps=max_steps).starting_in([-0.5, 0], [-0.5, 0])
    compiled, plain = (trained(KERNEL, 0)[0] for _ in range(2))  # no ties are left to break
    episode = run_episode(compiled, task, np.random.default_rng(0))

    def decide(state):
        point = (state - task.low) / (task.high - task.low)
        values = plain.values([point])[0]
        return point, values.argmax(), values.max()

    state = np.array([-0.5, 0.0])
    point, action, _ = decide(state)
    for _ in range(episode.steps):
        reached = tasks.advance(task.kind, state, action, 0.5) == tasks.REACHED
        next_point, next_action, later = decide(state)
        plain.update(point, action, 1.0 if reached else -1 + plain.discount * later)
        point, action = next_point, next_action
    assert episode.reached == reached == (max_steps == 1000)
    assert compiled.values(PROBES) == pytest.approx(plain.values(PROBES), abs=1e-6)


def test_a_frozen_episode_teaches_nothing():
    learner, _ = trained(KERNEL, 0)
    before = learner.values(PROBES)
    run_episode(learner, CAR, np.random.default_rng(0), learn=False)
    assert np.array_equal(learner.values(PROBES), before)


def test_a_full_trace_diverges_on_the_car_and_is_reported():
    with pytest.raises(DivergenceError):
        trained(replace(KERNEL, trace_decay=1.0), 0, episodes=30)


def test_a_learner_that_does_not_fit_is_refused():
    random = np.random.default_rng(0)
    with pytest.raises(InputError, match="4 dimensions and 2 actions"):
        run_episode(KERNEL.learner(), tasks.CART_POLE, random)
    with pytest.raises(InputError, match="not compiled"):
        run_episode(StoreEverything([1, 1], 3, TraceSettings()), CAR, random)
