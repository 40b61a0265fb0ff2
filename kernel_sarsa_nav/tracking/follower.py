"""The waypoint follower: from a plan and a pose to a moving goal in the base frame."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE
from kernel_sarsa_nav.core.records import Odometry, Phase, TrackingState
from kernel_sarsa_nav.tracking.goal_checker import GoalChecker
from kernel_sarsa_nav.tracking.plan import SAME_PLAN, Plan
from kernel_sarsa_nav.tracking.staircase_filter import StaircaseFilter

JOIN_DISTANCE = 1.0  # m; a robot this close to a new plan takes it up where it stands
JOIN_MARGIN = 0.3  # m; an earlier part of the plan wins unless it is this much farther away
LOOP_APPROACH = 3.0  # m; a robot this near the end of a new loop is about to begin it
LOOP_GAP = 0.25  # of its length, by which a loop may end short of its start
JUMP_DISTANCE = 0.5  # m in one tick; more than any base drives
JUMP_DOUBT = 20  # ticks for which a pose that jumped may prove to be a glitch
LOCAL_PLAN_LENGTH = 2.0  # m


class WaypointFollower:
    """The waypoint is where the plan leaves a circle of radius `lookahead` round the robot.

    Progress only moves forward, and never past the waypoint, so a plan may cross or repeat
    itself. The waypoint waits at each cusp, and stops at the end.
    """

    def __init__(self, lookahead: float) -> None:
        self.lookahead = lookahead
        self.plan: Plan | None = None
        self._episode = 0
        self._unfinished: tuple[Plan, float] | None = None  # the last plan driven, and how far
        self._begin(None)

    def _begin(self, plan: Plan | None) -> None:
        self.plan, self._staircase = plan, StaircaseFilter(plan) if plan else None
        self._goal_checker = GoalChecker(plan.final_yaw if plan else None)
        self._s = self._waypoint_s = self._stop_s = 0.0  # m along the plan
        self._initial_remaining: float | None = None
        self._time = math.nan
        self._position: tuple[float, float] | None = None
        self._doubt = 0  # ticks left
        self._before_jump = (0.0, 0.0, 0.0)

    def follow(self, poses: ArrayLike) -> None:
        """Take up a plan. The running plan, sent again or moved a little, keeps its progress."""
        plan = Plan(poses)
        running = self.plan if self._goal_checker.phase is not Phase.ARRIVED else None
        if running is None or not running.matches(plan):
            self._episode += 1
            self._begin(plan)
        elif not np.array_equal(running.poses, plan.poses):
            self._shift(running, plan)

    def cancel(self) -> None:
        self._begin(None)

    def update(self, odometry: Odometry, located: bool = True) -> TrackingState:
        """One tick. The pose is in the plan's frame; `located` is false if it is not known."""
        plan = self.plan
        if plan is None:
            return TrackingState(odometry.time, self._episode)
        if not (located and odometry.finite):
            arrived = self._goal_checker.phase is Phase.ARRIVED
            phase = Phase.ARRIVED if arrived else Phase.UNLOCATED
            return TrackingState(odometry.time, self._episode, phase)

        x, y = odometry.x, odometry.y
        if self._initial_remaining is None:
            self._join(plan, x, y)
        self._doubt_jumps(x, y)
        cross_track = self._advance(plan, x, y)
        ahead, left = self._waypoint(plan, odometry.pose)
        remaining = plan.length - self._waypoint_s + math.hypot(ahead, left)
        if self._initial_remaining is None:
            self._initial_remaining = remaining

        final = self._waypoint_s >= plan.length
        fresh, self._time = odometry.time != self._time, odometry.time
        if fresh and not self._doubt and (final or self._goal_checker.phase is not Phase.TRACK):
            self._goal_checker.update(remaining, odometry)
        self._unfinished = None if self._goal_checker.phase is Phase.ARRIVED else (plan, self._s)
        return TrackingState(
            odometry.time,
            self._episode,
            self._goal_checker.phase,
            ahead,
            left,
            final,
            self._initial_remaining - remaining,
            remaining,
            cross_track if plan.length > 0 else 0.0,
            self._goal_checker.yaw_error,
        )

    def local_plan(self) -> Array:
        """(k, 2) points of the piece just ahead, in the plan's frame."""
        if self.plan is None:
            return np.empty((0, 2))
        return self.plan.piece(self._s, self._s + LOCAL_PLAN_LENGTH)

    def _shift(self, old: Plan, plan: Plan) -> None:
        """Carry the progress over to a plan that is nearly the same."""
        stretch = plan.length / old.length if old.length else 0.0

        def carried(s: float) -> tuple[float, float, float]:
            s = min(s * stretch, plan.length)
            return s, s, plan.next_stop(s + SAME_PLAN)  # a cusp just passed stays passed

        self._s, self._waypoint_s, self._stop_s = carried(self._s)
        self._before_jump = carried(self._before_jump[0])
        self.plan, self._staircase, self._goal_checker.final_yaw = (
            plan,
            StaircaseFilter(plan),
            plan.final_yaw,
        )

    def _waypoint(self, plan: Plan, pose: Pose) -> tuple[float, float]:
        """In the base frame. On stairs it keeps its distance, and takes their mean's bearing."""
        ahead, left = pose.to_local(*plan.point_at(self._waypoint_s))
        mean = self._staircase.mean_at(self._waypoint_s, self._stop_s) if self._staircase else None
        if mean is None:
            return ahead, left
        distance, (mean_ahead, mean_left) = math.hypot(ahead, left), pose.to_local(*mean)
        bearing = math.atan2(mean_left, mean_ahead)
        return distance * math.cos(bearing), distance * math.sin(bearing)

    def _join(self, plan: Plan, x: float, y: float) -> None:
        """Begin at the first point, unless the robot already stands on a later part."""
        arcs, distances = plan.project(x, y)
        if distances.min() <= JOIN_DISTANCE < math.dist(plan.point_at(0.0), (x, y)):
            self._s = float(arcs[np.argmax(distances <= distances.min() + JOIN_MARGIN)])
        gap = math.dist(plan.points[0], plan.points[-1])
        loop = gap < max(JOIN_DISTANCE, min(LOOP_APPROACH, LOOP_GAP * plan.length))
        if loop and plan.length - self._s < LOOP_APPROACH and not self._resumes(plan):
            self._s = 0.0
        self._stop_s = plan.next_stop(self._s)

    def _resumes(self, plan: Plan) -> bool:
        """Whether the robot has come most of this way, on a plan that it did not finish."""
        if self._unfinished is None:
            return False
        last, driven = self._unfinished
        same_start = math.dist(last.points[0], plan.points[0]) < JOIN_DISTANCE
        return same_start and driven > plan.length / 2

    def _doubt_jumps(self, x: float, y: float) -> None:
        """A jump that another soon follows was a glitch: take back the progress between them."""
        last, self._position = self._position, (x, y)
        if last is None or math.dist(last, (x, y)) <= JUMP_DISTANCE:
            self._doubt = max(self._doubt - 1, 0)
            return
        if self._doubt:
            self._s, self._waypoint_s, self._stop_s = self._before_jump
        self._before_jump, self._doubt = (self._s, self._waypoint_s, self._stop_s), JUMP_DOUBT

    def _advance(self, plan: Plan, x: float, y: float) -> float:
        """Move the progress and the waypoint; returns the distance from the plan."""
        while True:
            reach = min(max(self._waypoint_s, self._s + self.lookahead), self._stop_s)
            nearest, cross_track = plan.nearest(x, y, self._s, reach)
            if cross_track <= JOIN_DISTANCE:  # from afar, nothing of the plan counts as driven
                self._s = nearest
            self._waypoint_s = plan.leaves_circle(x, y, self.lookahead, self._s, self._stop_s)
            at_cusp = (
                self._waypoint_s == self._stop_s < plan.length
                and math.dist(plan.point_at(self._stop_s), (x, y)) < GOAL_TOLERANCE
            )
            if not at_cusp:
                return cross_track
            self._s, self._stop_s = self._stop_s, plan.next_stop(self._stop_s)
