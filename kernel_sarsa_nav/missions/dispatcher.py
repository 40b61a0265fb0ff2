"""Takes goals, missions and taught routes from any source, and has the planner drive them."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import frame_name
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.records import UNDER_WAY, Cause, Odometry, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.executor import (
    ARRIVED,
    MissionExecutor,
    MissionPhase,
    MissionSettings,
    check_mission,
)
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.planning.taught_route import evenly_spaced
from kernel_sarsa_nav.tracking.plan_manager import FRAME_PATIENCE
from kernel_sarsa_nav.tracking.planner_link import FrameFix, Whereabouts
from kernel_sarsa_nav.tracking.repeats import Repeats

PASSING_RADIUS = 0.7  # m of route left at which a place counts as passed, as in Nav2's tree
MISSIONS = (OrderKind.MISSION, OrderKind.WAYPOINTS)
PAUSED = State(Status.STOPPED, reason="paused")
ONE_ATTEMPT = MissionSettings(retries=0, stop_on_failure=True)


class Dispatcher:
    """One order at a time. Call `update` every tick, and have the follower drive `planner.route`.

    It plans in the map's frame, into which an order is moved once, as it is taken up. Without a
    map it plans in the order's own frame, or in the odometry's if that one rides on the robot.

    Args:
        settings: What a mission does about a place that cannot be reached.
        on_visit: Is told how each place ended.
        on_refusal: Is told why an order was not taken up.
        wait_for_map: Hold every order until there is a map.

    Attributes:
        order: The latest one taken up, in `frame`; None once it is cancelled.
        frame: In which it plans; empty for the odometry's.
        located: The last odometry, in `frame`; None while the robot's pose there is unknown.
    """

    def __init__(
        self,
        robot: Robot,
        settings: MissionSettings,
        on_visit: Callable[[Visit], None] = lambda visit: None,
        on_refusal: Callable[[str], None] = lambda reason: None,
        wait_for_map: bool = False,
    ) -> None:
        self._robot, self._settings, self._wait_for_map = robot, settings, wait_for_map
        self._on_visit, self._on_refusal = on_visit, on_refusal
        self.planner = Planner(robot)
        self.executor = MissionExecutor(self.planner)
        self.order: Order | None = None
        self.frame = ""
        self.located: Odometry | None = None
        self._grids: dict[str, OccupancyGrid] = {}
        self._given: Order | None = None  # `order`, as it came
        self._waiting: Order | None = None
        self._ticks_left, self._repeats = 0.0, Repeats()
        self._failure: State | None = None
        self._hindrance = FrameFix(None)  # to the order that waits, or to knowing the pose

    @property
    def frames(self) -> list[str]:
        """Those in which `update` needs the robot's pose."""
        return [self.frame, *([frame_name(self._waiting.frame)] if self._waiting else [])]

    @property
    def waiting(self) -> bool:
        """Whether an order has come that is not yet taken up."""
        return self._waiting is not None

    @property
    def state(self) -> State:
        """How the whole order is going. A mission is `arrived` while it waits at a place."""
        state = self._failure or self._order_state()
        if state.status not in UNDER_WAY and self._waiting:
            state = State(Status.FOLLOWING)
        elif state.status not in UNDER_WAY or self.located or state is PAUSED:
            return state
        cause, error = (
            Cause.LOST if self._hindrance.lost else Cause.UNLOCATED,
            self._hindrance.error,
        )
        return State(Status.STOPPED, cause, error) if error else state

    @property
    def places_left(self) -> int:
        """Of this lap, with the one in hand."""
        if self.order is None or self.order.mission is None:
            return 0
        return len(self.order.mission.waypoints) - self.executor.progress.place

    @property
    def remaining(self) -> float:
        """Metres of route to the place in hand, and then straight through the lap's others."""
        places = self.order.mission.waypoints if self.order and self.order.mission else ()
        legs = pairwise(places[self.executor.progress.place :])
        return self.planner.remaining + sum(math.dist(a[1:3], b[1:3]) for a, b in legs)

    def set_grid(self, role: str, grid: OccupancyGrid, frame: str) -> None:
        """As `set_grids`, for one of them."""
        self.set_grids(frame, **{role: grid})

    def set_grids(self, frame: str, **new: OccupancyGrid) -> None:
        """Replace the `map`, `keepout` or `speed_mask`. An order in another frame begins anew.

        Raises:
            InputError: The planner cannot use it, or a mask is not in the others' frame.
        """
        frame, grids = frame_name(frame), self._grids | new
        if frame == self.frame:
            self.planner.set_maps(**grids)
        elif len(grids) > len(new):
            raise InputError(f"it is in the frame {frame!r}, and the others in {self.frame!r}")
        else:
            planner = Planner(self._robot, **grids)
            again = self._waiting or (self._given if self._order_state()[0] in UNDER_WAY else None)
            self._plan_in(frame, planner)
            self._waiting, self._ticks_left = again, math.inf
        self._grids = grids

    def check(self, order: Order) -> None:
        """Raise `InputError` if `order` is in the map's frame, and the map has no room for it."""
        known = self._grids and frame_name(order.frame) in ("", self.frame)
        if order.poses is not None and not (self.order and order.same_as(self.order)):
            evenly_spaced(order.poses)  # refuses one that is too long
        if not known or order.kind is OrderKind.WAYPOINTS:
            return
        if order.mission is None:
            assert order.poses is not None
            self.planner.check_place(*order.poses[-1].tolist())
        elif order.kind is OrderKind.GOAL:
            self.planner.check_place(*order.mission.waypoints[0][1:4])
        else:
            check_mission(order.mission, self.planner.check_place)

    def submit(self, order: Order, repeats: bool = False) -> bool:
        """Take up `order` at the next tick at which the robot's pose in its frame is known.

        `repeats` says that its source may publish it again and again, and means it only once.
        Returns whether it is a new order, and not such a repeat.
        """
        latest = self._waiting or self._given
        again = repeats and latest is not None and order.same_as(latest)
        if again and (self.state.status in UNDER_WAY or self._repeats.going_on):
            self._repeats.note()
            return False
        self._repeats.restart()
        if not (self._waiting and self._waiting.frame == order.frame):  # or it would buy time
            self._ticks_left = math.inf if order.patient else FRAME_PATIENCE
        self._waiting = order
        return True

    def refuse(self, what: str, reason: str, cause: Cause = Cause.NO_ROUTE) -> None:
        """An order cannot be taken up. That is a failure, unless another is under way."""
        self._waiting, reason = None, f"{what} refused: {reason}"
        if not (self.executor.active or self.planner.state.status in UNDER_WAY):
            self._failure = State(Status.FAILED, cause, reason)
        self._on_refusal(reason)

    def interrupt(self, state: State) -> None:
        """The follower has dropped the route, as `state` tells. A mission waits to be resumed."""
        if self.order is not None and self.order.kind in MISSIONS and self.executor.active:
            self.executor.pause()
        elif given := self._waiting or self._given:
            self.cancel()
            self._given, self._failure = given, state

    def cancel(self) -> None:
        """Drop the order, and any that waits."""
        self._end_mission()
        self.planner.cancel()
        self.order = self._given = self._waiting = self._failure = None

    def update(self, where: Whereabouts, marks: Marks, driving: State | None) -> None:
        """One tick. `driving` is the follower's state, or None while it is about an older route."""
        self._repeats.tick()
        self._hindrance = FrameFix(None)
        if self._waiting is not None:
            self._take_up(self._waiting, where)
        fix = where.fix(self.frame)
        if fix.pose is None:
            if fix.lost and self.located:
                self.planner.lose_track()
            self.located, self._hindrance = None, fix
            if fix.lost:  # so that a mission shows it
                self.executor.update(where.odometry.time, self.state)
            return
        self.located = located = where.odometry._replace(**fix.pose._asdict())
        self.planner.see(marks, located.pose)
        self.planner.update(located, driving)
        self._run_mission(located.time)

    def _take_up(self, order: Order, where: Whereabouts) -> None:
        if self._wait_for_map and "map" not in self._grids:
            self._hindrance = FrameFix(None, "waiting for the map")
            return
        source = frame_name(order.frame) or (self.frame if self._grids else where.odom_frame)
        given = where.fix(source)
        frame = self.frame if self._grids else where.odom_frame if given.on_robot else source
        fix = where.fix(frame)
        if given.pose is None or fix.pose is None:
            self._hindrance = given if given.error else fix
            self._ticks_left -= not self._hindrance.lost
            if self._ticks_left < 0:
                self.refuse(order.kind.value, self._hindrance.error, Cause.UNLOCATED)
            return
        self._waiting = None
        if frame != self.frame:
            self._plan_in(frame, Planner(self._robot))
        try:
            origin = Pose() if source == frame else fix.pose.compose(given.pose.inverse())
            self._begin(order.moved(origin, frame))
            self._given = order
        except InputError as error:
            self.refuse(order.kind.value, str(error))

    def _begin(self, order: Order) -> None:
        self.check(order)
        if order.mission is None:
            assert order.poses is not None
            self._end_mission()
            self.planner.follow(order.poses)
        else:
            self._end_mission()
            once = order.kind in (OrderKind.GOAL, OrderKind.THROUGH)
            mission = replace(order.mission, frame=order.frame)
            settings = ONE_ATTEMPT if once else self._settings
            self.executor.start(mission, settings, order.first, check=False)
        self.order, self._failure = order, None

    def _plan_in(self, frame: str, planner: Planner) -> None:
        self.cancel()
        self.frame, self.planner, self.executor = frame, planner, MissionExecutor(planner)

    def _end_mission(self) -> None:
        if visit := self.executor.cancel():
            self._on_visit(visit)

    def _run_mission(self, time: float) -> None:
        state = self.planner.state
        through = self.order and self.order.kind is OrderKind.THROUGH and self.places_left > 1
        if through and self.planner.route is not None and self.planner.remaining < PASSING_RADIUS:
            visit: Visit | None = self.executor.pass_place(time)
        else:
            visit = self.executor.update(time, state)
        if visit:
            self._on_visit(visit)
            if visit.status == ARRIVED:
                self.executor.update(time, state)  # a place with no wait is left in the same tick

    def _order_state(self) -> State:
        state, phase = self.planner.state, self.executor.progress.phase
        if self.order is None or self.order.mission is None:
            return state
        if phase is MissionPhase.PAUSED:
            return PAUSED
        if phase is MissionPhase.WAITING:
            return State(Status.ARRIVED)
        if phase in (MissionPhase.COMPLETE, MissionPhase.FAILED):
            last = self.executor.visits[-1]
            arrived = last.status == ARRIVED
            return State(Status.ARRIVED) if arrived else State(Status.FAILED, *_why(state, last))
        if state.status in (Status.FAILED, Status.IDLE):  # the mission has yet to decide on it
            return State(Status.STOPPED, Cause.NO_ROUTE, state.reason or "no room at the place")
        return state if state.status is Status.STOPPED else State(Status.FOLLOWING)


def _why(state: State, visit: Visit) -> tuple[Cause, str]:
    return state.cause if state.status is Status.FAILED else Cause.NO_ROUTE, visit.reason
