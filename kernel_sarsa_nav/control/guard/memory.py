"""What the laser has seen near the robot, and has not seen go."""

import numpy as np

from kernel_sarsa_nav.control.guard.sweep import SAME_RANGE, Beams, Mask, Sweep
from kernel_sarsa_nav.core.footprint import Points

CELL = 0.01  # m; of the points in one cell, the newest is kept
RADIUS = 2.0  # m beyond the reach of the checks, at which a point is left behind
MAX_POINTS = 4000
THINNING_PERIOD = 10  # sweeps
PASSES = 2  # sweeps that must pass through a point, as one may miss a dark or thin thing
EMPTY_READING = 0.1  # of such a pass, where a laser reports free space as no reading


class ObstacleMemory:
    """Points in the fixed frame. Time alone removes none, however long they are out of view.

    Args:
        reach: From the base frame to the farthest point that can matter now, in m.
    """

    def __init__(self, reach: float) -> None:
        self._radius = reach + RADIUS
        self.points: Points = np.empty(0, complex)
        self._passes = np.empty(0)
        self._sweeps = 0

    def keep(self, kept: Mask | Beams) -> None:
        """Forget the points but those."""
        self.points, self._passes = self.points[kept], self._passes[kept]

    def update(self, sweep: Sweep, things: Points, body: Mask, gaps_are_free: bool) -> None:
        """Take a sweep, with its `things` and the beams that end on the `body`.

        `gaps_are_free` says that this laser gives no reading where there is nothing in range.
        """
        beams, expected = sweep.project(self.points)
        ranges = np.where(body, 0.0, sweep.ranges)
        in_view = (beams > -0.5) & (beams < len(ranges) - 0.5)
        left = beams.astype(np.intp)
        one, other = ranges.take(left, mode="clip"), ranges.take(left + 1, mode="clip")
        seen = np.fmin(one, other)
        again = in_view & (np.abs(seen - expected) <= SAME_RANGE)  # `things` has it anew
        self._passes += in_view & (np.minimum(one, other) > expected + SAME_RANGE)
        if gaps_are_free:
            unread = np.isnan(one + other) & ~(seen < expected) & (expected > sweep.range_min)
            self._passes += EMPTY_READING * (in_view & unread)
        self.keep(~again & (self._passes < PASSES) & (expected < self._radius))

        self.points = np.concatenate([things, self.points])  # the newest first
        self._passes = np.concatenate([np.zeros(len(things)), self._passes])
        self._sweeps += 1
        if self._sweeps % THINNING_PERIOD == 0:
            self._thin(sweep.base.origin)

    def _thin(self, robot: complex) -> None:
        cells = np.rint(self.points.real / CELL) * 2**20 + np.rint(self.points.imag / CELL)
        kept = np.unique(cells, return_index=True)[1]
        if len(kept) > MAX_POINTS:
            kept = kept[np.argpartition(np.abs(self.points[kept] - robot), MAX_POINTS)[:MAX_POINTS]]
        self.keep(np.sort(kept))
