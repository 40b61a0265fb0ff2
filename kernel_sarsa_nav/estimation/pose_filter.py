"""A Kalman filter over the pose on the map, and over the drift of `odom`.

A step (ahead, turn) in `odom` is taken to be truly

    (1 + a) · ahead  and  (1 + b) · turn + c · ahead,

where a, b and c are part of the state. They carry the robot through a place without landmarks.
"""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.estimation.motion_estimator import Motion

SLIP = 0.006  # m or rad of random error in odom, after 1 m or 1 rad
DRIFT = np.array([0.02, 0.02, 0.015])  # how wrong a, b and c may be
DRIFT_LENGTH = 200.0  # m over which they may change by as much
EVERY_DIRECTION = np.eye(3)


class PoseFilter:
    """Call `predict` once a tick, and `correct` with each measurement.

    Attributes:
        pose: The estimate, on the map.
    """

    def __init__(self) -> None:
        self.pose, self._drift = Pose(), np.zeros(3)
        self._covariance = np.diag([0.0, 0.0, 0.0, *DRIFT**2])  # of x, y, yaw, a, b and c

    @property
    def covariance(self) -> Array:
        """(3, 3) of x, y and yaw on the map, in m and rad."""
        return self._covariance[:3, :3]

    @property
    def variances(self) -> Array:
        """Of the pose: ahead, to the left and in its heading."""
        axes = self._base_axes()
        return (axes.T @ self.covariance @ axes).diagonal()

    def reset(self, pose: Pose, covariance: Array) -> None:
        """Start again from there. What is known of the drift is kept."""
        self.pose = pose
        self._covariance[:3], self._covariance[:, :3] = 0.0, 0.0
        self._covariance[:3, :3] = covariance

    def predict(self, motion: Motion, more_noise: Array | float = 0.0) -> None:
        """Move by a tick's motion. `more_noise` adds to the variances of x, y and yaw."""
        (ahead, left, turn), (a, b, c), before = motion.step, self._drift.tolist(), self.pose
        forward, turning = motion.drifting
        by_a, by_b, by_c = forward * ahead, turning * turn, turning * ahead
        self.pose = pose = before.stepped(ahead + a * by_a, left, turn + b * by_b + c * by_c)
        dx, dy, jacobian = pose.x - before.x, pose.y - before.y, np.eye(6)
        jacobian[:2, 2:4] = (-dy, forward * dx), (dx, forward * dy)
        jacobian[2, 4:] = by_b, by_c
        slip, drift = SLIP**2 * abs(by_a) / 2, abs(ahead) / DRIFT_LENGTH
        noise = np.array([slip, slip, SLIP**2 * (abs(by_b) + abs(by_c) / 8), *drift * DRIFT**2])
        noise[:3] += more_noise
        self._covariance = jacobian @ self._covariance @ jacobian.T
        self._covariance.flat[::7] += noise

    def loosen(self, covariance: Array) -> None:
        """Add to the pose's uncertainty a (3, 3) covariance in the base frame."""
        axes = self._base_axes()
        self._covariance[:3, :3] += axes @ covariance @ axes.T

    def correct(
        self, innovation: Array, information: Array, constrained: Array = EVERY_DIRECTION
    ) -> Array:
        """Take a measurement, and return by how much x, y and yaw have changed.

        Args:
            innovation: The measured pose in the estimated base frame: ahead, left and turn.
            information: The (3, 3) inverse of its covariance, which may be singular.
            constrained: Projects onto the directions that it measures. The others do not move,
                or a wall at a slight angle would seem to tell how far along it the robot is.
        """
        axes, p = self._base_axes(), self._covariance
        information = axes @ information @ axes.T
        # The gain is K = G Λ, with G = P Hᵀ (I + Λ H P Hᵀ)⁻¹. Then K R Kᵀ = G Λ Gᵀ.
        g = p[:, :3] @ np.linalg.inv(EVERY_DIRECTION + information @ p[:3, :3])
        g[:3] = axes @ constrained @ axes.T @ g[:3]
        g[3:] *= constrained.diagonal()[[0, 2, 2], None] > 0.9
        gain, rest = g @ information, np.eye(6)
        rest[:, :3] -= gain
        change, self._covariance = gain @ axes @ innovation, rest @ p @ rest.T + gain @ g.T
        x, y, yaw = (self.pose + change[:3]).tolist()
        self.pose = Pose(x, y, wrap_angle(yaw))
        self._drift = np.clip(self._drift + change[3:], -3 * DRIFT, 3 * DRIFT)
        return np.asarray(change[:3])

    def _base_axes(self) -> Array:
        cos, sin = math.cos(self.pose.yaw), math.sin(self.pose.yaw)
        return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
