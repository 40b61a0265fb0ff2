"""Jung and Uthmann's control experiments: their tasks and learners, and one run of each."""

import math
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.experiments.papers.optimum import Lookahead, unit_grid
from kernel_sarsa_nav.learning.learner import Learner
from kernel_sarsa_nav.learning.linear_sarsa import LinearSarsa, LinearSettings
from kernel_sarsa_nav.learning.sparse_svr import AS_PRINTED, SvrSarsa, SvrSarsaSettings
from kernel_sarsa_nav.simulation.environments import tasks
from kernel_sarsa_nav.simulation.environments.episodes import run_episode

EXPLORATION = 0.1
VALLEY = np.array([-math.pi / 6, 0.0])
CAR = tasks.MOUNTAIN_CAR._replace(max_steps=500, rewards=(-1.0, 0.0, 0.0))
CAR_FROM_VALLEY = CAR.starting_in(VALLEY, VALLEY)
CAR_FROM_ANYWHERE = CAR.starting_in(CAR.low, CAR.high)
GRID_SIDE, CAR_SIDE = tasks.GRID_LAST + 1, 200
BOTTOM_ROW = unit_grid(GRID_SIDE)[::GRID_SIDE]

PRINTED, REPAIRED, TILES = "as printed", "repaired", "tile coding"
VARIANTS = {
    PRINTED: AS_PRINTED,
    REPAIRED: SvrSarsaSettings(),
    "repaired, but replacing targets": SvrSarsaSettings(additive=False),
    "repaired, but with a bias": SvrSarsaSettings(bias=True),
    "repaired, but with C = 10": SvrSarsaSettings(cost=10.0),
    "repaired, but with TOL1 = 0.005": SvrSarsaSettings(instance_tolerance=0.005),
}
# Bending round the barrier takes large weights, and the paper's TOL1 keeps the cells apart.
GRID_VARIANTS = {
    PRINTED: AS_PRINTED,
    REPAIRED: SvrSarsaSettings(cost=1000.0, instance_tolerance=0.005),
}
# Ten 10 × 10 tilings share the paper's α = 0.7. Steps of 0.2 and 0.5 do no better.
TILE_CODING = LinearSettings(discount=1.0, trace_decay=0.0, learning_rate=0.07)


class Surface(NamedTuple):
    """What a run has learned."""

    values: Array  # V on the grid of the optimum, (side, side)
    samples: Array  # the dictionary, (m, 2)
    actions: Array  # greedy, like values; only for the gridworld
    steps: Array  # greedy, from each cell of the bottom row; only for the gridworld


class Curves(NamedTuple):
    """Each is (trials,) for one run, or (seeds, trials) for several."""

    steps: Array
    greedy_steps: Array
    size: Array
    instances: Array


def gridworld(variant: str, sigma: float, trials: int, seed: int) -> Surface:
    """Learn the gridworld with one of `GRID_VARIANTS` and the kernel exp(−‖x − y‖² / σ)."""
    learner, random = _trained(GRID_VARIANTS[variant], sigma, tasks.GRIDWORLD, trials, seed)
    points = unit_grid(GRID_SIDE)
    lookahead = Lookahead(tasks.GRIDWORLD, points)
    actions = lookahead.action_values(learner.values(lookahead.points)).argmax(axis=1)
    starts = (tasks.GRIDWORLD.starting_in(cell, cell) for cell in BOTTOM_ROW)
    return Surface(
        learner.values(points).reshape(GRID_SIDE, GRID_SIDE),
        learner.regressor.samples,
        actions.reshape(GRID_SIDE, GRID_SIDE),
        np.array([run_episode(learner, task, random, learn=False).steps for task in starts]),
    )


def car_values(sigma: float, trials: int, seed: int) -> Surface:
    """Learn the mountain car's values from random starts, with the repaired learner."""
    learner, _ = _trained(VARIANTS[REPAIRED], sigma, CAR_FROM_ANYWHERE, trials, seed)
    values = learner.values(unit_grid(CAR_SIDE)).reshape(CAR_SIDE, CAR_SIDE)
    return Surface(values, learner.regressor.samples, np.empty(0), np.empty(0))


def car_from_valley(variant: str, sigma: float, trials: int, seed: int) -> Curves:
    """After each trial the greedy policy has one of its own, without learning."""
    learner: Learner = (
        LinearSarsa(2, 1, TILE_CODING)
        if variant == TILES
        else SvrSarsa([math.sqrt(sigma)] * 2, VARIANTS[variant])
    )
    random, rows = np.random.default_rng(seed), []
    for _ in range(trials):
        steps = run_episode(learner, CAR_FROM_VALLEY, random, EXPLORATION).steps
        greedy = run_episode(learner, CAR_FROM_VALLEY, random, learn=False).steps
        instances = learner.regressor.instances if isinstance(learner, SvrSarsa) else 0
        rows.append((steps, greedy, learner.size, instances))
    return Curves(*np.array(rows, dtype=float).T)


def _trained(
    settings: SvrSarsaSettings, sigma: float, task: tasks.Task, trials: int, seed: int
) -> tuple[SvrSarsa, np.random.Generator]:
    learner, random = SvrSarsa([math.sqrt(sigma)] * 2, settings), np.random.default_rng(seed)
    for _ in range(trials):
        run_episode(learner, task, random, EXPLORATION)
    return learner, random
