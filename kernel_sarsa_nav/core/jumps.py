"""Whether a pose has jumped: the one rule of the guard and the follower."""

import math

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import Odometry


def pose_jump(
    last: Odometry, odometry: Odometry, settings: GuardSettings
) -> tuple[float, float] | None:
    """The metres and radians between two finite samples, if their speeds do not explain them.

    Both poses are in one frame. None if the step is within `jump_distance` and `jump_angle` of
    what the base could have driven between the two stamps.
    """
    dt = max(odometry.time - last.time, 0.0)
    moved = math.hypot(odometry.x - last.x, odometry.y - last.y)
    turned = abs(wrap_angle(wrap_angle(odometry.yaw) - wrap_angle(last.yaw)))
    if (
        moved > settings.jump_distance + max(abs(odometry.v), abs(last.v)) * dt
        or turned > settings.jump_angle + max(abs(odometry.omega), abs(last.omega)) * dt
    ):
        return moved, turned
    return None
