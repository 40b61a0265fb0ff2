"""The driver: turns a policy's greedy action into a proposed command."""

import math

import numpy as np

from kernel_sarsa_nav.core.records import Odometry, TrackingState
from kernel_sarsa_nav.task.navigation_task import Velocities
from kernel_sarsa_nav.task.policy import Policy


class GreedyAgent:
    """Frozen and greedy. `SarsaAgent` is the driver that learns."""

    def __init__(self, policy: Policy) -> None:
        self.task = policy.navigation_task()
        self._expansion = policy.expansion
        self._similarities = np.empty(0)

    def decide(
        self, guidance: TrackingState, odometry: Odometry, command: Velocities, top: Velocities
    ) -> Velocities:
        """The command to follow `command`, no faster than `top`."""
        task = self.task
        observation = task.observe(guidance, odometry, command)
        kernel = self._expansion.kernel(task.points(observation, top))
        values = task.action_values(kernel @ self._expansion.weights)
        if not np.isfinite(values).all():
            return math.nan, math.nan
        action = int(values.argmax())
        self._similarities = kernel[task.address(action)[0]]
        return task.apply(command, action, top)

    def coverage(self) -> float:
        """The kernel value between the last decision and the nearest stored sample, 0 to 1."""
        return float(self._similarities.max(initial=0.0))

    def conclude(self, guidance: TrackingState, odometry: Odometry) -> None:
        """The last decision ended the drive at the waypoint, as `guidance.phase` tells."""

    def interrupt(self) -> None:
        """The last decision did not go out as made, or its outcome is unknown."""
