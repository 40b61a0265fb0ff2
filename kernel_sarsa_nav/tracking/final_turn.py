"""The turn on the spot to a plan's final yaw. It is a fixed rule, and is not learned."""

import math
from itertools import islice

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.estimation.learned_base import LearnedBase

TURN_GAIN = 1.5  # 1/s
MIN_TURN = 0.1  # rad/s; the least speed, until a deadband shows
ACTING_TICKS = 12  # within which a command has had its effect


def final_turn_speed(yaw_error: float, base: LearnedBase, limits: Limits) -> float:
    """The rad/s to command, with `yaw_error` radians to go.

    It is proportional to what would be left if the base braked now, slow enough to brake at half
    the limit, and never inside the deadband.
    """
    acceleration, previous = limits.max_angular_acceleration, base.commands[0][1]
    step = math.copysign(acceleration * TICK, previous)
    ramp = (previous - tick * step for tick in range(1, math.ceil(previous / step)))
    deadband = base.deadbands[1]
    braking = sum(speed for speed in ramp if abs(speed) > deadband.ignored) * TICK
    acting = any(abs(omega) > deadband.ignored for _, omega in islice(base.commands, ACTING_TICKS))
    coasting = base.coasting()[1] if acting else 0.0
    left = (yaw_error - coasting - braking) * math.copysign(1.0, yaw_error)
    least = max(deadband.least, MIN_TURN)
    if left < least * TICK / 2:  # one more tick would end farther off
        return 0.0
    speed = min(TURN_GAIN * (left + abs(braking)), math.sqrt(acceleration * (left + abs(braking))))
    return math.copysign(max(speed / base.response.angular_gain, least), yaw_error)
