"""Where the robot is by its laser, for as long as its odometry is in doubt.

What is remembered out of view is only as safe as the pose that it is kept in. A freeze of a
second would put a chair leg a hand's breadth from where it stands.
"""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.control.guard.dead_reckoning import SWING, DeadReckoning, Placement
from kernel_sarsa_nav.control.guard.sweep import Sweep
from kernel_sarsa_nav.core.footprint import Points
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import clamp

RECALL = 8  # sweeps; the reference is from this long before the doubt, which takes time to arise
PATCHES = 130  # groups of beams, each averaged into one point
ROUGHEST = 0.15  # m of depth within a patch; more is an edge
STRAIGHT = 0.9  # cosine of the bend between three patches that lie on one surface
# The residuals in m that count half, in each round. They narrow, so that what moves drops out.
SCALES = (0.15, 0.08, 0.04, 0.02, 0.01)
FARTHEST_PAIR = 0.5  # m
FITTING = 0.02  # m from a surface, within which a patch lies on it
LEAST_FITTING = 0.25  # share of all patches; with fewer, the sweeps have too little in common
WEAKEST = 0.1  # of the best known direction; a corridor says nothing about the way along it
SETTLED = 0.002  # m and rad together
ANOTHER_GUESS = 0.05  # likewise
FARTHEST_GUESS = 2.0  # m; a pose that has gone farther since the last sweep has jumped
OUT_OF_SIGHT = 0.6  # likewise, from the reference, which the newest sweep then replaces


class Surfaces(NamedTuple):
    """Patches on the flat surfaces of a sweep, with unit normals, in the fixed frame."""

    points: Points
    normals: Points


class _View(NamedTuple):
    """A sweep that has been placed."""

    sweep: Sweep
    witnesses: tuple[Placement, ...]  # the reckoning's, at that time


class ScanMatcher:
    """Corrects the `reckoning` by point-to-line matching of each sweep with an earlier one.

    Args:
        reckoning: It says when it is in doubt.
        radius: Returns nearer than this to the base frame, in m, may be the robot's own.
    """

    def __init__(self, reckoning: DeadReckoning, radius: float) -> None:
        self._reckoning, self._radius = reckoning, radius
        self._views: deque[_View] = deque(maxlen=RECALL)
        self._reference: tuple[Placement, Surfaces] | None = None

    def place(self, sweep: Sweep) -> None:
        """Take a usable sweep. If the reckoning is in doubt, both are moved to where it fits."""
        if self._reckoning.doubt and self._views:
            self._correct(sweep)
        else:
            self._reference = None
        self._reckoning.doubt.note_sweep()
        self._views.append(_View(sweep, self._reckoning.witnesses))

    def _correct(self, sweep: Sweep) -> None:
        origin, surfaces = self._reference or self._refer_to(self._views[0].sweep)
        patches = patches_of(sweep, self._radius)
        patches = patches[~np.isnan(patches)]
        best, to_beat = None, LEAST_FITTING * min(PATCHES, len(sweep.ranges))
        if min(len(patches), len(surfaces.points)) >= to_beat:
            for guess in self._guesses(sweep):
                base, fitting = match(patches, surfaces, guess)
                if fitting > to_beat:
                    best, to_beat = self._within_doubt(base, sweep.base), fitting
        if best is not None:
            self._reckoning.correct(sweep.base, best)
            sweep.move_to(best)
        if best is None or _apart(origin, best) > OUT_OF_SIGHT:
            self._refer_to(sweep)

    def _within_doubt(self, base: Placement, reckoned: Placement) -> Placement:
        doubt, shift = self._reckoning.doubt, base.origin - reckoned.origin
        farthest = doubt.ahead.size + SWING * doubt.turn.size
        widest = doubt.turn.size + doubt.ahead.size / SWING
        if abs(shift) > farthest:
            shift = cmath.rect(farthest, cmath.phase(shift))
        turn = clamp(wrap_angle(base.yaw - reckoned.yaw), -widest, widest)
        return Placement(reckoned.origin + shift, reckoned.yaw + turn)

    def _refer_to(self, sweep: Sweep) -> tuple[Placement, Surfaces]:
        self._reference = sweep.base, surfaces_of(sweep, self._radius)
        return self._reference

    def _guesses(self, sweep: Sweep) -> list[Placement]:
        """The reckoning, and the way since the last sweep as each witness alone tells it."""
        last, guesses = self._views[-1], [sweep.base]
        for then, now in zip(last.witnesses, self._reckoning.witnesses, strict=True):
            if not math.dist(_xy(then), _xy(now)) < FARTHEST_GUESS:
                continue
            guess = now.carried(then, last.sweep.base)
            if all(_apart(guess, other) > ANOTHER_GUESS for other in guesses):
                guesses.append(guess)
        return guesses


def surfaces_of(sweep: Sweep, radius: float) -> Surfaces:
    """Those beyond `radius` metres from the base frame."""
    points = sweep.base.to_parent(patches_of(sweep, radius))
    before, after = points[1:-1] - points[:-2], points[2:] - points[1:-1]
    flat = (before * after.conj()).real > STRAIGHT * np.abs(before) * np.abs(after)
    along = (before + after)[flat]
    return Surfaces(points[1:-1][flat], 1j * along / np.abs(along))


def match(patches: Points, surfaces: Surfaces, base: Placement) -> tuple[Placement, int]:
    """The placement near `base` that puts the base frame's `patches` on the `surfaces`.

    Returns it with the number of patches that then lie on one.
    """
    for scale in SCALES:
        points = base.to_parent(patches)
        offsets = points[:, None] - surfaces.points
        nearest = (offsets.real**2 + offsets.imag**2).argmin(axis=1)
        offsets, normals = points - surfaces.points[nearest], surfaces.normals[nearest]
        residuals, paired = (offsets * normals.conj()).real, np.abs(offsets) < FARTHEST_PAIR
        levers = ((points - base.origin).conj() * normals).imag
        # A far patch weighs less, or the turn would seem so well known that no shift did.
        weights = paired / (1 + (residuals / scale) ** 2) / np.maximum(np.abs(levers), 1.0)
        rows = np.column_stack([normals.real, normals.imag, levers]) * weights[:, None]
        x, y, turn = np.linalg.lstsq(rows, -residuals * weights, rcond=WEAKEST)[0].tolist()
        base = Placement(base.origin + complex(x, y), base.yaw + turn)
        if abs(complex(x, y)) + abs(turn) < SETTLED:
            break
    return base, int(np.count_nonzero(paired & (np.abs(residuals) < FITTING)))


def patches_of(sweep: Sweep, radius: float) -> Points:
    """In the base frame and the beams' order, with NaN where there is no surface."""
    size = max(len(sweep.ranges) // PATCHES, 1)
    count = len(sweep.ranges) // size * size
    ranges = np.where(np.isinf(sweep.ranges), np.nan, sweep.ranges)[:count].reshape(-1, size)
    points = sweep.origin + (ranges * sweep.directions[:count].reshape(-1, size)).mean(axis=1)
    usable = (np.ptp(ranges, axis=1) < ROUGHEST) & (np.abs(points) > radius)
    return np.where(usable, points, cmath.nan)


def _xy(placement: Placement) -> tuple[float, float]:
    return placement.origin.real, placement.origin.imag


def _apart(a: Placement, b: Placement) -> float:
    return abs(a.origin - b.origin) + abs(a.yaw - b.yaw)
