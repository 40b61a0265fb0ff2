"""Polylines as (n, 2) x y, and as (n, 3) poses that face along them. Metres and radians."""

import math

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array

SPACING = 0.1  # m between the points of a route


def arc_lengths(points: Array) -> Array:
    """(n,) distance along the polyline to each of its points."""
    return np.concatenate([[0.0], np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum()])


def resample(points: Array) -> Array:
    """(m, 2) evenly spaced points, at most `SPACING` apart, with the same ends. m ≥ 3."""
    arcs = arc_lengths(points)
    even = np.linspace(0.0, arcs[-1], max(math.ceil(arcs[-1] / SPACING), 2) + 1)
    return np.column_stack([np.interp(even, arcs, points[:, axis]) for axis in (0, 1)])


def subdivide(points: Array) -> Array:
    """(m, 2) points at most `SPACING` apart, among which are all the given ones."""
    pieces = np.ceil(np.diff(arc_lengths(points)) / SPACING).astype(int)
    return interpolate(points[:, :2], pieces)


def interpolate(rows: Array, pieces: NDArray[np.intp]) -> Array:
    """Cut the step from row i to row i + 1 into `pieces[i]` equal parts; 0 drops row i."""
    source = np.repeat(np.arange(len(pieces)), pieces)
    share = (np.arange(len(source)) - (np.cumsum(pieces) - pieces)[source]) / pieces[source]
    between = rows[source] + share[:, None] * (rows[source + 1] - rows[source])
    return np.concatenate([between, rows[-1:]])


def with_headings(points: Array, span: int = 1) -> Array:
    """(n, 3) poses, each facing from `span` points before it to `span` points after it."""
    index = np.arange(len(points))
    chords = points[np.minimum(index + span, index[-1])] - points[np.maximum(index - span, 0)]
    return np.column_stack([points[:, :2], np.arctan2(chords[:, 1], chords[:, 0])])


def direction(yaw: float) -> Array:
    """The (2,) unit vector at this angle."""
    return np.array([math.cos(yaw), math.sin(yaw)])
