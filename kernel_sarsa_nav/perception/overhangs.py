"""The marks that are made in depth of someone's body go with their legs.

A body sticks out beyond its legs. Once it has left from close by, a camera or a tilting laser may
never see its place empty, but a level laser does. So each such mark keeps its overhang: how far it
was from a level laser's mark, seen from above. It goes when none is that near any more.
"""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask, as_pairs
from kernel_sarsa_nav.perception.distances import in_space, to_nearest
from kernel_sarsa_nav.perception.memory import ObstacleMemory

BODY = 0.4  # m from the nearest leg that shows, and from the middle of a track
FLUSH = 0.08  # m from a level laser's mark, within which a return is of the same thing
KNEE = 0.3  # m; a lower mark may be of a bag, and goes only with a body that was right over it
SAME_PLACE = 0.03  # m
SLACK = 0.06  # m by which an overhang may seem to grow as the view changes
SAME_SURFACE = 0.4, 0.08  # m along the floor and in height


def overhangs(returns: Array, to_level: Array, memory: ObstacleMemory) -> Array:
    """Those of (k, 3) returns, in m, given their distances to the level lasers' marks.

    It is inf for one that stands by itself, as furniture and a drop do, or that did so before.
    """
    heights = returns[:, 2]
    people = np.array([each.position for each in memory.people.tracks if each.may_be_person])
    body = (heights > KNEE) & (to_level < BODY)
    body[body] = to_nearest(as_pairs(people), returns[body, :2], BODY) < BODY
    carried = (body | (to_level < FLUSH)) & (heights > 0)
    if carried.any():
        carried[carried] = np.isinf(to_nearest(_standing(memory), returns[carried], SAME_PLACE))
    return np.where(carried, to_level, np.inf)


def left_behind(memory: ObstacleMemory, uncertainty: float) -> Mask:
    """Which marks have lost their legs, now that the pose has that `uncertainty`.

    The edge of a table or a pallet that someone stood by is kept, as the rest of it stands.
    """
    left = np.isfinite(memory.overhangs)
    if left.any():
        most = (memory.overhangs + memory.radii(uncertainty))[left] + SLACK
        level, marks = memory.points[~memory.from_depth], memory.points[left]
        left[left] = to_nearest(as_pairs(level), as_pairs(marks), most.max()) > most
    if left.any():
        scale = 1 / np.repeat(SAME_SURFACE, (2, 1))
        bare = in_space(memory.points[left], memory.heights[left])
        left[left] = np.isinf(to_nearest(scale * _standing(memory), scale * bare, 1.0))
        low = memory.from_depth & (memory.heights > 0) & (memory.heights <= KNEE)
        gone, feet = memory.points[left & (memory.heights > KNEE)], memory.points[low]
        left[low] |= np.isfinite(to_nearest(as_pairs(gone), as_pairs(feet), SAME_PLACE))
    return left


def _standing(memory: ObstacleMemory) -> Array:
    """(n, 3) marks made in depth that stand by themselves."""
    chosen = memory.from_depth & np.isinf(memory.overhangs)
    return in_space(memory.points[chosen], memory.heights[chosen])
