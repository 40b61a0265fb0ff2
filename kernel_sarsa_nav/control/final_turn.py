"""The turn on the spot to a plan's final yaw. It is a fixed rule, and is not learned."""

import math

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Odometry, TrackingState

TURN_GAIN = 1.2  # 1/s; does not overshoot with half a second of delay and lag
MIN_TURN = 0.1  # rad/s, to get past a deadband


class FinalTurn:
    """Proportional, and slow enough to brake at half the limit."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def propose(
        self, state: TrackingState, odometry: Odometry, previous: float, top: float
    ) -> float:
        """The turning speed to follow the command `previous`, at most `top`; all in rad/s."""
        error = abs(state.yaw_error)
        speed = min(TURN_GAIN * error, math.sqrt(self._limits.max_angular_acceleration * error))
        return math.copysign(min(max(speed, MIN_TURN), top), state.yaw_error)
