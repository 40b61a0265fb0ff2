"""What the PR2's base controller does with a velocity command: limit it, ramp it, steer."""

import math
from collections.abc import Sequence

from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.simulation.base import SUBSTEP

MAX_LINEAR, MAX_ANGULAR = 1.0, 2.0  # m/s, rad/s
MAX_ACCELERATION = 2.0  # m/s² and rad/s²

ARM = 0.2246  # m from the centre to a caster's axis, along x and along y
CASTERS = {"fl": (ARM, ARM), "fr": (ARM, -ARM), "bl": (-ARM, ARM), "br": (-ARM, -ARM)}
JOINTS = [f"{caster}_{joint}" for caster in CASTERS for joint in ("steer", "left", "right")]
STILL = [0.0] * len(JOINTS)
WHEEL_OFFSET = 0.049  # m from a caster's axis to each of its wheels
WHEEL_RADIUS = 0.074792  # m
STEERING_GAIN = 40.0  # 1/s; stable at 100 Hz with room to spare
MAX_STEERING_RATE = 10.0  # rad/s
STANDSTILL = 1e-3  # m/s; a slower caster keeps its direction


def ramp(speeds: tuple[float, float], linear: float, angular: float) -> tuple[float, float]:
    """The speeds one substep nearer to a command. As on the PR2, both get there together."""
    v, omega = speeds
    dv = clamp(linear, -MAX_LINEAR, MAX_LINEAR) - v
    domega = clamp(angular, -MAX_ANGULAR, MAX_ANGULAR) - omega
    allowed = MAX_ACCELERATION * SUBSTEP
    share = allowed / max(abs(dv), abs(domega), allowed)
    return v + share * dv, omega + share * domega


def joint_rates(v: float, omega: float, steering: Sequence[float]) -> list[float]:
    """Rates in rad/s, in the order of JOINTS, given each caster's present angle."""
    rates = []
    for (x, y), angle in zip(CASTERS.values(), steering, strict=True):
        vx, vy = v - omega * y, omega * x  # of the caster's axis, in the base frame
        steer = 0.0
        if math.hypot(vx, vy) > STANDSTILL:
            # Wheels roll either way, so no caster need turn by more than a quarter.
            error = math.remainder(math.atan2(vy, vx) - angle, math.pi)
            steer = clamp(STEERING_GAIN * error, -MAX_STEERING_RATE, MAX_STEERING_RATE)
        rolling = vx * math.cos(angle) + vy * math.sin(angle)
        swing = WHEEL_OFFSET * (omega + steer)
        rates += [steer, (rolling - swing) / WHEEL_RADIUS, (rolling + swing) / WHEEL_RADIUS]
    return rates
