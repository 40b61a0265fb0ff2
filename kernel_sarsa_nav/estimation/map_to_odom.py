"""Blends a localiser's corrections in, so that they neither jerk the wheel nor add their noise."""

import math

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.estimation.motion_estimator import Motion

MAX_SHIFT = 0.12  # m; a larger correction is news of where the robot is, and counts at once
MAX_TWIST = 0.1  # rad
EXACT = 0.0015  # m or rad; a localiser with smaller corrections is believed as it is
NOISE_MEMORY = 20  # corrections over which their size is averaged
LONGEST_SILENCE = 15  # ticks without a correction, after which the pose is a measurement anyway
LONGEST_BLEND = 12.0  # s; about the time constant with which it follows the localiser at rest
EASING = 1.2  # s; the time constant with which a change of the estimate takes effect
USUAL_ERROR = np.diag([0.02, 0.02, 0.0175]) ** 2  # of a localiser, in m² and rad²
SLIP = 0.006  # m or rad of random error in odom, after 1 m or 1 rad
DRIFT = np.array([0.02, 0.02, 0.015])  # how wrong odom's two scales and its rad/m may be
DRIFT_LENGTH = 200.0  # m over which they may change by as much


class MapToOdom:
    """A Kalman filter over the pose on the map, and over the drift of `odom`.

    A step (ahead, turn) in `odom` is taken to be truly

        (1 + a) · ahead  and  (1 + b) · turn + c · ahead,

    where a, b and c are part of the state. The localiser measures the pose, with a noise that is
    read from the size of its own corrections. An exact pose has none, and passes unchanged.
    """

    def __init__(self) -> None:
        self._last: Pose | None = None
        self._pose, self._drift = Pose(), np.zeros(3)
        self._covariance = np.diag([0.0, 0.0, 0.0, *DRIFT**2])  # of x, y, yaw, a, b and c
        self._noise, self._corrections = np.zeros(2), 0  # variances in m² and rad², and their count
        self._variances = np.zeros(3)  # of a measurement
        self._silence, self._held_back = 0, np.zeros(3)  # ticks; m, m and rad

    def update(self, located: Pose, motion: Motion) -> Pose:
        """The pose to steer from, given the localiser's finite pose and the tick's motion."""
        last, self._last = self._last, located
        if last is None:
            return self._take(located)
        ahead, left, turn = last.stepped(*motion.by_wheels).step_to(located)
        if max(abs(ahead), abs(left)) > 2 * MAX_SHIFT or abs(turn) > 2 * MAX_TWIST:
            return self._take(located)
        # A correction is the difference of two errors.
        squares = (ahead**2 + left**2) / 4, turn**2 / 2
        self._silence += 1
        if news := max(squares) > EXACT**2:
            if not self._corrections:  # the first may be small by chance
                self._noise, self._corrections = USUAL_ERROR.diagonal()[1:].copy(), 2
            self._corrections = min(self._corrections + 1, NOISE_MEMORY)
            self._noise += (squares - self._noise) / self._corrections
            self._variances = np.maximum(self._noise, self._noise.max() / 10)[[0, 0, 1]]
        if self._variances[0] + self._variances[2] < (2 * EXACT) ** 2:
            return self._take(located)

        self._predict(motion.step, motion.drifting)
        if news or self._silence >= LONGEST_SILENCE:
            pose, p, self._silence = self._pose, self._covariance, 0
            innovation = located.x - pose.x, located.y - pose.y, pose.step_to(located)[2]
            if math.hypot(*innovation[:2]) > MAX_SHIFT or abs(innovation[2]) > MAX_TWIST:
                return self._take(located)
            gain = np.linalg.solve(p[:3, :3] + np.diag(self._variances), p[:3]).T
            change, self._covariance = gain @ innovation, p - gain @ p[:3]
            self._pose = Pose(*(pose + change[:3]).tolist())
            self._drift = np.clip(self._drift + change[3:], -3 * DRIFT, 3 * DRIFT)
            self._held_back += change[:3]
        self._held_back *= math.exp(-TICK / EASING)
        return Pose(*(self._pose - self._held_back).tolist())

    def _take(self, located: Pose) -> Pose:
        """Believe the localiser, to within its usual error."""
        self._pose, self._held_back[:] = located, 0.0
        self._covariance[:3], self._covariance[:, :3] = 0.0, 0.0
        self._covariance[:3, :3] = USUAL_ERROR
        return located

    def _predict(self, step: tuple[float, float, float], drifting: tuple[float, float]) -> None:
        (ahead, left, turn), (a, b, c), before = step, self._drift.tolist(), self._pose
        by_a, by_b, by_c = drifting[0] * ahead, drifting[1] * turn, drifting[1] * ahead
        self._pose = pose = before.stepped(ahead + a * by_a, left, turn + b * by_b + c * by_c)
        dx, dy, jacobian = pose.x - before.x, pose.y - before.y, np.eye(6)
        jacobian[:2, 2:4] = (-dy, drifting[0] * dx), (dx, drifting[0] * dy)
        jacobian[2, 4:] = by_b, by_c
        slip, drift = SLIP**2 * abs(by_a) / 2, abs(ahead) / DRIFT_LENGTH
        noise = np.array([slip, slip, SLIP**2 * (abs(by_b) + abs(by_c) / 8), *drift * DRIFT**2])
        noise[:3] += self._variances * (TICK / LONGEST_BLEND**2)
        self._covariance = jacobian @ self._covariance @ jacobian.T
        self._covariance.flat[::7] += noise
