"""From a pose to a place: search for a path, fit the footprint to it, and check the result."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.planning.budget import PER_CHECK, PER_CHECKED_POSE
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.curves import LEAST_MOVE, SPARE_ROOM, arcs_to_room, headings_from
from kernel_sarsa_nav.planning.places import Destination, check_place, fitting_yaws
from kernel_sarsa_nav.planning.polyline import arc_lengths, resample
from kernel_sarsa_nav.planning.search import NoRouteError, search, search_nearest
from kernel_sarsa_nav.planning.smoother import smooth

ATTEMPTS = 4  # paths tried, each avoiding the places where the footprint did not fit those before
ARCS = 3  # into a tight place, that are tried
LONGEST_PASSAGE = 20.0  # m too narrow to turn in, along which it looks for room
END_ZONE = 0.5  # m of a path that the pose at its end decides
STEERABLE = 1.2  # rad; a path that sets off farther from the heading begins with a turn on the spot


class FittedPath(NamedTuple):
    """A path that the footprint fits."""

    poses: Array  # (n, 3), each facing along it
    can_set_off: bool  # false if the robot has no room to turn onto it


def find_way(
    costmap: Costmap,
    start: Pose,
    end: Destination,
    familiar: Array | None = None,
    nearby: bool = False,
    centred: bool = True,
) -> FittedPath:
    """The cheapest path that the footprint fits, and from whose end the robot can leave again.

    Args:
        costmap: What is in the way.
        start: The robot's pose in the map frame. With a yaw of NaN, it may face any way.
        end: Where it is to go.
        familiar: (k, 2) points of a path to prefer.
        nearby: Look only within a few metres of the two ends.
        centred: Keep to the middle of the room, rather than near the straight line.

    Raises:
        NoRouteError: There is none.
        OverBudgetError: The costmap's budget does not cover the work.
    """
    check_place(costmap, end, suggest=False)
    path_to = partial(_path_to, costmap, start, familiar=familiar, nearby=nearby, centred=centred)
    if end.passing or costmap.turning_room(np.array([end[:2]]))[0] > 0:
        return path_to(end)
    best, error = None, NoRouteError("the robot could not leave the goal again")
    for path in _paths_into(costmap, end, path_to):
        if isinstance(path, NoRouteError):
            error = path
            continue
        # Backing out needs the trail, which a restart loses. So driving on is better.
        parked, backs_out = Pose(*path.poses[-1].tolist()), _can_back_out(costmap, path.poses)
        if end.yaw is not None:
            parked = parked._replace(yaw=end.yaw)
        if (backs_out and end.yaw is not None) or way_on(costmap, parked) is not None:
            return path
        best = best or (path if backs_out else None)
    if best is None:
        raise error
    return best


def way_on(costmap: Costmap, pose: Pose) -> Array | None:
    """(n, 3) poses forwards to where the robot can turn: an arc, or on along a narrow passage."""
    needed = costmap.needed_from(pose)
    arc = next(arcs_to_room(costmap, pose, headings_from(costmap, pose, needed), needed), None)
    ahead = np.array([pose.stepped(step, 0.0, 0.0) for step in (END_ZONE / 2, END_ZONE)])
    if arc is not None or costmap.clearances(ahead).min() < needed:
        return arc

    def has_room(points: Array) -> Array:
        return np.asarray(costmap.turning_room(points) > SPARE_ROOM)

    behind = np.array(pose.to_parent(-END_ZONE, 0.0))
    points = search_nearest(costmap, np.array(pose[:2]), has_room, LONGEST_PASSAGE, [behind])
    path = None if points is None else fit(costmap, points, pose, Destination(*points[-1].tolist()))
    return path.poses if isinstance(path, FittedPath) and path.can_set_off else None


def _paths_into(
    costmap: Costmap, end: Destination, path_to: Callable[[Destination], FittedPath]
) -> Iterator[FittedPath | NoRouteError]:
    """To a place with no room to turn: as it comes, and then by each arc that leads there."""
    try:
        yield path_to(end)
    except NoRouteError as error:
        yield error
    place, margin = Pose(end.x, end.y, end.yaw or 0.0), costmap.margin
    turns = fitting_yaws(costmap, end) if end.yaw is None else headings_from(costmap, place, margin)
    for arc in itertools.islice(arcs_to_room(costmap, place, turns, margin, backwards=True), ARCS):
        try:
            lead = path_to(Destination(*arc[-1].tolist())._replace(passing=True))
        except NoRouteError:
            return
        yield FittedPath(np.vstack([lead.poses[:-1], arc[::-1]]), lead.can_set_off)


def _can_back_out(costmap: Costmap, poses: Array) -> bool:
    """Whether it may reverse along (n, 3) poses to where it can turn, or is there already."""
    arcs = arc_lengths(poses[::-1])
    near = poses[::-1][arcs <= costmap.reverse_reach - LEAST_MOVE, :2]
    return bool(arcs[-1] < LEAST_MOVE or (costmap.turning_room(near) > 0).any())


def _path_to(
    costmap: Costmap,
    start: Pose,
    end: Destination,
    familiar: Array | None,
    nearby: bool,
    centred: bool,
) -> FittedPath:
    closed: list[Array] = []
    reason = "no way to the goal is wide enough for the robot"
    for _ in range(ATTEMPTS):
        points = search(costmap, np.array(start[:2]), np.array(end[:2]), closed, familiar, nearby)
        if points is None:
            break
        fitted = fit(costmap, points, start, end, centred)
        if isinstance(fitted, FittedPath):
            return fitted
        if math.dist(fitted, end[:2]) < END_ZONE / 2:
            raise NoRouteError("the robot has no room to turn into its place at the goal")
        reason = f"the robot does not fit through the gap at ({fitted[0]:.2f}, {fitted[1]:.2f})"
        closed.append(fitted)
    raise NoRouteError(reason)


def fit(
    costmap: Costmap, points: Array, start: Pose, end: Destination, centred: bool = True
) -> FittedPath | Array:
    """Smooth (n, 2) points into a path, or else give the (2,) place where the robot sticks."""
    points = resample(points)
    reach = min(len(points) - 1, 5)
    leaving, arriving = _bearing(points[0], points[reach]), _bearing(points[-1 - reach], points[-1])
    if math.isnan(start.yaw):
        start = start._replace(yaw=_nearest_fitting_yaw(costmap, Destination(*start[:2]), leaving))
    start_yaws = [start.yaw, None] if abs(wrap_angle(leaving - start.yaw)) < STEERABLE else [None]
    needed_at_start = costmap.needed_from(start)
    outcome: FittedPath | Array | None = None
    for end_yaw, start_yaw in itertools.product(_end_yaws(costmap, end, arriving), start_yaws):
        poses = smooth(costmap, points, start_yaw, end_yaw, centred)
        costmap.budget.spend(PER_CHECK + PER_CHECKED_POSE * len(poses))
        last = poses[-1] if end.yaw is None else np.array([end.x, end.y, end.yaw])
        spare = costmap.swept_clearances(np.vstack([poses, last]))[:-1]
        leaves = arc_lengths(poses) < END_ZONE
        spare -= np.where(leaves, needed_at_start, costmap.margin)
        spare[~np.isfinite(costmap.static.costs(poses[:, :2])) & ~leaves] = -math.inf
        worst = int(spare.argmin())
        if spare[worst] >= 0 and costmap.turning_clearance(start, poses[0, 2]) >= needed_at_start:
            return FittedPath(poses, can_set_off=True)
        if spare[~leaves].min(initial=0.0) >= 0 and spare[-1] >= 0:
            outcome = FittedPath(poses, can_set_off=False)
        elif outcome is None:
            outcome = poses[np.where(leaves & ~leaves[-1], np.inf, spare).argmin(), :2]
            if min(math.dist(outcome, start[:2]), math.dist(outcome, end[:2])) > 3 * END_ZONE:
                break  # other headings at the ends would not help
    assert outcome is not None
    return outcome


def _end_yaws(costmap: Costmap, end: Destination, arriving: float) -> list[float | None]:
    """The headings to try to arrive with, best first. None is whichever comes naturally."""
    if end.passing:
        return [end.yaw, None]
    if costmap.turning_room(np.array([end[:2]]))[0] > 0:
        return [None]
    if end.yaw is None:
        return [None, _nearest_fitting_yaw(costmap, end, arriving)]
    return [end.yaw, None]


def _nearest_fitting_yaw(costmap: Costmap, place: Destination, wanted: float) -> float:
    yaws = fitting_yaws(costmap, place)
    return min(yaws, key=lambda yaw: abs(wrap_angle(yaw - wanted)), default=wanted)


def _bearing(start: Array, end: Array) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
