"""The papers' mountain car, cart pole and gridworld as Gymnasium environments."""

from typing import Any

import gymnasium as gym
import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.simulation.environments import tasks


class _TaskEnv(gym.Env):
    """One of the compiled tasks, behind Gymnasium's interface."""

    def __init__(self, task: tasks.Task, low: Array, high: Array) -> None:
        self.task = task
        self.observation_space = gym.spaces.Box(low, high, dtype=np.float64)
        self.action_space = gym.spaces.Discrete(task.actions)
        self.state = np.zeros(len(low))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        tasks.start(self.task, self.np_random.random(len(self.state)), self.state)
        return self.state.copy(), {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < self.task.actions:
            raise InputError(f"the action must be from 0 to {self.task.actions - 1}, not {action}")
        ending = tasks.advance(self.task.kind, self.state, int(action), self.np_random.random())
        return self.state.copy(), self.task.rewards[ending], ending != tasks.RUNNING, False, {}


class MountainCarEnv(_TaskEnv):
    """From rest anywhere on the hill; −1 a step, and +1 for the step that reaches the goal."""

    def __init__(self) -> None:
        super().__init__(tasks.MOUNTAIN_CAR, tasks.MOUNTAIN_CAR.low, tasks.MOUNTAIN_CAR.high)


class NoisyCartPoleEnv(_TaskEnv):
    """Each push is off by up to 50%; the only reward is −1 for a fall or for leaving the track."""

    def __init__(self) -> None:
        # The last observation of an episode lies beyond the failure limits.
        bound = np.array([1.25 * tasks.POLE_TRACK, np.inf, 1.75 * tasks.POLE_ANGLE, np.inf])
        super().__init__(tasks.CART_POLE, -bound, bound)


class GridworldEnv(_TaskEnv):
    """21 × 21 cells in the unit square, from the bottom row to (1, 1) past a barrier; −1 a step."""

    def __init__(self) -> None:
        super().__init__(tasks.GRIDWORLD, tasks.GRIDWORLD.low, tasks.GRIDWORLD.high)
