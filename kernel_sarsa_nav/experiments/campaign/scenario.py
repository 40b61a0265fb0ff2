"""What one run of the campaign is given: a base, a plan, surroundings and faults, from a seed."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_pairs
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.experiments.campaign.faults import FREEZES, InjectedFault, Kind
from kernel_sarsa_nav.simulation.walls import Points, Walls

FOR_EVER = 10**6  # ticks
WALLED_EVERY = 4  # seeds; a tick with a laser costs five times as much as one without
SPACING = 0.05  # m between the points of a plan
ROOM = (0.7, 1.0)  # m from a plan to what leaves the way free, even for a turn
CORRIDOR = (0.55, 0.7)  # the same beside a straight plan that is driven from its start
IN_THE_WAY = (0.37, 0.42)  # m from a plan to a leg that is passed, but hit in a turn
USUAL_SPEED = 0.4  # m/s, by which faults are spread over a run
TIGHT = TrackingSettings(xy_goal_tolerance=0.02, yaw_goal_tolerance=math.radians(2))


@dataclass(frozen=True, eq=False)
class Scenario:
    """Everything about a run but the policy."""

    seed: int
    shape: str
    plans: tuple[Array, ...]  # a second is given to a restarted follower after the first arrival
    start: Pose
    robot: Robot  # its file, which is all that the navigator is told
    response: BaseResponse  # how the base really answers
    faults: tuple[InjectedFault, ...]
    period: int  # ticks after which the plan is sent again and again; 0 for never
    localiser: bool  # whether the pose is off by 2 cm and 1°, drawn anew each second
    walls: Walls | None  # None for open floor and no laser
    way_is_free: bool  # of the walls and posts
    one_pose: bool = True  # the navigator gets only the pose on the map, and no map → odom

    @property
    def kinds(self) -> set[Kind]:
        """The kinds of its faults."""
        return {fault.kind for fault in self.faults}

    @property
    def faults_clear(self) -> bool:
        """Whether every fault that has to stop the robot ends."""
        return {fault.kind for fault in self.faults if fault.ticks == FOR_EVER} <= {Kind.NO_TWIST}

    @property
    def must_arrive(self) -> bool:
        """Whether the way is free and the faults clear."""
        return self.way_is_free and self.faults_clear


def scenario(seed: int) -> Scenario:
    """A plan of a few metres with one to four faults, which often overlap."""
    random, walled = Random(f"campaign {seed}"), seed % WALLED_EVERY == 0
    shape = random.choice(list(SHAPES))
    points = SHAPES[shape](random)
    if random.random() < 0.5:
        points = points.conj()
    straight = shape == "straight"
    heading = 0.0 if straight or random.random() < 0.8 else random.uniform(-math.pi, math.pi)
    way = _dense([0, *points])
    sequel = points[-1] + _dense([0, 0.8]) if straight and random.random() < 0.5 else None

    place = Pose(random.uniform(-50, 50), random.uniform(-50, 50), random.uniform(-3.14, 3.14))
    plans = [_placed(each, place) for each in (points, sequel) if each is not None]
    way_is_free = not walled or random.random() < 0.8
    if random.random() < 0.3 or not way_is_free:
        plans[0] = np.column_stack([plans[0], np.full(len(points), random.uniform(-3.14, 3.14))])
    response = _response(random)
    guard = replace(Robot().guard, require_scan=walled)
    walls = None
    if walled:
        way = way if sequel is None else np.append(way, sequel)
        narrow = straight and not response.pivot_offset
        walls = _walls(random, way, CORRIDOR if narrow else ROOM, way_is_free, place)
    run = Scenario(
        seed=seed,
        shape=shape,
        plans=tuple(plans),
        start=place.compose(Pose(yaw=heading)),
        robot=Robot(guard=guard),
        response=response,
        faults=_faults(random, round(len(way) * SPACING / USUAL_SPEED / TICK) + 10, walled),
        period=random.choice((0, 0, 0, 1, 10, 10)),
        localiser=random.random() < 0.3,
        walls=walls,
        way_is_free=way_is_free,
        one_pose=seed // WALLED_EVERY % 2 == 0,
    )
    if not run.localiser and random.random() < 0.1:  # its error alone would exceed these
        return replace(run, robot=replace(run.robot, tracking=TIGHT))
    return run


def _dense(corners: list[complex]) -> Points:
    arcs = np.append(0.0, np.abs(np.diff(corners)).cumsum())
    samples = np.union1d(np.arange(0.0, arcs[-1], SPACING), arcs)
    return np.interp(samples, arcs, np.array(corners, dtype=complex))


def _arc(start: complex, radius: float, angle: float) -> list[complex]:
    angles = np.linspace(0.0, angle, math.ceil(angle * radius / SPACING) + 1)
    return list(start + 1j * radius * (1 - np.exp(1j * angles)))


def _u_turn(random: Random) -> Points:
    bend = _arc(0.8, random.uniform(0.08, 0.3), math.pi)
    return np.array([0, *bend, bend[-1] - 0.6])


def _loop(random: Random) -> Points:
    side = random.uniform(0.6, 0.9)
    return side * np.array([0, 1, 1 + 1j, 1j, random.choice((0, 0.5j))])


# Each begins at the origin, along the x axis.
SHAPES: dict[str, Callable[[Random], Points]] = {
    "straight": lambda random: _dense([0, random.uniform(1.2, 2.5)]),
    "point": lambda random: np.array([cmath.rect(random.uniform(0.1, 2), random.uniform(0, 2))]),
    "corner": lambda random: np.array([0, 1, 1 + cmath.rect(0.9, random.uniform(0.3, 2))]),
    "arc": lambda random: np.array([0, *_arc(0.4, random.uniform(0.6, 1.2), 1.5)]),
    "cusp": lambda random: np.array([0, 1, 1, random.uniform(0.2, 0.5)], dtype=complex),
    "u-turn": _u_turn,
    "circle": lambda random: np.array([0, *_arc(0.3, random.uniform(0.17, 0.35), math.tau), 0.6]),
    "loop": _loop,
}


def _placed(points: Points, place: Pose) -> Array:
    points = complex(place.x, place.y) + points * cmath.rect(1.0, place.yaw)
    return as_pairs(points)


def _response(random: Random) -> BaseResponse:
    """Half of the bases have one awkward trait that the robot file does not mention."""
    usual = BaseResponse()
    awkward = (
        replace(usual, delay=0.3, lag=0.2),
        replace(
            usual, linear_gain=random.uniform(0.85, 1.1), angular_gain=random.uniform(0.8, 1.1)
        ),
        replace(usual, deadband=0.05),
        replace(usual, turn_deadband=random.uniform(0.15, 0.3)),
        replace(usual, pivot_offset=random.uniform(0.03, 0.1)),
    )
    return random.choice(awkward) if random.random() < 0.5 else usual


def _walls(
    random: Random, way: Points, room: tuple[float, float], free: bool, place: Pose
) -> Walls:
    """A room round `way`, and thin legs beside it. Unless `free`, one hinders the last turn."""
    aside, ahead = random.uniform(*room), random.uniform(*ROOM)
    left, right = way.real.min() - ahead, way.real.max() + ahead
    low, high = 1j * (way.imag.min() - aside), 1j * (way.imag.max() + aside)
    corners = _placed(np.array([left + low, right + low, right + high, left + high]), place)
    beside = [
        way[random.randrange(len(way))] + cmath.rect(aside + 0.02, random.uniform(0, math.tau))
        for _ in range(12)
    ]
    legs = [leg for leg in beside if np.abs(way - leg).min() > aside and abs(leg - way[-1]) > ahead]
    if not free:
        along = cmath.rect(1.0, cmath.phase(way[-1] - way[-2]))
        leg = way[-1] + along * complex(random.uniform(-0.25, 0), random.uniform(*IN_THE_WAY))
        legs += [leg] if abs(leg) > ROOM[0] else []
    posts = np.column_stack([_placed(np.array(legs), place), np.full(len(legs), 0.0125)])
    return Walls(np.hstack([corners, np.roll(corners, -1, axis=0)]), posts)


def _faults(random: Random, ticks: int, walled: bool) -> tuple[InjectedFault, ...]:
    """Each further fault begins during the last one, half of the time."""
    faults: list[InjectedFault] = []
    for _ in range(random.choice((1, 2, 2, 3, 4))):
        tick = random.randint(1, ticks + 10)
        if faults and random.random() < 0.5:
            tick = faults[-1].tick + random.randint(0, min(faults[-1].ticks, 15))
        faults.append(_fault(random, tick, walled))
    return tuple(faults)


def _fault(random: Random, tick: int, walled: bool) -> InjectedFault:
    choice, uniform, side = random.choice, random.uniform, random.choice((-1, 1))
    brief = random.randint(1, 20)
    ticks = random.choices((brief, brief + 20, 120, FOR_EVER), (72, 14, 2, 12))[0]
    anywhere = [
        (Kind.DROPOUT, ticks, 0.0),
        (Kind.PAUSE, 1, uniform(0.1, 3.0)),
        (Kind.DELAY, 2 * brief, uniform(0.1, 0.2 if walled else 0.5)),
        (Kind.GARBAGE, brief, choice((math.nan, math.inf))),
        (Kind.TIME_JUMP, 1, side * 10 ** uniform(0, 9)),
        (Kind.GLITCH, random.randint(1, 5), side * 10 ** uniform(0, 2)),
        (Kind.NO_TWIST, choice((brief, FOR_EVER)), 0.0),
        (Kind.STALL, min(ticks, 120), 0.0),
        (Kind.FOLLOWER_RESTART, brief + 3, 0.0),
        (Kind.CONTROLLER_RESTART, brief + 10, 0.0),
        *((kind, ticks, choice((0.0, 1e-4, 0.005))) for kind in Kind if kind in FREEZES),
    ]
    among_walls = [
        (Kind.LASER_SILENT, ticks, 0.0),
        (Kind.LASER_STUCK, ticks, 0.0),
        *((Kind.LASER_BLIND, ticks, value) for value in (0.0, -math.inf, 0.03, math.nan)),
        (Kind.STRAYS, 2 * brief, uniform(0.2, 0.8)),
        *((Kind.LEG, max(ticks, 20), gap) for gap in (-0.05, 0.002, uniform(0.1, 0.3), 0.6, 1.0)),
    ]
    on_open_floor = [
        (Kind.PUSH, 1, side * choice((0.1, 0.3, 0.6, 1.5))),
        (Kind.SPIN, 1, side * uniform(0.2, math.pi)),
    ]
    kind, ticks, size = choice(anywhere + (among_walls if walled else on_open_floor))
    return InjectedFault(kind, tick, ticks, size)
