"""Both ends of the link between the planner node and the waypoint follower.

Each tick the follower reports where the robot is and how its route is going. The planner answers
with its state, and with the route until the follower has it. A lost message or a restarted node
therefore needs no special care, and the answers are also the planner's heartbeat.

The follower also takes plans of its own. Whichever of the two was asked last is in charge.
"""

import json
import math
import time
from array import array
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, String

from kernel_sarsa_nav.control.orders import FrameFix, Whereabouts
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause, Odometry, Route, State, Status
from kernel_sarsa_nav.nodes import topics
from kernel_sarsa_nav.tracking.plan_manager import UNDER_WAY, PlanManager

PLANNER_TIMEOUT = 1.0  # s for which the robot drives on along a route that nobody is checking
NO_ROUTE = 0  # the route number that means "stand still"


class RouteReport(NamedTuple):
    """The follower's account of one tick."""

    where: Whereabouts
    base_frame: str
    route_number: int  # of the route that `state` is about
    state: State
    own_plans: int  # how many plans the follower has taken from elsewhere


class RouteAnswer(NamedTuple):
    """The planner's answer to a report."""

    tick: float  # s, the stamp of the report's odometry
    own_plans: int  # as in the report
    frames: list[str]  # in which it wants the robot's pose; the first is the route's
    state: State | None  # None while it is not in charge
    route_number: int
    route: Route | None  # left out once the follower has it


def report_message(report: RouteReport) -> String:
    """`report` as JSON."""
    where = report.where
    return String(data=json.dumps([where.odometry, where.odom_frame, where.fixes, *report[1:]]))


def read_report(message: String) -> RouteReport:
    """The inverse of `report_message`."""
    odometry, odom_frame, fixes, base_frame, number, state, own_plans = json.loads(message.data)
    fixes = {name: FrameFix(pose and Pose(*pose), *rest) for name, (pose, *rest) in fixes.items()}
    where = Whereabouts(Odometry(*odometry), odom_frame, fixes)
    return RouteReport(where, base_frame, number, _read_state(*state), own_plans)


def answer_message(answer: RouteAnswer) -> Float64MultiArray:
    """A row for each pose: x, y, [yaw,] tolerance, speed limit. The rest is JSON in the label."""
    route, rows = answer.route, np.empty((0, 0))
    if route is not None:
        unlimited = np.full(len(route.poses), math.inf)
        limits = [unlimited if x is None else x for x in (route.tolerances, route.speed_limits)]
        rows = np.column_stack([route.poses, *limits]).astype(float)
    message = Float64MultiArray(data=array("d", rows.tobytes()))
    label = json.dumps([*answer[:-1], route is not None and bool(route.reverse)])
    message.layout.dim = [MultiArrayDimension(label=label, size=len(rows))]
    return message


def read_answer(message: Float64MultiArray) -> RouteAnswer:
    """The inverse of `answer_message`."""
    dimension, route = message.layout.dim[0], None
    tick, own_plans, frames, state, number, reverse = json.loads(dimension.label)
    if dimension.size:
        rows = np.frombuffer(message.data).reshape(dimension.size, -1)
        limits = [None if np.isinf(column).all() else column for column in rows[:, -2:].T]
        route = Route(rows[:, :-2], limits[0], limits[1], reverse)
    return RouteAnswer(tick, own_plans, frames, state and _read_state(*state), number, route)


def _read_state(status: str, cause: str, reason: str) -> State:
    return State(Status(status), Cause(cause), reason)


class RouteWriter:
    """The planner's end. `on_report` is called for the newest report; older ones are dropped."""

    def __init__(self, node: Node, on_report: Callable[[RouteReport], None]) -> None:
        self._publisher = node.create_publisher(Float64MultiArray, topics.ROUTE, topics.LAST)
        self._route: Route | None = None
        self._number = time.time_ns() // 1000  # a restarted planner must not reuse a number
        self._own_plans = math.inf
        node.create_subscription(
            String, topics.ROUTE_REPORT, lambda text: on_report(read_report(text)), topics.LAST
        )

    def superseded(self, report: RouteReport) -> bool:
        """Whether the follower has taken a plan of its own since the last answer."""
        return report.own_plans > self._own_plans

    def heard(self, report: RouteReport) -> State | None:
        """The follower's state, or None while it is not about the route last sent."""
        return report.state if report.route_number == self._number else None

    def answer(
        self, report: RouteReport, frames: list[str], state: State | None, route: Route | None
    ) -> None:
        """See `RouteAnswer`. A route is new unless it is the same object as the last."""
        if route is not self._route:
            self._route, self._number = route, self._number + 1
        self._own_plans, number = report.own_plans, NO_ROUTE if route is None else self._number
        unsent = None if report.route_number == number else route
        tick = report.where.odometry.time
        answer = RouteAnswer(tick, report.own_plans, frames, state, number, unsent)
        self._publisher.publish(answer_message(answer))


class RouteReader:
    """The follower's end: hands each new route to `plan_manager`, and stops without a planner.

    `on_answer` is called after each of the planner's answers.
    """

    def __init__(
        self,
        node: Node,
        plan_manager: PlanManager,
        tree: TransformTree,
        on_answer: Callable[[], None],
    ) -> None:
        self._plan_manager, self._tree, self._on_answer = plan_manager, tree, on_answer
        self._topic = node.resolve_topic_name(topics.ROUTE)
        self._number, self._own_plans = NO_ROUTE, 0
        self._frames: list[str] = []
        self._state: State | None = None
        self._where: Whereabouts | None = None
        self._answered = -math.inf  # s, the last tick that the planner has answered
        self._reports = node.create_publisher(String, topics.ROUTE_REPORT, topics.LAST)
        node.create_subscription(Float64MultiArray, topics.ROUTE, self._take, topics.LAST)

    @property
    def in_charge(self) -> bool:
        """Whether the planner says what the robot is to do."""
        return self._state is not None

    @property
    def answered(self) -> bool:
        """Whether the planner has answered the last report."""
        return self._where is None or self._where.odometry.time == self._answered

    @property
    def state(self) -> State:
        """That of whoever is in charge. The follower knows first of a stop on the way."""
        stopped = self._plan_manager.state.status is Status.STOPPED
        return self._plan_manager.state if stopped or self._state is None else self._state

    def take_charge(self) -> None:
        """Call before giving the follower a plan of its own, or telling it to stop."""
        self._own_plans += 1
        self._drop(None)
        self.repeat()

    def report(self, odometry: Odometry) -> None:
        """Tell the planner how the tick of `odometry` went, and drop its route if it is silent."""
        under_way = self._state is not None and self._state.status in UNDER_WAY
        if under_way and abs(odometry.time - self._answered) > PLANNER_TIMEOUT:
            self._drop(
                State(Status.STOPPED, Cause.STALE, f"the planner is silent on {self._topic}")
            )
        self._where = Whereabouts.look_up(self._tree, odometry, self._frames)
        self.repeat()

    def repeat(self) -> None:
        """Send the last report again."""
        if self._where is not None:
            manager, base_frame = self._plan_manager, self._tree.base_frame
            number = NO_ROUTE if manager.waiting else self._number
            report = RouteReport(self._where, base_frame, number, manager.state, self._own_plans)
            self._reports.publish(report_message(report))

    def _drop(self, state: State | None) -> None:
        if self.in_charge or state is not None:
            self._plan_manager.end()
        self._state, self._number = state, NO_ROUTE

    def _take(self, message: Float64MultiArray) -> None:
        answer = read_answer(message)
        self._answered, self._frames = answer.tick, answer.frames
        if answer.own_plans == self._own_plans:  # or else the planner has yet to hear of the last
            self._obey(answer)
        self._on_answer()

    def _obey(self, answer: RouteAnswer) -> None:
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
