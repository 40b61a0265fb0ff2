"""The reference: the next stretch of a plan, made smooth, with the speeds it may be driven at."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.smoothing import Points, smooth
from kernel_sarsa_nav.tracking.speed_profile import speed_profile

SPACING = 0.04  # m between points
DEFAULT_TOLERANCE = 0.088  # m, unless the user or the route says otherwise
PROMISE = 0.8  # of the user's tolerance that is aimed for, as it is to hold on every plan
TOLERANCE_SHARE = 0.75  # of a tolerance, which the reference uses; the rest is for tracking it
LEAST_TOLERANCE = 0.005  # m
STRETCH = 6.0  # m that one reference serves for
RUN_IN = 2.5  # m before and after that, so that the cut ends do not bend it
JITTER_SPAN = 6  # points each side over which the plan's straightness, chord over arc, is taken
WAY_GAINED = (0.0, 0.3, 0.65), (0.02, 0.25, 1.0)  # by straightness; a right angle gains it all
MAX_WINDING = 10.0  # of the plan's arc length over the way gained
TUNED_BEND = 0.55  # top speed over √(angular acceleration), in m, that the smoothing was tuned for
BEND_POWER = 0.7  # the smoothing grows with this power of that, as the tolerance stays put


class Foot(NamedTuple):
    """The point of the reference nearest to the robot."""

    arc: float  # m along the reference; beyond its ends, along their tangents
    offset: float  # m that the robot is to the left of it
    heading: float  # rad, of the reference
    tolerance: float  # m that the robot may stray here
    s: float  # m along the plan


class Reference:
    """A smooth curve along a stretch of a plan, so that its cost does not grow with the plan.

    Args:
        plan: Its tolerances and speed limits are kept to.
        s: The robot's arc length along the plan, in m.
        stop: That of the next point at which it must come to rest.
        limits: Of the speeds and accelerations.
        tolerance: How far the robot may stray from the plan in m, or 0 for the default.

    Attributes:
        length: In m.
        stops: Whether it ends at the stop.
    """

    def __init__(self, plan: Plan, s: float, stop: float, limits: Limits, tolerance: float) -> None:
        top = limits.max_linear_velocity
        ahead = STRETCH + RUN_IN + top**2 / limits.max_linear_acceleration + top
        arcs, spacing = _even_arcs(plan, *_span(plan, s, stop, RUN_IN, ahead))
        winding = min((arcs[-1] - arcs[0]) / (spacing * (len(arcs) - 1)), MAX_WINDING)
        if winding > 1.2:  # jitter uses up the plan's arc length, so more of it is needed
            arcs, spacing = _even_arcs(
                plan, *_span(plan, s, stop, winding * RUN_IN, winding * ahead)
            )
        self._plan, self._stop, self.stops = plan, stop, bool(arcs[-1] == stop)
        self._serves = s - RUN_IN / 4, math.inf if self.stops else s + STRETCH

        points, tolerances, caps = _sampled(plan, arcs)
        tolerances = np.minimum(tolerances, PROMISE * tolerance or DEFAULT_TOLERANCE)
        tolerances = np.maximum(tolerances, LEAST_TOLERANCE)
        caps = np.minimum(caps, top)
        if self.stops:
            caps[-1] = 0.0
        scale = (
            max(top / math.sqrt(limits.max_angular_acceleration) / TUNED_BEND, 1.0) ** BEND_POWER
        )
        curve = smooth(points, spacing, TOLERANCE_SHARE * tolerances, scale)
        steps, headings, curvatures = _shape(curve)

        # A tick reads a few scalars, which lists give faster than arrays.
        self._plan_arcs: list[float] = arcs.tolist()
        self._curve: list[complex] = curve.tolist()
        self._backwards: list[complex] = (np.diff(curve).conj() / steps).tolist()
        self._arcs: list[float] = np.append(0.0, np.cumsum(steps)).tolist()
        self._headings: list[float] = headings.tolist()
        self._gaps: list[float] = ((curve - points) * np.exp(-1j * headings)).imag.tolist()
        self._tolerances: list[float] = tolerances.tolist()
        self._squares: list[float] = speed_profile(steps, curvatures, caps, limits).tolist()
        self.length = self._arcs[-1]

    def serves(self, plan: Plan, s: float, stop: float) -> bool:
        """Whether this is still the reference for a robot at arc length `s` of `plan`."""
        return plan is self._plan and stop == self._stop and self._serves[0] <= s <= self._serves[1]

    def foot(self, x: float, y: float, s: float) -> Foot:
        """The nearest point to (x, y), in the plan's frame, sought from the plan's `s` on."""
        point, curve, backwards = complex(x, y), self._curve, self._backwards
        last = len(backwards) - 1
        i = min(max(bisect_right(self._plan_arcs, s) - 1, 0), last)
        while i < last and ((point - curve[i + 1]) * backwards[i]).real > 0:
            i += 1
        while i > 0 and ((point - curve[i]) * backwards[i - 1]).real < 0:
            i -= 1
        local = (point - curve[i]) * backwards[i]
        arc = self._arcs[i] + local.real
        return Foot(arc, local.imag, self.heading(arc), self._tolerances[i], self._plan_arcs[i])

    def heading(self, arc: float) -> float:
        """The direction in rad, unwrapped, at `arc` m along the reference."""
        return self._at(self._headings, arc)

    def gap(self, arc: float) -> float:
        """The m by which the reference is to the left of the plan, at `arc` m along it."""
        return self._at(self._gaps, arc)

    def speed(self, arc: float) -> float:
        """The speed in m/s that the profile allows at `arc` m along the reference."""
        return math.sqrt(self._at(self._squares, arc))

    def _at(self, values: list[float], arc: float) -> float:
        arcs = self._arcs
        i = min(max(bisect_right(arcs, arc) - 1, 0), len(arcs) - 2)
        share = clamp((arc - arcs[i]) / (arcs[i + 1] - arcs[i]), 0.0, 1.0)
        return values[i] + share * (values[i + 1] - values[i])


def _span(plan: Plan, s: float, stop: float, behind: float, ahead: float) -> tuple[float, float]:
    """The arc lengths so far behind and ahead of `s`, but no further than a stop."""
    start = max(s - behind, 0.0)
    while (cusp := plan.next_stop(start)) <= s and cusp < stop:
        start = cusp
    return start, min(s + ahead, stop)


def _even_arcs(plan: Plan, start: float, end: float) -> tuple[Array, float]:
    """Arc lengths of points that are evenly spaced in the way gained, and that spacing in m.

    The jitter of a taught route has length, but gains no way.
    """
    arcs = np.linspace(start, end, math.ceil((end - start) / SPACING) + 2)
    points, index = _points(plan, arcs), np.arange(len(arcs) - 1)
    before, after = (
        np.maximum(index - JITTER_SPAN, 0),
        np.minimum(index + JITTER_SPAN, index[-1]) + 1,
    )
    straightness = np.abs(points[after] - points[before]) / (arcs[after] - arcs[before] + 1e-12)
    gained = np.append(0.0, np.cumsum(np.interp(straightness, *WAY_GAINED) * np.diff(arcs)))
    even = np.linspace(0.0, gained[-1], math.ceil(gained[-1] / SPACING) + 2)
    return np.interp(even, gained, arcs), max(float(even[1]), 1e-6)


def _points(plan: Plan, arcs: Array) -> Points:
    first, last = np.searchsorted(plan.arcs, arcs[[0, -1]], side="right")
    piece = slice(first - 1, last + 1)
    return np.interp(arcs, plan.arcs[piece], as_complex(plan.points[piece]))


def _sampled(plan: Plan, arcs: Array) -> tuple[Points, Array, Array]:
    """The plan's points, tolerances and speed limits at these arc lengths."""
    after = np.searchsorted(plan.arcs, arcs, side="right")
    piece = slice(after[0] - 1, after[-1] + 1)

    def least_nearby(bounds: Array | None) -> Array:
        if bounds is None:
            return np.full(len(arcs), np.inf)
        ahead = np.minimum.reduceat(bounds[piece], after - after[0])
        return np.minimum(ahead, bounds[np.append(after[1:], after[-1]) - 1])

    return _points(plan, arcs), least_nearby(plan.tolerances), least_nearby(plan.speed_limits)


def _shape(curve: Points) -> tuple[Array, Array, Array]:
    """The lengths of a curve's steps, and its heading and curvature at each point."""
    chords = np.diff(curve)
    steps, directions = np.maximum(np.abs(chords), 1e-6), np.unwrap(np.angle(chords))
    inner = np.diff(directions) / ((steps[1:] + steps[:-1]) / 2)
    curvatures = np.concatenate([inner[:1], inner, inner[-1:]]) if len(inner) else np.zeros(2)
    last = directions[-1] + curvatures[-1] * steps[-1] / 2
    return steps, np.append(directions - curvatures[:-1] * steps / 2, last), curvatures
