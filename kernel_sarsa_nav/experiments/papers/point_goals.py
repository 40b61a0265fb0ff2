"""Beyond Jung and Uthmann: their learner drives an ideal base to point goals."""

import math
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.experiments.papers.claims import (
    Claim,
    Findings,
    Runner,
    grouped,
    result_seeds,
    spread,
)
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.learner import Learner
from kernel_sarsa_nav.learning.sparse_svr import SvrSarsa, SvrSarsaSettings
from kernel_sarsa_nav.simulation.environments import tasks
from kernel_sarsa_nav.simulation.environments.episodes import run_episode

WIDTHS = (0.35, 0.25, 1.5, 0.8)  # of (d, θ, ẋ, θ̇) on the unit cube
# A stored target's share of the fit falls as they multiply, so few are kept.
SVR_SETTINGS = SvrSarsaSettings(cost=1e4, tube=0.0, instance_tolerance=0.3, discount=0.98)
KERNEL_SETTINGS = SarsaSettings(discount=0.98, projection_interval=32)
EPISODES, EXPLORATION, RATE_DECAY = 2000, 0.1, 10.0
GOALS = 100
ARRIVALS = 0.95

SCORED = tasks.POINT_GOALS._replace(max_steps=200, timeout_reward=0.0)
# TD(0) passes values back slowly, so practice is short and starts at any speed.
PRACTICE = SCORED._replace(max_steps=100).starting_in(
    [tasks.GOAL_RADIUS, -math.pi, 0, -tasks.TOP_TURN_RATE],
    [2.6, math.pi, tasks.TOP_SPEED, tasks.TOP_TURN_RATE],
)
SVR, KERNEL = "SVR", "Kernel-SARSA(λ)"


class GoalScore(NamedTuple):
    """How well a learner drives to point goals."""

    reached: float  # the share of the goals
    time_s: float  # the mean over those that were reached
    samples: int


def train(method: str = SVR, seed: int = 0, episodes: int = EPISODES) -> Learner:
    """Learn from nothing on practice goals. `method` is `SVR` or `KERNEL`."""
    learner: Learner = (
        SvrSarsa(WIDTHS, SVR_SETTINGS)
        if method == SVR
        else KernelSarsa(WIDTHS, PRACTICE.actions, KERNEL_SETTINGS)
    )
    random, first_rate = np.random.default_rng(seed), learner.learning_rate
    for episode in range(episodes):
        learner.learning_rate = first_rate * RATE_DECAY ** (-episode / episodes)
        run_episode(learner, PRACTICE, random, EXPLORATION)
    return learner


def score(learner: Learner) -> GoalScore:
    """From rest, greedily, to within 0.25 m of goals 0.5 to 2.5 m away at any bearing."""
    seeds = result_seeds(GOALS)
    episodes = [run_episode(learner, SCORED, np.random.default_rng(s), learn=False) for s in seeds]
    steps = [episode.steps for episode in episodes if episode.reached]
    time_s = TICK * float(np.mean(steps or SCORED.max_steps))
    return GoalScore(len(steps) / GOALS, time_s, learner.size)


def train_and_score(method: str, seed: int, episodes: int) -> GoalScore:
    """One run, for a worker process."""
    return score(train(method, seed, episodes))


def reproduce(seeds: int, episodes: int, runner: Runner) -> Findings:
    """Compare both papers' learners on point goals."""
    calls = [(method, seed, episodes) for method in (SVR, KERNEL) for seed in result_seeds(seeds)]
    scores = grouped(runner("Point goals", train_and_score, calls), (SVR, KERNEL), seeds)
    words = []
    for method, rows in scores.items():
        reached, time_s, samples = np.array(rows).T
        words.append(
            f"{method}: {spread(100 * reached, '.1f')}% in {spread(time_s, '.2f')} s, "
            f"{spread(samples)} samples"
        )
    claim = Claim(
        f"Beyond the paper: the repaired learner reaches {ARRIVALS:.0%} of point goals",
        "not tried",
        ". ".join(words),
        bool(np.mean([row.reached for row in scores[SVR]]) >= ARRIVALS),
    )
    return Findings([claim], {}, {}, {})
