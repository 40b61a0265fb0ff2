"""What the follower asks of a goal placement: where, in the base frame, the policy's goal is."""

import math
from typing import NamedTuple, Protocol

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.progress import Progress


class Goal(NamedTuple):
    """Where the policy is to drive in this tick."""

    x: float  # m, in the base frame
    y: float  # m
    moving: bool  # it slides along the plan, and is no place to stop at
    speed_limit: float  # m/s that the route allows


def facing(pose: Pose, plan: Plan) -> Pose:
    """`pose`, with its yaw the way that the robot is to drive along `plan`."""
    return pose._replace(yaw=pose.yaw + math.pi) if plan.reverse else pose


class GoalPlacement(Protocol):
    """Places the goal along the plan in force.

    On a route that is driven in reverse, the goal is in the base frame turned by half a turn.
    """

    lookahead: float  # m; progress is sought this far ahead of the robot

    def place(
        self, progress: Progress, odometry: Odometry, smoothed: Pose, hemmed_in: bool
    ) -> Goal:
        """The goal for a finite sample in the plan's frame.

        `smoothed` is its pose with a localiser's corrections blended in, and `hemmed_in` says
        that there is an obstacle close by.
        `progress` is a new object for each attempt, and `progress.plan` for each change of plan.
        The goal must come to rest at `progress.stop` until the robot is there.
        """
