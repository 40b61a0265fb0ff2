"""Finds where a plan turns back on itself more tightly than a lookahead can follow."""

import math
from collections import deque

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.tracking.plan import CUSP_SPAN, Plan

CHORD = 0.1  # m; headings are taken over chords, which the jitter of a taught route hardly turns
HAIRPIN_ANGLE = math.radians(150)
HAIRPIN_CHORDS = 9  # within which a hairpin makes that turn
MAX_ARC = 1.5 * CHORD  # m of plan along one chord; a right angle has 1.41, and jitter more
STRAIGHT = 0.9  # least share of a straight leg's length that lies between its ends


class Hairpins:
    """Narrow U-turns and small circles, from the arc length `start` on.

    The plan is read only as far as it is asked about, so the cost does not grow with its length.
    """

    def __init__(self, plan: Plan, start: float = 0.0) -> None:
        self._plan = plan
        self._read = max(start - HAIRPIN_CHORDS * CHORD, 0.0)  # m
        self._chords: deque[tuple[float, float]] = deque(maxlen=HAIRPIN_CHORDS)  # end, heading
        self._found: deque[tuple[float, float]] = deque()  # first and last arc length

    def next_between(self, start: float, end: float) -> float:
        """The arc length at which the first hairpin that is not behind `start` begins.

        Infinite if there is none up to `end`. `start` must not fall from call to call.
        """
        while self._read < min(end + HAIRPIN_CHORDS * MAX_ARC, self._plan.length):
            self._read_chord()
        while self._found and self._found[0][1] <= start:
            self._found.popleft()
        return self._found[0][0] if self._found else math.inf

    def _read_chord(self) -> None:
        plan, start = self._plan, self._read
        x, y = plan.point_at(start)
        end = min(start + MAX_ARC, plan.length)
        self._read = min(plan.leaves_circle(x, y, CHORD, start, end), end)
        next_x, next_y = plan.point_at(self._read)
        if math.hypot(next_x - x, next_y - y) < 0.99 * CHORD:
            self._chords.clear()  # jitter, a tip, or the plan's last scrap
            return
        last = self._chords[-1][1] if self._chords else 0.0
        heading = last + wrap_angle(math.atan2(next_y - y, next_x - x) - last)
        for entry, earlier in reversed(self._chords):
            if abs(heading - earlier) >= HAIRPIN_ANGLE:
                if self._is_cusp(entry, start):
                    self._chords.clear()
                else:
                    self._found.append((entry, start))
                break
        self._chords.append((self._read, heading))

    def _is_cusp(self, first: float, last: float) -> bool:
        """Whether a turn is a tip between two straight legs, which is a stop and needs no more."""
        plan, tip = self._plan, self._plan.next_stop(first - CHORD)
        if last - first > CUSP_SPAN or tip >= min(last + CHORD, plan.length):
            return False
        ends = max(tip - CUSP_SPAN, 0.0), min(tip + CUSP_SPAN, plan.length)
        return all(
            math.dist(plan.point_at(end), plan.point_at(tip)) >= STRAIGHT * abs(end - tip)
            for end in ends
        )
