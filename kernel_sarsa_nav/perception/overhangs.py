"""Marks made in depth go with the legs that carried them.

A body sticks out beyond its legs. Once it has left from close by, a camera or a tilting laser may
never see its place empty, but a level laser does. So each such mark keeps its overhang: how far it
was from a level laser's mark, seen from above. It goes when none is that near any more.
"""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask
from kernel_sarsa_nav.perception.distances import coordinates, to_nearest
from kernel_sarsa_nav.perception.memory import NEAR, ObstacleMemory

KNEE = 0.3  # m
BODY, FOOT = 0.4, 0.2  # m from the nearest leg that shows, above the knee and below it
SAME_PLACE = 0.04  # m from a mark that stands by itself, within which a return does so too
SLACK = 0.06  # m by which an overhang may seem to grow as the view changes
SAME_SURFACE = 0.4, 0.08  # m along the floor and in height


def overhangs(returns: Array, to_level: Array, memory: ObstacleMemory) -> Array:
    """Those of (k, 3) returns, in m, given their distances to the level lasers' marks.

    It is inf for one that stands by itself, and for a drop.
    """
    heights = returns[:, 2]
    carried = (to_level < np.where(heights > KNEE, BODY, FOOT)) & (heights > 0)
    if carried.any():
        carried[carried] = np.isinf(to_nearest(_standing(memory), returns[carried], SAME_PLACE))
    return np.where(carried, to_level, np.inf)


def left_behind(memory: ObstacleMemory, robot: complex, uncertainty: float) -> Mask:
    """Which marks have lost their legs, given the robot's position and its `uncertainty`.

    Far ones count too: their legs stand for them, and drift would part the two by its return.
    The edge of a table or a pallet that someone stood by is kept, as the rest of it stands.
    """
    left = np.isfinite(memory.overhangs)
    if left.any():
        most = (memory.overhangs + memory.radii(uncertainty))[left] + SLACK
        level, marks = memory.points[~memory.from_depth], memory.points[left]
        lost = to_nearest(coordinates(level), coordinates(marks), most.max()) > most
        left[left] = lost | (np.abs(marks - robot) > NEAR)
    if left.any():
        scale = 1 / np.repeat(SAME_SURFACE, (2, 1))
        bare = coordinates(memory.points[left], memory.heights[left])
        left[left] = np.isinf(to_nearest(scale * _standing(memory), scale * bare, 1.0))
    return left


def _standing(memory: ObstacleMemory) -> Array:
    """(n, 3) marks made in depth that stand by themselves."""
    chosen = memory.from_depth & np.isinf(memory.overhangs)
    return coordinates(memory.points[chosen], memory.heights[chosen])
