"""Distances between two sets of marks, which change too often for a tree to be kept."""

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Points, as_pairs


def in_space(places: Points, heights: Array) -> Array:
    """(n, 3) x, y and height."""
    return np.column_stack([as_pairs(places), heights])


def to_nearest(targets: Array, points: Array, reach: float) -> Array:
    """From each row of `points` to the nearest row of `targets`; inf beyond `reach`."""
    if not (len(targets) and len(points)):
        return np.full(len(points), np.inf)
    tree = cKDTree(targets, leafsize=32, compact_nodes=False, balanced_tree=False)  # quick to build
    return np.asarray(tree.query(points, distance_upper_bound=reach)[0])
