"""Fits a scan to surfaces, point to line: to those of an earlier scan, or to a map's.

The correction δ = (ahead, left, turn) to a predicted pose minimises

    Σᵢ wᵢ (nᵢ · (R(δ) pᵢ + t(δ) − qᵢ))² / σ²  +  Σⱼ δⱼ² / varianceⱼ,

where pᵢ is a point of the scan, and qᵢ and nᵢ are the nearest point of a surface and its
normal. The weight wᵢ is an innovation gate: it fades for a residual that the prediction's
variance cannot explain, so that people and carts drop out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask, Points
from kernel_sarsa_nav.core.geometry import Pose

SIGMA = 0.01  # m, of a point from its surface
STRAIGHT = 0.95  # cosine of the bend between three points that lie on one surface
FARTHEST_PAIR = 0.4  # m
ITERATIONS = 6  # at most
SETTLED = 0.2  # of σ, in m and rad; a smaller step ends the search
GATE = 4.0  # standard deviations of the prediction, beyond which a correction is refused
LEAST_INFORMATION = 2.0  # points that face a direction, below which a scan says nothing of it
LEAST_INLIERS = 0.25  # share of a scan's points, below which it has not matched
KEYFRAME_INLIERS = 0.6  # of its first share, below which the scan becomes the keyframe
KEYFRAME_DISTANCE = 0.5  # m and rad together, likewise


class Noise(NamedTuple):
    """How well points can be expected to lie on their surfaces."""

    sigma: float  # m, their usual distance
    lever: float  # m from the base frame, beyond which that grows
    roughness: float  # rad², the variance of the normals' directions


SCAN_NOISE = Noise(SIGMA, lever=1.0, roughness=0.0)


class Surfaces(NamedTuple):
    """Points on the flat surfaces of a scan, and their unit normals."""

    points: Points
    normals: Points

    @classmethod
    def of(cls, points: Points) -> "Surfaces":
        """From a scan's points, in the order of its beams."""
        before, after = points[1:-1] - points[:-2], points[2:] - points[1:-1]
        flat = (before * after.conj()).real > STRAIGHT * np.abs(before) * np.abs(after)
        along = (before + after)[flat]
        return cls(points[1:-1][flat], 1j * along / np.abs(along))

    def pair(self, points: Points) -> tuple[Points, Points]:
        """Each point's offset from the nearest of these, and that one's normal."""
        offsets = points[:, None] - self.points
        nearest = (offsets.real**2 + offsets.imag**2).argmin(axis=1)
        return offsets[np.arange(len(points)), nearest], self.normals[nearest]


class Match(NamedTuple):
    """What a scan says of a predicted pose. Each array is for ahead, left and turn."""

    correction: Array  # m, m and rad, in the predicted base frame
    variances: Array  # of the corrected pose
    information: Array  # (3, 3) that the scan alone gives, in 1/m² and 1/rad²
    constrained: Array  # (3, 3) projector onto the directions that it fixes
    residuals: Array  # m from each point to its surface; inf where it has none
    weights: Array  # of each point in the fit
    jacobian: Array  # (3, n) of the residuals

    @property
    def measured(self) -> Mask:
        """Whether the scan alone fixes each axis, as a corridor does not its length."""
        return self.constrained.diagonal() > 0.9

    @property
    def inliers(self) -> float:
        """The share of the scan's points that lie on a surface."""
        return np.count_nonzero(np.abs(self.residuals) < 2 * SIGMA) / len(self.residuals)


def match(
    points: Points,
    pair: Callable[[Points], tuple[Points, Points]],
    variances: Array,
    start: Array,
    noise: Noise = SCAN_NOISE,
) -> Match:
    """Fit `points` to surfaces, both in the predicted base frame.

    Args:
        pair: As `Surfaces.pair`.
        variances: Of the prediction.
        start: The correction to start from.
        noise: Of the surfaces.
    """
    delta, spread, (sigma, lever, roughness) = start, variances, noise
    for _ in range(ITERATIONS):
        turned = points * np.exp(1j * delta[2])
        offsets, normals = pair(turned + complex(delta[0], delta[1]))
        residuals, paired = (offsets * normals.conj()).real, np.abs(offsets) < FARTHEST_PAIR
        jacobian = np.array([normals.real, normals.imag, (turned.conj() * normals).imag])
        explained = sigma**2 + spread @ jacobian**2
        weights = paired / (1 + residuals**2 / (4 * explained)) ** 2
        weights /= np.maximum((jacobian[2] / lever) ** 2, 1.0)
        weighted = jacobian * weights

        # Noise in the normals would seem to fix even the length of a corridor.
        strengths, axes = np.linalg.eigh(weighted @ jacobian.T)
        known = strengths > LEAST_INFORMATION + roughness * weights.sum()
        axes, strengths = axes[:, known], strengths[known]
        information, constrained = axes * strengths @ axes.T / sigma**2, axes @ axes.T
        gradient = constrained @ (weighted @ residuals) / sigma**2
        covariance = np.linalg.inv(information + np.diag(1 / variances))
        step = covariance @ (gradient + delta / variances)
        delta, spread = delta - step, spread / 9  # the gate narrows as the fit closes in
        if np.abs(step).max() < SETTLED * sigma and spread.max() < sigma**2:
            break
    residuals = np.where(paired, residuals, np.inf)
    variances = covariance.diagonal().copy()
    return Match(delta, variances, information, constrained, residuals, weights, jacobian)


class ScanMatcher:
    """Measures motion by matching scans to a keyframe, which it renews as the view changes."""

    def __init__(self) -> None:
        self._pose, self._flat = Pose(), 0.0  # the share of its points that lay on surfaces
        self._surfaces = Surfaces.of(np.empty(0, complex))  # in the frame of the poses

    def measure(
        self, points: Points, pose: Pose, variances: Array, other: Array, guessed: bool = False
    ) -> Match | None:
        """The best match near a predicted pose, or None if there is none.

        Args:
            points: The scan, in the base frame and in the order of its beams.
            pose: The prediction.
            variances: Its own, ahead, to the left and in its heading.
            other: A second correction to start from, such as the base model's.
            guessed: No odometry bears the prediction out. The scan then does not become the
                keyframe, which would overrule the odometry when that returns.
        """
        best = None
        if min(len(points), len(self._surfaces.points)) > 2 * LEAST_INFORMATION:
            normals = Pose(yaw=pose.yaw).points_to_local(self._surfaces.normals)
            surfaces = Surfaces(pose.points_to_local(self._surfaces.points), normals)
            starts = [np.zeros(3), other] if np.abs(other).max() > 3 * SIGMA else [np.zeros(3)]
            for start in starts:
                found = match(points, surfaces.pair, variances, start)
                plausible = (found.correction**2 < GATE**2 * variances).all()
                if plausible and found.inliers > (best.inliers if best else LEAST_INLIERS):
                    best = found
        if best is not None:
            pose = pose.compose(Pose(*best.correction.tolist()))
        moved = sum(map(abs, self._pose.step_to(pose)))
        if not guessed and (
            best is None
            or best.inliers < KEYFRAME_INLIERS * self._flat
            or moved > KEYFRAME_DISTANCE
        ):
            self._pose, self._surfaces = pose, Surfaces.of(pose.points_to_parent(points))
            self._flat = len(self._surfaces.points) / max(len(points), 1)
        return best
