"""The plan in force, its frame, and how it is going: for `Navigator`, the node and replay."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import SystemRandom

from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.records import (
    Cause,
    Decision,
    Odometry,
    Phase,
    Route,
    State,
    Status,
    TrackingState,
)
from kernel_sarsa_nav.tracking.blind_way import BlindWay
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.repeats import Repeats
from kernel_sarsa_nav.tracking.twist import TwistRepair
from kernel_sarsa_nav.tracking.unshown_motion import UnshownMotion

FRAME_PATIENCE = 20  # ticks that a new plan waits for its frame to appear in TF
UNDER_WAY = (Status.FOLLOWING, Status.STOPPED)


@dataclass
class _Waiting:
    """A plan that has come, and whose frame is not yet known."""

    plan: Plan
    frame: str
    ticks_left: float
    repeats: bool


class PlanManager:
    """Decides whether a plan that comes is a new attempt, and keeps the status of the last one.

    Once a tick, give the controller what `tick` returns, and `hear` its decision. Without a
    `tree`, plans are in the odometry's frame. `on_refusal` is told of each plan whose frame
    never appears, and of those passed to `refuse`. `blind_way` is the robot's, if it outlives this.
    """

    def __init__(
        self,
        follower: WaypointFollower,
        tree: TransformTree | None = None,
        on_refusal: Callable[[State], None] = lambda state: None,
        blind_way: BlindWay | None = None,
    ) -> None:
        self.follower, self._tree, self._on_refusal = follower, tree or TransformTree(), on_refusal
        self.state = State()
        self.frame = ""
        self.located: Odometry | None = None  # the last odometry, in `frame`
        self.twist = TwistRepair(follower.robot.limits)
        self._waiting: _Waiting | None = None
        self._repeats = Repeats()
        self._unshown = follower.attempts.unshown = UnshownMotion(follower.robot.guard, blind_way)
        self._bare_front = False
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
        self.follower.cancel()

    def tick(self, odometry: Odometry) -> tuple[Odometry, TrackingState]:
        """From a sample in the odometry's frame, the two arguments of `Controller.step`."""
        self._repeats.tick()
        odometry = self.twist.repair(odometry)
        self._unshown.update(odometry)
        if self._waiting is not None and odometry.finite:
            self._take_up(self._waiting, odometry)
        self.located, self.frame_error = None, ""
        try:
            self.located = self._tree.locate(self.frame, odometry)
        except FrameError as error:
            self.frame_error = str(error)
        tracking = self.follower.update(self.located or odometry, self.located is not None)
        if self._waiting is not None and tracking.phase is Phase.ARRIVED:
            tracking = tracking._replace(phase=Phase.UNLOCATED)  # that arrival was another plan's
        unanswered = self._unshown.unanswered
        return odometry, tracking._replace(unanswered=unanswered, bare_front=self._bare_front)

    def hear(self, decision: Decision, sent: tuple[float, float] | None = None) -> None:
        """Take the controller's answer to a tick. It has the last word on how the plan goes.

        `sent` is the (v, ω) that the base was really given, if another controller drives it.
        """
        command = decision.command
        sent = sent or (command.linear, command.angular)
        self.follower.note_command(*sent)
        self._unshown.note_command(sent)
        if math.isfinite(decision.time):  # else it may have had no tick yet, and knows nothing
            self._unshown.note_unanswered(decision.unanswered)
            self._bare_front = decision.bare_front
        self.follower.attempts.pose_is_frozen = command.cause is Cause.ODOMETRY_FROZEN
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
            waiting.ticks_left -= 1
            if waiting.ticks_left < 0:
                self._waiting = None
                self.refuse(str(error), Cause.UNLOCATED)
            elif not self.under_way:
                self.follower.cancel()
                self.state = State(Status.STOPPED, Cause.UNLOCATED, str(error))
            return
        if frame != self.frame:
            self.follower.cancel()  # the same numbers in another frame are another plan
        self._waiting, self.frame = None, frame
        if poses is not plan.poses:
            plan = Plan(plan.route._replace(poses=poses))
        self._follow(plan, waiting.repeats)

    def _follow(self, plan: Plan, repeats: bool) -> None:
        attempts, old = self.follower.attempts, self.follower.plan
        spent = attempts.arrived and not (repeats and self._repeats.going_on)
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
