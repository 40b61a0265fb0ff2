"""What the laser has seen, and has not seen go. The guard and the planner both read it."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask, Points
from kernel_sarsa_nav.perception.beams import SAME_RANGE, Beams, Indices

MAX_MARKS = 6000  # the newest are kept: some 200 m of wall
MAX_RADIUS = 0.25  # m
NEAR, NEAR_CELL, FAR_CELL = 3.0, 0.01, 0.05  # m; each cell keeps its newest mark
THINNING_PERIOD = 10  # scans
PASSES = 2  # scans that must pass through a mark, as one may miss a dark or thin thing


class ObstacleMemory:
    """Marks in `odom`, the newest first. Beams clear them, and time alone never does.

    A mark is a disc, which grows by the uncertainty that the pose has gained since it was seen.

    Attributes:
        points: The marks' centres, in m.
        serials: A number for each that no other has had, and that is higher for a newer one.
        fresh: How many the last scan has added.
    """

    def __init__(self) -> None:
        self.points: Points = np.empty(0, complex)
        self._columns = np.empty((4, 0))  # serial, the pose's uncertainty then, passes, moving
        self._next_serial = self._scans = self.fresh = 0

    @property
    def serials(self) -> Array:
        """See the class."""
        return self._columns[0]

    @property
    def moving(self) -> Mask:
        """Which marks had just moved into free space when the laser last measured them."""
        return self._columns[3] > 0

    def radii(self, uncertainty: float) -> Array:
        """In m, now that the pose has that `uncertainty`."""
        return np.minimum(uncertainty - self._columns[1], MAX_RADIUS)

    def keep(self, kept: Mask | Indices) -> None:
        """Forget all marks but those."""
        kept = kept.nonzero()[0] if kept.dtype == bool else kept
        self.points, self._columns = self.points.take(kept), self._columns.take(kept, axis=1)

    def clear(
        self, beams: Beams, ranges: Array, uncertainty: float, blind_within: float, unread: float
    ) -> None:
        """Drop the marks that a scan shows anew, or has passed through often enough.

        Args:
            beams: The scan.
            ranges: How far each beam is known to be free: 0 if it tells nothing, NaN if unread.
            uncertainty: The pose's.
            blind_within: A thing nearer than this, in m, may give no echo, so no echo is no pass.
            unread: The share of a pass that a beam without a reading counts for.
        """
        numbers, expected = beams.project(self.points)
        in_view = (numbers > -0.5) & (numbers < len(ranges) - 0.5)
        left = numbers.astype(np.intp)
        one, other = ranges.take(left, mode="clip"), ranges.take(left + 1, mode="clip")
        seen, tolerance = np.fmin(one, other), SAME_RANGE + self.radii(uncertainty)
        measurable = expected > beams.range_min
        again = in_view & measurable & (np.abs(seen - expected) <= tolerance)
        passed = np.minimum(one, other) > expected + tolerance
        passed &= (expected > blind_within + SAME_RANGE) | np.isfinite(one + other)
        passes, moving = self._columns[2:]
        passes += in_view & passed & (expected < beams.range_max - SAME_RANGE)
        if unread:
            silent = np.isnan(one + other) & ~(seen < expected) & measurable
            passes += unread * (in_view & silent & (expected < beams.range_max))
        moving *= in_view & (expected < beams.range_min + 4 * SAME_RANGE)
        self.keep(~again & (passes < PASSES - 1e-9))

    def mark(self, points: Points, moving: Mask, uncertainty: float, robot: complex) -> None:
        """Add a scan's marks, seen from a robot at `robot` whose pose had that `uncertainty`."""
        columns = np.zeros((4, len(points)))
        self._next_serial, self.fresh = self._next_serial + len(points), len(points)
        columns[0] = self._next_serial - np.arange(len(points))
        columns[1], columns[3] = uncertainty, moving
        self.points = np.concatenate([points, self.points])
        self._columns = np.concatenate([columns, self._columns], axis=1)
        self._scans += 1
        if self._scans % THINNING_PERIOD == 0:
            near = np.abs(self.points - robot) < NEAR
            cells = np.rint(self.points / np.where(near, NEAR_CELL, FAR_CELL))
            firsts = np.unique(cells.real * 2**26 + cells.imag * 2 + near, return_index=True)[1]
            # A robot that stands for long must not forget what is beside its tail.
            firsts = np.sort(firsts)
            self.keep(firsts[near[firsts] | (np.arange(len(firsts)) < MAX_MARKS)])
