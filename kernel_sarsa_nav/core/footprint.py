"""The laser check: would the footprint touch a return before the base could stop?"""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Scan

BODY_PADDING = 0.015  # m; range noise puts returns from the body just outside its outline
PATH_SAMPLES = 24
APPROACH = 0.002  # m by which a return must come closer to count


def scan_points(scan: Scan, laser: Pose, upside_down: bool = False) -> Array | None:
    """(k, 2) returns in the base frame, or None if no beam measured anything.

    As in REP 117: +inf is free space, −inf is too close to measure, and NaN is no reading.
    """
    ranges = np.asarray(scan.ranges, dtype=float)
    ranges = np.where(np.isneginf(ranges), scan.range_min, ranges)
    measured = ranges >= scan.range_min
    geometry = (*laser, scan.angle_min, scan.angle_increment)
    if not (measured.any() and all(map(math.isfinite, geometry)) and scan.range_max > 0):
        return None
    beams = np.flatnonzero(measured & np.isfinite(ranges) & (ranges <= scan.range_max))
    angles = scan.angle_min + scan.angle_increment * beams
    z = ranges[beams] * np.exp(1j * (laser.yaw + (-angles if upside_down else angles)))
    return np.column_stack([laser.x + z.real, laser.y + z.imag])


class Footprint:
    """A convex outline in the base frame, from x, y, x, y, … in either direction."""

    def __init__(self, outline: tuple[float, ...]) -> None:
        if len(outline) < 6 or len(outline) % 2:
            raise InputError("footprint must list x, y for three or more corners")
        corners = np.reshape(outline, (-1, 2))
        edges = np.roll(corners, -1, axis=0) - corners
        corners, edges = corners[edges.any(axis=1)], edges[edges.any(axis=1)]
        normals = edges[:, ::-1] * [1, -1] / np.hypot(*edges.T)[:, None]
        offsets = (normals * corners).sum(axis=1)
        if offsets.sum() < 0:  # clockwise
            normals, offsets = -normals, -offsets
        self._normals, self._offsets = normals, offsets
        if len(corners) < 3 or offsets.min() <= 0 or self.clearance(corners).max() > 1e-3:
            raise InputError("footprint must be convex, in order, and surround the base frame")
        self.radius = float(np.hypot(*corners.T).max())

    def clearance(self, points: Array) -> Array:
        """How far (…, 2) points lie outside the outline, at least; negative inside."""
        return (points @ self._normals.T - self._offsets).max(axis=-1)

    def without_body(self, points: Array) -> Array:
        return points[self.clearance(points) > BODY_PADDING]

    def first_hit(self, points: Array, path: Array, margin: float) -> float | None:
        """Clearance now of the nearest point that comes within `margin` along (k, 3) poses.

        A point that is already that close counts only if the path brings it closer, so the
        robot can still pull away from a wall.
        """
        reach = np.hypot(path[:, 0], path[:, 1]).max() + self.radius + 2 * margin
        points = points[np.hypot(*points.T) < reach]
        if len(points) == 0:
            return None
        z = points @ np.array([1, 1j]) - (path[:, 0] + 1j * path[:, 1])[:, None]
        z *= np.exp(-1j * path[:, 2])[:, None]
        least = self.clearance(np.stack([z.real, z.imag], axis=-1)).min(axis=0)
        now = self.clearance(points)
        hit = least < np.minimum(margin, now - APPROACH)
        return float(now[hit].min()) if hit.any() else None


def stopping_path(v: float, omega: float, limits: Limits, reaction: float, gap: float) -> Array:
    """(k, 3) poses: `reaction` seconds at (v, ω), the braking ramps, and `gap` metres more."""
    braking_v = abs(v) / limits.max_linear_acceleration
    braking_omega = abs(omega) / limits.max_angular_acceleration
    dt = (reaction + max(braking_v, braking_omega)) / PATH_SAMPLES
    braked = np.maximum((np.arange(PATH_SAMPLES) + 0.5) * dt - reaction, 0.0)  # s, mid-interval
    speeds = math.copysign(limits.max_linear_acceleration, v) * np.maximum(braking_v - braked, 0)
    turns = math.copysign(limits.max_angular_acceleration, omega) * np.maximum(
        braking_omega - braked, 0
    )
    yaws = np.cumsum(turns * dt)
    z = np.cumsum(speeds * dt * np.exp(1j * (yaws - turns * dt / 2)))
    if v > 0:
        z = np.append(z, z[-1] + np.linspace(0, gap, 5)[1:] * np.exp(1j * yaws[-1]))
        yaws = np.append(yaws, np.full(4, yaws[-1]))
    return np.column_stack([z.real, z.imag, yaws])
