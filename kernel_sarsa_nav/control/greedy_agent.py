"""The agent that turns a policy's greedy action into a proposed command."""

import math

import numpy as np

from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import Odometry, TrackingState, Velocities
from kernel_sarsa_nav.task.policy import Policy

MIN_CAPPED_TURN = 0.35  # rad/s; at this rate, turning round still beats the progress timeout
ABEAM = 1.2  # rad; practice on paths seldom meets a wider bearing


class GreedyAgent:
    """Frozen and greedy. `SarsaAgent` is the agent that learns."""

    def __init__(self, policy: Policy) -> None:
        self.task = policy.navigation_task()
        self._expansion = policy.expansion
        self._similarities = np.empty(0)

    def top_speeds(self, cap: float) -> Velocities:
        """The top m/s and rad/s under a speed cap in m/s. The turning speed falls in proportion."""
        top_v, top_omega = self.task.top
        if cap >= top_v:
            return top_v, top_omega
        return cap, clamp(cap / top_v * top_omega, min(MIN_CAPPED_TURN, top_omega), top_omega)

    def propose(
        self,
        state: TrackingState,
        odometry: Odometry,
        command: Velocities,
        cap: float,
        practising: bool = False,
    ) -> Velocities:
        """The command to follow `command`, the last one sent, at no more than `cap` m/s.

        A goal placed from a reference keeps its arc at any speed. Towards any other, a capped
        policy drives in slow motion, so that it sees the speeds that it knows. `practising` is
        true in simulated training.
        """
        top_v, top_omega = top = self.top_speeds(cap)
        if state.moving and self.task.from_reference:
            return self.decide(state, odometry, command, top)
        if state.moving and not practising and abs(math.atan2(state.y, state.x)) > ABEAM:
            state = state._replace(moving=False)  # fixed goals are practised at every bearing
        pace = top_omega / self.task.top[1]
        if pace == 1:
            return self.decide(state, odometry, command, top)
        v, omega = self.decide(
            state,
            odometry._replace(v=odometry.v / pace, omega=odometry.omega / pace),
            (command[0] / pace, command[1] / pace),
            (top_v / pace, top_omega / pace),
        )
        return min(v * pace, top_v), omega * pace

    def note_command(self, linear: float, angular: float, as_proposed: bool) -> None:
        """Take what was really sent, in every tick, and whether it was this agent's proposal."""
        if not as_proposed:
            self.interrupt()

    def decide(
        self, state: TrackingState, odometry: Odometry, command: Velocities, top: Velocities
    ) -> Velocities:
        """The command to follow `command`, no faster than `top`."""
        task = self.task
        observation = task.observe(state, odometry, command)
        top = task.top_speeds(observation, top)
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

    def conclude(self, state: TrackingState, odometry: Odometry) -> None:
        """The last decision ended the drive at the waypoint, as `state.phase` tells."""

    def interrupt(self) -> None:
        """The last decision did not go out as made, or its outcome is unknown."""
