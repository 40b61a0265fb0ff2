"""How far a tilting laser has looked over the floor. Between two sweeps, a turn can outrun it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.perception.depth import DEPTH_RANGE
from kernel_sarsa_nav.perception.rays import Rays
from kernel_sarsa_nav.perception.seen_floor import CELL, SeenFloor

GAP = 3  # cells in a row that two scans of one sweep never leave between them


class SweptFloor:
    """The places at which its beams were aimed. What hid any of them is marked, and in the way."""

    def __init__(self) -> None:
        self._aimed_at = SeenFloor()
        self._nearest = DEPTH_RANGE  # m from the base frame; it cannot look at nearer floor

    def add(self, rays: Rays) -> None:
        """Take one scan, once it is placed."""
        directions = rays.points - rays.origin
        places = rays.crossings(directions[directions[:, 2] < 0])
        distances = np.abs(places)
        self._nearest = float(distances.min(initial=self._nearest))
        self._aimed_at.add(rays.base.points_to_parent(places[distances < DEPTH_RANGE]))

    def reach(self, base: Pose) -> Array:
        """(2, 1) m from `base`, in `odom`, to the first floor ahead and behind that is not swept.

        The floor that is too near to look at counts only if that just beyond it has been swept.
        """
        steps = np.arange(self._nearest, DEPTH_RANGE + (GAP + 1) * CELL, CELL)
        swept = self._aimed_at.holds(base.points_to_parent(np.array([steps, -steps], complex)))
        gaps = np.asarray(~sliding_window_view(swept, GAP, axis=1).any(axis=2))
        gaps[:, -1] = True
        first = gaps.argmax(axis=1)
        return np.where(first > 0, steps[first], 0.0)[:, None]
