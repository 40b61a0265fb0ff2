"""A plan: a polyline, measured by arc length."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.records import MAX_SPEED, Route

MAX_POSES = 1_000_000
MAX_COORDINATE = 1e9  # m; doubles still resolve a micrometre here
MIN_SPACING = 0.01  # m; closer points are repeats, or the jitter of a standing robot
TURN_BACK = 0.15  # m by which a plan must come back towards the robot to count as a loop
SAME_PLAN = 0.05  # m or rad; a plan sent again may have been through a localiser's transform
CUSP_ANGLE = math.radians(125)  # a sharper turn is driven to its tip, not rounded
CUSP_SPAN = 0.25  # m each side of a point over which its turn is measured
BLOCK = 256  # segments that a search over the whole plan rules out at once
PROBES = 2000  # poses by which two plans are compared first


class Plan:
    """A polyline, with what is known about driving it. Arc lengths `s` are in m from its start.

    `route` is a `Route`, or its poses alone: (N, 2) points, or (N, 3) poses of which only the
    last yaw counts. N = 1 is a point goal. Raises InputError, naming the cause, for anything else.

    The work that grows with N is done here, so that a plan can be made outside the control tick.
    """

    def __init__(self, route: Route | ArrayLike) -> None:
        if not isinstance(route, Route):
            route = Route(route)  # type: ignore[arg-type]
        self.poses = _checked(route.poses)  # as they were given
        self.route, self.reverse = route._replace(poses=self.poses), bool(route.reverse)
        self.final_yaw = float(self.poses[-1, 2]) if self.poses.shape[1] == 3 else None
        kept = _without_repeats(self.poses[:, 0], self.poses[:, 1])
        self.points: Array = self.poses[:, :2].take(kept, axis=0)  # (n, 2)
        # (n,) each, from that point on; None if the route has none.
        self.tolerances = _bounds("tolerances", route.tolerances, kept)
        self.speed_limits = _bounds("speed limits", route.speed_limits, kept)
        self.arcs: Array = np.append(0.0, np.hypot(*np.diff(self.points, axis=0).T).cumsum())
        # A tick reads a few scalars, which NumPy does slowly and a memoryview fast.
        self._x, self._y, self._s = (_scalars(column) for column in (*self.points.T, self.arcs))
        self.length = self._s[-1]
        self._stops = [*self._cusps(), self.length]
        self._digest = _digest(self.poses, self.tolerances, self.speed_limits)

    def matches(self, other: "Plan") -> bool:
        """Whether `other` is this plan, but for a move of up to SAME_PLAN."""
        if self.poses.shape != other.poses.shape or self.reverse != other.reverse:
            return False
        turn = wrap_angle((self.final_yaw or 0.0) - (other.final_yaw or 0.0))
        if self._digest == other._digest:
            return True
        return abs(turn) <= SAME_PLAN and all(
            np.abs(self.poses[::step, :2] - other.poses[::step, :2]).max() <= SAME_PLAN
            for step in sorted({len(self.poses) // PROBES + 1, 1}, reverse=True)
        )

    def equals(self, other: "Plan") -> bool:
        """Whether `other` is exactly this plan, with the same tolerances and speed limits."""
        return self._digest == other._digest and self.reverse == other.reverse

    def is_made_of(self, poses: ArrayLike) -> bool:
        """Whether `Plan(poses)` would be this plan. For an array, that is far quicker to tell."""
        plain = not self.reverse and self.tolerances is None and self.speed_limits is None
        return plain and isinstance(poses, np.ndarray) and np.array_equal(poses, self.poses)

    def point_at(self, s: float) -> tuple[float, float]:
        """The point at an arc length of 0 or more; the end for any beyond it."""
        x, y = self._x, self._y
        if s >= self.length:
            return x[-1], y[-1]
        i = self._segment(s)
        t = (s - self._s[i]) / (self._s[i + 1] - self._s[i])
        return x[i] + t * (x[i + 1] - x[i]), y[i] + t * (y[i + 1] - y[i])

    def piece(self, start: float, end: float) -> Array:
        """(k, 2) points of the plan between two arc lengths."""
        inner = self.points[self._segment(start) + 1 : self._segment(end) + 1]
        return np.vstack([self.point_at(start), inner, self.point_at(end)])

    def speed_limit(self, start: float, end: float) -> float:
        """The lowest speed limit between two arc lengths, in m/s."""
        if self.speed_limits is None:
            return MAX_SPEED
        limits = self.speed_limits[self._segment(start) : self._segment(end) + 1]
        return float(limits.min(initial=MAX_SPEED))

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
            distance = math.hypot(self._x[i + 1] - x, self._y[i + 1] - y)
            if distance > farthest_distance:
                farthest, farthest_distance = self._s[i + 1], distance
            elif distance < farthest_distance - TURN_BACK:
                return farthest
            if distance >= radius:
                along, across = self._relative_to_segment(i, x, y)
                return min(along + math.sqrt(max(radius**2 - across**2, 0.0)), end)
            i += 1
        return end

    def project(self, x: float, y: float, margin: float = math.inf) -> tuple[Array, Array]:
        """Segment by segment, the arc length and the distance of the point nearest to (x, y).

        Segments that are over `margin` m farther away than the nearest one may be left out.
        """
        count = len(self.points) - 1
        if count == 0:
            return self.arcs, np.hypot(*((x, y) - self.points).T)
        firsts = np.arange(0, count, BLOCK)
        to_firsts = np.hypot(*((x, y) - self.points[firsts]).T)
        spans = np.diff(self.arcs[firsts], append=self.length)  # no point of a block is farther
        near = firsts[to_firsts - spans <= to_firsts.min() + margin]
        rows = np.add.outer(near, np.arange(BLOCK)).ravel()
        rows = rows[rows < count]
        offsets, steps = (x, y) - self.points[rows], self.points[rows + 1] - self.points[rows]
        lengths = self.arcs[rows + 1] - self.arcs[rows]
        t = np.clip((offsets * steps).sum(axis=1) / lengths**2, 0.0, 1.0)
        return self.arcs[rows] + t * lengths, np.hypot(*(offsets - t[:, None] * steps).T)

    def _segment(self, s: float) -> int:
        return bisect_right(self._s, s) - 1

    def _relative_to_segment(self, i: int, x: float, y: float) -> tuple[float, float]:
        """(x, y) as an arc length along, and an offset across, the line through segment i."""
        x0, y0, x1, y1 = self._x[i], self._y[i], self._x[i + 1], self._y[i + 1]
        length = self._s[i + 1] - self._s[i]
        tx, ty = (x1 - x0) / length, (y1 - y0) / length
        return self._s[i] + (x - x0) * tx + (y - y0) * ty, (y - y0) * tx - (x - x0) * ty

    def _cusps(self) -> list[float]:
        """Arc lengths of the tips: the sharpest point of each reversal."""
        arcs, z = self.arcs, as_complex(self.points)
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


def _digest(*arrays: Array | None) -> bytes:
    digest = blake2b()
    for array in arrays:
        digest.update(repr(None if array is None else array.shape).encode())
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _scalars(column: Array) -> Sequence[float]:
    return column.data  # type: ignore[return-value]


def _without_repeats(xs: Array, ys: Array) -> NDArray[np.intp]:
    """Indices of the points that are MIN_SPACING or more from the last one kept, and the end's."""
    steps = np.hypot(np.diff(xs), np.diff(ys))
    keep = np.append(True, steps > 0)
    x, y = _scalars(xs), _scalars(ys)
    if (keep[1:] & (steps < MIN_SPACING)).any():
        last, previous = 0, 0
        # After a step of twice the spacing a point is kept whatever came before.
        for i in (np.flatnonzero(steps < 2 * MIN_SPACING) + 1).tolist():
            last, previous = last if previous == i - 1 else i - 1, i
            if math.hypot(x[i] - x[last], y[i] - y[last]) >= MIN_SPACING:
                last = i
            else:
                keep[i] = False
    kept = np.flatnonzero(keep)
    count = len(kept)  # the end stays exactly where it is
    while (
        count and math.hypot(x[kept[count - 1]] - x[-1], y[kept[count - 1]] - y[-1]) < MIN_SPACING
    ):
        count -= 1
    return np.append(kept[:count], len(xs) - 1)


def _bounds(name: str, values: ArrayLike | None, kept: NDArray[np.intp]) -> Array | None:
    """For each kept point, the least of a route's bounds from it up to the next."""
    if values is None:
        return None
    bounds = np.asarray(values, dtype=float)
    if bounds.shape != (kept[-1] + 1,) or not (bounds >= 0).all():
        raise InputError(f"a route's {name} are one number of 0 or more for each pose")
    return np.minimum.reduceat(bounds, kept) if np.isfinite(bounds).any() else None
