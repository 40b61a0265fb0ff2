"""The marks of the obstacle memory that the map lacks, placed on the map."""

import math

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex, as_pairs
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.marks import MARKING_RANGE, Marks
from kernel_sarsa_nav.core.people import BODY_RADIUS
from kernel_sarsa_nav.planning.static_layer import StaticLayer

CELL = 0.03  # m; each square of this side is planned round by its newest mark
CIRCLE = np.exp(2j * np.pi * np.arange(16) / 16)
BODY = (BODY_RADIUS + 0.02) * CIRCLE  # round someone who stands
NO_SERIAL = -1.0
# A localiser's error moves a return by up to this much: three times 2 cm and 1°, roughly.
POSITION_ERROR = 0.06  # m
HEADING_ERROR = 0.045  # rad


class ObstacleLayer:
    """Each mark is placed when it is first read, so that later drift does not move it.

    It goes when the memory drops it, so the planner avoids nothing that the guard has cleared.
    The bodies of people who stand are added to them.

    Attributes:
        marks: A tree of the (k, 2) points in the map frame, in m. It is new after each change.
    """

    def __init__(self) -> None:
        self._newest = -math.inf  # the highest serial that has been read
        self._store(np.empty(0, complex), np.empty((0, 2)))

    def update(
        self, memory: Marks, pose: Pose, time: float, static: StaticLayer, trusted: float = 0.0
    ) -> None:
        """Read the memory.

        Args:
            memory: Its present marks.
            pose: The base's pose in the map frame at the same moment.
            time: The time to give the new marks, in s.
            static: Marks that its walls explain are left out.
            trusted: All marks this near the base, in m, are taken as the guard takes them:
                however old or near a wall, and with their radii.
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
        if (discs := (distances[read] < trusted) & (memory.radii[read] > CELL)).any():
            rims = new[discs, None] + memory.radii[read[discs], None] * CIRCLE
            read, new = np.append(read, read[discs].repeat(len(CIRCLE))), np.append(new, rims)
        people = memory.people_from(pose)
        bodies = (people.positions[~people.walking, None] + BODY).ravel()
        if len(new) + len(bodies) + self.marks.n == 0:
            return

        kept = np.isin(self._columns[:, 0], memory.serials)
        serials = np.append(np.full(len(bodies), NO_SERIAL), memory.serials[read])
        points = np.concatenate([bodies, new, as_complex(self.marks.data)[kept]])
        columns = np.vstack([np.column_stack([serials, 0 * serials + time]), self._columns[kept]])
        newest = np.unique(_cells(points), return_index=True)[1]
        self._store(points[newest], columns[newest])

    def forget(self, before: float) -> None:
        """Plan without the marks that were last seen before this time, in s."""
        recent = self._columns[:, 1] >= before
        if not recent.all():
            self._store(as_complex(self.marks.data)[recent], self._columns[recent])

    def _store(self, points: Points, columns: Array) -> None:
        """Keep points with their (k, 2) serials, and the times at which they were last seen."""
        self.marks, self._columns = cKDTree(as_pairs(points), balanced_tree=False), columns


def _cells(points: Points) -> Array:
    """Numbers that are equal for points which share a cell."""
    return np.floor(points.real / CELL) * 2**24 + np.floor(points.imag / CELL)
