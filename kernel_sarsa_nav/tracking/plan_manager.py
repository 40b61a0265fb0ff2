"""The plan in force, its frame, and how it is going."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import SystemRandom

from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import (
    UNDER_WAY,
    Cause,
    Decision,
    Odometry,
    Phase,
    Route,
    State,
    Status,
    TrackingState,
)
from kernel_sarsa_nav.estimation.map_to_odom import MapToOdom
from kernel_sarsa_nav.estimation.motion_estimator import Motion, MotionEstimator
from kernel_sarsa_nav.estimation.odometry_check import NOT_FINITE
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.repeats import Repeats

FRAME_PATIENCE = 20  # ticks that a new plan waits for its frame to appear in TF


@dataclass
class _Waiting:
    """A plan that has come, and whose frame is not yet known."""

    plan: Plan
    frame: str
    ticks_left: float
    repeats: bool


class PlanManager:
    """Decides whether a plan that comes is a new attempt, and keeps the status of the last one.

    `on_refusal` is told of each plan whose frame never appears in `tree`, and of those passed to
    `refuse`.
    """

    def __init__(
        self,
        follower: WaypointFollower,
        tree: TransformTree,
        on_refusal: Callable[[State], None],
    ) -> None:
        self.follower, self._tree, self._on_refusal = follower, tree, on_refusal
        self.state = State()
        self.frame = ""
        self.located: Odometry | None = None  # the last odometry, in `frame`
        self.correction = Pose()  # the pose that is steered from, seen from that one
        self._map_to_odom = MapToOdom()
        self._waiting: _Waiting | None = None
        self._repeats = Repeats()
        self._interrupted: Plan | None = None
        self.frame_error = ""  # why the last odometry could not be located
        # A controller that outlives its follower must not take a new attempt for an old one.
        follower.attempts.episode = SystemRandom().getrandbits(30)

    @property
    def waiting(self) -> bool:
        """Whether a plan has come that is not yet in force."""
        return self._waiting is not None

    @property
    def under_way(self) -> bool:
        """Whether there is a plan in force that has neither arrived nor failed."""
        return self.follower.plan is not None and self.state.status in UNDER_WAY

    def as_plan(self, plan: Plan | Route | ArrayLike) -> Plan:
        """`plan` as a `Plan`, at little cost if it is the one in force. May raise InputError."""
        if isinstance(plan, Plan):
            return plan
        known = self.follower.plan
        return (
            known
            if known and not isinstance(plan, Route) and known.is_made_of(plan)
            else Plan(plan)
        )

    def submit(
        self,
        plan: Plan | Route | ArrayLike,
        frame: str = "",
        patient: bool = False,
        repeats: bool = True,
    ) -> None:
        """Take up a plan at the next tick at which the robot's pose in `frame` is known.

        A `patient` plan waits for its frame for ever. `repeats` says that its source may be
        publishing it again and again, and does not mean each copy to be driven.
        Raises InputError for what cannot be a plan; the running one then goes on.
        """
        plan = self.as_plan(plan)
        ticks = math.inf if patient else FRAME_PATIENCE
        if self._waiting is not None and self._waiting.frame == frame:
            ticks = min(ticks, self._waiting.ticks_left)  # sending it again buys no time
        self._waiting = _Waiting(plan, frame, ticks, repeats)

    def retry(self) -> None:
        """Begin a new attempt at the rest of the plan in force, as sending it again does."""
        if self.follower.plan is not None:
            self.follower.attempts.retry()
            self.state = State(Status.FOLLOWING)

    def refuse(self, reason: str, cause: Cause = Cause.NONE) -> None:
        """A plan cannot be taken up. That is a failure, unless another is under way."""
        state = State(Status.FAILED, cause, f"plan refused: {reason}")
        if not self.under_way:
            self.end(state)
        self._on_refusal(state)

    def end(self, state: State | None = None) -> None:
        """Drop the plan, and any that waits. The status becomes `state`, or else idle."""
        self._waiting, self.state = None, state or State()
        self._interrupted = self.follower.plan if self.state.cause is Cause.INTERRUPTED else None
        self.follower.cancel()

    def tick(
        self, sample: Odometry, estimator: MotionEstimator, hemmed_in: bool, doubtful: bool
    ) -> TrackingState:
        """One tick, from a sample in the odometry's frame that `estimator` has had.

        `hemmed_in` says that there is an obstacle close by, and `doubtful` that the scans do not
        bear out the pose on the map.
        """
        self._repeats.tick()
        estimate, usable = estimator.odometry, estimator.fault is not NOT_FINITE
        odometry = sample._replace(v=estimate.v, omega=estimate.omega)
        if self._waiting is not None and usable:
            self._take_up(self._waiting, odometry)
        self.located, self.correction, self.frame_error, smoothed = None, Pose(), "", None
        base, motion = self.follower.base, estimator.motion
        pinned = self._tree.is_pinned(self.frame)
        self.follower.attempts.may_arrive = not (pinned and doubtful)
        try:
            if usable:
                self.located = self._tree.locate(self.frame, odometry)
                smoothed = self.located.pose
                if not pinned:
                    truer = Motion(base.residuals.with_unseen(motion.step), *motion[1:])
                    smoothed = self._map_to_odom.update(smoothed, truer)
                self.correction = self.located.pose.inverse().compose(smoothed)
        except FrameError as error:
            self.frame_error = str(error)
        base.locate(self.located.pose if self.located and estimator.sound else None, *motion[:2])
        unshown = estimator.forward.unshown, estimator.turning.unshown
        tracking = self.follower.update(
            self.located or odometry, bool(smoothed), smoothed, unshown, hemmed_in
        )
        if self._waiting is not None and tracking.phase is Phase.ARRIVED:
            tracking = tracking._replace(phase=Phase.UNLOCATED)  # that arrival was another plan's
        return tracking

    def hear(self, decision: Decision) -> None:
        """Take the controller's answer to a tick. It has the last word on how the plan goes."""
        command = decision.command
        if self.under_way and decision.episode == self.follower.attempts.episode:
            unlocated = command.cause is Cause.UNLOCATED and self.frame_error
            self.state = State(command.status, command.cause, unlocated or command.reason)
            if command.status is Status.FAILED:  # a restarted controller must not drive on
                self.follower.attempts.give_up()

    def hear_nothing(self, reason: str) -> None:
        """The controller has gone silent, for a `reason` that the status is to give."""
        if self.state.status in UNDER_WAY:
            stopped = State(Status.STOPPED, Cause.STALE, reason)
            self.state = State(Status.ARRIVED) if self.follower.attempts.arrived else stopped

    def _take_up(self, waiting: _Waiting, odometry: Odometry) -> None:
        plan = waiting.plan
        try:
            poses, frame = self._tree.anchor(plan.poses, waiting.frame, odometry)
        except FrameError as error:
            waiting.ticks_left -= error.cause is not Cause.LOST
            if waiting.ticks_left < 0:
                self._waiting = None
                self.refuse(str(error), Cause.UNLOCATED)
            elif not self.under_way:
                self.follower.cancel()
                self.state = State(Status.STOPPED, error.cause, str(error))
            return
        if frame != self.frame:
            self.follower.cancel()  # the same numbers in another frame are another plan
        self._waiting, self.frame = None, frame
        if poses is not plan.poses:
            plan = Plan(plan.route._replace(poses=poses))
        self._follow(plan, waiting.repeats)

    def _follow(self, plan: Plan, repeats: bool) -> None:
        attempts, old = self.follower.attempts, self.follower.plan
        if (
            repeats
            and self._interrupted
            and self._interrupted.matches(plan)
            and self._repeats.going_on
        ):
            self._repeats.note()  # nobody has asked for it anew
            return
        spent, self._interrupted = (
            attempts.arrived and not (repeats and self._repeats.going_on),
            None,
        )
        if old is None or spent or not old.matches(plan):
            self._repeats.restart()
            attempts.begin(plan)
            if self.state.status not in UNDER_WAY:
                self.state = State(Status.FOLLOWING)
            return
        self._repeats.note()
        if attempts.arrived and attempts.ends_as(plan):
            return
        attempts.shift(plan)
        if attempts.arrived or self.state.status is Status.FAILED:
            self.retry()
