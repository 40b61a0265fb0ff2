"""A plan: a polyline, measured by arc length."""

import math
from bisect import bisect_right

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError

MAX_POSES = 1_000_000
MAX_COORDINATE = 1e9  # m; doubles still resolve a micrometre here
MIN_SPACING = 0.01  # m; closer points are repeats, or the jitter of a standing robot
TURN_BACK = 0.15  # m by which a plan must come back towards the robot to count as a loop
SAME_PLAN = 0.05  # m or rad; a plan sent again may have been through a localiser's transform
CUSP_ANGLE = math.radians(125)  # a sharper turn is driven to its tip, not rounded
CUSP_SPAN = 0.25  # m each side of a point over which its turn is measured


class Plan:
    """(N, 2) points, or (N, 3) poses of which only the last yaw counts. N = 1 is a point goal."""

    def __init__(self, poses: ArrayLike) -> None:
        self.poses = _checked(poses)
        self.final_yaw = float(self.poses[-1, 2]) if self.poses.shape[1] == 3 else None
        # Lists, because a tick reads a few scalars, which NumPy does slowly.
        self._xy = _without_repeats(self.poses[:, :2].tolist())
        self.points: Array = np.array(self._xy)
        self._arcs = np.concatenate([[0.0], np.hypot(*np.diff(self.points, axis=0).T).cumsum()])
        self._s: list[float] = self._arcs.tolist()
        self.length = self._s[-1]
        self._stops = [*self._cusps(), self.length]

    def matches(self, other: "Plan") -> bool:
        same_shape = self.poses.shape == other.poses.shape
        return same_shape and np.allclose(self.poses, other.poses, rtol=0, atol=SAME_PLAN)

    def point_at(self, s: float) -> tuple[float, float]:
        if s >= self.length:
            return self._xy[-1]
        i = self._segment(s)
        (x0, y0), (x1, y1) = self._xy[i], self._xy[i + 1]
        t = (s - self._s[i]) / (self._s[i + 1] - self._s[i])
        return x0 + t * (x1 - x0), y0 + t * (y1 - y0)

    def piece(self, start: float, end: float) -> Array:
        """(k, 2) points of the plan between two arc lengths."""
        inner = self._xy[bisect_right(self._s, start) : bisect_right(self._s, end)]
        return np.array([self.point_at(start), *inner, self.point_at(end)])

    def next_stop(self, s: float) -> float:
        """The arc length of the first cusp after s, or of the end."""
        return self._stops[min(bisect_right(self._stops, s), len(self._stops) - 1)]

    def nearest(self, x: float, y: float, start: float, end: float) -> tuple[float, float]:
        """Arc length and distance of the point nearest to (x, y) between two arc lengths."""
        best, best_distance = start, math.dist(self.point_at(start), (x, y))
        i = self._segment(start)
        while self._s[i] < end:
            along, across = self._relative_to_segment(i, x, y)
            s = min(max(along, start, self._s[i]), end, self._s[i + 1])
            distance = math.hypot(along - s, across)
            if distance < best_distance:
                best, best_distance = s, distance
            i += 1
        return best, best_distance

    def leaves_circle(self, x: float, y: float, radius: float, start: float, end: float) -> float:
        """The first arc length from `start` that is `radius` or more from (x, y), else `end`.

        If the plan turns back inside the circle, it is that of the farthest point instead.
        """
        farthest, farthest_distance = start, math.dist(self.point_at(start), (x, y))
        if farthest_distance >= radius:
            return start
        i = self._segment(start)
        while self._s[i] < end:
            distance = math.dist(self._xy[i + 1], (x, y))
            if distance > farthest_distance:
                farthest, farthest_distance = self._s[i + 1], distance
            elif distance < farthest_distance - TURN_BACK:
                return farthest
            if distance >= radius:
                along, across = self._relative_to_segment(i, x, y)
                return min(along + math.sqrt(max(radius**2 - across**2, 0.0)), end)
            i += 1
        return end

    def project(self, x: float, y: float) -> tuple[Array, Array]:
        """For every segment, the arc length and the distance of its point nearest to (x, y)."""
        offsets = np.array([x, y]) - self.points
        if len(offsets) == 1:
            return self._arcs, np.hypot(*offsets.T)
        steps, lengths = np.diff(self.points, axis=0), np.diff(self._arcs)
        t = np.clip((offsets[:-1] * steps).sum(axis=1) / lengths**2, 0.0, 1.0)
        return self._arcs[:-1] + t * lengths, np.hypot(*(offsets[:-1] - t[:, None] * steps).T)

    def distances(self, points: Array) -> Array:
        """From each of (k, 2) points to the nearest part of the whole plan."""
        return np.array([self.project(x, y)[1].min() for x, y in points[:, :2]])

    def _segment(self, s: float) -> int:
        return bisect_right(self._s, s) - 1

    def _relative_to_segment(self, i: int, x: float, y: float) -> tuple[float, float]:
        """(x, y) as an arc length along, and an offset across, the line through segment i."""
        (x0, y0), (x1, y1) = self._xy[i], self._xy[i + 1]
        length = self._s[i + 1] - self._s[i]
        tx, ty = (x1 - x0) / length, (y1 - y0) / length
        return self._s[i] + (x - x0) * tx + (y - y0) * ty, (y - y0) * tx - (x - x0) * ty

    def _cusps(self) -> list[float]:
        """Arc lengths of the tips: the sharpest point of each reversal."""
        arcs, z = self._arcs, self.points @ np.array([1, 1j])
        incoming = z - np.interp(arcs - CUSP_SPAN, arcs, z)
        outgoing = np.interp(arcs + CUSP_SPAN, arcs, z) - z
        turn = np.abs(np.angle(outgoing * incoming.conj()))
        # Jitter turns sharply too, but gets nowhere.
        turn[np.minimum(np.abs(incoming), np.abs(outgoing)) < CUSP_SPAN / 2] = 0.0
        # Points beside a tip turn as sharply, but the plan passes itself less closely there.
        gap = np.abs(incoming + outgoing)
        tips: list[int] = []
        for i in np.flatnonzero(turn > CUSP_ANGLE).tolist():
            if not tips or arcs[i] - arcs[tips[-1]] > CUSP_SPAN / 2:
                tips.append(i)
            elif gap[i] < gap[tips[-1]]:
                tips[-1] = i
        return [self._s[i] for i in tips]


def _checked(poses: ArrayLike) -> Array:
    wanted = "a plan is (N, 2) x y or (N, 3) x y yaw, with N of 1 or more"
    try:
        array = np.array(poses, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{wanted}; this is not a table of numbers") from error
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) == 0:
        raise InputError(f"{wanted}; this has shape {array.shape}")
    if len(array) > MAX_POSES:
        raise InputError(f"the plan has {len(array):,} poses; the limit is {MAX_POSES:,}")
    usable = (np.abs(array) < MAX_COORDINATE).all(axis=1)
    if not usable.all():
        row = int(np.argmin(usable))
        raise InputError(f"pose {row} of the plan is not finite or is out of range: {array[row]}")
    return array


def _without_repeats(points: list[list[float]]) -> list[tuple[float, float]]:
    kept = [(points[0][0], points[0][1])]
    for x, y in points:
        if math.dist(kept[-1], (x, y)) >= MIN_SPACING:
            kept.append((x, y))
    end = (points[-1][0], points[-1][1])
    while kept and math.dist(kept[-1], end) < MIN_SPACING:  # the end stays exactly where it is
        kept.pop()
    return [*kept, end]
