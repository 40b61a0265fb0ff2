"""The robot's outline, and how far points are from it."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex
from kernel_sarsa_nav.core.errors import InputError

BODY_PADDING = 0.015  # m; range noise puts returns from the body just outside its outline


class Footprint:
    """A convex outline in the base frame.

    Args:
        outline: x, y, x, y, … in m, in either direction. InputError if it is not convex or does
            not surround the base frame.

    Attributes:
        corners: Of the outline.
        radius: To the farthest corner, in m.
        half_width: To the farthest side, in m.
    """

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
        self.corners: Points = as_complex(corners)
        self.radius = float(np.abs(self.corners).max())
        self.half_width = float(np.abs(self.corners.imag).max())
        # A line across each sharp corner keeps the clearance there within 8% of the distance.
        sides = as_complex(normals)
        before = np.roll(sides, 1)
        across = (sides + before)[np.abs(np.angle(sides / before)) > 0.9]
        self._directions = np.r_[sides, across / np.abs(across)]
        self._supports = (self._directions.conj()[:, None] * self.corners).real.max(axis=1)

    def clearance(self, points: Array) -> Array:
        """How far (…, 2) points lie outside the outline, at least; negative inside."""
        return (points @ self._normals.T - self._offsets).max(axis=-1)

    def clearances(self, points: Points, origins: Points, yaws: Array) -> Array:
        """(K, N) m from the outline at K poses to N points, at least; negative inside."""
        # A point p is beyond the line with normal n and support h by n·(p − origin) − h.
        normals = self._directions[:, None] * np.exp(1j * yaws)
        lines = np.empty((*normals.shape, 3))
        lines[..., 0], lines[..., 1] = normals.real, normals.imag
        lines[..., 2] = -(normals.conj() * origins).real - self._supports[:, None]
        return (lines @ np.array([points.real, points.imag, np.ones(len(points))])).max(axis=0)

    def outside(self, points: Points) -> Array:
        """(N,) `clearances` of points in the base frame."""
        beyond = (self._directions.conj()[:, None] * points).real - self._supports[:, None]
        return beyond.max(axis=0)

    def exit_ranges(self, origin: complex, directions: Points, padding: float) -> Array:
        """(N,) m beyond which rays along unit `directions` are more than `padding` outside."""
        normals = self._directions.conj()[:, None]
        room = self._supports[:, None] + padding - (normals * origin).real
        closing = (normals * directions).real
        return np.where(closing > 0, room / np.maximum(closing, 1e-12), np.inf).min(axis=0)
