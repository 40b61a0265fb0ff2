"""The waypoint follower: from a plan and a pose to a moving goal in the base frame."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import Odometry, Phase, Route, TrackingState
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.tracking.attempts import Attempts
from kernel_sarsa_nav.tracking.lookahead import LookaheadPlacement
from kernel_sarsa_nav.tracking.placement import GoalPlacement
from kernel_sarsa_nav.tracking.plan import Plan

LOCAL_PLAN_LENGTH = 2.0  # m


class WaypointFollower:
    """Keeps the progress along a plan, and has a `GoalPlacement` place the policy's goal on it.

    `task.following.follower_for` makes the one that a policy needs.
    """

    def __init__(self, placement: GoalPlacement | float, robot: Robot | None = None) -> None:
        if isinstance(placement, int | float):
            placement = LookaheadPlacement(placement)
        self.placement: GoalPlacement = placement
        self.robot = robot or Robot()
        self.attempts = Attempts(placement.lookahead, self.robot)

    @property
    def plan(self) -> Plan | None:
        """The plan in force."""
        progress = self.attempts.progress
        return progress.plan if progress else None

    @property
    def base_estimate(self) -> BaseResponse | None:
        """The base's delay, lag and gains as found so far; None if the placement uses none."""
        return self.placement.base_estimate

    def estimated_robot(self) -> Robot:
        """The robot with that estimate as its base, for `save_robot`. InputError without one."""
        if self.base_estimate is None:
            raise InputError("a policy with a fixed lookahead does not estimate the base")
        # The estimate describes the whole base, so it must not be added to Gazebo's own response.
        simulator = "none" if self.robot.simulator == "none" else "builtin"
        return replace(self.robot, simulator=simulator, base=self.base_estimate)

    def follow(self, plan: Plan | Route | ArrayLike) -> None:
        """Take up a plan. The running plan, sent again or moved a little, keeps its progress.

        Raises InputError for what cannot be a plan; the running one then goes on.
        """
        self.attempts.follow(plan if isinstance(plan, Plan) else Plan(plan))

    def cancel(self) -> None:
        """Drop the plan."""
        self.attempts.cancel()

    def update(self, odometry: Odometry, located: bool = True) -> TrackingState:
        """One tick. The pose is in the plan's frame; `located` is false if it is not known."""
        attempts, progress = self.attempts, self.attempts.progress
        if progress is None:
            return TrackingState(odometry.time, attempts.episode)
        checker, reverse = attempts.goal_checker, progress.plan.reverse
        if not (located and odometry.finite):
            over = checker.phase in (Phase.ARRIVED, Phase.EXPIRED)
            phase = checker.phase if over else Phase.UNLOCATED
            return TrackingState(odometry.time, attempts.episode, phase, reverse=reverse)

        odometry = attempts.update(progress, odometry)
        goal = self.placement.place(progress.driven, odometry)
        return TrackingState(
            time=odometry.time,
            episode=attempts.episode,
            phase=checker.phase,
            x=goal.x,
            y=goal.y,
            final=progress.final,
            progress=attempts.gained,
            remaining=attempts.remaining,
            cross_track=progress.driven.cross_track,
            yaw_error=checker.yaw_error,
            moving=goal.moving,
            reverse=reverse,
            speed_limit=goal.speed_limit,
        )

    def note_command(self, linear: float, angular: float) -> None:
        """Take the command, in m/s and rad/s, that the base was sent after the last tick."""
        self.placement.note_command(linear, angular)
        self.attempts.goal_checker.command = linear, angular

    def local_plan(self) -> Array:
        """(k, 2) points of the piece just ahead, in the plan's frame."""
        progress = self.attempts.progress
        if progress is None:
            return np.empty((0, 2))
        driven = progress.driven
        return driven.plan.piece(driven.s, driven.s + LOCAL_PLAN_LENGTH)
