"""Distances between two sets of marks, which change too often for a tree to be kept."""

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Points


def coordinates(places: Points, *heights: Array) -> Array:
    """(n, 2) x and y, or (n, 3) with `heights`."""
    return np.column_stack([places.real, places.imag, *heights])


def to_nearest(targets: Array, points: Array, reach: float) -> Array:
    """From each row of `points` to the nearest row of `targets`; inf beyond `reach`."""
    if not (len(targets) and len(points)):
        return np.full(len(points), np.inf)
    tree = cKDTree(targets, leafsize=32, compact_nodes=False, balanced_tree=False)  # quick to build
    return np.asarray(tree.query(points, distance_upper_bound=reach)[0])
