"""What the kernel compares. Stored policies name these maps, so a released one never changes."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.records import TICK, Velocities
from kernel_sarsa_nav.task.arc_following import ArcFollowing
from kernel_sarsa_nav.task.mirror import fold, unfold
from kernel_sarsa_nav.task.observation import Observation
from kernel_sarsa_nav.task.pursuit_geometry import PursuitGeometry
from kernel_sarsa_nav.task.settings import TaskSettings

Following = ArcFollowing | PursuitGeometry  # the two ways to follow a moving goal

NEAR = 0.12  # m; distances are resolved evenly below this, and in proportion above
AHEAD = 0.75  # rad; bearings likewise
ON_PATH = -8.0  # in place of the distance: so far from any real one that they share no samples


class UnitCube:
    """The paper's: the state scaled to the unit cube, with a column of weights for each action."""

    def __init__(
        self, settings: TaskSettings, following: Following, changes: Array, top: Velocities
    ):
        self.columns, self.widths = len(changes), np.array(settings.widths)
        self._low = np.array([0.0, -math.pi, 0.0, -top[1]])
        self._span = np.array([settings.max_distance, math.tau, top[0], 2 * top[1]])

    def points(self, observation: Observation, top: Velocities) -> Array:
        """(1, 4), for all actions."""
        return (np.array([observation[:4]]) - self._low) / self._span

    def states(self, samples: Array) -> Array:
        """(m, 5): the inverse of `points`, with no goal marked as moving."""
        return np.column_stack([self._low + samples * self._span, np.zeros(len(samples))])


class Afterstate:
    """One point for each action: the state with the speeds that the action leads to.

    So all actions share their samples, and one column of weights. For a fixed goal a point is
    (distance, speed, cone of bearing and turning), each already divided by its kernel width.
    """

    columns, widths = 1, np.ones(5)

    def __init__(
        self, settings: TaskSettings, following: Following, changes: Array, top: Velocities
    ):
        self._settings, self._following, self._top = settings, following, top
        self._dv, self._domega = changes.T.copy()
        # Braking from a speed takes as far as speed / (2 · acceleration) seconds at that speed.
        self._braking = settings.braking_share * TICK / (2 * np.abs(changes).max(axis=0) + 1e-12)

    def points(self, observation: Observation, top: Velocities) -> Array:
        """(actions, 5), for commands no faster than `top`, in m/s and rad/s."""
        speeds = np.minimum(np.maximum(observation.v + self._dv, 0.0), top[0])
        turns = np.minimum(np.maximum(observation.omega + self._domega, -top[1]), top[1])
        points = np.empty((len(speeds), 5))
        if observation.moving:
            points[:, 0] = ON_PATH
            self._following.points(observation, top, speeds, turns, points[:, 1:])
        else:
            self._to_goal(observation.d, observation.theta, speeds, turns, points)
        return points

    def _to_goal(self, d: float, theta: float, v: Array, omega: Array, points: Array) -> None:
        """The goal is seen from where these speeds lead, which sets the actions further apart."""
        d_width, theta_width, v_width, omega_width = self._settings.widths
        horizon, (per_v, per_omega) = self._settings.goal_horizon, self._braking
        half_turn = omega * ((horizon + per_omega * np.abs(omega)) / 2)
        goal = d * np.exp(1j * (theta - half_turn)) - (horizon + per_v * v) * v
        points[:, 0] = np.log1p(np.abs(goal) / NEAR) / d_width
        points[:, 1] = v / (self._top[0] * v_width)
        bearing = np.arcsinh((np.angle(goal) - half_turn) / AHEAD) / theta_width
        fold(bearing + omega * (1j / (self._top[1] * omega_width)), points[:, 2:])

    def states(self, samples: Array) -> Array:
        """(m, 5): the inverse of `points`, but for the mirror image and the horizon."""
        d_width, theta_width, v_width, omega_width = self._settings.widths
        moving, z = samples[:, 0] == ON_PATH, unfold(samples[:, 2:])
        states = np.column_stack(
            [
                NEAR * np.expm1(samples[:, 0] * d_width),
                AHEAD * np.sinh(z.real * theta_width),
                samples[:, 1] * v_width * self._top[0],
                z.imag * omega_width * self._top[1],
                moving,
            ]
        )
        states[moving, :4] = self._following.states(samples[moving, 1:])
        return states


class GoalAfterstate(Afterstate):
    """Afterstates of a policy that, like the paper's, takes a moving goal for a place to reach."""

    def points(self, observation: Observation, top: Velocities) -> Array:
        """See `Afterstate.points`."""
        return super().points(observation._replace(moving=False), top)


FEATURES: dict[str, type[Afterstate | UnitCube]] = {
    "afterstate": Afterstate,
    "goal_afterstate": GoalAfterstate,
    "unit_cube": UnitCube,
}
