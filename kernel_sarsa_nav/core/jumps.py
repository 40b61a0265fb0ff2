"""Whether a pose has jumped: the one rule of the guard, the follower and recordings."""

import math
from typing import Any

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import Odometry


def is_jump(step: Any, speed: Any, duration: Any, allowance: float) -> Any:
    """Whether a step, in m or rad, is more than `allowance` beyond what its speed explains.

    The first three are numbers, or arrays of one shape, and so is the answer.
    """
    return step > allowance + speed * duration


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
    v, omega = max(abs(odometry.v), abs(last.v)), max(abs(odometry.omega), abs(last.omega))
    far = is_jump(moved, v, dt, settings.jump_distance)
    return (moved, turned) if far or is_jump(turned, omega, dt, settings.jump_angle) else None
