"""The marks of the obstacle memory that the map lacks, placed on the map."""

import math

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.marks import MARKING_RANGE, Marks
from kernel_sarsa_nav.planning.polyline import as_complex, as_pairs
from kernel_sarsa_nav.planning.static_layer import StaticLayer

CELL = 0.03  # m; each square of this side is planned round by its newest mark
GLIMPSE = 0.6  # s; a mark that stayed in its place for less is taken for a passer-by's
GLIMPSE_MEMORY = 2.0  # s after which such a mark is no longer planned round
SAME_MARK = 0.1  # m
# A localiser's error moves a return by up to this much: three times 2 cm and 1°, roughly.
POSITION_ERROR = 0.06  # m
HEADING_ERROR = 0.045  # rad


class ObstacleLayer:
    """Each mark is placed when it is first read, so that later drift does not move it.

    It goes when the memory drops it, so the planner avoids nothing that the guard has cleared.

    Attributes:
        marks: A tree of the (k, 2) points in the map frame, in m. It is new after each change.
    """

    def __init__(self) -> None:
        self._newest = -math.inf  # the highest serial that has been read
        self._store(np.empty(0, complex), np.empty((0, 3)))

    def update(
        self, memory: Marks, pose: Pose, time: float, static: StaticLayer, trusted: float = 0.0
    ) -> None:
        """Read the memory.

        Args:
            memory: Its present marks.
            pose: The base's pose in the map frame at the same moment.
            time: The time to give the new marks, in s.
            static: Marks that its walls explain are left out.
            trusted: All marks this near the base, in m, are taken, however old or near a wall.
        """
        local = memory.base.points_to_local(memory.points)
        distances = np.abs(local)
        read = ((memory.serials > self._newest) | (distances < trusted)).nonzero()[0]
        self._newest = memory.serials.max(initial=-math.inf)  # a restarted follower counts anew
        new = pose.points_to_parent(local[read])
        wanted = np.diff(_cells(new), prepend=math.nan) != 0
        wanted &= static.is_floor(as_pairs(new)) & (distances[read] < MARKING_RANGE + 1)
        read, new = read[wanted], new[wanted]
        error = POSITION_ERROR + HEADING_ERROR * distances[read]
        to_wall, _ = static.walls.query(as_pairs(new), distance_upper_bound=error.max(initial=0.0))
        wanted = (to_wall > error) | (distances[read] < trusted)
        read, new = read[wanted], new[wanted]
        if len(new) + self.marks.n == 0:
            return

        serials, first_seen, last_seen = self._columns.T
        # Someone who walks towards the laser hides the marks that they leave behind.
        kept = (last_seen - first_seen >= GLIMPSE) | (time - last_seen < GLIMPSE_MEMORY)
        kept &= np.isin(serials, memory.serials)
        _, before = self.marks.query(as_pairs(new), distance_upper_bound=SAME_MARK)
        times = np.append(first_seen, time)[before], np.full(len(new), time)
        points = np.concatenate([new, as_complex(self.marks.data)[kept]])
        columns = np.vstack([np.column_stack([memory.serials[read], *times]), self._columns[kept]])
        newest = np.unique(_cells(points), return_index=True)[1]
        self._store(points[newest], columns[newest])

    def forget(self, before: float) -> None:
        """Plan without the marks that were last seen before this time, in s."""
        recent = self._columns[:, 2] >= before
        if not recent.all():
            self._store(as_complex(self.marks.data)[recent], self._columns[recent])

    def _store(self, points: Points, columns: Array) -> None:
        """Keep points with their (k, 3) serials, and the times they were first and last seen."""
        self.marks, self._columns = cKDTree(as_pairs(points), balanced_tree=False), columns


def _cells(points: Points) -> Array:
    """Numbers that are equal for points which share a cell."""
    return np.floor(points.real / CELL) * 2**24 + np.floor(points.imag / CELL)
