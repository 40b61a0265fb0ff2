"""The plan in force, its frame, and how it is going. Between the follower and its node."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.records import (
    Cause,
    Decision,
    Odometry,
    Phase,
    State,
    Status,
    TrackingState,
)
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.plan import Plan

FRAME_PATIENCE = 20  # ticks that a new plan waits for its frame to appear in TF
UNDER_WAY = (Status.FOLLOWING, Status.STOPPED)


@dataclass
class _Waiting:
    poses: Array
    frame: str
    ticks_left: float


class PlanManager:
    """A plan is taken up at the next tick, when the robot's pose is known."""

    def __init__(
        self, follower: WaypointFollower, tree: TransformTree, refuse: Callable[[State], None]
    ) -> None:
        self.follower, self._tree, self._refuse = follower, tree, refuse
        self.state = State()
        self.frame = ""
        self.located: Odometry | None = None  # the last odometry, in `frame`
        self._waiting: _Waiting | None = None
        self._episode = 0
        self._frame_error = ""

    @property
    def waiting(self) -> bool:
        return self._waiting is not None

    def submit(self, poses: Array, frame: str, patient: bool = False) -> None:
        """Raises InputError for a plan that cannot be one; the running plan then goes on."""
        poses = Plan(poses).poses
        ticks = math.inf if patient else FRAME_PATIENCE
        if self._waiting is not None and self._waiting.frame == frame:
            ticks = min(ticks, self._waiting.ticks_left)  # sending it again buys no time
        self._waiting = _Waiting(poses, frame, ticks)

    def end(self, state: State) -> None:
        """Drop the plan, and any that waits."""
        self._waiting, self.state = None, state
        self.follower.cancel()

    def tick(self, odometry: Odometry) -> TrackingState:
        if self._waiting is not None and odometry.finite:
            self._take_up(self._waiting, odometry)
        self.located, self._frame_error = None, ""
        try:
            self.located = self._tree.locate(self.frame, odometry)
        except FrameError as error:
            self._frame_error = str(error)
        guidance = self.follower.update(self.located or odometry, self.located is not None)
        if guidance.episode != self._episode:
            self._episode = guidance.episode
            if self.state.status not in UNDER_WAY:
                self.state = State(Status.FOLLOWING)
        return guidance

    def hear(self, decision: Decision) -> None:
        """The learner's guard has the last word on how the plan is going."""
        command = decision.command
        current = decision.episode == self._episode and self.follower.plan is not None
        if not current or self.state.status not in UNDER_WAY:
            return
        unlocated = command.cause is Cause.UNLOCATED and self._frame_error
        self.state = State(command.status, command.cause, unlocated or command.reason)
        if command.status is Status.FAILED:
            self.follower.cancel()

    def hear_nothing(self, guidance: TrackingState | None, reason: str) -> None:
        if self.state.status in UNDER_WAY:
            arrived = guidance is not None and guidance.phase is Phase.ARRIVED
            stopped = State(Status.STOPPED, Cause.STALE, reason)
            self.state = State(Status.ARRIVED) if arrived else stopped

    def _take_up(self, waiting: _Waiting, odometry: Odometry) -> None:
        try:
            poses, frame = self._tree.anchor(waiting.poses, waiting.frame, odometry)
        except FrameError as error:
            waiting.ticks_left -= 1
            if waiting.ticks_left < 0:
                self._waiting = None
                self._refuse(State(Status.FAILED, Cause.UNLOCATED, f"plan refused: {error}"))
            elif self.follower.plan is None or self.state.status not in UNDER_WAY:
                self.follower.cancel()
                self.state = State(Status.STOPPED, Cause.UNLOCATED, str(error))
            return
        if frame != self.frame:
            self.follower.cancel()  # the same numbers in another frame are another plan
        self._waiting, self.frame = None, frame
        self.follower.follow(poses)
