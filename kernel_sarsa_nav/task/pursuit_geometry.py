"""The geometry of chasing a moving waypoint, which the state, features and rewards share."""

import math
from typing import NamedTuple, TypeVar

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import wrap_angle

Speeds = TypeVar("Speeds", float, Array)
ON_CIRCLE = 1e-6  # m; only rounding separates a moving waypoint's distance from the lookahead


class PursuitGeometry(NamedTuple):
    lookahead: float  # m
    foresight: float  # s
    oversteer: float
    top_speed: float  # m/s

    def moving(self, d: float) -> bool:
        """Whether the waypoint slides along the plan. Otherwise it is a place to stop at."""
        return abs(d - self.lookahead) < ON_CIRCLE

    def bearing(self, theta: float, v: float, omega: float) -> float:
        """The waypoint's θ once the base has gone on at (v, ω) for the foresight."""
        half_turn = omega * self.foresight / 2
        ahead = self.lookahead * math.cos(theta - half_turn) - v * self.foresight
        left = self.lookahead * math.sin(theta - half_turn)
        return wrap_angle(math.atan2(left, ahead) - half_turn)

    def miss(self, theta: float, v: Speeds, omega: Speeds) -> Speeds:
        """How much faster the base turns than on the arc through the waypoint, ω = 2v sin θ / d.

        In radians for each lookahead driven at top speed, so that it means the same on any robot.
        """
        nearer = 1 + v * (self.foresight / self.lookahead)  # d shrinks over the foresight too
        on_arc = v * nearer * (2 * self.oversteer * math.sin(theta) / self.lookahead)
        return (omega - on_arc) * (self.lookahead / self.top_speed)
