"""How near obstacles are, and what that costs. The search and the smoother share these terms.

A metre of route costs 1 + closeness(gap)² + off_centre(gap)², where the gap is what is left
beside the footprint and the guard's margin, in m.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array

CLOSENESS_AT_MARGIN = 3.0
CLOSENESS_DECAY = 0.1  # m
CENTRING_REACH = 0.9  # m
CENTRING_SLOPE = 0.5  # 1/m


def closeness(gap: Array) -> Array:
    """Steep, and felt within a hand's breadth or two: it keeps the footprint clear."""
    return CLOSENESS_AT_MARGIN * np.exp(-gap / CLOSENESS_DECAY)


def off_centre(gap: Array) -> Array:
    """Gentle, and felt from afar: it draws a route to the middle of a corridor."""
    return CENTRING_SLOPE * np.maximum(CENTRING_REACH - gap, 0.0)


def nearest(obstacles: Sequence[cKDTree], points: Array, reach: float) -> tuple[Array, Array]:
    """For (…, 2) points, the distance to the nearest obstacle point and its x y, in m.

    Where there is none within `reach`, they are inf and the point itself.
    """
    distances, closest = np.full(points.shape[:-1], np.inf), points.copy()
    for tree in obstacles:
        found, index = tree.query(points, distance_upper_bound=reach)
        nearer = found < distances
        distances[nearer], closest[nearer] = found[nearer], tree.data[index[nearer]]
    return distances, closest
