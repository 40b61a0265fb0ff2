"""Distances between two sets of marks, which change too often for a tree to be kept."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Points, as_pairs


def in_space(places: Points, heights: Array) -> Array:
    """(n, 3) x, y and height."""
    return np.column_stack([as_pairs(places), heights])


def nearest(targets: Array, points: Array, reach: float) -> tuple[Array, NDArray[np.intp]]:
    """From each row of `points`, the distance to the nearest row of `targets`, and its index.

    Beyond `reach`, those are inf and the number of targets.
    """
    if not (len(targets) and len(points)):
        return np.full(len(points), np.inf), np.full(len(points), len(targets))
    tree = cKDTree(targets, leafsize=32, compact_nodes=False, balanced_tree=False)  # quick to build
    distances, indices = tree.query(points, distance_upper_bound=reach)
    return distances, indices


def to_nearest(targets: Array, points: Array, reach: float) -> Array:
    """The distances of `nearest`."""
    return nearest(targets, points, reach)[0]
