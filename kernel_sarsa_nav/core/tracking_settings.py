"""The tracking section of a robot file."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.settings import Settings, setting


@dataclass(frozen=True)
class TrackingSettings(Settings):
    """How closely the robot keeps to a plan and ends on its goal. No change needs retraining."""

    path_tolerance: float = setting(
        0.0, "Slow down to stay this close to the plan; 0 for the default trade-off", "m", (0, 2)
    )
    xy_goal_tolerance: float = setting(0.10, "Greatest distance from the goal", "m", (0.01, 2.0))
    yaw_goal_tolerance: float = setting(0.10, "Greatest error of a final yaw", "rad", (0.01, 3.2))
    refine_pose: bool = setting(True, "Refine an outside localiser's pose against the map")
    keep_left: bool = setting(False, "Move to the left for someone coming, and not to the right")
