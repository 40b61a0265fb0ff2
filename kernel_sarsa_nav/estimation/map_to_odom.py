"""Blends a localiser's corrections in, so that they neither jerk the wheel nor add their noise."""

import math

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.estimation.motion_estimator import Motion
from kernel_sarsa_nav.estimation.pose_filter import PoseFilter

MAX_SHIFT = 0.12  # m; a larger correction is news of where the robot is, and counts at once
MAX_TWIST = 0.1  # rad
EXACT = 0.0015  # m or rad; a localiser with smaller corrections is believed as it is
NOISE_MEMORY = 20  # corrections over which their size is averaged
LONGEST_SILENCE = 15  # ticks without a correction, after which the pose is a measurement anyway
LONGEST_BLEND = 12.0  # s; about the time constant with which it follows the localiser at rest
EASING = 1.2  # s; the time constant with which a change of the estimate takes effect
USUAL_ERROR = np.diag([0.02, 0.02, 0.0175]) ** 2  # of a localiser, in m² and rad²


class MapToOdom:
    """Filters a localiser's pose, with a noise that is read from the size of its own corrections.

    An exact pose has none, and passes unchanged.
    """

    def __init__(self) -> None:
        self._last: Pose | None = None
        self._filter = PoseFilter()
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

        self._filter.predict(motion, self._variances * (TICK / LONGEST_BLEND**2))
        if news or self._silence >= LONGEST_SILENCE:
            innovation, self._silence = np.array(self._filter.pose.inverse().compose(located)), 0
            if math.hypot(*innovation[:2]) > MAX_SHIFT or abs(innovation[2]) > MAX_TWIST:
                return self._take(located)
            self._held_back += self._filter.correct(innovation, np.diag(1 / self._variances))
        self._held_back *= math.exp(-TICK / EASING)
        return Pose(*(self._filter.pose - self._held_back).tolist())

    def _take(self, located: Pose) -> Pose:
        """Believe the localiser, to within its usual error."""
        self._filter.reset(located, USUAL_ERROR)
        self._held_back[:] = 0.0
        return located
