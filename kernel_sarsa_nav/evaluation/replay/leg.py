"""One run of a recording, while its ticks come in."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import YAW_TOLERANCE
from kernel_sarsa_nav.core.records import TICK, Odometry, Phase, TrackingState
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.formats.bags.timeline import INSTANT
from kernel_sarsa_nav.tracking.goal_checker import at_rest
from kernel_sarsa_nav.tracking.plan import Plan

NEAR_GOAL = 0.5  # m; wider than any controller's goal tolerance
AFTERMATH = 10  # ticks kept after the last motion


class Leg:
    def __init__(self, frame: str = "") -> None:
        self.frame = frame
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
        return bool(self._rows)

    @property
    def at_goal(self) -> bool:
        return self._over or (self._last.final and self._last.remaining < NEAR_GOAL)

    @property
    def finished(self) -> bool:
        return self._over or self._rested_at is not None

    def adopt(self, plan: Plan | None) -> None:
        old, self.plan = self.plan, plan
        if old is None or old is plan or self._since == len(self._rows):
            return
        self._errors.append(self._errors_from(old))
        self._driven.append(old.piece(0.0, max(old.length - self._last.remaining, 0.0)))
        self._since = len(self._rows)

    def add(self, time: float, located: Odometry, guidance: TrackingState) -> None:
        if self._over:
            return
        self._last, resting = guidance, at_rest(located)
        # What the robot does after arriving, or after resting there and leaving, is not this run.
        if self._rested_at is not None and not resting and (self._arrived or not self.at_goal):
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
        status = "arrived" if self._arrived or settling else "not_arrived"
        if not self._driven:
            return Run(name, "recorded", status, self.plan.poses, states, commands)
        route = np.concatenate([*self._driven, self.plan.points])
        if self.plan.final_yaw is not None:
            route = np.column_stack([route, np.full(len(route), self.plan.final_yaw)])
        errors = np.concatenate([*self._errors, self._errors_from(self.plan)])[:kept]
        return Run(name, "recorded", status, route, states, commands, errors=errors)

    def _errors_from(self, plan: Plan) -> Array:
        positions = np.array(self._rows[self._since :]).reshape(-1, 6)[:, 1:3]
        line = plan.points if len(plan.points) > 1 else np.r_[positions[:1], plan.points]
        return distances_to_line(positions, line) if len(positions) else np.empty(0)
