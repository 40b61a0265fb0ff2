"""What the laser has shown and the map lacks: returns mark it, and beams that pass clear it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint, Points, scan_ranges
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.planning.polyline import as_complex, as_pairs
from kernel_sarsa_nav.planning.static_layer import StaticLayer

MARKING_RANGE = 8.0  # m
CELL = 0.03  # m; each square of this side keeps its newest mark
MAX_MARKS = 20_000  # the newest are kept: 600 m of wall
GLIMPSE = 0.6  # s; a mark that stayed in its place for less is taken for a passer-by's
GLIMPSE_MEMORY = 2.0  # s after which such a mark is dropped unseen
SAME_MARK = 0.1  # m
# A localiser's error moves a return by up to this much: three times 2 cm and 1°, roughly.
POSITION_ERROR = 0.06  # m
HEADING_ERROR = 0.045  # rad


class ObstacleLayer:
    """Marks are points in the map frame, so they need no map and lose nothing to rounding.

    Each scan replaces the marks that it can see. A localiser's error therefore moves an
    obstacle, but does not smear it until it closes a door.

    Attributes:
        marks: A tree of the (k, 2) marked points, in m. It is a new object after each change.
    """

    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint
        self._store(np.empty((0, 2)), np.empty((0, 2)))

    def update(
        self,
        scan: Scan,
        laser: Pose,
        upside_down: bool,
        pose: Pose,
        time: float,
        static: StaticLayer,
        trusted_range: float = 0.0,
    ) -> None:
        """Mark and clear with one scan.

        Args:
            scan: A scan in which no beam measured anything changes nothing.
            laser: The laser's pose in the base frame.
            upside_down: Whether its angles run clockwise.
            pose: The base's pose in the map frame when the scan was taken.
            time: The time to give the new marks, in s.
            static: Returns that its walls explain are not marked.
            trusted_range: Returns this near the base, in m, are marked even so.
        """
        ranges = scan_ranges(scan)
        if ranges is None or len(ranges) == 0 or not math.isfinite(sum(laser)):
            return
        eye, handedness = pose.compose(laser), -1 if upside_down else 1
        beams = np.flatnonzero(ranges < MARKING_RANGE)
        angles = eye.yaw + handedness * (scan.angle_min + scan.angle_increment * beams)
        new = complex(eye.x, eye.y) + ranges[beams] * np.exp(1j * angles)
        # Close by, many beams in a row hit one cell, and the first of them will do.
        new = new[np.diff(_cells(new), prepend=math.nan) != 0]
        new = new[static.is_floor(as_pairs(new))]
        distances = np.abs(new - complex(pose.x, pose.y))
        error = POSITION_ERROR + HEADING_ERROR * distances
        to_wall, _ = static.walls.query(as_pairs(new), distance_upper_bound=error.max(initial=0.0))
        new = new[(to_wall > error) | (distances < trusted_range)]
        new = new[self._footprint.outside(_seen_from(pose, new)) > BODY_PADDING]
        if len(new) + self.marks.n == 0:
            return

        old = as_complex(self.marks.data)
        seen = _seen_from(eye, old)
        kept = ~_in_view(seen.conj() if upside_down else seen, scan, ranges)
        kept &= self._footprint.outside(_seen_from(pose, old)) > -POSITION_ERROR
        # Someone who walks towards the laser hides the marks that they leave behind.
        first_seen, last_seen = self._times.T
        kept &= (last_seen - first_seen >= GLIMPSE) | (time - last_seen < GLIMPSE_MEMORY)
        _, before = self.marks.query(as_pairs(new), distance_upper_bound=SAME_MARK)
        new_times = np.column_stack([np.append(first_seen, time)[before], np.full(len(new), time)])
        points = np.concatenate([new, old[kept]])
        times = np.concatenate([new_times, self._times[kept]])
        newest = np.sort(np.unique(_cells(points), return_index=True)[1])[:MAX_MARKS]
        self._store(as_pairs(points[newest]), times[newest])

    def forget(self, before: float) -> None:
        """Drop the marks that were last seen before this time, in s."""
        recent = self._times[:, 1] >= before
        if not recent.all():
            self._store(self.marks.data[recent], self._times[recent])

    def _store(self, points: Array, times: Array) -> None:
        """Keep (k, 2) points, and the (k, 2) times at which each was first and last seen."""
        self.marks, self._times = cKDTree(points, balanced_tree=False), times


def _cells(points: Points) -> Array:
    """Numbers that are equal for points which share a cell."""
    return np.floor(points.real / CELL) * 2**24 + np.floor(points.imag / CELL)


def _seen_from(pose: Pose, points: Points) -> Points:
    return (points - complex(pose.x, pose.y)) * np.exp(-1j * pose.yaw)


def _in_view(points: Points, scan: Scan, ranges: Array) -> NDArray[np.bool_]:
    """Which points in the laser's frame lie between two beams that both reach them."""
    reach = np.append(np.minimum(ranges, min(scan.range_max, MARKING_RANGE)), math.nan)
    steps = (np.angle(points) - scan.angle_min) / scan.angle_increment
    beams = (steps % (math.tau / abs(scan.angle_increment))).clip(max=len(ranges) - 1).astype(int)
    distances = np.abs(points)
    reached = distances < np.minimum(reach[beams], reach[beams + 1]) + POSITION_ERROR
    return reached & (distances > scan.range_min)
