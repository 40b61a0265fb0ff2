"""Orders that have come, and wait until the robot's pose in their frame is known."""

import math
from typing import NamedTuple

from kernel_sarsa_nav.core.frames import frame_name
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.tracking.plan_manager import FRAME_PATIENCE
from kernel_sarsa_nav.tracking.planner_link import FrameFix, Whereabouts
from kernel_sarsa_nav.tracking.repeats import Repeats


class Inbox:
    """Call `repeats.tick` once a tick, and empty `goal` or `mission` on taking it up.

    Attributes:
        goal: The latest order of any kind but that of `mission`.
        mission: A patient MISSION, which no goal displaces.
        repeats: The rhythm in which the latest order has come.
    """

    def __init__(self) -> None:
        self.goal: Order | None = None
        self.mission: Order | None = None
        self.repeats, self._ticks_left = Repeats(), 0.0

    @property
    def frames(self) -> list[str]:
        """Of the orders that wait."""
        return [frame_name(order.frame) for order in (self.goal, self.mission) if order]

    def is_repeat(self, order: Order, given: Order | None, under_way: bool) -> bool:
        """Whether it is the one that waits, or the one last `given` and meant only once."""
        latest = self.goal or given
        same = latest is not None and order.same_as(latest)
        if again := same and bool(self.goal or under_way or self.repeats.going_on):
            self.repeats.note()
        return again

    def put(self, order: Order) -> None:
        """Take a new order."""
        self.repeats.restart()
        if order.kind is OrderKind.MISSION and order.patient:
            self.goal, self.mission = None, order
            return
        if not (self.goal and self.goal.frame == order.frame):  # or it would buy time
            self._ticks_left = math.inf if order.patient else FRAME_PATIENCE
        self.goal = order

    def put_back(self, goal: Order | None, mission: Order | None) -> None:
        """Let orders that were under way wait again, for as long as it takes."""
        self.goal, self.mission = self.goal or goal, self.mission or mission
        self._ticks_left = math.inf

    def waits_in_vain(self) -> bool:
        """Count a tick without the goal's frame. Returns whether it has had too many."""
        self._ticks_left -= 1
        return self._ticks_left < 0


class PlacedFrame(NamedTuple):
    """Where an order's frame lies."""

    within: str  # the frame to plan in
    origin: Pose


def place_frame(source: str, where: Whereabouts, planned_in: str | None) -> PlacedFrame | FrameFix:
    """The frame `source` within `planned_in`, or else the fix that is lacking.

    With a free choice, a frame is planned in itself, or in the odometry's if it rides on the robot.
    """
    given = where.fix(source)
    own = where.odom_frame if given.on_robot else source
    fix = where.fix(frame := own if planned_in is None else planned_in)
    if given.pose is None or fix.pose is None:
        return given if given.error else fix
    return PlacedFrame(frame, Pose() if source == frame else fix.pose.compose(given.pose.inverse()))
