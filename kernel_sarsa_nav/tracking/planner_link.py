"""The follower's end of its link with the planner, and the two records that pass over it.

Each tick the follower reports where the robot is, what is round it and how its route is going.
The planner answers with its state, and with the route until the follower has it. A lost message
or a restarted node therefore needs no special care, and the answers are the planner's heartbeat.

The follower also takes plans of its own. Whichever of the two was asked last is in charge.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.records import UNDER_WAY, Cause, Odometry, Route, State, Status
from kernel_sarsa_nav.tracking.plan_manager import PlanManager

PLANNER_PATIENCE = 10  # ticks for which the robot drives on along a route that nobody is checking
NO_ROUTE = 0  # the route number that means "stand still"


class FrameFix(NamedTuple):
    """The robot's pose in one frame, or why it is unknown."""

    pose: Pose | None
    error: str = ""
    on_robot: bool = False  # the frame moves with the robot
    lost: bool = False  # the frame is known, and the robot's place in it is not


@dataclass(frozen=True)
class Whereabouts:
    """Where the robot is at one tick, in the odometry's frame and in some others."""

    odometry: Odometry
    odom_frame: str
    fixes: dict[str, FrameFix] = field(default_factory=dict)

    @classmethod
    def look_up(cls, tree: TransformTree, odometry: Odometry, frames: list[str]) -> "Whereabouts":
        """For those `frames`, from a sample in the odometry's own frame."""
        fixes = {}
        for frame in frames if odometry.finite else ():
            try:
                if frame != tree.odom_frame and tree.rides_on_base(frame):
                    fixes[frame] = FrameFix(tree.mount(frame)[0].inverse(), on_robot=True)
                else:
                    fixes[frame] = FrameFix(tree.locate(frame, odometry).pose)
            except FrameError as error:
                fixes[frame] = FrameFix(None, str(error), lost=error.cause is Cause.LOST)
        return cls(odometry, tree.odom_frame, fixes)

    def fix(self, frame: str) -> FrameFix:
        """For any frame. One that was not looked up has neither a pose nor an error."""
        if not self.odometry.finite:
            return FrameFix(None, "the odometry is not finite")
        own = self.odometry.pose if frame in ("", self.odom_frame) else None
        return self.fixes.get(frame, FrameFix(own))


class RouteReport(NamedTuple):
    """The follower's account of one tick."""

    where: Whereabouts
    marks: Marks
    base_frame: str
    route_number: int  # of the route that `state` is about
    state: State
    own_plans: int  # how often the follower has taken charge


class RouteAnswer(NamedTuple):
    """The planner's answer to a report."""

    tick: float  # s, the stamp of the report's odometry
    own_plans: int  # as in the report
    frames: list[str]  # in which it wants the robot's pose; the first is the route's
    state: State | None  # None while it is not in charge
    route_number: int
    route: Route | None  # left out once the follower has it


class PlannerLink:
    """Hands each new route to `plan_manager`, and stops the robot if the planner falls silent.

    Attributes:
        frames: Those in which the planner wants the robot's pose.
        own_plans: How often the follower has taken charge.
        answered: Whether it has answered the last report.
    """

    def __init__(self, plan_manager: PlanManager, tree: TransformTree) -> None:
        self._plan_manager, self._tree = plan_manager, tree
        self.frames: list[str] = []
        self.answered = True
        self._number, self.own_plans, self._unanswered = NO_ROUTE, 0, 0
        self._state: State | None = None
        self._tick: tuple[Whereabouts, Marks] | None = None

    @property
    def in_charge(self) -> bool:
        """Whether the planner says what the robot is to do."""
        return self._state is not None

    @property
    def state(self) -> State:
        """That of whoever is in charge. The follower knows first of a stop on the way."""
        stopped = self._plan_manager.state.status is Status.STOPPED
        return self._plan_manager.state if stopped or self._state is None else self._state

    def take_charge(self) -> None:
        """Call before giving the follower a plan of its own, or telling it to stop."""
        self.own_plans += 1
        self._drop(None)

    def tick(self, odometry: Odometry, marks: Marks) -> None:
        """Take a tick's sample, in the odometry's own frame, and the obstacle memory."""
        self.answered, self._unanswered = False, self._unanswered + 1
        under_way = self._state is not None and self._state.status in UNDER_WAY
        if under_way and self._unanswered > PLANNER_PATIENCE:
            self._drop(
                State(Status.STOPPED, Cause.STALE, "the planner is silent on its topic, route")
            )
        self._tick = Whereabouts.look_up(self._tree, odometry, self.frames), marks

    def report(self) -> RouteReport | None:
        """What to tell the planner; None before the first tick."""
        if self._tick is None:
            return None
        manager, base_frame = self._plan_manager, self._tree.base_frame
        number = NO_ROUTE if manager.waiting else self._number
        return RouteReport(*self._tick, base_frame, number, manager.state, self.own_plans)

    def obey(self, answer: RouteAnswer) -> None:
        """Take the planner's answer."""
        self.frames, self._unanswered = answer.frames, 0
        self.answered |= self._tick is not None and self._tick[0].odometry.time == answer.tick
        if answer.own_plans != self.own_plans:  # the planner has yet to hear of the last
            return
        if answer.state is None or answer.route_number == NO_ROUTE:
            self._drop(answer.state)
        elif answer.route_number == self._number:
            self._state = answer.state
        elif answer.route is not None:
            self._state, self._number = answer.state, answer.route_number
            try:
                self._plan_manager.submit(answer.route, answer.frames[0], repeats=False)
            except InputError as error:
                self._plan_manager.end(State(Status.FAILED, reason=f"route refused: {error}"))

    def _drop(self, state: State | None) -> None:
        if self.in_charge or state is not None:
            self._plan_manager.end()
        self._state, self._number = state, NO_ROUTE
