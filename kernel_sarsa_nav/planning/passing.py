"""Planning in time: which lane to take and how fast, among people who keep their velocity.

Every lane is tried at every pace. A pair costs, in seconds,

    its delay + its extra length / top speed + Σ over people, max over time of weight · nearness²,

and the cheapest that the footprint fits is driven until the next choice.
"""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.people import BODY_RADIUS, People
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.lanes import OFFSETS, fitted_lane, lanes
from kernel_sarsa_nav.planning.situation import Situation

PERIOD = 0.3  # s between two choices
STEP, HORIZON = 0.4, 6.0  # s
TIMES = np.arange(STEP, HORIZON + STEP / 2, STEP)
WEIGHTS = np.interp(TIMES, (1.5, HORIZON), (1.0, 0.35))  # a far prediction is less sure
# The share of the top speed at first, the seconds for which that holds, and the share after them.
PACES = np.array(
    [
        (1.0, 0.0, 1.0),
        (0.65, 2.4, 1.0),
        (0.65, HORIZON, 1.0),
        (0.35, 2.4, 1.0),
        (0.35, HORIZON, 1.0),
        (0.8, 2.8, 0.0),
        (0.0, 1.6, 1.0),
        (0.0, 3.2, 1.0),
        (0.0, HORIZON, 1.0),
    ]
)
BERTH = 0.5  # m between a body and the circle round the robot, beyond which nearness is 0
NEARNESS, NEAREST = 28.0, 0.75  # s/m², and the m at which nearness stops growing
BEHIND, AHEAD = STEP / 2, 0.6  # s of their walk that count as theirs, so that it passes behind
STANDING_WEIGHT = 0.1  # the course already goes round someone who stands
IMPATIENCE = 5.0  # s without progress that halve the weight of people
CHANGE, HARMLESS = 0.2, 0.1  # s that another route must gain, and that are not worth a look
WRONG_SIDE, OTHER_SIDE = 0.7, 1.0  # s for the side that people do not expect, and for dithering
DRIFT = 0.12  # m/s
ONCOMING = 0.8  # rad from straight towards it
LEANING = 0.4  # m beside the course, a metre ahead of it, at which it has chosen a side
MOST_PEOPLE, MOST_CHECKS = 10, 3  # the nearest to its way; lanes whose fit one choice checks
ON_COURSE, AT_GOAL = 0.15, 0.3  # m


class Passing:
    """Turns each course into the route to drive just now.

    Attributes:
        awaited: Where the person is for whom it stands, in m; None while it drives.
    """

    def __init__(self, robot: Robot, final_yaw: float | None) -> None:
        self._robot, self._final_yaw, self._top = robot, final_yaw, robot.limits.max_linear_velocity
        self._course: Course | None = None
        self._path: Course | None = None  # the course, or a lane of it
        self._share, self._next_choice = 1.0, -math.inf
        self._made: tuple[Course, float, OccupancyGrid | None, Route] | None = None
        self.awaited: complex | None = None

    def route(self, course: Course, now: Situation, stalled: float) -> Route | None:
        """The same object until it changes, and None to stand. Call this every tick.

        `stalled` is the seconds for which the robot has made no progress.
        """
        if course is not self._course or self._path is None:
            in_a_lane = self._path is not self._course and course.advance(now.pose) > ON_COURSE
            self._course, self._next_choice = course, -math.inf
            self._path = None if in_a_lane else course
        elif self._path is not course:
            self._path.advance(now.pose)
        if now.time >= self._next_choice:
            self._next_choice = now.time + PERIOD - 1e-6
            self._choose(course, now, 1 / (1 + stalled / IMPATIENCE))
        assert self._path is not None
        if not self._share:
            self._made = None  # the follower drops it, and must not be sent its old start again
        return self._route_along(self._path, now) if self._share else None

    def restart(self) -> None:
        """The robot has been given something else to do, so the next route is a new one."""
        self._course = self._path = self._made = self.awaited = None

    def _choose(self, course: Course, now: Situation, weight: float) -> None:
        path, share = self._path or course, self._share
        usable = self._path is course or (
            path is not course and not len(path.inspect(now.costmap, 3.0)[0])
        )
        self._path, self._share, self.awaited = path if usable else course, 1.0, None
        if usable and (not now.people.walking.any() or path.remaining < AT_GOAL):
            return
        distances, way = self._distances(self._path, now), _ahead(self._path, self._top * HORIZON)
        people = _met(_steadied(now.people, course), way, now)
        risks = weight * _risks(way[None], distances, people, now)[0]
        if usable and risks[0].sum() < HARMLESS:
            return

        delays = (distances[0, -1] - distances[:, -1]) / self._top
        delays += CHANGE / 2 * (PACES[:, 0] != share)
        costs = delays + risks.sum(axis=1) + (self._path.remaining - course.remaining) / self._top
        ways = lanes(course, now, self._robot.limits, self._top * HORIZON)
        if len(ways):
            own = self._lane_costs(ways, course, people.only(risks[0] > 0), now)[:, None] + delays
            own += weight * _risks(ways, distances, people, now).sum(axis=2)
            for lane in own.min(axis=1).argsort()[:MOST_CHECKS].tolist():
                if usable and own[lane].min() >= costs.min():
                    break
                if fitted := fitted_lane(ways[lane], course, now.costmap):
                    self._path, costs = fitted, own[lane]
                    break
        self._share = float(PACES[costs.argmin(), 0]) if len(people.positions) else 1.0
        if not self._share:
            self.awaited = complex(people.positions[risks[0].argmax()])

    def _lane_costs(self, ways: Points, course: Course, met: People, now: Situation) -> Array:
        """(lanes,) s for their length, for the side that nobody expects, and for dithering."""
        abreast = course.arcs[course.index + ways.shape[1] - 1] - course.arcs[course.index]
        extra = (np.abs(np.diff(ways)).sum(axis=1) - abreast) / self._top
        on_course = Pose(*course.poses[course.index])
        towards = -met.moved(on_course.inverse()).velocities
        oncoming = (np.abs(np.angle(towards[met.walking])) < ONCOMING).any()
        wrong = OFFSETS < 0 if self._robot.tracking.keep_left else OFFSETS > 0
        leaning = clamp(on_course.to_local(*now.pose.to_parent(1.0, 0.0))[1] / LEANING, -1.0, 1.0)
        dithering = np.maximum(-np.sign(OFFSETS) * leaning, 0.0)
        return np.asarray(extra + CHANGE + WRONG_SIDE * oncoming * wrong + OTHER_SIDE * dithering)

    def _distances(self, path: Course, now: Situation) -> Array:
        """(paces, times) m that the robot will have driven."""
        limits = self._robot.limits
        askew = abs(math.remainder(now.pose.yaw - path.poses[path.index, 2], math.tau))
        turning = askew / limits.max_angular_velocity if askew > 1.0 else 0.0
        wanted = self._top * np.where(PACES[:, 1:2] + 1e-6 >= TIMES, PACES[:, :1], PACES[:, 2:])
        change = limits.max_linear_acceleration * (TIMES - STEP / 2)
        speeds = (wanted * (turning < TIMES)).clip(now.speed - change, now.speed + change)
        return np.asarray(STEP * speeds.clip(0.0).cumsum(axis=1))

    def _route_along(self, path: Course, now: Situation) -> Route:
        made, mask = self._made, now.costmap.static.speed_mask
        if made is None or made[0] is not path or made[1] != self._share or made[2] is not mask:
            cap = self._share * self._top if self._share < 1 else math.inf
            route = path.route(now.costmap, self._robot, self._final_yaw, cap)
            self._made = made = path, self._share, mask, route
        return made[3]


def _ahead(path: Course, length: float) -> Points:
    return as_complex(path.poses[path.index : path.after(path.index, length) + 1, :2])


def _steadied(people: People, course: Course) -> People:
    """Without the slight drift across the course that is noise, and that would decide the side."""
    ahead = np.exp(1j * course.poses[course.index, 2])
    own = people.velocities / ahead
    along_it = (np.abs(own.imag) < DRIFT) & (np.abs(own.real) > 2 * DRIFT)
    return people._replace(velocities=np.where(along_it, own.real, own) * ahead)


def _met(people: People, way: Points, now: Situation) -> People:
    """Those who will come near to any lane of the `way`, if one of them walks."""
    places = people.positions + TIMES[::2, None] * people.velocities
    nearest = np.abs(places[..., None] - way[::5]).min(axis=(0, 2))
    chosen = nearest < OFFSETS.max() + now.costmap.footprint.radius + BODY_RADIUS + BERTH
    chosen[nearest.argsort()[MOST_PEOPLE:]] = False
    return people.only(chosen) if people.walking[chosen].any() else People()


def _risks(ways: Points, distances: Array, people: People, now: Situation) -> Array:
    """(ways, paces, people) seconds that passing each person so near is worth."""
    arcs = np.abs(np.diff(ways, prepend=ways[:, :1])).cumsum(axis=1)
    robot = np.array([np.interp(distances, *each) for each in zip(arcs, ways, strict=True)])
    speeds, facing = np.abs(people.velocities), np.exp(-1j * np.angle(people.velocities))
    relative = (robot[..., None] - people.positions) * facing - TIMES[:, None] * speeds
    along = relative.real - relative.real.clip(-BEHIND * speeds, AHEAD * speeds)
    berth = now.costmap.footprint.radius + BODY_RADIUS + BERTH
    nearness = (berth - np.sqrt(along**2 + relative.imag**2)).clip(0.0, NEAREST)
    weights = NEARNESS * np.where(people.walking, 1.0, STANDING_WEIGHT)
    return np.asarray(weights * (WEIGHTS[:, None] * nearness**2).max(axis=2))
