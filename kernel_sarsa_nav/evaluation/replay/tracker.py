"""Follows a recording's plans as the nodes do, and cuts the recording into runs."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import FrameError, TransformTree, frame_name
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.core.run import Run, Visit
from kernel_sarsa_nav.evaluation.replay.leg import NEAR_GOAL, Leg
from kernel_sarsa_nav.evaluation.replay.surroundings import MountedScan
from kernel_sarsa_nav.evaluation.replay.ticks import MAX_MISSES, Tick
from kernel_sarsa_nav.formats.bags.recording import PlanMessage
from kernel_sarsa_nav.formats.bags.timeline import INSTANT
from kernel_sarsa_nav.formats.sensor_feed import SensorFeed
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.goal_checker import at_rest
from kernel_sarsa_nav.tracking.guide import Guide
from kernel_sarsa_nav.tracking.plan import Plan

BAD_TWIST = "the odometry's twist does not match its pose, so the runs take speeds from the pose"
RESET_TO_PLAN = 2.0  # s; a plan this soon after a jump means that the robot was put back


class Tracker:
    """A plan begins a new run if the last is over, or if a standing robot gets another goal.

    Any other plan is a change within the run. Without plans, each jump begins a new run.
    On a mission, the way to each place is one run.
    """

    def __init__(
        self,
        plans: Sequence[PlanMessage],
        tree: TransformTree,
        new_follower: Callable[[], WaypointFollower],
        frame: str = "",
        visits: Sequence[Visit] = (),
    ) -> None:
        """`frame` is for runs without a plan; the others are in the frame of theirs."""
        self._visits = visits
        self._legs: list[Leg] = []
        self.problems: dict[str, None] = {}  # why plans or ticks were left out, in order
        self._planned = bool(plans)
        self._upcoming, self._tree = deque(plans), tree
        self._new_follower = new_follower
        self._start_afresh()
        self._manager.frame = "" if plans else frame
        self._leg: Leg | None = None
        self._waiting: PlanMessage | None = None  # has come, but its frame is not known yet
        self._waiting_for = ""

    @property
    def begun(self) -> int:
        """How many runs have begun so far."""
        return len(self._legs)

    @property
    def frames(self) -> set[str]:
        """Those that the runs are in."""
        return {frame_name(leg.frame) or self._tree.odom_frame for leg in self._legs}

    def retry(self) -> None:
        """Begin a new attempt at the rest of the plan, as the robot's operator must have."""
        self._manager.retry()
        self._guide.perception.reassure()

    def step(
        self, tick: Tick, scan: MountedScan | None = None, feed: SensorFeed | None = None
    ) -> Guidance:
        """Take up the plans that are due, and any new scan. Returns the controller's guidance."""
        if all(map(math.isfinite, tick.sent)):
            for _ in range(1 + min(tick.missed, MAX_MISSES)):
                self._guide.perception.estimator.note_command(*tick.sent)
        while self._upcoming and self._upcoming[0].time <= tick.time + INSTANT:
            self._give_up_waiting()
            self._waiting = self._upcoming.popleft()
        if not self._planned and (self._leg is None or tick.broken):
            self._begin(Leg(self._manager.frame))
        elif tick.broken:
            self._after_break(tick)
        episode = self._manager.follower.attempts.episode
        submitted = self._waiting is not None and self._submit(self._waiting, tick)
        if scan is not None:
            self._guide.perception.see(*scan)
        if feed is not None:
            feed.hand_over(self._guide.perception.sensors)
        guidance = self._guide.tick(tick.odometry)
        odometry, tracking = guidance.odometry, guidance.tracking
        if self._guide.perception.estimator.gate.twist_missing:
            self.problems[BAD_TWIST] = None
        if submitted and (plan := self._manager.follower.plan):
            self._adopt(plan, tracking.episode != episode, tick.time, odometry)
        if self._leg is None:
            return guidance
        if located := self._manager.located:
            self._leg.add(tick.time, located, tracking)
        elif self._planned or self._leg.begun:  # else TF has merely not come yet
            self.problems[f"part of a run is not scored: {self._manager.frame_error}"] = None
        return guidance

    def runs(self, commands: Array) -> list[Run]:
        """Call it after the last tick."""
        self._give_up_waiting()
        runs: list[Run] = []
        for previous, leg in zip([None, *self._legs], self._legs, strict=False):
            # A plan that is sent again to a robot standing at its end is no run.
            idle = previous is not None and not leg.moved and _same_goal(previous, leg)
            name = f"run {len(runs) + 1}" + (f", to {leg.visit.name}" if leg.visit else "")
            if (leg.visit or not idle) and (run := leg.run(name, commands)):
                runs.append(run)
        return runs

    def _start_afresh(self) -> None:
        self._guide = Guide(self._new_follower(), self._tree)
        self._manager = self._guide.plans

    def _after_break(self, tick: Tick) -> None:
        leg = self._leg
        soon = self._upcoming and self._upcoming[0].time < tick.time + RESET_TO_PLAN
        if leg is None or leg.plan is None or not (self._waiting or soon or leg.at_goal):
            return  # a fault within the run
        # Afresh, as in an evaluation: the follower forgets what it had learned of the base.
        self._start_afresh()
        self._leg = None
        if not (self._waiting or soon):  # put back, to drive the same plan again
            self._waiting = PlanMessage(tick.time, leg.frame, leg.plan.poses)

    def _submit(self, message: PlanMessage, tick: Tick) -> bool:
        """Whether the manager has a plan that it will take up in this tick."""
        self._waiting, self._waiting_for = None, ""
        if len(message.poses) == 0:
            self._manager.end()
            if not (self._leg and self._leg.awaits_visit(tick.time)):
                self._leg = None
            return False
        try:
            poses, frame = self._tree.anchor(message.poses, message.frame, tick.odometry)
            self._manager.submit(poses, frame, repeats=not self._visits)
        except FrameError as error:
            self._waiting, self._waiting_for = message, str(error)
            return False
        except InputError as error:
            self.problems[f"a plan was left out: {error}"] = None
            return False
        return True

    def _adopt(self, plan: Plan, new_attempt: bool, time: float, odometry: Odometry) -> None:
        leg, frame, goal = self._leg, self._manager.frame, plan.points[-1]
        if leg is None or leg.plan is None or leg.frame != frame:
            over = True
        elif leg.visit is not None:
            over = not leg.awaits_visit(time)
        else:
            elsewhere = math.dist(goal, leg.plan.points[-1]) > NEAR_GOAL
            over = new_attempt and (leg.finished or (elsewhere and at_rest(odometry)))
        if over or leg is None:
            leg = self._begin(Leg(frame, self._visit_at(goal, time)))
        leg.adopt(time, plan)

    def _visit_at(self, goal: Array, time: float) -> Visit | None:
        """The mission's next visit, if a route to `goal` leads to it."""
        visit = next((visit for visit in self._visits if visit.time > time + INSTANT), None)
        near = visit and visit.position and math.dist(goal, visit.position) < NEAR_GOAL
        return visit if near else None

    def _give_up_waiting(self) -> None:
        if self._waiting is not None and self._waiting_for:
            self.problems[
                f"a plan was left out: {self._waiting_for}; record /tf and /tf_static"
            ] = None
        self._waiting_for = ""

    def _begin(self, leg: Leg) -> Leg:
        self._leg = leg
        self._legs.append(leg)
        return leg


def _same_goal(first: Leg, second: Leg) -> bool:
    if first.plan is None or second.plan is None:
        return False
    return first.at_goal and np.allclose(
        first.plan.poses[-1, :2], second.plan.poses[-1, :2], 0, 0.01
    )
