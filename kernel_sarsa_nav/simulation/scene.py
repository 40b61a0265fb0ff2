"""Sets the scene for a simulated run: where the robot starts, and where boxes and people are."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import cycle, islice, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.polyline import SPACING, resample
from kernel_sarsa_nav.planning.search import search
from kernel_sarsa_nav.planning.static_layer import StaticLayer
from kernel_sarsa_nav.simulation.floor import Floor
from kernel_sarsa_nav.simulation.furniture import FURNITURE, table
from kernel_sarsa_nav.simulation.obstacles import BOX_SIZE, Box, Obstacle, PassingBox
from kernel_sarsa_nav.simulation.people import PERSON_RADIUS, Manner, Person
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

BOX_RADIUS = BOX_SIZE / math.sqrt(2)  # m, of the circle round a box
BOX_SCATTER = 0.2  # m along each axis, at most, between a box's centre and the way
PASSING_ROOM = 0.08  # m to either side of the robot, where it passes a box
STANDING_ROOM = 0.5  # m from the circle round the robot, at a place, to a box or a new person
WALK_LENGTHS = (4.0, 15.0)  # m
WALKING_SPEEDS = (0.5, 1.2)  # m/s
RESTS = (5.0, 30.0)  # s for which a person stands at either end of a walk
MANNERS = (Manner.YIELDS, Manner.YIELDS, Manner.HEEDLESS, Manner.WAITS)  # of people, in turn
WANDERINGS = 4  # places that people walk between, where the robot has no plan or mission
OPEN_FLOOR_REACH = 5.0  # m along each axis, within which they lie without a map
MAX_WAYS = 50  # between a mission's places, along which boxes and people are put
ATTEMPTS = 200  # at placing one box or person


def start_pose(plan: Array) -> Pose:
    """At the first point, facing along the plan; for a point goal, at the origin."""
    if len(plan) == 1:
        return Pose()
    offsets = plan[:, :2] - plan[0, :2]
    dx, dy = offsets[np.argmax(np.hypot(*offsets.T) > 1e-6)]
    return Pose(float(plan[0, 0]), float(plan[0, 1]), math.atan2(dy, dx))


class Scene:
    """A robot's errand in a building, from which worlds are made.

    Args:
        robot: Its footprint says how much room it needs.
        grid: The building; None is open floor.
        places: (N, 2) x y in m that the robot is to visit.
        plan: (N, 2) or (N, 3) that it is to follow, in place of `places`.
        start: Where it stands. By default that is the start of the plan. Without one it is the
            origin, if the robot has room there and can reach a place from it; else the first
            place that has room; else the roomiest spot on the map.
        seed: Of where boxes and people are put.

    Raises:
        InputError: No start is given, and the robot fits nowhere on the map.
    """

    def __init__(
        self,
        robot: Robot,
        grid: OccupancyGrid | None = None,
        places: ArrayLike = (),
        plan: Array | None = None,
        start: Pose | None = None,
        seed: int = 0,
    ) -> None:
        self._guard, self._grid, self._plan = robot.guard, grid, plan
        corners = np.reshape(robot.guard.footprint, (-1, 2))
        self._radius = float(np.hypot(*corners.T).max())
        self._half_width = float(np.ptp(corners[:, 1])) / 2
        self._places = np.reshape(places if plan is None else plan[-1, :2], (-1, 2))
        self._random = np.random.default_rng(seed)
        self.start = self._default_start() if start is None else start

    def world(self, settings: SceneSettings) -> World:
        """The map's walls, with the boxes and people that `settings` asks for.

        Raises:
            InputError: There is no room for one of them.
        """
        boxes = [Box(x, y) for x, y in np.reshape(settings.box_at, (-1, 2)).tolist()]
        furniture = [table(x, y) for x, y in np.reshape(settings.table_at, (-1, 2)).tolist()]
        boxes += [each for parts in furniture for each in parts if isinstance(each, Box)]
        for kind, make in FURNITURE.items():
            for _ in range(getattr(settings, kind)):
                spot = self._random_spot(make(0.0, 0.0, 0.0)[0].reach, boxes, (), kind)
                furniture.append(make(*spot, self._random.uniform(0, math.pi)))
                boxes += [each for each in furniture[-1] if isinstance(each, Box)]
        for number in range(settings.boxes):
            box = self.random_box(boxes)
            if lifetime := settings.box_lifetime:
                first = lifetime * (number + 1) / settings.boxes  # so that they take turns
                box = PassingBox(box, first, lifetime, partial(self._another_box, boxes))
            boxes.append(box)
        people = [self.random_person(manner) for manner in islice(cycle(MANNERS), settings.people)]
        legs = [each for parts in furniture for each in parts[1:]]
        return World(Walls(grid=self._grid), [*boxes, *legs, *people])

    def random_box(self, others: Iterable[Obstacle] = (), robot: Sequence[float] = ()) -> Box:
        """A box on the robot's way that, with `others`, cuts off none of its places.

        It keeps clear of the start, the places and the x y of `robot`.

        Raises:
            InputError: There is no room for one.
        """
        spot = self._random_spot(BOX_RADIUS, others, robot, "boxes")
        return Box(*spot, yaw=self._random.uniform(0, math.pi / 2))

    def _random_spot(
        self, radius: float, others: Iterable[Obstacle], robot: Sequence[float], what: str
    ) -> tuple[float, float]:
        clear = np.vstack([self.start[:2], self._places, np.reshape(robot, (-1, 2))])
        discs = [(each.x, each.y, each.reach) for each in others if isinstance(each, Box)]
        floor, points = self._floor, np.concatenate(self._ways)
        regions = floor.regions(clear, discs) if floor else np.ones(len(clear), np.intp)
        for _ in range(ATTEMPTS):
            at = self._random.choice(points) + self._random.uniform(-BOX_SCATTER, BOX_SCATTER, 2)
            if np.hypot(*(clear - at).T).min() < self._radius + radius + STANDING_ROOM:
                continue
            if any(math.dist(at, disc[:2]) < radius + disc[2] for disc in discs):
                continue
            if floor and floor.room(at) < BOX_SIZE / 2:
                continue
            if not floor or _as_joined(regions, floor.regions(clear, [*discs, (*at, radius)])):
                return float(at[0]), float(at[1])
        raise InputError(f"there is no room for more than {len(discs)} {what} on the robot's way")

    def random_person(self, manner: Manner = Manner.YIELDS) -> Person:
        """Someone who walks to and fro on a stretch of the robot's way.

        At either end they leave the way, if there is room to, and stand for a while.

        Raises:
            InputError: All of the way is too near the robot's start.
        """
        for _ in range(ATTEMPTS):
            way = self._ways[self._random.integers(len(self._ways))]
            way = way[:: self._random.choice((-1, 1))]
            count = round(self._random.uniform(*WALK_LENGTHS) / SPACING)
            path = way[self._random.integers(max(len(way) - count, 0) + 1) :][:count]
            path = np.vstack([self._step_aside(path[0])[::-1], path, self._step_aside(path[-1])])
            if math.dist(path[0], self.start[:2]) > self._radius + STANDING_ROOM and len(way) > 1:
                speed, rest = self._random.uniform(*WALKING_SPEEDS), self._random.uniform(*RESTS)
                return Person(path, speed, manner, rest)
        raise InputError("the robot's way is too short for people to walk on")

    def _step_aside(self, point: Array) -> Array:
        """(N, 2) from `point` to the nearest spot that is out of the robot's way; N may be 0."""
        spots, path = self._spots_aside, None
        if len(spots):
            path = search(self._costmap, point, spots[np.hypot(*(spots - point).T).argmin()])
        return np.empty((0, 2)) if path is None else path

    @cached_property
    def _spots_aside(self) -> Array:
        way, room = np.concatenate(self._ways), self._radius + PERSON_RADIUS + STANDING_ROOM
        if self._floor is None:
            spots = way + self._random.normal(0.0, room, way.shape)
        else:
            spots = self._floor.places(self._radius, joined_to=self.start[:2])
        return spots[np.isinf(cKDTree(way).query(spots, distance_upper_bound=room)[0])]

    @cached_property
    def _costmap(self) -> Costmap:
        return Costmap(self._guard, StaticLayer(self._grid))

    def _another_box(self, boxes: list[Box], old: Box, robot: complex) -> Box:
        try:
            return self.random_box(
                (box for box in boxes if box is not old), (robot.real, robot.imag)
            )
        except InputError:
            return old

    @cached_property
    def _floor(self) -> Floor | None:
        return Floor(self._grid, self._half_width + PASSING_ROOM) if self._grid else None

    @cached_property
    def _ways(self) -> list[Array]:
        """The plan, or the ways between the places, or else between some random ones."""
        start = np.array([self.start[:2]])
        if self._plan is not None:
            return [resample(np.vstack([start, self._plan[:, :2]]))]
        places = self._places if len(self._places) else self._random_places()
        legs = pairwise(np.vstack([start, places[:MAX_WAYS], places[:1]]))
        ways = [search(self._costmap, *ends) for ends in legs if math.dist(*ends) > SPACING]
        return [resample(way) for way in ways if way is not None] or [start]

    def _random_places(self) -> Array:
        if self._floor is None:
            offsets = self._random.uniform(-OPEN_FLOOR_REACH, OPEN_FLOOR_REACH, (WANDERINGS, 2))
            return offsets + self.start[:2]
        places = self._floor.places(self._radius, joined_to=self.start[:2])
        return self._random.choice(places, WANDERINGS) if len(places) else places

    def _default_start(self) -> Pose:
        if self._plan is not None:
            return start_pose(self._plan)
        if self._floor is None:
            return Pose()
        origin, *places = self._floor.regions(np.vstack([(0.0, 0.0), self._places]))
        joined = origin and (not places or origin in places)
        if joined and self._floor.room((0.0, 0.0)) > self._radius + self._guard.obstacle_margin:
            return Pose()
        roomy = self._places[self._floor.room(self._places) > self._radius]
        spots = roomy if len(roomy) else self._floor.places(self._radius)
        if not len(spots):
            raise InputError("the robot has room to turn nowhere on the map; give it a start")
        return Pose(*spots[0].tolist())


def _as_joined(before: NDArray[np.intp], after: NDArray[np.intp]) -> bool:
    """Whether points that shared a region still do."""
    return bool(((before[:, None] == before) == (after[:, None] == after)).all())
