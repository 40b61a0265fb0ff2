"""The paper's own follower: the goal on a circle round the robot, as pure pursuit places it."""

import math

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.tracking.placement import Goal, facing
from kernel_sarsa_nav.tracking.progress import Progress
from kernel_sarsa_nav.tracking.staircase_filter import StaircaseFilter

ON_CIRCLE = 1e-6  # m; only rounding separates a moving goal's distance from the lookahead


class PaperPlacement:
    """The goal is where the plan leaves a circle of radius `lookahead`, in m, round the robot.

    On a grid planner's stairs it keeps that distance, and takes the bearing of their mean.
    """

    def __init__(self, lookahead: float) -> None:
        self.lookahead = lookahead
        self._staircase: StaircaseFilter | None = None

    def place(
        self, progress: Progress, odometry: Odometry, smoothed: Pose, hemmed_in: bool
    ) -> Goal:
        """See `GoalPlacement.place`."""
        plan, pose = progress.plan, facing(odometry.pose, progress.plan)
        if self._staircase is None or self._staircase.plan is not plan:
            self._staircase = StaircaseFilter(plan)
        ahead, left = pose.to_local(*plan.point_at(progress.horizon))
        distance = math.hypot(ahead, left)
        if mean := self._staircase.mean_at(progress.horizon, progress.stop):
            mean_ahead, mean_left = pose.to_local(*mean)
            bearing = math.atan2(mean_left, mean_ahead)
            ahead, left = distance * math.cos(bearing), distance * math.sin(bearing)
        moving = abs(distance - self.lookahead) < ON_CIRCLE
        return Goal(ahead, left, moving, plan.speed_limit(progress.s, progress.horizon))
