"""Short moves that get a hemmed-in robot to where it can turn. Each is a `Route` of its own."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import LEAST_TOLERANCE
from kernel_sarsa_nav.planning.polyline import SPACING, arc_lengths, direction

LEAST_MOVE = 0.3  # m; the follower takes anything much shorter as done
SPARE_ROOM = 0.08  # m beyond the margin at a place to turn, as the robot stops only roughly there
LONGEST_ADVANCE = 6.0  # m
ADVANCE_ANGLES = (0.0, 0.1, -0.1, 0.25, -0.25, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5)  # rad
ADVANCE_COST = 0.5  # m that one radian of turning first is worth


def trail_behind(trail: Trail, pose: Pose) -> Array:
    """(n, 3) poses from `pose` back along the trail, as far as each lies behind the one before."""
    poses = [pose]
    for earlier in trail.poses().tolist():
        x, y = poses[-1].to_local(*earlier[:2])
        if math.hypot(x, y) < SPACING * 0.9:
            continue
        if x > -abs(y) / 2:  # it turned on the spot here
            break
        poses.append(Pose(*earlier))
    return np.array(poses)


def straight_behind(pose: Pose) -> Array:
    """(n, 3) poses from `pose` straight back, for a robot with a sensor that looks there."""
    return np.array(
        [pose.stepped(-back, 0.0, 0.0) for back in np.arange(0, LONGEST_ADVANCE, SPACING)]
    )


def back_out(costmap: Costmap, trail: Array, speed: float, to_turn: bool) -> Route | None:
    """Reverse along (n, 3) poses at `speed` m/s; None if it may not, or it would not help.

    It goes as far as the first place with room for a turn if `to_turn`, and else a short step.
    """
    # The robot was there a moment ago, or sees it, so only what now overlaps the trail closes it.
    clear = np.logical_and.accumulate(costmap.clearances(trail) > 0)
    ends = clear & (arc_lengths(trail) >= LEAST_MOVE)
    if to_turn:
        room = costmap.turning_room(trail[:, :2])
        ends &= room > min(SPARE_ROOM, max(room[ends].max(initial=0.0) - SPARE_ROOM / 4, 0.0))
    if speed == 0 or not ends.any():
        return None
    points = trail[: ends.argmax() + 1, :2]
    return Route(points, np.full(len(points), LEAST_TOLERANCE), np.full(len(points), speed), True)


def advance_to_turn(costmap: Costmap, pose: Pose) -> Route | None:
    """Drive straight to the nearest place ahead with room for a turn; None if there is none."""
    needed, distances = costmap.needed_from(pose), np.arange(0.0, LONGEST_ADVANCE, SPACING)
    best, least = None, math.inf
    for angle in ADVANCE_ANGLES:
        yaw = pose.yaw + angle
        if costmap.turning_clearance(pose, yaw) < needed:
            continue
        points = pose[:2] + distances[:, None] * direction(yaw)
        clearances = costmap.clearances(np.column_stack([points, np.full(len(points), yaw)]))
        ends = np.logical_and.accumulate(clearances >= needed) & (distances >= LEAST_MOVE)
        ends &= costmap.turning_room(points) > SPARE_ROOM / 2
        cost = distances[ends.argmax()] + ADVANCE_COST * abs(angle)
        if ends.any() and cost < least:
            best, least = points[: ends.argmax() + 1], cost
    return None if best is None else Route(best, np.full(len(best), LEAST_TOLERANCE))
