"""A localiser's error, for any simulated base."""

import math
from random import Random

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry

POSITION_ERROR = 0.02  # m, the standard deviation along each axis
HEADING_ERROR = math.radians(1.0)
CORRECTION_PERIOD = 1.0  # s


class Localiser:
    """Corrects the wheels' odometry once a second, to the true pose with a new error each time.

    Between corrections the pose drifts with the wheels, as it does under AMCL. It has its own
    random stream, so a base slips in the same way with it and without it.

    Args:
        seed: Of that stream.
        scale: Multiplies the usual error of 2 cm and 1°. With 0 the pose is always exact.
    """

    def __init__(self, seed: int = 0, scale: float = 1.0) -> None:
        self._random = Random(f"localiser {seed}")
        self._spreads = (scale * POSITION_ERROR, scale * POSITION_ERROR, scale * HEADING_ERROR)
        self._period: int | None = None
        self._map_to_odom = Pose()

    def restart(self) -> None:
        """The base has been put down elsewhere, so correct at the next call."""
        self._period = None

    def map_to_odom(self, truth: Odometry, wheels: Pose) -> Pose:
        """The pose of the wheels' frame in the world, given the true state and their own pose."""
        period = math.floor(truth.time / CORRECTION_PERIOD + 1e-6)
        if period != self._period or not any(self._spreads):
            dx, dy, dyaw = (self._random.gauss(0.0, spread) for spread in self._spreads)
            believed = Pose(truth.x + dx, truth.y + dy, truth.yaw + dyaw)
            self._period, self._map_to_odom = period, believed.compose(wheels.inverse())
        return self._map_to_odom

    def estimate(self, truth: Odometry, wheels: Odometry) -> Odometry:
        """The wheels' sample, with its pose where this localiser puts it in the world."""
        pose = self.map_to_odom(truth, wheels.pose).compose(wheels.pose)
        return wheels._replace(x=pose.x, y=pose.y, yaw=pose.yaw)
