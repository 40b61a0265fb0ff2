"""One run of a recording, while its ticks come in."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import YAW_TOLERANCE
from kernel_sarsa_nav.core.records import TICK, Odometry, Phase, TrackingState
from kernel_sarsa_nav.core.run import PlannedRoute, Run, Visit
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.formats.bags.timeline import INSTANT
from kernel_sarsa_nav.missions.executor import ARRIVED
from kernel_sarsa_nav.tracking.goal_checker import at_rest
from kernel_sarsa_nav.tracking.plan import Plan

NEAR_GOAL = 0.5  # m; wider than any controller's goal tolerance
AFTERMATH = 10  # ticks kept after the last motion


class Leg:
    """Takes the plans and ticks of one run, in `frame`, and tells when the run is over.

    The way to a mission's place lasts until that `visit`, whatever routes it takes.
    """

    def __init__(self, frame: str = "", visit: Visit | None = None) -> None:
        self.frame, self.visit = frame, visit
        self._routes: list[PlannedRoute] = []
        self.plan: Plan | None = None  # the one in force
        self.moved = False
        self._rows: list[tuple[float, ...]] = []
        self._errors: list[Array] = []  # of the rows under each plan that has been replaced
        self._driven: list[Array] = []  # the parts of those plans that were used
        self._since = 0  # the first row under the plan in force
        self._last = TrackingState(0.0)
        self._arrived = False
        self._rested_at: int | None = None  # the last row at rest near the goal
        self._over = False

    @property
    def begun(self) -> bool:
        """Whether the robot has been located in it."""
        return bool(self._rows)

    @property
    def at_goal(self) -> bool:
        """Whether the robot is, or ended, near the end of the plan."""
        return self._over or (self._last.final and self._last.remaining < NEAR_GOAL)

    @property
    def finished(self) -> bool:
        """Whether the robot has come to rest there."""
        return self._over or self._rested_at is not None

    def awaits_visit(self, time: float) -> bool:
        """Whether a mission is still on its way to this run's place."""
        return self.visit is not None and time < self.visit.time - INSTANT

    def adopt(self, time: float, plan: Plan) -> None:
        """Score from now on against `plan`."""
        old, self.plan = self.plan, plan
        if old is None or not np.array_equal(old.poses, plan.poses):
            self._routes.append(PlannedRoute(time, plan.poses))
        if self.awaits_visit(time):  # the last route may only have backed out
            self._arrived, self._rested_at = False, None
        if old is None or old is plan or self._since == len(self._rows):
            return
        self._errors.append(self._errors_from(old))
        self._driven.append(old.piece(0.0, max(old.length - self._last.remaining, 0.0)))
        self._since = len(self._rows)

    def add(self, time: float, located: Odometry, guidance: TrackingState) -> None:
        """Take one tick: the state in this run's frame, and the follower's answer to it."""
        if self._over:
            return
        resting = at_rest(located)
        if guidance.phase is not Phase.IDLE:  # else the route has been withdrawn for now
            self._last = guidance
        # What the robot does after arriving, or after resting there and leaving, is not this run.
        left = not resting and (self._arrived or not self.at_goal) and not self.awaits_visit(time)
        if self._rested_at is not None and left:
            self._over = True
            del self._rows[max(self._rested_at, self._since) + 1 :]
            return
        self._arrived |= guidance.phase is Phase.ARRIVED
        if resting and self.at_goal and (self.moved or self._arrived):
            self._rested_at = len(self._rows)
        self._rows.append((time, *located[1:]))
        self.moved = self.moved or math.dist(self._rows[0][1:3], located[1:3]) > NEAR_GOAL / 5

    def run(self, name: str, commands: Array) -> Run | None:
        """None if the robot was never located in it."""
        if not self.begun:
            return None
        states = np.array(self._rows)
        first, last = np.searchsorted(
            commands[:, 0], states[[0, -1], 0] + [-INSTANT, TICK - INSTANT]
        )
        commands = commands[first:last]
        busy = np.r_[
            states[:1, 0],
            states[1:, 0][np.abs(np.diff(states[:, 1:4], axis=0)).max(axis=1) > 2e-3],
            commands[commands[:, 1:].any(axis=1), 0],
        ]
        kept = np.searchsorted(states[:, 0], busy.max()) + AFTERMATH + 1
        states = states[:kept]
        commands = commands[commands[:, 0] < states[-1, 0] + TICK - INSTANT]
        if self.plan is None:
            return Run(name, "recorded", "no_plan", None, states, commands)
        # A recording may end a moment before the base has quite settled.
        settling = self._last.phase is Phase.SETTLE and abs(self._last.yaw_error) < YAW_TOLERANCE
        denied = self.visit is not None and self.visit.status != ARRIVED
        status = "arrived" if (self._arrived or settling) and not denied else "not_arrived"
        if not self._driven:
            return Run(name, "recorded", status, self.plan.poses, states, commands)
        route = np.concatenate([*self._driven, self.plan.points])
        if self.plan.final_yaw is not None:
            route = np.column_stack([route, np.full(len(route), self.plan.final_yaw)])
        errors = np.concatenate([*self._errors, self._errors_from(self.plan)])[:kept]
        routes = tuple(self._routes)
        return Run(name, "recorded", status, route, states, commands, errors=errors, routes=routes)

    def _errors_from(self, plan: Plan) -> Array:
        positions = np.array(self._rows[self._since :]).reshape(-1, 6)[:, 1:3]
        line = plan.points if len(plan.points) > 1 else np.r_[positions[:1], plan.points]
        return distances_to_line(positions, line) if len(positions) else np.empty(0)
