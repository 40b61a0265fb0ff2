"""What a simulated base's wheels report: its true motion, miscounted."""

import math
from random import Random

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.core.robot import BaseResponse

SLIP_LENGTH = 0.1  # m or rad over which the random error is as large as `scale_drift`


class WheelOdometry:
    """Integrates the true steps with a bias and with random slip, so the pose drifts for ever.

    Distances and turns are each too long or too short by `scale_drift`, and the heading gains or
    loses `heading_drift` a metre. The seed chooses the three signs. Wheels cannot show the base's
    own `veer` and `slide`.
    """

    def __init__(self, response: BaseResponse, seed: int = 0) -> None:
        self._random = random = Random(f"wheels {seed}")
        self._distance_scale = 1 + random.choice((-1, 1)) * response.scale_drift
        self._turn_scale = 1 + random.choice((-1, 1)) * response.scale_drift
        self._veer = random.choice((-1, 1)) * response.heading_drift - response.veer
        self._slide = response.slide
        self._slip = response.scale_drift * math.sqrt(SLIP_LENGTH)
        self.reset(Pose())

    def reset(self, pose: Pose) -> None:
        """The base has been put down at `pose`, and the wheels' frame is the world's again."""
        self._true = self._pose = Pose(*pose)

    def carry(self, truth: Odometry, pose: Pose) -> None:
        """The base has been lifted from its true state to `pose`, and the wheels know nothing."""
        self._pose, self._true = self.measure(truth).pose, Pose(*pose)

    def measure(self, truth: Odometry) -> Odometry:
        """The report for a true state. Call it at least once a tick; a repeat changes nothing."""
        if not (self._slip or self._veer or self._slide) and self._pose == self._true:
            return truth
        if truth.pose != self._true:
            turn = wrap_angle(truth.yaw - self._true.yaw)
            ahead, left = self._true.to_local(truth.x, truth.y)
            veer = self._veer * ahead
            step = Pose(
                self._miscounted(ahead, self._distance_scale),
                self._distance_scale * (left - self._slide * ahead) + ahead * veer / 2,
                self._miscounted(turn, self._turn_scale) + veer,
            )
            self._true, self._pose = truth.pose, self._pose.compose(step)
        v = self._distance_scale * truth.v
        omega = self._turn_scale * truth.omega + self._veer * truth.v
        return Odometry(truth.time, *self._pose, v, omega)

    def _miscounted(self, step: float, scale: float) -> float:
        # A random walk: its variance grows with the step, however finely that is sampled.
        return scale * step + self._random.gauss(0.0, self._slip * math.sqrt(abs(step)))
