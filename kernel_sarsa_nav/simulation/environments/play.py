"""Episodes of a Gymnasium environment, for any learner or policy."""

import math
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.encoding import BoxEncoding
from kernel_sarsa_nav.learning.learner import Learner
from kernel_sarsa_nav.task.policy import Policy

EPISODE_STEPS = 10_000  # for environments that never end by themselves
FIRST_EVALUATION_SEED = 1_000_000


class Played(NamedTuple):
    """The length and summed reward of one episode."""

    steps: int
    reward: float
    complete: bool  # False if max_steps cut it short


def play(
    env: gym.Env, act: Callable[[Any], int], seed: int, max_steps: int = EPISODE_STEPS
) -> Played:
    """One episode, without learning."""
    observation, total = env.reset(seed=seed)[0], 0.0
    for step in range(1, max_steps + 1):
        observation, reward, terminated, truncated, _ = env.step(act(observation))
        total += _finite(reward)
        if terminated or truncated:
            return Played(step, total, True)
    return Played(max_steps, total, False)


def evaluate(
    policy: Policy, env: gym.Env, episodes: int = 100, first_seed: int = FIRST_EVALUATION_SEED
) -> Array:
    """The greedy policy's return in each of a fixed series of episodes."""
    seeds = range(first_seed, first_seed + episodes)
    return np.array([play(env, policy.act, seed).reward for seed in seeds])


def learn_episode(
    learner: Learner,
    env: gym.Env,
    encoding: BoxEncoding,
    random: Random,
    exploration: float = 0.0,
    max_steps: int = EPISODE_STEPS,
) -> Played:
    """One ε-greedy episode of SARSA. The learner holds Q less the encoding's prior."""

    def decide(observation: Any) -> tuple[Array, int, float]:
        point = encoding.point(observation)
        values = learner.values(point[None])[0].tolist()
        if random.random() < exploration:
            action = random.randrange(len(values))
        else:
            best = max(values)
            action = random.choice([a for a, value in enumerate(values) if not value < best])
        return point, action, encoding.prior + values[action]

    learner.end_episode()
    point, action, _ = decide(env.reset(seed=random.getrandbits(31))[0])
    total = 0.0
    for step in range(1, max_steps + 1):
        observation, reward, terminated, truncated, _ = env.step(encoding.action(action))
        total += _finite(reward)
        # A time limit is no part of the task, so the next state still has its value.
        next_point, next_action, next_value = (point, 0, 0.0) if terminated else decide(observation)
        learner.update(
            point, action, float(reward) + learner.discount * next_value - encoding.prior
        )
        if terminated or truncated:
            return Played(step, total, True)
        point, action = next_point, next_action
    return Played(max_steps, total, False)


def _finite(reward: Any) -> float:
    if not math.isfinite(reward):
        raise InputError(f"the environment gave a reward of {reward}; rewards must be finite")
    return float(reward)
