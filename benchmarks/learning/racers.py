"""Our learners for deep_rl.py. Each trains on the same environment until `check` says to stop.

`check(steps, act, numbers)` takes the steps so far, the greedy policy, and the model's size.
"""

import math
from random import Random

import gymnasium as gym
import numpy as np

import kernel_sarsa_nav.simulation.environments  # noqa: F401
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.task.features import NEAR
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.observation import Observation


def make_env():
    """With the plain state, not the predicted one: the task that every learner was tuned on."""
    return gym.make("KernelSarsaNav/Navigation-v0", task=NavigationTask(), disable_env_checker=True)


def kernel_sarsa(seed, check, width, exploration, **settings):
    """As the package drives: over the task's afterstates, with the mirror image folded."""
    task = make_env().unwrapped.task
    learner = KernelSarsa(width * task.widths, task.columns, SarsaSettings(**settings))
    _sarsa(
        learner, lambda state: task.points(Observation(*state.tolist())), exploration, seed, check
    )


def plain_kernel_sarsa(seed, check, width, exploration, **settings):
    """With no more knowledge than the networks: their inputs, and weights for each action."""
    learner = KernelSarsa(np.full(6, width), make_env().action_space.n, SarsaSettings(**settings))
    _sarsa(learner, lambda observation: network_input(observation)[None], exploration, seed, check)


def _sarsa(learner, points_of, exploration, seed, check):
    env, random = make_env(), Random(seed)

    def act(observation):
        return int(learner.values(points_of(observation)).argmax())

    def decide(observation):
        points = points_of(observation)
        values = learner.values(points).ravel()
        action = random.randrange(len(values)) if random.random() < exploration else values.argmax()
        row, column = divmod(action, learner.columns)
        return action, (points[row], column), values[action]

    steps, over = 0, True
    while not check(steps, act, learner.size * (learner.dimensions + learner.columns)):
        if over:
            learner.end_episode()
            action, pair, _ = decide(env.reset(seed=random.getrandbits(31))[0])
        observation, reward, terminated, truncated, _ = env.step(action)
        action, next_pair, next_value = decide(observation)
        learner.update(*pair, reward + (0.0 if terminated else learner.discount * next_value))
        pair, steps, over = next_pair, steps + 1, terminated or truncated


def network_input(observation):
    """Centred and scaled, finer near the goal and straight ahead, and smooth across θ = ±π."""
    d, theta, v, omega = observation.tolist()
    inputs = (math.log1p(d / NEAR) - 1.5, math.cos(theta), math.sin(theta), math.asinh(2 * theta))
    return np.array([*inputs, 4 * v - 1, 2 * omega], dtype=np.float32)
