"""What the base may be asked to do, and when it has arrived."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.records import TICK, Velocities
from kernel_sarsa_nav.core.settings import Settings, setting

GOAL_TOLERANCE = 0.10  # m
YAW_TOLERANCE = 0.10  # rad
# Every controller is timed until it is within GOAL_TOLERANCE of the end and slower than these.
ARRIVAL_LINEAR_SPEED = 0.11  # m/s
ARRIVAL_ANGULAR_SPEED = 0.21  # rad/s


def meets_timing_rule(distance: float, v: float, omega: float) -> bool:
    """Whether a base `distance` m from the end, at `v` m/s and `omega` rad/s, stops the clock."""
    return (
        distance < GOAL_TOLERANCE
        and abs(v) < ARRIVAL_LINEAR_SPEED
        and abs(omega) < ARRIVAL_ANGULAR_SPEED
    )


def clamp(value: float, low: float, high: float) -> float:
    """The number from `low` to `high` that is nearest to `value`."""
    return low if value < low else high if value > high else value


@dataclass(frozen=True)
class Limits(Settings):
    """The limits section of a robot file. No command passes them."""

    max_linear_velocity: float = setting(0.55, "Top forward speed", "m/s", (0.05, 2.0))
    max_angular_velocity: float = setting(1.0, "Top turning speed", "rad/s", (0.1, 4.0))
    max_linear_acceleration: float = setting(1.0, "Also bounds braking", "m/s²", (0.1, 5.0))
    max_angular_acceleration: float = setting(1.0, "Also bounds braking", "rad/s²", (0.1, 10.0))

    def bound(self, linear: float, angular: float) -> tuple[float, float]:
        """The nearest allowed velocities. Never backwards: the laser is blind behind."""
        return (
            clamp(linear, 0.0, self.max_linear_velocity),
            clamp(angular, -self.max_angular_velocity, self.max_angular_velocity),
        )

    def ramp_either_way(self, previous: Velocities, linear: float, angular: float) -> Velocities:
        """As `ramp`, but a negative `linear` reverses."""
        if linear >= 0:
            return self.ramp(previous, linear, angular)
        backwards, angular = self.ramp((-previous[0], previous[1]), -linear, angular)
        return -backwards, angular

    def ramp(
        self, previous: tuple[float, float], linear: float, angular: float
    ) -> tuple[float, float]:
        """The command nearest to (linear, angular) that may follow `previous`."""
        v, omega = previous
        dv, domega = self.max_linear_acceleration * TICK, self.max_angular_acceleration * TICK
        linear, angular = self.bound(linear, angular)
        return clamp(linear, v - dv, v + dv), clamp(angular, omega - domega, omega + domega)
