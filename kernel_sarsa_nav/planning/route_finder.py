"""From a pose to a place: search for a path, fit the footprint to it, and check the result."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.planning.budget import PER_CHECK, PER_CHECKED_POSE
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.places import Destination, check_place, fitting_yaws
from kernel_sarsa_nav.planning.polyline import arc_lengths, resample
from kernel_sarsa_nav.planning.search import NoRouteError, search
from kernel_sarsa_nav.planning.smoother import smooth

ATTEMPTS = 4  # paths tried, each avoiding the places where the footprint did not fit those before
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
    """The cheapest path that the footprint fits.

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
    check_place(costmap, end)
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
