"""The stairs that a grid planner leaves in a plan, which the robot should not steer along."""

from bisect import bisect_right

import numpy as np

from kernel_sarsa_nav.core.arrays import as_complex
from kernel_sarsa_nav.tracking.plan import Plan

SHARP = 0.35  # rad; a smaller turn at one point belongs to a curve
MAX_STEP = 0.45  # m between two opposite sharp turns that make a step
SPAN = 0.3  # m each side over which the plan is averaged
STRETCH = 10.0  # m searched at a time, so that the cost does not grow with the plan
OFFSETS = tuple(np.linspace(-1, 1, 9).tolist())


class StaircaseFilter:
    """Curves and true corners have no steps, and stay exactly as they are."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._searched = (0.0, -1.0)  # arc lengths between which the steps are known
        self._starts: list[float] = []
        self._ends: list[float] = []

    def mean_at(self, s: float, stop: float) -> tuple[float, float] | None:
        """The plan's mean round s, short of `stop`; None if there is no step near s."""
        if not self._searched[0] <= s <= self._searched[1]:
            self._find_steps(s - 1.0, s + STRETCH)
        step = bisect_right(self._starts, s) - 1
        if step < 0 or s > self._ends[step]:
            return None
        span = min(SPAN, s, stop - s)
        xs, ys = zip(*(self.plan.point_at(s + span * offset) for offset in OFFSETS), strict=True)
        return sum(xs) / len(xs), sum(ys) / len(ys)

    def _find_steps(self, start: float, end: float) -> None:
        self._searched, reach = (start, end), SPAN + MAX_STEP
        first, last = np.searchsorted(self.plan.arcs, (start - reach, end + reach))
        piece = slice(max(first - 1, 0), last + 1)
        edges = np.diff(as_complex(self.plan.points[piece]))
        turns = np.angle(edges[1:] * edges[:-1].conj())
        sharp = np.abs(turns) > SHARP
        arcs, turns = self.plan.arcs[piece][1:-1][sharp], turns[sharp]
        steps = (turns[:-1] * turns[1:] < 0) & (np.diff(arcs) <= MAX_STEP)
        self._starts = (arcs[:-1][steps] - SPAN).tolist()
        self._ends = (arcs[1:][steps] + SPAN).tolist()
