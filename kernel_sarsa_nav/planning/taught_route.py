"""A route that a user gives, as a course that begins where the robot stands."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.planning.budget import PER_CHECKED_POSE
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.polyline import SPACING, arc_lengths, subdivide, with_headings
from kernel_sarsa_nav.planning.route_finder import find_way

MAX_LENGTH = 50_000.0  # m
ON_ROUTE = 0.4  # m from a route, within which the follower gets onto it unaided
NEAR_ROUTE = 1.0  # m from a later part, within which the robot carries on from there
JOIN_MARGIN = 0.2  # m; an earlier part wins unless it is this much farther away
LAST_STRETCH = 3.0  # m; a robot that stands here is waiting to begin a loop, not ending it


def evenly_spaced(poses: Array) -> Array:
    """(m, 2) points along (n, 2) or (n, 3) poses, without a recording's crowding and jitter.

    Raises:
        InputError: The route is longer than `MAX_LENGTH`.
    """
    given = poses[:, :2].tolist()
    kept = given[:1]
    for point in given[1:-1]:
        if math.dist(point, kept[-1]) >= SPACING / 2:
            kept.append(point)
    points = np.array([*kept, given[-1]])
    if arc_lengths(points)[-1] > MAX_LENGTH:
        raise InputError(f"a route with detours may be at most {MAX_LENGTH / 1000:.0f} km long")
    return subdivide(points)


def taught_course(points: Array, pose: Pose, costmap: Costmap) -> Course:
    """From `pose` onto (n, 2) points: at their start, unless it is beside a later part.

    Raises:
        NoRouteError: The start is some way off, and the map has no route to it.
        OverBudgetError: The costmap's budget does not cover the work.
    """
    costmap.budget.spend(PER_CHECKED_POSE * len(points))
    arcs, distances = arc_lengths(points), np.hypot(*(points - pose[:2]).T)
    first = int(np.argmax(distances <= distances.min() + JOIN_MARGIN))
    first += int(distances[first : first + 5].argmin())
    if distances[first] > NEAR_ROUTE or arcs[-1] - arcs[first] < min(LAST_STRETCH, arcs[-1] / 4):
        first = 0
    poses = with_headings(points[first:], span=2)
    if distances[first] > NEAR_ROUTE:
        x, y, yaw = poses[0]
        approach = find_way(costmap.without_marks(), pose, Destination(x, y, yaw, passing=True))
        poses = np.vstack([approach.poses[:-1], poses])
    elif distances[first] > ON_ROUTE:
        poses = np.vstack(
            [with_headings(subdivide(np.array([pose[:2], points[first]])))[:-1], poses]
        )
    # Nobody has vouched for its clearances, so a pose that is too tight counts as blocked.
    return Course(poses, np.maximum(costmap.clearances(poses), costmap.margin))
