"""The planner: maps, obstacles, a pose and a goal go in; routes and a status come out."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import TICK, UNDER_WAY, Odometry, Route, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.journey import SECOND_LOOK, Journey
from kernel_sarsa_nav.planning.obstacle_layer import ObstacleLayer
from kernel_sarsa_nav.planning.places import MAX_COORDINATE, Destination, check_place
from kernel_sarsa_nav.planning.route_finder import find_way
from kernel_sarsa_nav.planning.situation import Situation
from kernel_sarsa_nav.planning.static_layer import StaticLayer
from kernel_sarsa_nav.planning.taught_route import evenly_spaced

MEMORY = 30.0  # s; a new goal starts without the obstacles that were last seen before that
TRUSTED_RANGE = 1.5  # m within which a robot held by the guard believes the laser over the map
MARKING_PERIOD, MARKING_STEP = 0.25, 0.15  # s, or m and rad, between two readings of the memory
IDLE_MARKING_PERIOD = 1.0  # s
LONGEST_TICK = 2.0  # s; a longer step is a jump of the clock


class Planner:
    """Finds the way to a goal, and keeps it clear of what the laser shows.

    It drives nothing itself. Each tick, call `see` and then `update`, and have
    the follower drive `route`. Everything is in the map frame, in m, rad and s.

    Args:
        robot: Its footprint, limits and guard settings.
        map, keepout, speed_mask: As for `set_maps`.

    Attributes:
        goal_number: Changes whenever a goal or a route is given or cancelled.
        people: Those round the robot.
    """

    def __init__(
        self,
        robot: Robot,
        map: OccupancyGrid | None = None,
        keepout: OccupancyGrid | None = None,
        speed_mask: OccupancyGrid | None = None,
    ) -> None:
        self._robot = robot
        self._obstacles = ObstacleLayer()
        self._trail = Trail()
        self.goal_number, self.people, self._followed = 0, People(), False
        self._journey: Journey | None = None
        self._stamp, self._clock = math.nan, 0.0  # the clock never jumps or runs backwards
        self._unread: tuple[Marks, Pose] | None = None
        self._last_marking = -math.inf, Pose()
        self.set_maps(map, keepout, speed_mask)

    @property
    def route(self) -> Route | None:
        """What to drive: a new object whenever it changes, and None to stand still."""
        return self._journey.route if self._journey else None

    @property
    def state(self) -> State:
        """How the latest goal is going. It is `stopped` while it waits for a way."""
        return self._journey.state if self._journey else State()

    @property
    def remaining(self) -> float:
        """Metres left of the latest way to the goal; 0 before one is found."""
        return self._journey.remaining if self._journey else 0.0

    @property
    def recoveries(self) -> int:
        """How often the robot has had to wait or to make room on the way to this goal."""
        return self._journey.recoveries if self._journey else 0

    @property
    def obstacles(self) -> Array:
        """(k, 2) points that the laser has shown and the map lacks."""
        return self._obstacles.marks.data

    def set_maps(
        self,
        map: OccupancyGrid | None = None,
        keepout: OccupancyGrid | None = None,
        speed_mask: OccupancyGrid | None = None,
    ) -> None:
        """Replace the map and both masks, at any time. Without a map, all floor is free.

        Raises:
            InputError: The map is too large. The old one stays.
        """
        self._costmap = Costmap(
            self._robot.guard, StaticLayer(map, keepout, speed_mask), self._robot.looks_back
        )

    def check_place(self, x: float, y: float, yaw: float | None = None) -> None:
        """Raise `InputError`, with the reason, if the map has no room for the robot there."""
        check_place(self._costmap.without_marks(), Destination(x, y, yaw))

    def route_between(self, start: Pose, goal: Destination) -> Array:
        """(n, 3) poses of the route that it would take, among the obstacles that it knows.

        The present goal is not affected. Raises `NoRouteError` if there is no route.
        """
        return find_way(self._costmap.with_marks(self._obstacles.marks), start, goal).poses

    def clear_obstacles(self) -> None:
        """Plan without the obstacles seen so far, until they are seen again."""
        self._obstacles.forget(math.inf)

    def lose_track(self) -> None:
        """The robot was not where it seemed. Drop the route, and all that was placed from there."""
        self.clear_obstacles()
        self._trail.clear()
        if self._journey is not None and self._under_way:
            self._journey = self._journey.afresh()

    def go_to(self, x: float, y: float, yaw: float | None = None) -> None:
        """Set off for a place. If the map has no way there, the next `update` fails.

        Raises:
            InputError: As `check_place`. The present goal then stays.
        """
        self.check_place(x, y, yaw)
        self._begin(Journey(self._robot, self._trail, Destination(x, y, yaw)))

    def follow(self, poses: ArrayLike) -> None:
        """Keep to finite (N, 2) x y or (N, 3) x y yaw, and leave them only for what is in the way.

        Raises:
            InputError: The last pose fails `check_place`, or the route is over 50 km long.
                The present goal then stays.
        """
        poses = np.asarray(poses, dtype=float)
        end = Destination(*poses[-1].tolist())
        check_place(self._costmap.without_marks(), end)
        points = evenly_spaced(poses)
        self._begin(Journey(self._robot, self._trail, end, points if len(points) > 1 else None))

    def cancel(self) -> None:
        """Drop the goal and its route."""
        self._journey, self.goal_number = None, self.goal_number + 1

    def see(self, marks: Marks, pose: Pose) -> None:
        """Take the obstacle memory, and the base's pose in the map frame at the same moment."""
        if not _plausible(pose):
            return
        self._unread, self.people = (marks, pose), marks.people_from(pose)
        self._followed = marks.followed
        last_time, last_pose = self._last_marking
        if self._under_way:
            due = (
                self._clock - last_time > MARKING_PERIOD
                or math.dist(pose, last_pose) > MARKING_STEP
            )
        else:
            due = self._clock - last_time > IDLE_MARKING_PERIOD
        if due:
            self._mark()

    def update(self, odometry: Odometry, driving: State | None) -> None:
        """One tick. It may change `route` and `state`.

        Args:
            odometry: The robot's pose in the map frame, its speeds, and the time.
            driving: The follower's state for the present `route`, and never for an earlier one.
                None while it has not yet taken the route up.
        """
        if not (odometry.finite and _plausible(odometry[1:])):
            return
        elapsed, self._stamp = odometry.time - self._stamp, odometry.time
        elapsed = elapsed if 0 <= elapsed <= LONGEST_TICK else TICK
        self._clock += elapsed
        self._trail.add(odometry)
        journey = self._journey
        if journey is None or not self._under_way:
            return
        if self._costmap.marks is not self._obstacles.marks.data:
            self._costmap = self._costmap.with_marks(self._obstacles.marks)
        company = self.people, self._followed
        now = Situation(
            self._clock, odometry.pose, odometry.v, self._costmap, odometry.omega, *company
        )
        journey.update(now, elapsed, driving or State(Status.FOLLOWING))
        if journey.route is None and journey.take_second_look():
            self._obstacles.forget(self._clock - SECOND_LOOK)

    @property
    def _under_way(self) -> bool:
        return self.state.status in UNDER_WAY

    def _mark(self) -> None:
        if self._unread is not None:
            trusted = TRUSTED_RANGE if self._journey and self._journey.held else 0.0
            self._obstacles.update(*self._unread, self._clock, self._costmap.static, trusted)
            self._last_marking, self._unread = (self._clock, self._unread[1]), None

    def _begin(self, journey: Journey) -> None:
        self._journey, self.goal_number = journey, self.goal_number + 1
        self._mark()
        self._obstacles.forget(self._clock - MEMORY)


def _plausible(numbers: Iterable[float]) -> bool:
    return all(abs(number) < MAX_COORDINATE for number in numbers)
