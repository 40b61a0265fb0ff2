"""Measures the robot's motion by matching each scan to an earlier one, point to line.

The correction δ = (ahead, left, turn) to a predicted pose minimises

    Σᵢ wᵢ (nᵢ · (R(δ) pᵢ + t(δ) − qᵢ))² / σ²  +  Σⱼ δⱼ² / varianceⱼ,

where pᵢ is a point of the scan, and qᵢ and nᵢ are the nearest point of the keyframe and its
normal. The weight wᵢ is an innovation gate: it fades for a residual that the prediction's
variance cannot explain, so that people and carts drop out.
"""

from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose

SIGMA = 0.01  # m, of a point from its surface
STRAIGHT = 0.95  # cosine of the bend between three points that lie on one surface
FARTHEST_PAIR = 0.4  # m
ITERATIONS = 6  # at most
SETTLED = 0.002  # m and rad
GATE = 4.0  # standard deviations of the prediction, beyond which a correction is refused
LEAST_INFORMATION = 2.0  # points that face a direction, below which a scan says nothing of it
LEAST_INLIERS = 0.25  # share of a scan's points, below which it has not matched
KEYFRAME_INLIERS = 0.6  # of its first share, below which the scan becomes the keyframe
KEYFRAME_DISTANCE = 0.5  # m and rad together, likewise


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


class Match(NamedTuple):
    """What a scan says of a predicted pose. Each array is for ahead, left and turn."""

    correction: Array  # m, m and rad, in the predicted base frame
    variances: Array  # of the corrected pose
    measured: Array  # whether the scan alone fixes that axis, as a corridor does not its length
    inliers: float  # share of the scan's points that then lie on a surface


def match(points: Points, surfaces: Surfaces, variances: Array, start: Array) -> Match:
    """Fit `points` to `surfaces`, both in the predicted base frame, from the correction `start`."""
    delta, spread = start, variances
    for _ in range(ITERATIONS):
        turned = points * np.exp(1j * delta[2])
        offsets = (turned + complex(delta[0], delta[1]))[:, None] - surfaces.points
        nearest = (offsets.real**2 + offsets.imag**2).argmin(axis=1)
        offsets, normals = offsets[np.arange(len(points)), nearest], surfaces.normals[nearest]
        residuals, paired = (offsets * normals.conj()).real, np.abs(offsets) < FARTHEST_PAIR
        jacobian = np.array([normals.real, normals.imag, (turned.conj() * normals).imag])
        explained = SIGMA**2 + spread @ jacobian**2
        weights = paired / (1 + residuals**2 / (4 * explained)) ** 2
        weighted = jacobian * (weights / np.maximum(jacobian[2] ** 2, 1.0))  # far points are rough

        # Noise in the normals would seem to fix even the length of a corridor.
        strengths, axes = np.linalg.eigh(weighted @ jacobian.T)
        known = strengths > LEAST_INFORMATION
        axes, strengths = axes[:, known], strengths[known]
        information = axes * strengths @ axes.T
        gradient = axes @ (axes.T @ (weighted @ residuals))
        covariance = np.linalg.inv(information / SIGMA**2 + np.diag(1 / variances))
        step = covariance @ (gradient / SIGMA**2 + delta / variances)
        delta, spread = delta - step, spread / 9  # the gate narrows as the fit closes in
        if np.abs(step).max() < SETTLED and spread.max() < SIGMA**2:
            break
    inliers = np.count_nonzero(paired & (np.abs(residuals) < 2 * SIGMA)) / len(points)
    return Match(delta, covariance.diagonal().copy(), (axes**2).sum(axis=1) > 0.9, inliers)


class ScanMatcher:
    """Matches scans to a keyframe, which it renews as the view changes."""

    def __init__(self) -> None:
        self._pose, self._flat = Pose(), 0.0  # the share of its points that lay on surfaces
        self._surfaces = Surfaces.of(np.empty(0, complex))  # in the frame of the poses

    def measure(self, points: Points, pose: Pose, variances: Array, other: Array) -> Match | None:
        """The best match near a predicted pose, or None if there is none.

        Args:
            points: The scan, in the base frame and in the order of its beams.
            pose: The prediction.
            variances: Its own, ahead, to the left and in its heading.
            other: A second correction to start from, such as the base model's.
        """
        best = None
        if min(len(points), len(self._surfaces.points)) > 2 * LEAST_INFORMATION:
            normals = Pose(yaw=pose.yaw).points_to_local(self._surfaces.normals)
            surfaces = Surfaces(pose.points_to_local(self._surfaces.points), normals)
            starts = [np.zeros(3), other] if np.abs(other).max() > 3 * SIGMA else [np.zeros(3)]
            for start in starts:
                found = match(points, surfaces, variances, start)
                plausible = (found.correction**2 < GATE**2 * variances).all()
                if plausible and found.inliers > (best.inliers if best else LEAST_INLIERS):
                    best = found
        if best is not None:
            pose = pose.compose(Pose(*best.correction.tolist()))
        moved = sum(map(abs, self._pose.step_to(pose)))
        if (
            best is None
            or best.inliers < KEYFRAME_INLIERS * self._flat
            or moved > KEYFRAME_DISTANCE
        ):
            self._pose, self._surfaces = pose, Surfaces.of(pose.points_to_parent(points))
            self._flat = len(self._surfaces.points) / max(len(points), 1)
        return best
