"""What the kernel compares. Stored policies name these maps, so a released one never changes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.task.pursuit_geometry import PursuitGeometry
from kernel_sarsa_nav.task.settings import TaskSettings

Velocities = tuple[float, float]  # m/s, rad/s

NEAR = 0.12  # m; distances are resolved evenly below this, and in proportion above
STRAIGHT = 0.3  # rad; bearings likewise, along a plan
AHEAD = 0.75  # rad; and to a goal
ON_PATH = -8.0  # in place of the distance: so far from any real one that they share no samples
TIP = 0.3  # kernel widths over which the cone's tip is rounded


class UnitCube:
    """The paper's: the state scaled to the unit cube, with a column of weights for each action."""

    def __init__(
        self, settings: TaskSettings, pursuit: PursuitGeometry, changes: Array, top: Velocities
    ):
        self.columns, self.widths = len(changes), np.array(settings.widths)
        self._low = np.array([0.0, -math.pi, 0.0, -top[1]])
        self._span = np.array([settings.max_distance, math.tau, top[0], 2 * top[1]])

    def points(self, d: float, theta: float, v: float, omega: float, top: Velocities) -> Array:
        return (np.array([[d, theta, v, omega]]) - self._low) / self._span

    def states(self, samples: Array) -> Array:
        return self._low + samples * self._span


class Afterstate:
    """One point for each action: the state with the speeds that the action leads to.

    So all actions share their samples, and one column of weights. A point is (distance, speed,
    cone of bearing and turning), each already divided by its kernel width.
    """

    columns, widths = 1, np.ones(5)

    def __init__(
        self, settings: TaskSettings, pursuit: PursuitGeometry, changes: Array, top: Velocities
    ):
        self._settings, self._pursuit, self._top = settings, pursuit, top
        self._dv, self._domega = changes.T.copy()

    def points(self, d: float, theta: float, v: float, omega: float, top: Velocities) -> Array:
        speeds = np.minimum(np.maximum(v + self._dv, 0.0), top[0])
        turns = np.minimum(np.maximum(omega + self._domega, -top[1]), top[1])
        points = np.empty((len(speeds), 5))
        if self._pursuit.moving(d):
            self._along_path(theta, speeds, turns, points)
        else:
            self._to_goal(d, theta, speeds, turns, points)
        return points

    def _along_path(self, theta: float, v: Array, omega: Array, points: Array) -> None:
        """Good driving lies in a narrow valley round the arc, so turning is measured from it."""
        theta_width, v_width, miss_width = self._settings.path_widths
        points[:, 0] = ON_PATH
        points[:, 1] = v / (self._top[0] * v_width)
        turning = np.arcsinh(self._pursuit.miss(theta, v, omega) / miss_width)
        _fold(math.asinh(theta / STRAIGHT) / theta_width + 1j * turning, points[:, 2:])

    def _to_goal(self, d: float, theta: float, v: Array, omega: Array, points: Array) -> None:
        """The goal is seen from where these speeds lead, which sets the actions further apart."""
        d_width, theta_width, v_width, omega_width = self._settings.widths
        horizon = self._settings.goal_horizon
        half_turn = omega * (horizon / 2)
        goal = d * np.exp(1j * (theta - half_turn)) - horizon * v
        points[:, 0] = np.log1p(np.abs(goal) / NEAR) / d_width
        points[:, 1] = v / (self._top[0] * v_width)
        bearing = np.arcsinh((np.angle(goal) - half_turn) / AHEAD) / theta_width
        _fold(bearing + omega * (1j / (self._top[1] * omega_width)), points[:, 2:])

    def states(self, samples: Array) -> Array:
        """The inverse of `points`, but for the mirror image and the horizon."""
        settings, pursuit, (top_v, top_omega) = self._settings, self._pursuit, self._top
        on_path, unfolded = samples[:, :1] == ON_PATH, _unfold(samples[:, 2:])

        d_width, theta_width, v_width, omega_width = settings.widths
        to_goal = [
            NEAR * np.expm1(samples[:, 0] * d_width),
            AHEAD * np.sinh(unfolded.real * theta_width),
            samples[:, 1] * v_width * top_v,
            unfolded.imag * omega_width * top_omega,
        ]

        theta_width, v_width, miss_width = settings.path_widths
        theta = STRAIGHT * np.sinh(unfolded.real * theta_width)
        v = samples[:, 1] * v_width * top_v
        straight_on = np.array([pursuit.miss(*pair, 0.0) for pair in zip(theta, v, strict=True)])
        omega = (miss_width * np.sinh(unfolded.imag) - straight_on) * top_v / pursuit.lookahead
        along_path = [np.full(len(v), pursuit.lookahead), theta, v, omega]
        return np.where(on_path, np.column_stack(along_path), np.column_stack(to_goal))


def _fold(z: NDArray[Any], out: Array) -> None:
    """Roll the plane of z = bearing + i · turning into a cone, (p, 3), on which z meets −z.

    A state and its mirror image then are one point. Unlike flipping the sign where θ < 0, this
    has no seam, and it keeps short distances as they were.
    """
    square, norm = z * z, z.real**2 + z.imag**2
    scale = 0.5 / np.sqrt(norm + TIP**2)
    out[:, 0], out[:, 1] = square.real * scale, square.imag * scale
    out[:, 2] = math.sqrt(3) * norm * scale


def _unfold(cone: Array) -> Array:
    height = (2 * cone[:, 2]) ** 2 / 3  # = |z|⁴ / (|z|² + TIP²)
    norm = (height + np.sqrt(height**2 + 4 * height * TIP**2)) / 2
    return np.sqrt(norm) * np.exp(0.5j * np.arctan2(cone[:, 1], cone[:, 0]))


FEATURES: dict[str, type[Afterstate | UnitCube]] = {"afterstate": Afterstate, "unit_cube": UnitCube}
