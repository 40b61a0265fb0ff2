"""The three methods that Robards et al. compare: their settings, one run, and retuning."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.learner import DivergenceError, Learner
from kernel_sarsa_nav.learning.linear_sarsa import LinearSarsa, LinearSettings
from kernel_sarsa_nav.simulation.environments import tasks
from kernel_sarsa_nav.simulation.environments.episodes import run_episode

CAR, POLE, NAVIGATION = "mountain car", "cart pole", "navigation"
KERNEL, RBF, TILES = "Kernel-SARSA(λ)", "RBF coding", "tile coding"
TASKS = {CAR: tasks.MOUNTAIN_CAR, POLE: tasks.CART_POLE, NAVIGATION: tasks.POINT_GOALS}
METHODS = (KERNEL, RBF, TILES)
DISCOUNT = 0.9999
FROZEN_EPISODES = 20


@dataclass(frozen=True)
class Setup:
    """A method on a task, with the settings of one row of Table 1."""

    task: str
    method: str
    trace_decay: float
    learning_rate: float
    sigma: float
    tolerance: float = 0.0
    regularisation: float = 0.0
    budget: int = 1000
    projection_interval: int = 1

    def learner(self) -> Learner:
        """A learner that knows nothing yet."""
        dimensions, actions = len(TASKS[self.task].low), TASKS[self.task].actions
        shared = (DISCOUNT, self.trace_decay, self.learning_rate, self.regularisation)
        if self.method != KERNEL:
            basis = "rbf" if self.method == RBF else "tiles"
            return LinearSarsa(dimensions, actions, LinearSettings(*shared, basis, self.sigma))
        memory = (self.tolerance, self.budget, self.projection_interval)
        widths = [math.sqrt(self.sigma)] * dimensions  # k = exp(−‖x − y‖² / σ)
        return KernelSarsa(widths, actions, SarsaSettings(*shared, "error", *memory))


TABLE_1 = (
    Setup(CAR, KERNEL, 0.6, 0.5, 0.05, tolerance=5e-5),
    Setup(CAR, RBF, 0.7, 0.1, 0.05),
    Setup(CAR, TILES, 0.7, 0.005, 0.1),
    Setup(POLE, KERNEL, 0.7, 0.1, 0.05, tolerance=5e-7),
    Setup(POLE, RBF, 0.7, 0.01, 0.05, regularisation=0.01),
    Setup(POLE, TILES, 0.6, 0.1, 0.066),
    Setup(NAVIGATION, KERNEL, 0.6, 0.1, 0.1, tolerance=0.5),
    Setup(NAVIGATION, RBF, 0.5, 0.1, 0.1),
    Setup(NAVIGATION, TILES, 0.6, 0.1, 0.066),
)
# Within the 60 samples that the paper reports. The best of 30 settings, on seeds below 100.
SMALL_POLE = Setup(POLE, KERNEL, 0.9, 0.01, 0.1, tolerance=5e-8, budget=60)


class Runs(NamedTuple):
    """(seeds, episodes) for each field but the last two, which are (seeds,)."""

    steps: Array
    reward: Array
    reached: Array
    size: Array
    frozen: Array  # the share of later greedy episodes that reach the goal or keep the pole up
    diverged: Array

    @classmethod
    def joined(cls, parts: list["Runs"]) -> "Runs":
        """The runs of several seeds as one."""
        return cls(*(np.concatenate(field) for field in zip(*parts, strict=True)))

    def performance(self, task: str) -> Array:
        """What the paper plots: steps an episode, or for navigation, reward a step."""
        return self.reward / self.steps if task == NAVIGATION else self.steps

    def merit(self, task: str) -> Array:
        """Performance, signed so that more is better."""
        return self.performance(task) * (-1 if task == CAR else 1)


def run(setup: Setup, episodes: int, seed: int) -> Runs:
    """Greedy learning. A learner that diverges goes on with its last values, and scores so."""
    task, learner, random = TASKS[setup.task], setup.learner(), np.random.default_rng(seed)
    rows: list[tuple[float, ...]] = []
    diverged = False
    while len(rows) < episodes:
        try:
            rows.append((*run_episode(learner, task, random, learn=not diverged), learner.size))
        except DivergenceError:
            diverged = True
    frozen = [run_episode(learner, task, random, learn=False) for _ in range(FROZEN_EPISODES)]
    successes = [e.reward == 0 if setup.task == POLE else e.reached for e in frozen]
    steps, reward, reached, size = np.array(rows, dtype=float).T[:, None]
    return Runs(steps, reward, reached, size, np.array([np.mean(successes)]), np.array([diverged]))


def retune(setup: Setup, episodes: int, seeds: int, thorough: bool) -> Setup:
    """Search the paper's space one setting at a time, from Table 1, on seeds of its own."""
    if setup.task == NAVIGATION and setup.method == KERNEL:
        # Candidates fill the dictionary, where a solve at every step would take hours.
        setup = replace(setup, budget=500, projection_interval=64)
    merits: dict[Setup, float] = {}

    def merit(candidate: Setup) -> float:
        if candidate not in merits:
            runs = Runs.joined([run(candidate, episodes, seed) for seed in range(seeds)])
            values = runs.merit(setup.task)
            if setup.task == NAVIGATION:  # by reward a step, standing still would score well
                values = -np.where(runs.reached, runs.steps, TASKS[NAVIGATION].max_steps)
            merits[candidate] = float(values[:, episodes // 4 :].mean())
        return merits[candidate]

    for name, choices in _search_space(setup, thorough):
        setup = max([setup, *(replace(setup, **{name: value}) for value in choices)], key=merit)
    return setup


def _search_space(setup: Setup, thorough: bool) -> list[tuple[str, tuple]]:
    rates = (0.05, 0.1, 0.5) if setup.method == KERNEL else (0.005, 0.01, 0.05, 0.1, 0.5)
    space: list[tuple[str, tuple]] = [("learning_rate", rates)]
    if setup.regularisation:
        space.insert(0, ("regularisation", (0.0, 0.001)))
    if thorough:
        space.append(("sigma", (0.2, 0.1, 0.066, 0.05)))
        if setup.method == KERNEL:
            space.append(("tolerance", tuple(setup.tolerance * 10.0**k for k in (-1, 1, 2, 3))))
        space += [("trace_decay", (0.4, 0.6, 0.8, 0.9)), ("learning_rate", rates)]
    return space
