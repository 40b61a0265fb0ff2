"""What the sensors have seen, and have not seen go. The guard and the planner both read it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array, Mask, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.perception.beams import SAME_RANGE, Beams, Indices
from kernel_sarsa_nav.perception.tracker import PeopleTracker

MAX_MARKS = 6000  # the newest are kept: some 200 m of wall
MAX_RADIUS, SETTLED_RADIUS = 0.25, 0.05  # m
NEAR, NEAR_CELL, FAR_CELL = 3.0, 0.01, 0.05  # m; each cell keeps its newest mark
DEPTH_CELL, LAYER = 0.02, 0.15  # m; likewise for marks made in depth, and over their heights
SAME_PLANE = 0.06  # m between the heights of two level lasers that clear each other's marks
LONGEST_STEP = 0.2  # m that a mover may come nearer between two scans
PASSES = 2  # scans that must pass through a mark, as one may miss a dark or thin thing

# The rows of what is known of each mark. SEEN_AT is the pose's uncertainty at the time.
FACTS = 9
SERIAL, SEEN_AT, PASSED, MOVING, HEIGHT, IN_DEPTH, OWNER, OVERHANG, WAS_FAR = range(FACTS)


class ObstacleMemory:
    """Marks in `odom`, the newest first. Beams clear them, and time alone never does.

    A mark is a disc at some height, which grows by the uncertainty that the pose has gained since
    it was seen, unless `perception.pinning` undoes that.
    A level laser clears only what level lasers have marked at its own height.
    The marks of someone who walks last for one tick, and their track stands for them after that.
    What other sensors mark of a body goes with its legs, as `perception.overhangs` describes.

    Attributes:
        points: The marks' centres, in m.
        serials: A number for each that no other has had, and that is higher for a newer one.
        people: Tracks what the level lasers show.
        scans: Those of the level lasers, since `begin_tick`.
    """

    def __init__(self) -> None:
        self.points: Points = np.empty(0, complex)
        self._columns, self.people = np.empty((FACTS, 0)), PeopleTracker()
        self._last_serial = self._last_of_earlier_ticks = 0
        self.scans: list[Beams] = []

    @property
    def serials(self) -> Array:
        """See the class."""
        return self._columns[SERIAL]

    @property
    def moving(self) -> Mask:
        """Which marks had just moved into free space when the laser last measured them."""
        return self._columns[MOVING] > 0

    @property
    def heights(self) -> Array:
        """Above the floor, in m. A drop has 0."""
        return self._columns[HEIGHT]

    @property
    def from_depth(self) -> Mask:
        """Which marks were not made by a level laser."""
        return self._columns[IN_DEPTH] > 0

    @property
    def owners(self) -> Array:
        """The number of the track that each mark belongs to, or 0."""
        return self._columns[OWNER]

    @property
    def overhangs(self) -> Array:
        """In m, as `perception.overhangs` describes them; inf for a mark that has none."""
        return self._columns[OVERHANG]

    @property
    def fresh(self) -> Mask:
        """Which marks have been made since `begin_tick`."""
        return self.serials > self._last_of_earlier_ticks

    @property
    def of_walkers(self) -> Mask:
        """Which marks are those of someone who walks."""
        walking, owners = np.zeros(len(self.points), bool), self.owners
        if walkers := self.people.walkers:
            owned = owners.nonzero()[0]
            walking[owned] = (owners[owned, None] == walkers).any(axis=1)
        return walking

    def begin_tick(self) -> None:
        """Call this before a tick's readings, so that no sensor clears another's newest marks."""
        self._last_of_earlier_ticks, self.scans = self._last_serial, []
        if (trail := self.of_walkers).any():
            self.keep(~trail)
        self.people.begin_tick(self.owners)

    def radii(self, uncertainty: float) -> Array:
        """In m, now that the pose has that `uncertainty`."""
        return np.minimum(uncertainty - self._columns[SEEN_AT], MAX_RADIUS)

    def sizes(self, uncertainty: float) -> Array:
        """The `radii` to keep clear of. A mark made in depth is small again once it was far away.

        As the robot drives up to a thing it sees it anew, so old marks need no room for the drift.
        """
        most = np.where(self._columns[WAS_FAR], SETTLED_RADIUS, np.inf)
        return np.minimum(self.radii(uncertainty), most)

    def correct_old_marks(self, drift: Pose, growth: float, uncertainty: float) -> None:
        """Move those that have grown by a `drift` in `odom`, and take back so much `growth`, in m.

        None shrinks below `SETTLED_RADIUS`. A drop is too grave to be left to the map.
        """
        seen_at, settled = self._columns[SEEN_AT], uncertainty - SETTLED_RADIUS
        old = (seen_at <= settled) & (self.heights > 0)
        self.points[old] = drift.points_to_parent(self.points[old])
        seen_at[old] = np.minimum(seen_at[old] + growth, settled)

    def keep(self, kept: Mask | Indices) -> None:
        """Forget all marks but those."""
        kept = kept.nonzero()[0] if kept.dtype == bool else kept
        self.points, self._columns = self.points.take(kept), self._columns.take(kept, axis=1)

    def clear(
        self,
        beams: Beams,
        ranges: Array,
        uncertainty: float,
        blind_within: float,
        unread: float,
        height: float,
    ) -> None:
        """Drop the marks that a scan shows anew, or has passed through often enough.

        Args:
            beams: The scan.
            ranges: How far each beam is known to be free: 0 if it tells nothing, NaN if unread.
            uncertainty: The pose's.
            blind_within: A thing nearer than this, in m, may give no echo, so no echo is no pass.
            unread: The share of a pass that a beam without a reading counts for.
            height: The laser's, in m.
        """
        self.scans.append(beams)
        numbers, expected = beams.project(self.points)
        in_plane = (np.abs(self.heights - height) < SAME_PLANE) & ~(self.from_depth | self.fresh)
        in_view = in_plane & (numbers > -0.5) & (numbers < len(ranges) - 0.5)
        left = numbers.astype(np.intp)
        one, other = ranges.take(left, mode="clip"), ranges.take(left + 1, mode="clip")
        seen, tolerance = np.fmin(one, other), SAME_RANGE + self.radii(uncertainty)
        measurable = expected > beams.range_min
        again = in_view & measurable & (np.abs(seen - expected) <= tolerance)
        passed = np.minimum(one, other) > expected + tolerance
        passes, moving = self._columns[PASSED], self._columns[MOVING]
        blind = blind_within + np.where(moving, LONGEST_STEP, SAME_RANGE)
        passed &= (expected > blind) | np.isfinite(one + other)
        passes += in_view & passed & (expected < beams.range_max - SAME_RANGE)
        if unread:
            silent = np.isnan(one + other) & ~(seen < expected) & measurable
            passes += unread * (in_view & silent & (expected < beams.range_max))
        moving *= ~in_plane | (in_view & (expected < beams.range_min + LONGEST_STEP))
        self.keep(~again & (passes < PASSES - 1e-9))

    def pass_through(self, marks: Indices, passes: Array, supported: Mask) -> None:
        """Count `passes` against those marks. A `supported` one starts anew, unless that is inf."""
        counts = np.where(supported & (passes < np.inf), 0.0, self._columns[PASSED, marks] + passes)
        self._columns[PASSED, marks] = counts
        if (counts >= PASSES - 1e-9).any():
            self.keep(self._columns[PASSED] < PASSES - 1e-9)

    def mark(
        self, points: Points, moving: Mask, uncertainty: float, height: float, owners: ArrayLike = 0
    ) -> None:
        """Add a level laser's marks, seen from a robot whose pose had that `uncertainty`.

        `owners` are the numbers of the tracks that they belong to.
        """
        facts = {SEEN_AT: uncertainty, MOVING: moving, HEIGHT: height, OWNER: owners}
        self._add(points, {OVERHANG: np.inf, **facts})

    def mark_in_depth(
        self, points: Points, heights: Array, uncertainties: Array, overhangs: Array
    ) -> None:
        """Add another sensor's. A mark with less than the pose's uncertainty begins as a disc."""
        facts = {SEEN_AT: uncertainties, HEIGHT: heights, OVERHANG: overhangs}
        self._add(points, {IN_DEPTH: 1.0, **facts})

    def thin_out(self, robot: complex) -> None:
        """Keep the newest mark of each cell, and note which are far from the `robot`."""
        near, depth = np.abs(self.points - robot) < NEAR, self.from_depth
        self._columns[WAS_FAR, depth & ~near] = 1.0
        widths = np.where(near, np.where(depth, DEPTH_CELL, NEAR_CELL), FAR_CELL)
        cells, layers = np.rint(self.points / widths), np.ceil(self.heights / LAYER) % 32
        keys = (cells.real * 2**22 + cells.imag) * 128 + layers * 4 + depth * 2 + near
        # A robot that stands for long must not forget what is beside its tail.
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        self.keep(firsts[near[firsts] | (np.arange(len(firsts)) < MAX_MARKS)])

    def _add(self, points: Points, facts: Mapping[int, Any]) -> None:
        columns = np.zeros((FACTS, len(points)))
        self._last_serial += len(points)
        columns[SERIAL] = self._last_serial - np.arange(len(points))
        for row, values in facts.items():
            columns[row] = values
        self.points = np.concatenate([points, self.points])
        self._columns = np.concatenate([columns, self._columns], axis=1)
