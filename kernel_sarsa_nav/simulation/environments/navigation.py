"""Driving to a point goal, as a Gymnasium environment over the package's own task and base."""

import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.records import TICK, Phase, TrackingState
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.task import presets
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.navigation_task import ARRIVING, NavigationTask
from kernel_sarsa_nav.task.observation import Transition

GOAL_DISTANCES = (0.5, 2.5)  # m
MEASURED_MARGIN = 1.25  # measured speeds can pass the limits; they are clipped at this multiple


class NavigationEnv(gymnasium.Env):
    """Observes (d, θ, ẋ, θ̇); an action is a row of `task.actions`, (ẍ, θ̈), held for 0.1 s.

    The base starts at rest, with the goal at any bearing, or at `options={"goal": (x, y)}`.
    The last step's `info["is_success"]` says whether it stopped there. To try a policy that was
    trained with other settings than a preset's, pass `task=policy.task`.
    """

    def __init__(
        self,
        preset: str = "default",
        robot: str | Path = "builtin",
        task: NavigationTask | None = None,
    ) -> None:
        self._robot = load_robot(robot)
        limits = self._robot.limits
        self.task = task or NavigationTask(limits, presets.preset(preset, limits).task)
        settings = self.task.settings
        margin = MEASURED_MARGIN if settings.velocities == "measured" else 1.0
        v, omega = margin * np.array(self.task.top)
        self._low = np.array([0.0, -math.pi, 0.0, -omega])
        self._high = np.array([settings.max_distance, math.pi, v, omega])
        self.observation_space = gymnasium.spaces.Box(self._low, self._high, dtype=np.float64)
        self.action_space = gymnasium.spaces.Discrete(len(self.task.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Begin an episode, as Gymnasium defines it."""
        super().reset(seed=seed)
        distance = self.np_random.uniform(*GOAL_DISTANCES)
        bearing = self.np_random.uniform(-math.pi, math.pi)
        goal = distance * math.cos(bearing), distance * math.sin(bearing)
        self._base = BuiltinBase(self._robot.base, int(self.np_random.integers(2**32)))
        self._follower = follower_for(self.task, self._robot, practice=True)
        self._follower.follow([(options or {}).get("goal", goal)])
        self._command, self._steps = (0.0, 0.0), 0
        self._follower.base.observe(odometry := self._base.true_state())
        self._state = self._follower.update(odometry)
        return self._observation(), {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """One tick of the action, as Gymnasium defines it."""
        observation = self.task.observe(self._state, self._base.true_state(), self._command)
        self._command = self.task.apply(self._command, action)
        self._follower.note_command(*self._command)
        self._base.command(*self._command)
        self._base.advance(TICK)
        self._steps += 1
        odometry = self._base.true_state()
        self._follower.base.observe(odometry)
        before, after = self._state, self._with_ending(self._follower.update(odometry))
        self._state = after
        reward = self.task.reward(
            Transition(observation, self.task.top, self._command, before, after, odometry)
        )
        reward += self.task.action_rewards[action]
        terminated, truncated = self.task.ending(after)
        info = {"is_success": after.phase in ARRIVING} if terminated or truncated else {}
        return self._observation(), float(reward), terminated, truncated, info

    def _with_ending(self, state: TrackingState) -> TrackingState:
        if state.phase in ARRIVING:
            return state
        if state.remaining > self.task.settings.max_distance:
            return state._replace(phase=Phase.STRAYED)
        if self._steps >= self.task.settings.episode_steps:
            return state._replace(phase=Phase.EXPIRED)
        return state

    def _observation(self) -> Array:
        observation = self.task.observe(self._state, self._base.true_state(), self._command)
        return np.minimum(np.maximum(observation[:4], self._low), self._high)
