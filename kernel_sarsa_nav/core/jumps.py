"""Whether a pose has jumped: the one rule of the guard, the follower and recordings."""

import math
from typing import Any

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, Odometry

MAX_TIME_STEP = 1.0  # s between stamps, beyond the ticks that were missed


def is_jump(step: Any, speed: Any, duration: Any, allowance: float) -> Any:
    """Whether a step, in m or rad, is more than `allowance` beyond what its speed explains.

    The first three are numbers, or arrays of one shape, and so is the answer.
    """
    return step > allowance + speed * duration


def clock_jumped(last: Odometry, odometry: Odometry, missed: int = 0) -> bool:
    """Whether the stamp went back or skipped ahead, with `missed` ticks between the samples."""
    return not 0 <= odometry.time - last.time <= MAX_TIME_STEP + missed * TICK


def pose_jump(
    last: Odometry, odometry: Odometry, settings: GuardSettings, missed: int = 0
) -> tuple[float, float] | None:
    """The metres and radians between two finite samples, if their speeds do not explain them.

    Both poses are in one frame. None if the step is within `jump_distance` and `jump_angle` of
    what the base could have driven between the two stamps, which have `missed` ticks between
    them. A jump of the clock explains no motion.
    """
    dt = 0.0 if clock_jumped(last, odometry, missed) else odometry.time - last.time
    moved = math.hypot(odometry.x - last.x, odometry.y - last.y)
    turned = abs(wrap_angle(wrap_angle(odometry.yaw) - wrap_angle(last.yaw)))
    v, omega = max(abs(odometry.v), abs(last.v)), max(abs(odometry.omega), abs(last.omega))
    far = is_jump(moved, v, dt, settings.jump_distance)
    return (moved, turned) if far or is_jump(turned, omega, dt, settings.jump_angle) else None
