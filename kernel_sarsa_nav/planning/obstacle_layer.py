"""What the laser has shown and the map lacks: returns mark it, and beams that pass clear it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import Footprint, scan_points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.planning.polyline import in_base_frame, in_map_frame
from kernel_sarsa_nav.planning.static_layer import StaticLayer

MARKING_RANGE = 8.0  # m
CELL = 0.03  # m; each square of this side keeps its newest mark
MAX_MARKS = 20_000  # the newest are kept: 600 m of wall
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
        self._store(np.empty((0, 2)), np.empty(0))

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
        returns = scan_points(scan, laser, upside_down)
        if returns is None:
            return
        # Close by, many beams in a row hit one cell, and the first of them will do.
        returns = returns[np.diff(_cells(returns), prepend=math.nan) != 0]
        returns = self._footprint.without_body(returns[np.hypot(*returns.T) < MARKING_RANGE])
        ranges = np.hypot(*returns.T)
        new = in_map_frame(returns, np.array(pose))
        error = POSITION_ERROR + HEADING_ERROR * ranges
        to_wall, _ = static.walls.query(new, distance_upper_bound=error.max(initial=0.0))
        new = new[static.is_floor(new) & ((to_wall > error) | (ranges < trusted_range))]

        old = self.marks.data
        kept = ~_in_view(in_base_frame(old, np.array(pose.compose(laser))), scan, upside_down)
        kept &= self._footprint.clearance(in_base_frame(old, np.array(pose))) > -POSITION_ERROR
        points = np.concatenate([new, old[kept]])
        times = np.concatenate([np.full(len(new), time), self._times[kept]])
        newest = np.sort(np.unique(_cells(points), return_index=True)[1])[:MAX_MARKS]
        self._store(points[newest], times[newest])

    def forget(self, before: float) -> None:
        """Drop the marks that were last seen before this time, in s."""
        recent = self._times >= before
        if not recent.all():
            self._store(self.marks.data[recent], self._times[recent])

    def _store(self, points: Array, times: Array) -> None:
        self.marks, self._times = cKDTree(points, balanced_tree=False), times


def _cells(points: Array) -> Array:
    """(k,) numbers, equal for (k, 2) points that share a cell."""
    x, y = np.floor(points / CELL).T
    return x * 2**24 + y


def _in_view(points: Array, scan: Scan, upside_down: bool) -> NDArray[np.bool_]:
    """Which (k, 2) points in the laser's frame lie between two beams that both reach them."""
    ranges = np.asarray(scan.ranges, dtype=float)
    if len(ranges) < 2 or scan.angle_increment == 0:
        return np.zeros(len(points), dtype=bool)
    reach = np.where(ranges >= scan.range_min, np.minimum(ranges, scan.range_max), -np.inf)
    bearings = np.arctan2(points[:, 1], points[:, 0]) * (-1 if upside_down else 1)
    beams = (bearings - scan.angle_min) / scan.angle_increment
    beams = (beams % (math.tau / abs(scan.angle_increment))).astype(int)
    between = beams < len(ranges) - 1
    beams = np.where(between, beams, 0)
    distances = np.hypot(*points.T)
    reached = distances < np.minimum(reach[beams], reach[beams + 1]) + POSITION_ERROR
    return between & reached & (distances > scan.range_min) & (distances < MARKING_RANGE)
