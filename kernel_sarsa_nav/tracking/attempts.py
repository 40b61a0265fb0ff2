"""Attempts at plans, each from taking a plan up to arriving."""

import math

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE
from kernel_sarsa_nav.core.records import Odometry, Phase
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.tracking.goal_checker import GoalChecker
from kernel_sarsa_nav.tracking.joining import join, way_back
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.progress import Progress

DOUBTED_TURN = 3  # two final turns have missed, so their least speed may be too high
MAX_COMEBACKS = 3  # misses of the goal after which the guard's patience is left to run out
CREEP = 0.02  # m that the model may coast while a deadband holds the base
OVERSHOOT = 2.0  # times its model's motion, which a base may have made unseen


class Attempts:
    """The plan in force, the progress along it, and whether it has ended.

    Each attempt has its own `episode`. A robot has one of these for all its plans.
    """

    def __init__(self, lookahead: float, robot: Robot, base: LearnedBase) -> None:
        self._lookahead, self._guard, self._tracking = lookahead, robot.guard, robot.tracking
        self.episode = 0
        self.progress: Progress | None = None
        self.goal_checker = GoalChecker(None, robot.tracking)
        self.remaining = 0.0  # m to the plan's end
        self.gained = 0.0  # m since the attempt began
        self.may_arrive = True  # false while the pose is in doubt
        self._base, self._trail, self._pivot = base, Trail(), 0.0
        self._comebacks, self._unshown_in_track = 0, 0.0  # the second in m, as it last drove
        self._joined = False
        self._initial_remaining: float | None = None
        self._time: float | None = None

    @property
    def arrived(self) -> bool:
        """Whether the plan in force has been driven to its end."""
        return self.progress is not None and self.goal_checker.phase is Phase.ARRIVED

    def follow(self, plan: Plan) -> None:
        """Begin an attempt, unless `plan` is the running one, sent again or moved a little."""
        if self.progress is None or self.arrived or not self.progress.plan.matches(plan):
            self.begin(plan)
        else:
            self.shift(plan)

    def begin(self, plan: Plan) -> None:
        """Begin an attempt at the whole of `plan`."""
        self.progress = Progress(plan, self._lookahead, self._guard)
        self._joined = False
        self.retry()

    def shift(self, plan: Plan) -> None:
        """Go on along `plan`, which matches the one in force."""
        if self.progress is not None and not self.progress.plan.equals(plan):
            self.progress.shift(plan)
            self.goal_checker.final_yaw = plan.final_yaw

    def ends_as(self, plan: Plan) -> bool:
        """Whether `plan` ends where the one in force does, as near as the tolerances tell."""
        assert self.progress is not None
        old, tracking = self.progress.plan, self._tracking
        turn = wrap_angle((plan.final_yaw or 0.0) - (old.final_yaw or 0.0))
        moved = math.dist(plan.points[-1], old.points[-1])
        xy, yaw = tracking.xy_goal_tolerance, tracking.yaw_goal_tolerance
        return moved < xy / 2 and abs(turn) < yaw / 2

    def retry(self) -> None:
        """Begin a new attempt at what is left of the plan in force."""
        if self.progress is not None:
            self.episode += 1
            self.goal_checker = GoalChecker(self.progress.plan.final_yaw, self._tracking)
            self._comebacks = 0
            self._initial_remaining = self._time = None

    def give_up(self) -> None:
        """The attempt has failed. Progress is still kept, but only a `retry` can arrive."""
        self.goal_checker.phase = Phase.EXPIRED

    def cancel(self) -> None:
        """Drop the plan."""
        self.progress = None

    def update(
        self, progress: Progress, odometry: Odometry, unshown: tuple[float, float]
    ) -> Odometry:
        """Advance the plan in force by a finite sample in its frame.

        `unshown` is the metres and radians that the base may be beyond that pose. Returns the
        sample, near the end with the position that the final turn will leave the base in.
        """
        x, y = odometry.x, odometry.y
        if not self._joined:
            self._joined = True
            self._join(progress, x, y)
        progress.advance(odometry)
        knew_pivot, self._pivot = bool(self._pivot), self._base.pivot.offset

        checker = self.goal_checker
        ending = progress.final or checker.phase is not Phase.TRACK
        swings_out = abs(self._pivot) > self._tracking.xy_goal_tolerance
        if ending and swings_out and checker.final_yaw is None:
            checker.final_yaw = odometry.yaw  # any will do, but the place to stop at depends on it
        final_yaw = checker.final_yaw
        margin = 0.0  # m by which a yaw inside its tolerance may still move the frame
        if ending and final_yaw is not None and self._pivot:
            turned = self._base.model.moved(
                odometry.pose, 0.0, wrap_angle(final_yaw - odometry.yaw)
            )
            odometry = odometry._replace(x=turned.x, y=turned.y)
            yaw_error = abs(wrap_angle(final_yaw - odometry.yaw))
            margin = abs(self._pivot) * min(yaw_error, self._tracking.yaw_goal_tolerance)
        self.remaining = progress.remaining(odometry.x, odometry.y)

        if checker.phase is Phase.TRACK:
            self._unshown_in_track = unshown[0]
        fresh, self._time = odometry.time != self._time, odometry.time
        near = ending or self.remaining < self._tracking.xy_goal_tolerance
        waits = checker.phase is Phase.SETTLE and not self.may_arrive
        if fresh and near and not (progress.in_doubt or waits):
            if not knew_pivot and margin > 0:
                checker.reconsider(self.remaining + margin)
            self._check_goal(
                self.remaining + margin, odometry, self._may_miss(unshown, progress, odometry)
            )
        if self._initial_remaining is None:
            self._initial_remaining = self.remaining
        self.gained = self._initial_remaining - self.remaining
        if self.arrived:
            self._trail.clear()
        else:
            self._trail.add(odometry._replace(x=x, y=y, v=abs(odometry.v)))
        return odometry

    def _join(self, progress: Progress, x: float, y: float) -> None:
        plan = progress.plan
        progress.begin_at(*join(plan, x, y, self._trail))
        if not progress.stop and (way := way_back(plan, x, y, self._guard.max_approach)):
            progress.go_back_along(way)

    def _may_miss(
        self, unshown: tuple[float, float], progress: Progress, odometry: Odometry
    ) -> bool:
        """Whether the base would be outside the tolerances, had it made the `unshown` motion."""
        pose = odometry.pose.stepped(OVERSHOOT * unshown[0], 0.0, OVERSHOOT * unshown[1])
        final_yaw, tracking = self.goal_checker.final_yaw, self._tracking
        yaw_error = 0.0 if final_yaw is None else abs(wrap_angle(final_yaw - pose.yaw))
        # Sound odometry shows the base coast to rest. If it does not, it may have missed anything.
        # A wide tolerance is meant to accept a robot that is held up, which looks just the same.
        distance = progress.remaining(pose.x, pose.y)
        if tracking.xy_goal_tolerance <= GOAL_TOLERANCE:
            coasted = abs(unshown[0]) - abs(self._unshown_in_track)
            distance = max(distance, self.remaining + coasted - CREEP)
        return distance >= tracking.xy_goal_tolerance or yaw_error >= tracking.yaw_goal_tolerance

    def _check_goal(self, distance: float, odometry: Odometry, doubtful: bool) -> None:
        checker = self.goal_checker
        was_there, turns = checker.phase is not Phase.TRACK, checker.turns
        checker.update(distance, odometry, self._base.commands[0], doubtful)
        if turns < checker.turns == DOUBTED_TURN:
            self._base.forget_deadbands()
        # Coming back takes two more turns, for which the guard's progress timer must start anew.
        if was_there and checker.phase is Phase.TRACK and self._comebacks < MAX_COMEBACKS:
            self._comebacks += 1
            self.episode += 1
