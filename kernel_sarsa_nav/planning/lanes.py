"""Ways to drive beside a course for a while: shifted sideways, as far as the walls allow."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex, as_pairs
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import NOISE, Course
from kernel_sarsa_nav.planning.polyline import SPACING, with_headings
from kernel_sarsa_nav.planning.situation import Situation

OFFSETS = np.array([0.0, -0.45, 0.45, -0.9, 0.9, -1.3, 1.3, -1.8, 1.8])  # m to the left
SPARE = 0.06  # m from a wall, beyond the guard's margin
SLOPE = 0.55  # m sideways in a metre, where a lane narrows or ends
CRUISE = 0.85  # share of the top speed at which a change of lane can be driven
SHORTEST_CHANGE = 0.7  # m
STEEPEST_START = 1.1  # rad from the course; at more, the robot has to turn on the spot first
INSIDE_OF_BEND = 0.5  # share of a bend's radius by which a lane may cut it
ROUNDING = 2.5  # points over which a lane's corners are smoothed


def lanes(course: Course, now: Situation, limits: Limits, length: float) -> Points:
    """(lanes, n) points from the robot, abreast of the course's next n, on which they all end.

    Each keeps to its lane for `length` m if there is room. They may still collide. There are none
    if the robot faces away from the course, or is at its end.
    """
    pose, costmap = now.pose, now.costmap
    last = course.after(course.index, length + OFFSETS.max() / SLOPE)
    poses, arcs = course.poses[course.index : last + 1], course.arcs[course.index : last + 1]
    centres, ahead, arcs = as_complex(poses[:, :2]), np.exp(1j * poses[:, 2]), arcs - arcs[0]
    askew = math.remainder(pose.yaw - poses[0, 2], math.tau)
    if abs(askew) > STEEPEST_START or arcs[-1] < SHORTEST_CHANGE:
        return np.empty((0, len(poses)), complex)

    room = _room_beside(centres, ahead, costmap)
    room[:, -round(2 * ROUNDING) - 2 :] = 0.0
    # room(s) = min over s′ of room(s′) + SLOPE · |s − s′|
    room = np.minimum.accumulate(room - SLOPE * arcs, axis=1) + SLOPE * arcs
    room = np.minimum.accumulate((room + SLOPE * arcs)[:, ::-1], axis=1)[:, ::-1] - SLOPE * arcs
    kept = gaussian_filter1d(OFFSETS[:, None].clip(-room[1], room[0]), ROUNDING, mode="nearest")

    start = (complex(pose.x, pose.y) - centres[0]) / ahead[0]
    cruise = CRUISE * limits.max_linear_velocity
    bend = now.turn_rate / max(now.speed, cruise) - np.angle(ahead[1] / ahead[0]) / SPACING
    shifts = kept[:, min(round(length / 2 / SPACING), len(arcs) // 2), None] - start.imag
    slope, jerk = math.tan(askew), limits.max_angular_acceleration / cruise**2
    lengths = _change_lengths(shifts, slope, bend, jerk, arcs[-1])
    # A quintic Hermite curve takes the robot's offset, slope and bend over into the lane's.
    u = np.minimum(arcs / lengths, 1.0)
    by_offset, by_slope, by_bend = (1 - u) ** 3 * np.array(
        [1 + 3 * u + 6 * u**2, u + 3 * u**2, u**2 / 2]
    )
    left = kept * (1 - by_offset) + slope * lengths * by_slope + bend * lengths**2 * by_bend
    return np.asarray(centres + ahead * (1j * left + start * by_offset))


def fitted_lane(way: Points, course: Course, costmap: Costmap) -> Course | None:
    """The course by one of its `lanes`, if that has the margin, or as much as the course has."""
    poses, count = with_headings(as_pairs(way)), len(way)
    path = course.spliced(course.index, poses, course.index + count - 1, costmap)
    needed = np.minimum(course.clearances[course.index :][:count] - NOISE, costmap.margin)
    needed[:5] = np.minimum(needed[:5], path.clearances[0] - NOISE)  # it may begin with less
    allowed = np.isfinite(costmap.static.costs(poses[:, :2])).all()
    return path if allowed and (path.clearances[:count] >= needed).all() else None


def _change_lengths(shifts: Array, slope: float, bend: float, jerk: float, most: float) -> Array:
    """(lanes, 1) m of the shortest changes whose bend alters by at most `jerk` /m² at the ends."""
    tried = np.linspace(SHORTEST_CHANGE, most, 30)
    first = 60 * shifts - 36 * slope * tried - 9 * bend * tried**2
    last = 60 * shifts - 24 * slope * tried - 3 * bend * tried**2
    gentle = np.maximum(np.abs(first), np.abs(last)) <= jerk * tried**3
    return np.where(gentle, tried, most).min(axis=1, keepdims=True)


def _room_beside(centres: Points, ahead: Points, costmap: Costmap) -> Array:
    """(2, n) m by which the robot could be to the left and to the right of each point."""
    widest = OFFSETS.max() + costmap.needed_width + SPARE
    middle = (centres[0] + centres[-1]) / 2
    near = costmap.within(middle, float(np.abs(centres - middle).max()) + widest)
    local = (near - centres[::2, None]) * ahead[::2, None].conj()
    across = np.where(np.abs(local.real) < 1.5 * SPACING, local.imag, np.nan)
    sides = [np.min(side * across, 1, initial=widest, where=side * across > 0) for side in (1, -1)]
    room = np.repeat(sides, 2, axis=1)[:, : len(centres)] - costmap.needed_width - SPARE
    bends = np.append(np.angle(ahead[1:] / ahead[:-1]), 0.0) / SPACING
    room = np.minimum(room, INSIDE_OF_BEND / np.maximum([bends, -bends], 1e-6))
    body = 2 * round(costmap.footprint.radius / SPACING) + 1
    return np.asarray(minimum_filter1d(room.clip(0.0), body, mode="nearest"))
