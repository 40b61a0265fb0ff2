"""Attempts at plans, each from taking a plan up to arriving."""

import math

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.records import Odometry, Phase
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.tracking.goal_checker import GoalChecker
from kernel_sarsa_nav.tracking.joining import Trail, join
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.progress import Progress


class Attempts:
    """The plan in force, the progress along it, and whether it has ended.

    Each attempt has its own `episode`. A robot has one of these for all its plans.
    """

    def __init__(self, lookahead: float, robot: Robot) -> None:
        self._lookahead, self._robot = lookahead, robot
        self.episode = 0
        self.progress: Progress | None = None
        self.goal_checker = GoalChecker(None)
        self.remaining = 0.0  # m to the plan's end
        self.gained = 0.0  # m since the attempt began
        self._trail = Trail()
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
        self.progress = Progress(plan, self._lookahead, self._robot.guard)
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
        old, tracking = self.progress.plan, self._robot.tracking
        turn = wrap_angle((plan.final_yaw or 0.0) - (old.final_yaw or 0.0))
        moved = math.dist(plan.points[-1], old.points[-1])
        xy, yaw = tracking.xy_goal_tolerance, tracking.yaw_goal_tolerance
        return moved < xy / 2 and abs(turn) < yaw / 2

    def retry(self) -> None:
        """Begin a new attempt at what is left of the plan in force."""
        if self.progress is not None:
            self.episode += 1
            self.goal_checker = GoalChecker(self.progress.plan.final_yaw)
            self._initial_remaining = self._time = None

    def cancel(self) -> None:
        """Drop the plan."""
        self.progress = None

    def update(self, progress: Progress, odometry: Odometry) -> Odometry:
        """Advance the plan in force by a finite sample in its frame.

        Returns the sample from which the goal is to be placed.
        """
        x, y = odometry.x, odometry.y
        if not self._joined:
            self._joined = True
            progress.begin_at(*join(progress.plan, x, y, self._trail))
        progress.advance(odometry)
        self.remaining = progress.remaining(x, y)
        if self._initial_remaining is None:
            self._initial_remaining = self.remaining
        self.gained = self._initial_remaining - self.remaining

        checker = self.goal_checker
        fresh, self._time = odometry.time != self._time, odometry.time
        if fresh and not progress.in_doubt and (progress.final or checker.phase is not Phase.TRACK):
            checker.update(self.remaining, odometry)
        if checker.phase is Phase.ARRIVED:
            self._trail.clear()
        else:
            self._trail.add(x, y)
        return odometry
