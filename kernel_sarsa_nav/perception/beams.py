"""One laser scan as beams from the base frame, and which of its returns are real."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array, Mask, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan

SAME_RANGE = 0.03  # m; noise, and the error of a tick's motion
STEEPEST = 5.0  # depth over width between two returns from one surface
THIN = 0.008  # m; a narrower thing has to be seen twice
THIN_RANGE = 4.0  # m; farther off, so few returns are passed over
LEAST_RETURNS = 3  # in this scan and the last few together, that show a thing to be real
GRAIN, GRAIN_ANGLE = 0.012, 0.008  # m, or rad if that is wider, over which returns are averaged
PATCH, PATCH_ANGLE = 0.08, 0.04  # likewise, for scan matching
NEAR_BEAMS = np.arange(-3, 4)  # how far a thin thing may seem to move between two scans
MOVED = 0.08  # m by which a return must lie inside what was free space
SURE = 0.95  # share of its range within which no echo means free space
MOVER_POINTS = 5  # fewer may be the edge of a thing that stands, placed with an error

Indices = NDArray[np.intp]


def scan_ranges(scan: Scan) -> Array | None:
    """A scan's ranges in m, or None if it is not made of usable numbers.

    As in REP 117, +inf is no echo, −inf is too near to measure, and NaN is no reading. As in
    Nav2, `range_max` itself is no echo. Zero is no reading, whatever `range_min` is.
    """
    try:
        ranges = np.array(scan.ranges, dtype=float)
        finite = math.isfinite(scan.time + scan.angle_min + scan.angle_increment + scan.range_min)
        angles = abs(scan.angle_min) < 100 and 1e-6 < abs(scan.angle_increment) < 7
        usable = finite and angles and scan.range_max > scan.range_min
    except (TypeError, ValueError, OverflowError):
        return None
    if not usable or ranges.ndim != 1 or len(ranges) == 0:
        return None
    ranges[(ranges < max(scan.range_min, 1e-3)) & (ranges > -np.inf)] = np.nan
    ranges[ranges >= scan.range_max * (1 - 1e-6)] = np.inf  # messages round to single precision
    return ranges


@lru_cache(maxsize=4)
def _directions(first: float, step: float, count: int) -> Points:
    return np.exp(1j * (first + step * np.arange(count)))


class Beams:
    """A scan whose `scan_ranges` are `ranges`, from a laser at `laser` in the base frame.

    Attributes:
        origin: The laser's position in the base frame.
        directions: Of the beams, as unit vectors in the base frame.
        step: The angle from one beam to the next, in rad. It is negative if `upside_down`.
        base: Where the base frame was in `odom` when the scan was taken.
    """

    def __init__(self, scan: Scan, ranges: Array, laser: Pose, upside_down: bool = False) -> None:
        sign = -1 if upside_down else 1
        self.step = sign * float(scan.angle_increment)
        first = laser.yaw + sign * float(scan.angle_min)
        self.time, self.ranges, self.origin = float(scan.time), ranges, complex(laser.x, laser.y)
        self.range_min, self.range_max = max(float(scan.range_min), 1e-3), float(scan.range_max)
        self.directions = _directions(first, self.step, len(ranges))
        self.base = Pose()
        self._middle_beam = laser._replace(yaw=first + self.step * (len(ranges) - 1) / 2)

    @property
    def position(self) -> complex:
        """The laser's, in `odom`."""
        return complex(*self.base.to_parent(self.origin.real, self.origin.imag))

    def points(self, beams: Indices) -> Points:
        """The returns of those beams, in the base frame."""
        return self.origin + self.ranges[beams] * self.directions[beams]

    def project(self, points: Points) -> tuple[Array, Array]:
        """The beam numbers, with fractions, and the ranges at which points in `odom` lie."""
        offsets = self.base.compose(self._middle_beam).points_to_local(points)
        bearings = np.arctan2(offsets.imag, offsets.real)
        return bearings / self.step + (len(self.ranges) - 1) / 2, np.abs(offsets)

    def patches(self, nearest: float, split: bool = False) -> Points:
        """The returns beyond `nearest` m from the base frame, averaged for scan matching.

        A patch that spans two surfaces is dropped, or else `split`, which keeps thin things.
        """
        beams = np.isfinite(self.ranges).nonzero()[0]
        points = self.points(beams)
        outside = np.abs(points) > nearest
        points, ranges = points[outside], self.ranges[beams[outside]]
        if len(points) == 0:
            return points
        shares = abs(self.step) * np.minimum(ranges / PATCH, 1 / PATCH_ANGLE)
        starts = np.diff(shares.cumsum().astype(np.intp), prepend=-1) > 0
        if split:
            starts[1:] |= np.abs(np.diff(points)) > PATCH + 2 * abs(self.step) * ranges[1:]
        firsts = starts.nonzero()[0]
        nearest_of, farthest_of = (f.reduceat(ranges, firsts) for f in (np.minimum, np.maximum))
        counts = np.diff(firsts, append=len(points))
        flat = farthest_of - nearest_of < 2 * (PATCH + PATCH_ANGLE * nearest_of)
        if split:  # a lone return of a fine laser may be a ghost
            flat &= (counts > 1) | (abs(self.step) > GRAIN_ANGLE)
        return np.asarray((np.add.reduceat(points, firsts) / counts)[flat], complex)

    def marks(self, wanted: Mask, earlier: Sequence["Beams"]) -> tuple[Points, Indices]:
        """The `wanted` returns that are real, in `odom`, and the beams whose returns are not.

        Returns that adjoin make a surface. One with too few returns, or thinner than `THIN`,
        counts only if `earlier` scans saw it too. A lone return between a near surface and a far
        one comes from a beam that fell on both, and never counts.
        """
        beams = wanted.nonzero()[0]
        if len(beams) == 0:
            return np.empty(0, complex), beams
        ranges, points = self.ranges[beams], self.base.points_to_parent(self.points(beams))
        widths = ranges * abs(self.step)
        starts = np.empty(len(beams), bool)
        steps = np.abs(ranges[1:] - ranges[:-1]) - STEEPEST * widths[1:]
        starts[0], starts[1:] = True, (beams[1:] - beams[:-1] > 1) | (steps > SAME_RANGE)
        surfaces = starts.cumsum() - 1
        sizes = np.bincount(surfaces)
        lacking = np.maximum(LEAST_RETURNS - sizes, np.bincount(surfaces, widths) < THIN)[surfaces]

        strays = (lacking > 0).nonzero()[0]
        if len(strays):
            veiling = (sizes[surfaces[strays]] == 1) & self._between(beams[strays])
            hopeful = ~veiling & (ranges[strays] < THIN_RANGE)
            if hopeful.any():
                sightings = sum(scan._saw(points[strays[hopeful]]).astype(int) for scan in earlier)
                hopeful[hopeful] = sightings >= lacking[strays[hopeful]]
            strays = strays[~hopeful]
            points[strays] = np.nan
        grains = (widths / np.maximum(GRAIN, GRAIN_ANGLE * ranges)).cumsum().astype(np.intp)
        starts[1:] |= grains[1:] != grains[:-1]
        means = np.add.reduceat(points, starts.nonzero()[0]) / np.bincount(starts.cumsum())[1:]
        return np.asarray(means[~np.isnan(means)], complex), beams[strays]

    def saw_free(self, marks: Points) -> Mask:
        """Which of a later scan's marks have moved into space that this scan saw free."""
        moved = self.passes(marks)
        return moved & (np.count_nonzero(moved) >= MOVER_POINTS)

    def passes(self, points: Points) -> Mask:
        """Which points in `odom` lie in free space, with the beams to both sides going by too."""
        beams, ranges = self.project(points)
        nearest = np.rint(beams).astype(np.intp)
        passed = self.ranges.take(nearest, mode="clip") > ranges + MOVED
        passed &= (nearest >= 0) & (nearest < len(self.ranges)) & (ranges < SURE * self.range_max)
        if passed.any():
            free = self.ranges.take(nearest[passed, None] + NEAR_BEAMS, mode="clip").min(axis=1)
            passed[passed] = free > ranges[passed] + MOVED
        return np.asarray(passed)

    def hides(self, points: Points) -> Mask:
        """Which points in `odom` lie behind a return."""
        beams, ranges = self.project(points)
        nearest = np.rint(beams).astype(np.intp)
        in_view = (nearest >= 0) & (nearest < len(self.ranges))
        return np.asarray(in_view & (self.ranges.take(nearest, mode="clip") < ranges))

    def _saw(self, points: Points) -> Mask:
        beams, ranges = self.project(points)
        around = self.ranges.take(np.rint(beams).astype(np.intp)[:, None] + NEAR_BEAMS, mode="clip")
        return np.any(np.abs(around - ranges[:, None]) < SAME_RANGE, axis=1)

    def _between(self, beams: Indices) -> Mask:
        before, own, after = (self.ranges.take(beams + shift, mode="clip") for shift in (-1, 0, 1))
        return (np.minimum(before, after) < own) & (own < np.maximum(before, after))
