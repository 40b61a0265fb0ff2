"""Where the base goes before it has come to rest."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import Points
from kernel_sarsa_nav.core.limits import Limits

SPACING = 0.025  # m that any part of the outline moves between two poses of a path
MAX_POSES = 64


def pose_count(travel: float) -> int:
    """How many poses a path needs, along which a part of the outline moves `travel` metres."""
    return min(math.ceil(travel / SPACING) + 1, MAX_POSES)


def arc(v: float, omega: float, times: Array) -> tuple[Points, Array]:
    """The origins and yaws in the base frame after `times` seconds at steady speeds."""
    yaws = omega * times
    if abs(omega) < 1e-6:
        return (v * times).astype(complex), yaws
    return v / omega * 1j * (1 - np.exp(1j * yaws)), yaws


def stopping_path(
    v: float, omega: float, limits: Limits, reaction: float, radius: float, rise: float = 0.0
) -> tuple[Points, Array]:
    """The origins and yaws over `reaction` seconds at (v, ω), and both braking ramps after it.

    `radius` is the footprint's, in m. Over the reaction, the speed rises evenly by `rise` m/s.
    """
    linear, angular = limits.max_linear_acceleration, limits.max_angular_acceleration
    braking_v, braking_omega = (abs(v) + rise) / linear, abs(omega) / angular  # s
    duration = reaction + max(braking_v, braking_omega)
    count = pose_count((abs(v) + rise + radius * abs(omega)) * duration)
    dt = duration / count
    times = (np.arange(count) + 0.5) * dt  # mid-interval
    braked = np.maximum(times - reaction, 0.0)  # s
    speeds = np.interp(times, (0.0, reaction, reaction + braking_v), (abs(v), abs(v) + rise, 0.0))
    steps = math.copysign(dt, v) * speeds
    turns = math.copysign(angular * dt, omega) * np.maximum(braking_omega - braked, 0)
    yaws = turns.cumsum()
    return (steps * np.exp(1j * (yaws - turns / 2))).cumsum(), yaws
