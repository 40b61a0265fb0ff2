"""Short moves that get a hemmed-in robot to where it can turn, or out of someone's way."""

import cmath
import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, as_complex, as_pairs
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.people import BODY_RADIUS
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import LEAST_TOLERANCE, Course, speed_limits
from kernel_sarsa_nav.planning.curves import (
    LEAST_MOVE,
    SPARE_ROOM,
    arcs_to_room,
    headings_from,
    steps_to_room,
)
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.polyline import SPACING, arc_lengths, interpolate
from kernel_sarsa_nav.planning.route_finder import FittedPath, fit, way_on
from kernel_sarsa_nav.planning.search import search_nearest
from kernel_sarsa_nav.planning.situation import Situation

SEEN_BEHIND = 6.0  # m that it backs up at a time, with a sensor that looks there
LEAST_STEP = 0.15  # m; no more than it must, as someone may have come up behind it unseen
REVERSING_COST = 3.0  # m ahead that it would rather drive than 1 m that it cannot see
LONGEST_WAY_OUT = 1.6  # m from where the map forbids the robot to be
PASSING_ROOM = 0.3  # m from the circle round the robot to the body of someone who goes by
FARTHEST_REFUGE = 12.0  # m
SAME_WAY = 0.05  # share of a move's length
WORTH_A_LOOK, IN_VIEW = 2.5, 0.3  # m away, and rad from straight ahead

NO_WAY_BACK = "the robot has no room to turn, and no way to back out"
FOLLOWED = "the robot has no room to turn, and a person may be behind it"


class Recovery:
    """Each move is a `Route` of its own, or None if there is no such move.

    Args:
        robot: Its guard settings say how it may reverse.
        trail: Where it has driven, in the map frame.
    """

    def __init__(self, robot: Robot, trail: Trail) -> None:
        self._robot, self._trail = robot, trail
        self._refused: list[Route] = []

    def ban_on_backing_out(self, now: Situation) -> str | None:
        """Why the robot may not back out, whatever room there is; None if it may."""
        if not self._robot.guard.max_reverse_velocity:
            return NO_WAY_BACK
        return FOLLOWED if now.followed and not self._robot.looks_back else None

    def note_refusal(self, move: Route) -> None:
        """The guard has held the robot on that move, so another is to be tried first."""
        self._refused.append(move)

    def before_setting_off(self, now: Situation, can_turn: bool, stuck: bool) -> Route | None:
        """To where it can turn onto a course, if it cannot; and if it is `stuck`, a step clear.

        Only a robot that is stuck reverses blind.
        """
        room = [] if can_turn else [self._make_room(now, blind=stuck)]
        return self._first_untried(chain(room, self._steps_clear(now) if stuck else ()))

    def look_at(self, now: Situation, place: complex) -> Route | None:
        """A turn on the spot to face something close by, which may have gone unseen.

        If the guard has refused that, it is a step clear.
        """
        costmap, pose = now.costmap, now.pose
        offset = place - complex(pose.x, pose.y)
        yaw = cmath.phase(offset)
        if abs(offset) > WORTH_A_LOOK or abs(wrap_angle(yaw - pose.yaw)) < IN_VIEW:
            return None
        facing = np.array([pose._replace(yaw=yaw)])
        if not map_allows(costmap, pose, facing):
            return None
        return self._first_untried(chain([Route(facing)], self._steps_clear(now)))

    def way_out(self, now: Situation) -> Route | None:
        """The shortest, from a keep-out zone or a wall of the map that the robot stands in."""
        costmap, pose = now.costmap, now.pose
        solid = costmap.as_it_is_at(pose)
        needed = solid.needed_from(pose)
        turns = headings_from(solid, pose, needed)
        ways = arcs_to_room(costmap, pose, turns, needed, solid=solid)
        ways = (way for way in ways if _length(way) < LONGEST_WAY_OUT and _leaves(costmap, way))
        if (shortest := min(ways, key=len, default=None)) is None:
            return self._back_out(now, to_turn=False, solid=solid)
        return self._exactly_along(costmap, shortest)

    def make_way(self, now: Situation, person: complex, course: Course) -> Route | None:
        """To the nearest place that someone on the `course` can pass, and facing them from there.

        They are expected to come the way that the robot has come, or straight on. If it can get to
        no such place, it only leaves them the place where it stands. Once the guard has refused a
        move, it steps clear first.
        """
        here = complex(now.pose.x, now.pose.y)
        distance, onwards = abs(here - person), (here - person) / (abs(here - person) + 1e-9)
        straight = as_pairs(person + onwards * np.arange(0.0, distance + 4.0, SPACING))
        came = course.poses[: course.after(course.index, distance), :2]
        all_ways = np.vstack([straight, came, self._trail.poses()[:, :2]])
        up_to_it = straight[: math.ceil(distance / SPACING) + 1]
        moves = (self._to_refuge(now, person, way) for way in (all_ways, up_to_it))
        clear = self._steps_clear(now)
        return self._first_untried(chain(clear, moves) if self._refused else chain(moves, clear))

    def _first_untried(self, moves: Iterable[Route | None]) -> Route | None:
        """Once the guard has refused them all there is none, and then they begin anew."""
        for move in filter(None, moves):
            if not any(_alike(move, refused) for refused in self._refused):
                return move
        self._refused.clear()
        return None

    def _to_refuge(self, now: Situation, person: complex, theirs: Array) -> Route | None:
        """To the nearest other place to turn in, which leaves (k, 2) points free to walk on."""
        costmap, pose = now.costmap, now.pose
        tree, aside = cKDTree(theirs), costmap.footprint.radius + BODY_RADIUS + PASSING_ROOM

        def is_refuge(points: Array) -> Array:
            apart = tree.query(points, distance_upper_bound=aside)[0] > aside
            return np.asarray(apart & (costmap.turning_room(points) > SPARE_ROOM))

        points = search_nearest(costmap, np.array(pose[:2]), is_refuge, FARTHEST_REFUGE)
        if points is None or _length(points) < LEAST_MOVE:
            return None
        x, y = points[-1].tolist()
        refuge = Destination(x, y, math.atan2(person.imag - y, person.real - x))
        path = fit(costmap, points, pose, refuge, centred=False)
        if not isinstance(path, FittedPath):
            return None
        if not path.can_set_off:
            back = self._back_out(now, to_turn=True)
            return back or self._make_room(now, blind=False)
        return Course.measured(path.poses, costmap).route(costmap, self._robot, refuge.yaw)

    def _steps_clear(self, now: Situation) -> Iterator[Route | None]:
        """For a robot that is wedged in, best first. Each is worked out only if it is asked for."""
        costmap, pose = now.costmap, now.pose
        if costmap.turning_room(np.array([pose[:2]]))[0] > SPARE_ROOM:
            return
        back = LEAST_STEP if self._robot.guard.max_reverse_velocity else 0.0
        for way, reverse in steps_to_room(costmap, pose, back):
            if _leaves(costmap, way):  # the guard knows whether it may still go back
                yield self._exactly_along(costmap, way, reverse)
        yield self._back_out(now, to_turn=False)
        yield self._make_room(now, blind=True)

    def _make_room(self, now: Situation, blind: bool) -> Route | None:
        """To where it can turn: ahead, or else back if it sees there or may go `blind`."""
        ahead, either_way = way_on(now.costmap, now.pose), blind or self._robot.looks_back
        back = self._back_out(now, to_turn=True) if either_way else None
        if ahead is None or (back and REVERSING_COST * _length(back.poses) < _length(ahead)):
            return back
        return self._exactly_along(now.costmap, ahead)

    def _exactly_along(self, costmap: Costmap, poses: Array, reverse: bool = False) -> Route:
        cap = self._robot.guard.max_reverse_velocity if reverse else math.inf
        limits = speed_limits(poses, costmap, self._robot, cap)
        return Route(poses[:, :2], np.full(len(poses), LEAST_TOLERANCE), limits, reverse)

    def _back_out(
        self, now: Situation, to_turn: bool, solid: Costmap | None = None
    ) -> Route | None:
        if self.ban_on_backing_out(now):
            return None
        costmap, pose = now.costmap, now.pose
        ways = [_trail_behind(costmap, self._trail.poses(costmap.reverse_reach - SPACING), pose)]
        if self._robot.looks_back:
            backs = np.arange(0.0, SEEN_BEHIND, SPACING)
            ways.append(np.array([pose.stepped(-back, 0.0, 0.0) for back in backs]))
        for way in ways:
            # The robot was there a moment ago, or sees it, so only a new overlap closes the way.
            clearances = costmap.clearances(way)
            real = solid.clearances(way) if solid else clearances
            ends = np.logical_and.accumulate(real > min(real[0] - SPACING / 10, 0.0))
            ends &= clearances > 0
            ends &= arc_lengths(way) >= LEAST_STEP
            if to_turn:
                room = costmap.turning_room(way[:, :2])
                ends &= room > min(SPARE_ROOM, max(room[ends].max(initial=0.0) - SPARE_ROOM / 4, 0))
            if ends.any():
                return self._exactly_along(costmap, way[: ends.argmax() + 1], reverse=True)
        return None


def map_allows(costmap: Costmap, pose: Pose, poses: Array) -> bool:
    """Whether the map leaves its margin for a turn onto (n, 3) poses, and at each of them.

    What the map lacks may be left to the guard, which knows best how much room that leaves.
    """
    mapped = costmap.without_marks()
    least = min(mapped.turning_clearance(pose, poses[0, 2]), mapped.clearances(poses).min())
    return bool(least >= mapped.needed_from(pose))


def _alike(one: Route, other: Route) -> bool:
    """A short move that leads a little to one side is another, as it begins with a turn."""
    (start, end), (other_start, other_end) = (as_complex(m.poses[[0, -1]]) for m in (one, other))
    same_way = abs((end - start) - (other_end - other_start)) <= SAME_WAY * abs(end - start)
    return bool(one.reverse == other.reverse and abs(start - other_start) < SPACING and same_way)


def _trail_behind(costmap: Costmap, trail: Array, pose: Pose) -> Array:
    """(n, 3) poses from `pose` back along a `trail`, as far as each lies behind the one before.

    A turn on the spot at the very end, to the heading of a goal, is undone first.
    """
    poses = [pose]
    for earlier in trail.tolist():
        if math.dist(earlier[:2], poses[-1][:2]) < SPACING * 0.9:
            continue
        if len(poses) == 1 and costmap.turning_clearance(pose, earlier[2]) > 0:
            poses = [pose._replace(yaw=earlier[2])]
        x, y = poses[-1].to_local(*earlier[:2])
        if x > -abs(y) / 2:  # it turned on the spot here
            break
        poses.append(Pose(*earlier))
    return np.array(poses)


def _leaves(costmap: Costmap, way: Array) -> bool:
    """Whether the robot's centre, on (n, 3) poses, enters no keep-out zone that it is not in."""
    points = interpolate(way[:, :2], np.full(len(way) - 1, 5))
    kept_out = ~np.isfinite(costmap.static.costs(points)) & costmap.static.is_floor(points)
    return not (kept_out[1:] & ~kept_out[:-1]).any()


def _length(points: Array) -> float:
    return float(arc_lengths(points)[-1])
