"""Chasing a goal that moves along a plan at a fixed distance, as policies of format 1 do."""

import math
from typing import TypeVar

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Odometry, TrackingState, Velocities
from kernel_sarsa_nav.task.mirror import fold, unfold
from kernel_sarsa_nav.task.observation import Observation, Transition
from kernel_sarsa_nav.task.settings import TaskSettings

Speeds = TypeVar("Speeds", float, Array)

STRAIGHT = 0.3  # rad; bearings are resolved evenly below this, and in proportion above
ASKEW = 0.45  # rad; only turning from a wider bearing than this earns a reward


class PursuitGeometry:
    """The arc through a goal at the lookahead, which the state, the kernel and the reward share."""

    def __init__(self, settings: TaskSettings, limits: Limits) -> None:
        self._settings = settings
        self._top = limits.max_linear_velocity, limits.max_angular_velocity

    def observe(self, d: float, theta: float, odometry: Odometry) -> tuple[float, float]:
        """d, and the goal's θ once the base has gone on at its speeds for the foresight."""
        lookahead, foresight = self._settings.lookahead, self._settings.foresight
        half_turn = odometry.omega * foresight / 2
        ahead = lookahead * math.cos(theta - half_turn) - odometry.v * foresight
        left = lookahead * math.sin(theta - half_turn)
        return d, wrap_angle(math.atan2(left, ahead) - half_turn)

    def top(self, observation: Observation, top: Velocities) -> Velocities:
        """`top` itself, as this goal says nothing of speed."""
        return top

    def miss(self, theta: float, v: Speeds, omega: Speeds) -> Speeds:
        """How much faster the base turns than on the arc through the goal, ω = 2v sin θ / d.

        In radians for each lookahead driven at top speed, so that it means the same on any robot.
        """
        settings = self._settings
        nearer = 1 + v * (settings.foresight / settings.lookahead)  # d shrinks meanwhile too
        on_arc = v * nearer * (2 * settings.oversteer * math.sin(theta) / settings.lookahead)
        return (omega - on_arc) * (settings.lookahead / self._top[0])

    def points(
        self, observation: Observation, top: Velocities, v: Array, omega: Array, out: Array
    ) -> None:
        """Write the kernel's inputs for the commands (v, ω) into `out`, (p, 4).

        Good driving lies in a narrow valley round the arc, so turning is measured from it.
        """
        theta_width, v_width, miss_width = self._settings.path_widths
        out[:, 0] = v / (self._top[0] * v_width)
        turning = np.arcsinh(self.miss(observation.theta, v, omega) / miss_width)
        fold(math.asinh(observation.theta / STRAIGHT) / theta_width + 1j * turning, out[:, 1:])

    def states(self, samples: Array) -> Array:
        """(m, 4): the inverse of `points`, but for the mirror image."""
        theta_width, v_width, miss_width = self._settings.path_widths
        lookahead, top_v, z = self._settings.lookahead, self._top[0], unfold(samples[:, 1:])
        theta, v = STRAIGHT * np.sinh(z.real * theta_width), samples[:, 0] * v_width * top_v
        straight_on = np.array([self.miss(*pair, 0.0) for pair in zip(theta, v, strict=True)])
        omega = (miss_width * np.sinh(z.imag) - straight_on) * top_v / lookahead
        return np.column_stack([np.full(len(v), lookahead), theta, v, omega])

    def reward(self, transition: Transition) -> float:
        """Progress, worth less the further the base was off the arc, and turning to the goal.

        The state does not tell how far off the plan the robot is, so a cost on that is mostly
        noise to the learner. As a factor on progress, a miss never makes standing still pay.
        """
        settings, theta, odometry = (
            self._settings,
            transition.observation.theta,
            transition.odometry,
        )
        miss = self.miss(theta, odometry.v, odometry.omega) / settings.arc_tolerance
        share = settings.off_arc_share + (1 - settings.off_arc_share) / (1 + miss**2)
        speed = odometry.v * math.cos(theta)
        turned = _askew(transition.before) - _askew(transition.after)
        return (
            -1.0
            + settings.progress_reward * min(speed, speed * share) / self._top[0]
            + settings.heading_reward * turned / (self._top[1] * TICK)
        )


def _askew(state: TrackingState) -> float:
    return max(abs(math.atan2(state.y, state.x)) - ASKEW, 0.0)
