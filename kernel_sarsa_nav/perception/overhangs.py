"""The marks that are made in depth of a body go with the legs that it stands on.

A body sticks out beyond its legs. Once it has left from close by, a camera or a tilting laser may
never see its place empty, but a level laser does. So each such mark keeps its overhang: how far it
was from a level laser's mark, seen from above. It goes when none is that near any more.

Any legs will do, as a person is often recognised too late. Those of a table simply stay.
The top of a box goes with its sides in the same way.
"""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask, as_complex, as_pairs
from kernel_sarsa_nav.perception.beams import Indices
from kernel_sarsa_nav.perception.distances import in_space, nearest, to_nearest
from kernel_sarsa_nav.perception.memory import ObstacleMemory

BODY = 0.4  # m from the nearest leg that shows
DEEP = 0.8  # m from the side of a box, within which what that side hides is part of the box
FLUSH = 0.08  # m from a level laser's mark, within which a return is of the same thing
KNEE = 0.3  # m; a lower mark may be of a bag, and goes only with a body that was right over it
SAME_PLACE = 0.03  # m
SLACK = 0.06  # m by which an overhang may seem to grow as the view changes
SAME_SURFACE = 0.4, 0.08  # m along the floor and in height


def overhangs(returns: Array, to_level: Array, memory: ObstacleMemory) -> Array:
    """Those of (k, 3) returns, in m, given their distances to the level lasers' marks.

    It is inf for one that stands by itself, as a drop or the middle of a table does. A place that
    is marked already keeps a larger one, as it did not need the legs that have come since.
    """
    heights = returns[:, 2]
    reach = np.where(heights > KNEE, BODY, FLUSH)
    if (beyond := (heights > KNEE) & (to_level >= BODY) & (to_level < DEEP)).any():
        for scan in memory.scans:
            reach[beyond & scan.hides(as_complex(returns))] = DEEP
    carried = (to_level < reach) & (heights > 0)
    found = np.where(carried, to_level, np.inf)
    if carried.any():
        old = memory.from_depth
        places = in_space(memory.points[old], memory.heights[old])
        same = nearest(places, returns[carried], SAME_PLACE)[1]
        found[carried] = np.maximum(found[carried], np.append(memory.overhangs[old], 0.0)[same])
    return found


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
        places = in_space(memory.points, memory.heights) / np.repeat(SAME_SURFACE, (2, 1))
        left[left] = np.isinf(to_nearest(places[_furniture(memory) & ~left], places[left], 1.0))
        low = memory.from_depth & (memory.heights > 0) & (memory.heights <= KNEE)
        gone, feet = memory.points[left & (memory.heights > KNEE)], memory.points[low]
        left[low] |= np.isfinite(to_nearest(as_pairs(gone), as_pairs(feet), SAME_PLACE))
    return left


def of_bodies(memory: ObstacleMemory, marks: Indices) -> Mask:
    """Which of those marks go with the legs of someone who is tracked."""
    people = np.array([each.position for each in memory.people.tracks if each.is_person], complex)
    near = (np.abs(memory.points[marks, None] - people) < BODY).any(axis=1)
    return np.asarray(near & np.isfinite(memory.overhangs[marks]))


def _furniture(memory: ObstacleMemory) -> Mask:
    """Which marks stand by themselves, or stick out from something that is not a person."""
    out = memory.from_depth & (memory.overhangs > FLUSH)
    out[out] = ~of_bodies(memory, out.nonzero()[0])
    return out
