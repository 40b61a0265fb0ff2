"""The waypoint follower: from a plan and a pose to a moving goal in the base frame."""

import math
from collections import deque
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE
from kernel_sarsa_nav.core.records import Odometry, Phase, Route, TrackingState
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.estimation.learned_base import BaseMemory, LearnedBase
from kernel_sarsa_nav.tracking.attempts import Attempts
from kernel_sarsa_nav.tracking.correction import Correction, CorrectionSlot
from kernel_sarsa_nav.tracking.final_turn import final_turn_speed
from kernel_sarsa_nav.tracking.placement import GoalPlacement
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.progress import Progress

LOCAL_PLAN_LENGTH = 2.0  # m
PLANS_KEPT = 6


class WaypointFollower:
    """Keeps the progress along a plan, and has a `GoalPlacement` place the policy's goal on it.

    `task.following.follower_for` makes the one that a policy needs.

    Attributes:
        corrections: The one that `placement` steers with.
        driven_plans: The latest that were driven forwards, one for each goal, to practise on.
    """

    def __init__(
        self,
        placement: GoalPlacement,
        robot: Robot,
        base: LearnedBase,
        corrections: CorrectionSlot | None = None,
    ) -> None:
        self.corrections = corrections or CorrectionSlot(base, robot.limits)
        self.driven_plans: deque[Plan] = deque(maxlen=PLANS_KEPT)
        self.placement, self.robot, self.base = placement, robot, base
        self.attempts = Attempts(placement.lookahead, robot, base)
        self._leg: tuple[Progress, float] | None = None  # an attempt, and its next stop

    @property
    def plan(self) -> Plan | None:
        """The plan in force."""
        progress = self.attempts.progress
        return progress.plan if progress else None

    @property
    def base_estimate(self) -> BaseResponse:
        """The base's delay, lag, gains and pivot as found so far."""
        return self.base.estimate

    def estimated_robot(self) -> Robot:
        """The robot with that estimate as its base, for `save_robot`."""
        # The estimate describes the whole base, so it must not be added to Gazebo's own response.
        simulator = "none" if self.robot.simulator == "none" else "builtin"
        return replace(self.robot, simulator=simulator, base=self.base_estimate)

    def recall(self, memory: BaseMemory, correction: Correction | None) -> None:
        """Go on from what was learned and practised before. May raise InputError."""
        self.base.recall(memory)
        self.corrections.practised = correction

    def follow(self, plan: Plan | Route | ArrayLike) -> None:
        """Take up a plan. The running plan, sent again or moved a little, keeps its progress.

        Raises InputError for what cannot be a plan; the running one then goes on.
        """
        self.attempts.follow(plan if isinstance(plan, Plan) else Plan(plan))

    def cancel(self) -> None:
        """Drop the plan."""
        self.attempts.cancel()

    def update(
        self,
        odometry: Odometry,
        located: bool = True,
        smoothed: Pose | None = None,
        unshown: tuple[float, float] = (0.0, 0.0),
        hemmed_in: bool = False,
    ) -> TrackingState:
        """One tick, after `base` has observed it.

        Args:
            odometry: With its pose in the plan's frame.
            located: False if that pose is not known.
            smoothed: The same pose, with a localiser's corrections blended in.
            unshown: The metres and radians that the base may be beyond it.
            hemmed_in: Whether there is an obstacle close by.
        """
        attempts, progress = self.attempts, self.attempts.progress
        if progress is None:
            return TrackingState(odometry.time, attempts.episode)
        checker, reverse = attempts.goal_checker, progress.plan.reverse
        if not (located and odometry.finite):
            over = checker.phase in (Phase.ARRIVED, Phase.EXPIRED)
            phase = checker.phase if over else Phase.UNLOCATED
            return TrackingState(odometry.time, attempts.episode, phase, reverse=reverse)

        x, y, yaw = smoothed or odometry.pose
        ending = attempts.update(progress, odometry, unshown)
        if self._leg != (progress, progress.stop):
            self._leg = progress, progress.stop
            self.base.forget_deadbands()
            self._keep(progress.plan)
        smoothed = Pose(x + ending.x - odometry.x, y + ending.y - odometry.y, yaw)
        goal = self.placement.place(progress.driven, ending, smoothed, hemmed_in)
        turn_speed = 0.0
        if checker.phase is Phase.TURN:
            turn_speed = final_turn_speed(checker.yaw_error, self.base, self.robot.limits)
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
            turn_speed=turn_speed,
            moving=goal.moving,
            reverse=reverse,
            speed_limit=goal.speed_limit,
        )

    def note_command(self, linear: float, angular: float) -> None:
        """Take the command, in m/s and rad/s, that the base was sent after the last tick."""
        self.base.note_command(linear, angular)

    def local_plan(self) -> Array:
        """(k, 2) points of the piece just ahead, in the plan's frame."""
        progress = self.attempts.progress
        if progress is None:
            return np.empty((0, 2))
        driven = progress.driven
        return driven.plan.piece(driven.s, driven.s + LOCAL_PLAN_LENGTH)

    def _keep(self, plan: Plan) -> None:
        kept = self.driven_plans
        replanned = kept and math.dist(kept[-1].points[-1], plan.points[-1]) < GOAL_TOLERANCE
        if not (plan.reverse or replanned):
            kept.append(plan)
