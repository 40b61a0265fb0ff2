"""A localiser's error, for any simulated base."""

import math
from random import Random

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.records import Odometry

POSITION_ERROR = 0.02  # m, the standard deviation along each axis
HEADING_ERROR = math.radians(1.0)
CORRECTION_PERIOD = 1.0  # s


class Localiser:
    """Reports the true pose with an error that is drawn anew each second.

    It has its own random stream, so a base slips in the same way with it and without it.

    Args:
        seed: Of that stream.
        scale: Multiplies the usual error of 2 cm and 1°.
    """

    def __init__(self, seed: int = 0, scale: float = 1.0) -> None:
        self._random = Random(f"localiser {seed}")
        self._spreads = (scale * POSITION_ERROR, scale * POSITION_ERROR, scale * HEADING_ERROR)
        self._period: int | None = None
        self._error = [0.0, 0.0, 0.0]

    def estimate(self, state: Odometry) -> Odometry:
        """`state` with the error of its time added to its pose. The speeds stay true."""
        period = math.floor(state.time / CORRECTION_PERIOD + 1e-6)
        if period != self._period:
            self._period = period
            self._error = [self._random.gauss(0.0, spread) for spread in self._spreads]
        dx, dy, dyaw = self._error
        return state._replace(x=state.x + dx, y=state.y + dy, yaw=wrap_angle(state.yaw + dyaw))
