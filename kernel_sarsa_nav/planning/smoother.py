"""An elastic band for the real footprint: short, gently curved, and clear of obstacles.

Gauss-Newton steps move each point along its normal to minimise

    ∫ 1 + STIFFNESS · κ² + closeness(gap)² + off_centre(gap)² ds.

The gaps are those of the footprint as it faces along the band. Its corners swing out when it
crosses a doorway at an angle, so the band squares up to doors with no rule for them.
"""

import math

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex, as_pairs
from kernel_sarsa_nav.planning.budget import PER_PROBE, PER_SMOOTHING_STEP
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.polyline import direction, resample, with_headings
from kernel_sarsa_nav.planning.proximity import (
    CENTRING_REACH,
    CENTRING_SLOPE,
    CLOSENESS_DECAY,
    closeness,
    off_centre,
)

STIFFNESS = 0.25  # m²; the square of the radius that a bend takes when nothing hems it in
MAX_STEPS = 10
SETTLED = 0.015  # m; a step that moves no point farther is the last
LEAST_STEP = 0.05  # m that a point may move in one step, however close an obstacle is
DAMPING = 0.05  # 1/m²
NUDGE = 1e-3  # m and rad, for derivatives

Terms = tuple[Array, Array]  # (n, k) residuals, and (n, k, 3) slopes by offsets i − 1, i and i + 1


def smooth(
    costmap: Costmap,
    path: Array,
    start_yaw: float | None = None,
    end_yaw: float | None = None,
    centred: bool = True,
) -> Array:
    """(n, 3) poses along the relaxed band, with the ends of `path`. They may still collide.

    Args:
        costmap: What is in the way.
        path: (m, 2) points in the map frame, in m, as the search leaves them.
        start_yaw, end_yaw: The headings to leave and to arrive with, in rad; None for any.
        centred: Seek the middle of the room, and not just enough of it.
    """
    points = resample(path)
    points[1:-1] = gaussian_filter1d(points, 1.0, axis=0, mode="nearest")[1:-1]
    probes = _probes(costmap)
    for _ in range(MAX_STEPS):
        costmap.budget.spend(PER_SMOOTHING_STEP + PER_PROBE * len(points) * len(probes))
        points = resample(points)
        spacing = max(math.dist(points[0], points[1]), NUDGE)
        # One more point at each end stands for the heading there.
        before = points[1] - points[0] if start_yaw is None else spacing * direction(start_yaw)
        after = points[-1] - points[-2] if end_yaw is None else spacing * direction(end_yaw)
        band = with_headings(np.concatenate([[points[0] - before], points, [points[-1] + after]]))
        normals = np.column_stack([-np.sin(band[:, 2]), np.cos(band[:, 2])])

        tension, bending = _shape_terms(band[:, :2], normals, spacing)
        bending[1][[0, -1]] *= np.array([start_yaw is not None, end_yaw is not None])[:, None, None]
        clearing, centring, room = _obstacle_terms(costmap, band[1:-1], probes, spacing)
        offsets = _solve([tension, bending, clearing, *([centring] if centred else [])])
        stride = np.maximum(room / 2, LEAST_STEP)
        points = points + offsets.clip(-stride, stride)[:, None] * normals[1:-1]
        if np.abs(offsets).max() < SETTLED:
            break
    return with_headings(resample(points))


def _probes(costmap: Costmap) -> Points:
    """(k,) points inside each flank. The obstacle nearest to each threatens that part."""
    (rear, right), (front, left) = 0.7 * costmap.extent
    count = 2 + round((front - rear) / (left - right))
    return np.array([complex(x, y) for x in np.linspace(rear, front, count) for y in (right, left)])


def _shape_terms(points: Array, normals: Array, spacing: float) -> tuple[Terms, Terms]:
    """First and second differences, whose squares stand for length and curvature."""
    neighbours = np.stack([points[:-2], points[1:-1], points[2:]], axis=-1)
    slopes = np.stack([normals[:-2], normals[1:-1], normals[2:]], axis=-1)
    first = np.array([0.0, -1.0, 1.0]) * math.sqrt(0.5) / spacing
    second = np.array([1.0, -2.0, 1.0]) * math.sqrt(STIFFNESS) / spacing**2
    tension, bending = (
        (np.einsum("nka,a->nk", neighbours, stencil), slopes * stencil)
        for stencil in (first, second)
    )
    return tension, bending


def _obstacle_terms(
    costmap: Costmap, poses: Array, probes: Points, spacing: float
) -> tuple[Terms, Terms, Array]:
    """The terms of `closeness` and of `off_centre`, and each pose's least gap in m."""
    reach = CENTRING_REACH + costmap.half_width / 2
    centres, headings = as_complex(poses[:, :2])[:, None], np.exp(1j * poses[:, 2:])
    distances, obstacles = costmap.nearest(as_pairs(centres + probes * headings), reach)
    local = (as_complex(obstacles) - centres) / headings
    weights = np.isfinite(distances) * math.sqrt(2 / len(probes))  # each flank counts once

    nudged = np.array([local, local - 1j * NUDGE, local * (1 - 1j * NUDGE)])
    now, shifted, turned = costmap.footprint.outside(nudged.ravel()).reshape(nudged.shape)
    by_offset, by_yaw = (shifted - now) / NUDGE, (turned - now) / NUDGE
    by_neighbour = by_yaw / (2 * spacing)
    near = weights * closeness(np.maximum(now - costmap.margin, -CLOSENESS_DECAY))
    near_slopes = np.stack([-by_neighbour, by_offset, by_neighbour], axis=-1)
    clearing = near, near_slopes * (-near / CLOSENESS_DECAY)[..., None]

    ranges = np.abs(local).clip(NUDGE)
    far = weights * off_centre(ranges - costmap.needed_width)
    far_slopes = (far > 0) * weights * CENTRING_SLOPE * local.imag / ranges
    centring = far, far_slopes[..., None] * np.array([0.0, 1.0, 0.0])
    return clearing, centring, np.where(weights > 0, now, reach).min(axis=1)


def _solve(terms: list[Terms]) -> Array:
    """(n,) offsets that minimise the sum of squares to first order. The two ends stay."""
    residuals = np.concatenate([term[0] for term in terms], axis=1)
    slopes = np.concatenate([term[1] for term in terms], axis=1)
    count = len(residuals)
    pulls = np.einsum("nka,nk->na", slopes, residuals)
    bands, gradient = np.zeros((3, count + 2)), np.zeros(count + 2)
    for a in range(3):
        gradient[a : a + count] += pulls[:, a]
        for b in range(a, 3):
            bands[b - a, a : a + count] += np.einsum("nk,nk->n", slopes[..., a], slopes[..., b])
    bands[0] += DAMPING
    inner = solveh_banded(bands[: count - 2, 2:-2], -gradient[2:-2], lower=True)
    return np.concatenate([[0.0], inner, [0.0]])
