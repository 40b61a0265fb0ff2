"""Smoothing evenly spaced points of a plan, no further from it than a tolerance."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solveh_banded
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from kernel_sarsa_nav.core.arrays import Array, as_complex, as_pairs

Points = NDArray[np.complex128]  # x + iy, in m

# The next four were tuned for 0.55 m/s and 1 rad/s², and grow with `scale`.
LENGTH = 0.0865  # m, ℓ below
STEADY_BEND = 30.0  # 1/m²; a slower change of curvature than this costs its size, not its square
LEAST_CHANGE = 0.006  # 1/m²; keeps the weights finite where the curvature is constant
SHARP_BEND = 2.5  # 1/m²; a faster change than this costs more, as it must be driven slowly
CORNER = 0.3  # m each side of a point within which a corner is cut
ROUGHNESS = 750.0  # 1/m; the penalty grows by this for each metre of RMS miss of the plan
ROUGHNESS_SPAN = 8.0  # m over which that miss is averaged
REWEIGHTINGS = 6
TIGHTENINGS = 8  # at most
PINNED = 1e6  # weight of an end, which must stay where it is
THIRD_DIFFERENCE = (-1.0, 3.0, -3.0, 1.0)


def smooth(points: Points, spacing: float, tolerances: Array, scale: float = 1.0) -> Points:
    """The curve r that minimises Σ |r − points|² + ℓ⁶ w |r‴|², with both ends held.

    r‴ is the change of curvature, which is what steering costs. The weights w are found by
    reweighting. They favour stretches of constant curvature, and smooth a rough plan, such as a
    grid planner's, more than a clean one. Then they fall where the curve strays too far.

    Args:
        points: Of the plan, `spacing` m apart.
        tolerances: For each point, how far the curve may be from the plan, in m.
        scale: How much wider than the PR2's the bends are that the robot takes at top speed.
    """
    if len(points) < len(THIRD_DIFFERENCE):
        return points
    plain = penalties = np.full(len(points) - 3, (scale * LENGTH / spacing) ** 6)
    span = min(round(ROUGHNESS_SPAN / spacing), 2 * len(points))
    for _ in range(REWEIGHTINGS):
        curve = _least_squares(points, penalties)
        change = np.abs(np.diff(curve, 3)) / spacing**3 * scale**2
        across = ((curve - points)[1:-2] * np.diff(curve)[1:-1].conj()).imag / spacing
        missed = np.sqrt(np.abs(uniform_filter1d(across**2, span))) / scale
        weights = 1 + STEADY_BEND / (change + LEAST_CHANGE) + np.minimum(change / SHARP_BEND, 3.0)
        penalties = plain * weights * (1 + ROUGHNESS * missed)

    reach = min(round(CORNER / spacing), len(points))
    for _ in range(TIGHTENINGS):
        curve = _least_squares(points, penalties)
        room = tolerances / np.maximum(_distances(curve, points, reach), 1e-9)
        if room.min() >= 1:
            break
        # A corner is cut in proportion to ℓ, so ℓ shrinks by a little more than the excess.
        shrink = np.where(room < 1, np.maximum(0.9 * room, 0.4), 1.0)
        shrink = uniform_filter1d(minimum_filter1d(shrink, 4 * reach + 1), 2 * reach + 1)
        penalties = penalties * shrink[1:-2] ** 6
    return curve


def _least_squares(points: Points, penalties: Array) -> Points:
    """Solves (W + Dᵀ diag(penalties) D) r = W points, in which D takes third differences."""
    count = len(points)
    weights = np.ones(count)
    weights[[0, -1]] = PINNED
    bands = np.zeros((4, count))
    bands[0] = weights
    penalties = np.minimum(penalties, 1e10)  # beyond it, rounding would swamp the points
    for i, first in enumerate(THIRD_DIFFERENCE):
        for band, second in enumerate(THIRD_DIFFERENCE[i:]):
            bands[band, i : i + count - 3] += first * second * penalties
    # The shift from the points is solved for, which keeps its digits far from the origin.
    pull = np.convolve(penalties * np.diff(points, 3), THIRD_DIFFERENCE)
    shift = solveh_banded(bands, as_pairs(pull), lower=True)
    return points - as_complex(shift)


def _distances(curve: Points, points: Points, reach: int) -> Array:
    """From each point of the curve to the plan, within `reach` points of its own."""
    near = np.arange(len(points))[:, None] + np.arange(-reach, reach + 1)
    near = np.minimum(np.maximum(near, 0), len(points) - 2)
    offsets, steps = curve[:, None] - points[near], np.diff(points)[near]
    shares = (offsets * steps.conj()).real / (steps.real**2 + steps.imag**2 + 1e-18)
    return np.abs(offsets - steps * np.minimum(np.maximum(shares, 0.0), 1.0)).min(axis=1)
