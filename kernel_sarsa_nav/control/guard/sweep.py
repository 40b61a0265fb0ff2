"""One scan, placed where it was taken, and which of its returns are things."""

import cmath
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.control.guard.dead_reckoning import Placement
from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan

SAME_RANGE = 0.03  # m; noise, and the error of a tick's dead reckoning
STEEPEST = 5.0  # depth over width between two returns from one surface
HAIR = 0.002  # m; so near the laser, two strays that coincide would soon be out of its view
THIN = 0.008  # m; a narrower thing has to be seen twice
GRAIN = 0.012  # m; returns are averaged over this width, which takes out most of their noise
NEAR_BEAMS = np.arange(-3, 4)  # how far a thin thing may seem to move between two scans
MOVED = 0.08  # m by which a return must lie inside what was free space
MOVER_POINTS = 5  # fewer may be the edge of a thing that stands, placed with an error

Mask = NDArray[np.bool_]
Beams = NDArray[np.intp]


@lru_cache(maxsize=4)
def _directions(first: float, step: float, count: int) -> Points:
    return np.exp(1j * (first + step * np.arange(count)))


class Sweep:
    """The beams of a scan.

    Args:
        scan: Gives the beams' angles.
        ranges: Its `scan_ranges`.
        laser: The laser's pose in the base frame.
        upside_down: Whether the beams go round the other way.
        base: Where the base frame was when the scan was taken.

    Attributes:
        origin: The laser's position in the base frame.
        directions: Of the beams, as unit vectors in the base frame.
    """

    def __init__(
        self, scan: Scan, ranges: Array, laser: Pose, upside_down: bool, base: Placement
    ) -> None:
        sign = -1 if upside_down else 1
        self._step = sign * float(scan.angle_increment)
        first = laser.yaw + sign * float(scan.angle_min)
        self.ranges, self.origin = ranges, complex(laser.x, laser.y)
        self.directions = _directions(first, self._step, len(ranges))
        self.range_min = float(scan.range_min)
        self._middle = first + self._step * (len(ranges) - 1) / 2
        self.move_to(base)

    def move_to(self, base: Placement) -> None:
        """Take it to have been made with the base frame there."""
        position = base.origin + self.origin * cmath.rect(1.0, base.yaw)
        self.base, self._middle_beam = base, Placement(position, base.yaw + self._middle)

    def points(self, beams: Beams) -> Points:
        """The returns of those beams, in the base frame."""
        return self.origin + self.ranges[beams] * self.directions[beams]

    def project(self, points: Points) -> tuple[Array, Array]:
        """The beam numbers, with fractions, and the ranges at which fixed points would be seen."""
        offsets = self._middle_beam.to_local(points)
        bearings = np.arctan2(offsets.imag, offsets.real)
        return bearings / self._step + (len(self.ranges) - 1) / 2, np.abs(offsets)

    def things(self, wanted: Mask, earlier: Sequence["Sweep"]) -> Points:
        """The `wanted` returns without the strays, in the fixed frame.

        Returns that adjoin make a surface. One that is thinner than `THIN` counts only if an
        `earlier` sweep saw it too, and one thinner than `HAIR` if two did. A lone return between a
        near surface and a far one comes from a beam that fell on both, and never counts.
        """
        beams = wanted.nonzero()[0]
        if len(beams) == 0:
            return np.empty(0, complex)
        ranges, points = self.ranges[beams], self.base.to_parent(self.points(beams))
        widths = ranges * abs(self._step)
        starts = np.empty(len(beams), bool)
        steps = np.abs(ranges[1:] - ranges[:-1]) - STEEPEST * widths[1:]
        starts[0], starts[1:] = True, (beams[1:] - beams[:-1] > 1) | (steps > SAME_RANGE)
        surfaces = starts.cumsum() - 1
        lone = np.bincount(surfaces) == 1
        doubtful = (lone | (np.bincount(surfaces, widths) < THIN))[surfaces].nonzero()[0]

        grains = (widths.cumsum() * (1 / GRAIN)).astype(np.intp)
        starts[1:] |= grains[1:] != grains[:-1]
        if len(doubtful):
            single = lone[surfaces[doubtful]]
            sightings = sum(sweep._saw(points[doubtful]).astype(int) for sweep in earlier)
            stray = sightings < 1 + (single & (widths[doubtful] < HAIR))
            stray |= single & self._between(beams[doubtful])
            points[doubtful[stray]] = np.nan
        means = np.add.reduceat(points, starts.nonzero()[0]) / np.bincount(starts.cumsum())[1:]
        return np.asarray(means[~np.isnan(means)], complex)

    def newcomers(self, things: Points) -> Points:
        """Those of a later sweep's `things` that have moved into space which this one saw free."""
        beams, ranges = self.project(things)
        nearest, count = np.rint(beams).astype(np.intp), len(self.ranges)
        moved = (self.ranges.take(nearest, mode="clip") > ranges + MOVED).nonzero()[0]
        if len(moved) >= MOVER_POINTS:
            nearest = nearest[moved]
            free = self.ranges.take(nearest[:, None] + NEAR_BEAMS, mode="clip").min(axis=1)
            moved = moved[(free > ranges[moved] + MOVED) & (nearest >= 0) & (nearest < count)]
        return things[moved] if len(moved) >= MOVER_POINTS else things[:0]

    def _saw(self, points: Points) -> Mask:
        beams, ranges = self.project(points)
        around = self.ranges.take(np.rint(beams).astype(np.intp)[:, None] + NEAR_BEAMS, mode="clip")
        return np.any(np.abs(around - ranges[:, None]) < SAME_RANGE, axis=1)

    def _between(self, beams: Beams) -> Mask:
        before, own, after = (self.ranges.take(beams + shift, mode="clip") for shift in (-1, 0, 1))
        return (np.minimum(before, after) < own) & (own < np.maximum(before, after))
