"""Takes goals, missions and taught routes from any source, and has the planner drive them."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import frame_name
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.records import TICK, UNDER_WAY, Cause, Odometry, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.executor import ONE_ATTEMPT, MissionExecutor
from kernel_sarsa_nav.missions.inbox import Inbox, place_frame
from kernel_sarsa_nav.missions.journal import Journal
from kernel_sarsa_nav.missions.mission import MissionSettings
from kernel_sarsa_nav.missions.order_state import PAUSED, tour_state
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.missions.progress import ARRIVED, MissionPhase, MissionProgress
from kernel_sarsa_nav.missions.tasks import Tasks
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.planning.taught_route import evenly_spaced
from kernel_sarsa_nav.tracking.planner_link import FrameFix, Whereabouts

PASSING_RADIUS = 0.7  # m of route left at which a place counts as passed, as in Nav2's tree
MISSIONS = (OrderKind.MISSION, OrderKind.WAYPOINTS)


class Dispatcher:
    """One order at a time. Call `update` every tick, and have the follower drive `planner.route`.

    It plans in the map's frame, into which an order is moved once, as it is taken up. Without a
    map it plans in the order's own frame, or in the odometry's if that one rides on the robot.
    Any order of places that comes during a MISSION is an errand, after which that goes on.

    Args:
        settings: What a mission does about a place that cannot be reached.
        on_visit: Is told how each place ended.
        on_refusal: Is told why an order was not taken up.
        wait_for_map: Hold every order until there is a map.
        journal, tasks: As for `MissionExecutor`.
        on_event: Is told all that a journal would record.

    Attributes:
        order: The one in hand, in `frame`; None once it is cancelled.
        tour: The executor's tour that drives it, or drove the last.
        goal_failure: Why the latest order of places was refused or has failed, if it has.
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
        journal: Journal | None = None,
        tasks: Tasks | None = None,
        on_event: Callable[[str, dict[str, Any]], None] = lambda event, fields: None,
    ) -> None:
        self._robot, self._settings, self._wait_for_map = robot, settings, wait_for_map
        self._on_visit, self._on_refusal, self._on_event = on_visit, on_refusal, on_event
        self._journal, self._tasks = journal, tasks
        self.located: Odometry | None = None
        self._grids: dict[str, OccupancyGrid] = {}
        self._inbox = Inbox()
        self._hindrance = FrameFix(None)  # to the order that waits, or to knowing the pose
        self._level: float | None = None  # of the battery, until the executor has had it
        self._plugged_in: bool | None = None
        self.order: Order | None = None
        self._given: Order | None = None  # the latest that was taken up, as it came
        self._mission: tuple[Order, Order] | None = None  # the latest, as it came and in `frame`
        self._failure: State | None = None
        self.goal_failure: State | None = None
        self._plan_in("", Planner(robot))

    @property
    def frames(self) -> list[str]:
        """Those in which `update` needs the robot's pose."""
        return [self.frame, *self._inbox.frames]

    @property
    def waiting(self) -> bool:
        """Whether an order has come that is not yet taken up."""
        return bool(self._inbox.frames)

    @property
    def state(self) -> State:
        """How the whole order is going. A mission is `arrived` while it waits at a place."""
        state = self._failure or self._order_state()
        if state.status not in UNDER_WAY and self.waiting:
            state = State(Status.FOLLOWING)
        elif state.status not in UNDER_WAY or self.located or state is PAUSED:
            return state
        cause = Cause.LOST if self._hindrance.lost else Cause.UNLOCATED
        return State(Status.STOPPED, cause, error) if (error := self._hindrance.error) else state

    @property
    def progress(self) -> MissionProgress:
        """The mission's while there is one, and otherwise that of the latest order of places."""
        executor = self.executor
        return executor.progress if executor.patrol.active else executor.progress_of(self.tour)

    @property
    def places_left(self) -> int:
        """Of this lap, with the one in hand."""
        if self.order is None or self.order.mission is None:
            return 0
        return len(self.order.mission.waypoints) - self.tour.progress.place

    @property
    def remaining(self) -> float:
        """Metres of route to the place in hand, and then straight through the lap's others."""
        places = self.order.mission.waypoints if self.order and self.order.mission else ()
        legs = pairwise(places[self.tour.progress.place :])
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
            mission = self._mission[0] if self.executor.patrol.active and self._mission else None
            self._inbox.put_back(self._given if self._goal_under_way else None, mission)
            self._plan_in(frame, planner)
        self._grids = grids

    def take_battery(self, level: float, plugged_in: bool | None) -> None:
        """Keep a reading for the next tick, as `MissionExecutor.update` takes it."""
        self._level = level
        self._plugged_in = self._plugged_in if plugged_in is None else plugged_in

    def check(self, order: Order) -> None:
        """Raise `InputError` if `order` is in the map's frame, and the map has no room for it."""
        known = self._grids and frame_name(order.frame) in ("", self.frame)
        if order.poses is not None and not (self.order and order.same_as(self.order)):
            evenly_spaced(order.poses)  # refuses one that is too long
        if order.mission is not None:
            self.executor.check(order.mission, places=False)
        if not known or order.kind is OrderKind.WAYPOINTS:
            return
        if order.mission is None:
            assert order.poses is not None
            self.planner.check_place(*order.poses[-1].tolist())
        elif order.kind is OrderKind.GOAL:
            self.planner.check_place(*order.mission.waypoints[0][1:4])
        else:
            self.executor.check(order.mission)

    def submit(self, order: Order, repeats: bool = False) -> bool:
        """Take up `order` at the next tick at which the robot's pose in its frame is known.

        `repeats` says that its source may publish it again and again, and means it only once.
        Returns whether it is a new order, and not such a repeat.
        """
        if repeats and self._inbox.is_repeat(order, self._given, self._goal_under_way):
            return False
        self.goal_failure = None
        self._inbox.put(order)
        if order is self._inbox.mission:
            self._take_up_mission(None)
        return True

    def refuse(self, what: str, reason: str, cause: Cause = Cause.NO_ROUTE) -> None:
        """An order cannot be taken up. That is a failure, unless another is under way."""
        self._inbox.goal, failure = None, State(Status.FAILED, cause, f"{what} refused: {reason}")
        if not self.executor.errands.active:
            self.goal_failure = failure
        if not (self.executor.active or self.planner.state.status in UNDER_WAY):
            self._failure = failure
        self._on_refusal(failure.reason)

    def interrupt(self, state: State) -> None:
        """The follower has dropped the route, as `state` tells. A mission waits to be resumed."""
        self.executor.pause(state.reason)
        if self.order is not None and self.order.kind in MISSIONS and self.executor.active:
            self._inbox.goal = None
        elif given := self._inbox.goal or self._given:
            self.cancel_goal()
            self._given, self.goal_failure = given, state
            self._failure = None if self.executor.active else state

    def resume(self) -> None:
        """As `MissionExecutor.resume`."""
        self.executor.resume()
        self._return_to_mission()

    def cancel_goal(self) -> None:
        """Drop any order but a MISSION, which then goes on."""
        self._given = self._inbox.goal = None
        self.executor.cancel_errand()
        self._return_to_mission()
        if not self.executor.active:
            self.planner.cancel()
            self.order = self._failure = None

    def cancel(self, reason: str = "") -> None:
        """Drop every order. The journal gets the `reason`."""
        self._inbox.mission = None
        self.executor.cancel(reason)
        self.cancel_goal()

    def update(self, where: Whereabouts, marks: Marks, driving: State | None) -> None:
        """One tick. `driving` is the follower's state, or None while it is about an older route."""
        self._inbox.repeats.tick()
        self._hindrance = FrameFix(None)
        self._take_up_mission(where)
        if self._inbox.mission and not self.executor.active:
            self.executor.log.update(TICK, self.state, "its first place")
        if self._inbox.goal is not None:
            self._take_up_goal(self._inbox.goal, where)
        fix = where.fix(self.frame)
        if fix.pose is None:
            if fix.lost and self.located:
                self.planner.lose_track()
            self.located, self._hindrance = None, fix
            if fix.error:  # so that a mission shows it
                self._update_executor(where.odometry.time, self.state)
            return
        self.located = located = where.odometry._replace(**fix.pose._asdict())
        self.planner.see(marks, located.pose)
        self.planner.update(located, driving)
        self._run_tour(located.time)

    @property
    def _goal_under_way(self) -> bool:
        """An order other than a MISSION is."""
        return not self._on_mission and self._order_state().status in UNDER_WAY

    @property
    def _lacks_map(self) -> bool:
        return self._wait_for_map and "map" not in self._grids

    @property
    def _on_mission(self) -> bool:
        return self.order is not None and self.order.kind is OrderKind.MISSION

    def _take_up_mission(self, where: Whereabouts | None) -> None:
        """One in the map's frame needs no pose, so it can be paused while the robot is lost."""
        if (order := self._inbox.mission) is None:
            return
        if "map" in self._grids and frame_name(order.frame) in ("", self.frame):
            self._inbox.mission = None
            self._begin(order, Pose())
        elif where and (origin := self._locate(order, where)):
            self._inbox.mission = None
            self._begin(order, origin)

    def _take_up_goal(self, order: Order, where: Whereabouts) -> None:
        if origin := self._locate(order, where):
            self._inbox.goal = None
            self._begin(order, origin)
        elif not (self._lacks_map or self._hindrance.lost) and self._inbox.waits_in_vain():
            self.refuse(order.kind.value, self._hindrance.error, Cause.UNLOCATED)

    def _locate(self, order: Order, where: Whereabouts) -> Pose | None:
        """Choose `frame`, and return the origin of the order's frame in it; None if unknown."""
        if self._lacks_map:
            self._hindrance = FrameFix(None, "waiting for the map")
            return None
        source = frame_name(order.frame) or (self.frame if self._grids else where.odom_frame)
        is_errand = self.executor.patrol.active and order.kind is not OrderKind.MISSION
        placed = place_frame(source, where, self.frame if self._grids or is_errand else None)
        if isinstance(placed, FrameFix):
            self._hindrance = placed
            return None
        if placed.within != self.frame:
            self.executor.cancel("an order in another frame was given")
            self._plan_in(placed.within, Planner(self._robot))
        return placed.origin

    def _begin(self, given: Order, origin: Pose) -> None:
        executor = self.executor
        try:
            self.check(order := given.moved(origin, self.frame))
            if order.mission is None:
                assert order.poses is not None
                executor.cancel("another plan was given")
                self.planner.follow(order.poses)
            elif order.kind is OrderKind.MISSION:
                executor.start(order.mission, self._settings, order.first, check=False)
                self.tour, self._mission = executor.patrol, (given, order)
            else:
                settings = self._settings if order.kind is OrderKind.WAYPOINTS else ONE_ATTEMPT
                executor.begin_errand(order.mission, settings, order.first or 0)
                self.tour = executor.errands
        except InputError as error:
            if given.kind is OrderKind.MISSION:
                executor.log.write("refused", reason=str(error))
            self.refuse(given.kind.value, str(error))
        else:
            self.order, self._given, self._failure, self.goal_failure = order, given, None, None

    def _plan_in(self, frame: str, planner: Planner) -> None:
        self.frame, self.planner = frame, planner
        self.executor = MissionExecutor(planner, journal=self._journal, tasks=self._tasks)
        self.executor.on_visit, self.executor.log.listener = self._on_visit, self._on_event
        self.tour = self.executor.patrol
        self.order = self._given = self._mission = self._failure = self.goal_failure = None

    def _run_tour(self, time: float) -> None:
        state, tour, visits = self.planner.state, self.tour, self.tour.counts[ARRIVED]
        through = self.order and self.order.kind is OrderKind.THROUGH and self.places_left > 1
        if through and self.planner.route is not None and self.planner.remaining < PASSING_RADIUS:
            tour.pass_place()
        else:
            self._update_executor(time, state)
        if tour.counts[ARRIVED] > visits:
            self._update_executor(time, state)  # a place with no wait is left in the same tick

    def _update_executor(self, time: float, state: State) -> None:
        level, self._level = self._level, None
        pose = self.located.pose if self.located else None
        self.executor.update(time, state, level, self._plugged_in, pose)
        if self.order and self.order.mission and self.tour.phase is MissionPhase.FAILED:
            failure = tour_state(self.executor, self.tour, state)
            self.goal_failure = self.goal_failure or failure
        self._return_to_mission()

    def _return_to_mission(self) -> None:
        executor = self.executor
        if self._mission and executor.patrol.active and not executor.errands.active:
            self.order, self.tour, self._failure = self._mission[1], executor.patrol, None

    def _order_state(self) -> State:
        if self.order is None or self.order.mission is None:
            return self.planner.state
        return tour_state(self.executor, self.tour, self.planner.state)
