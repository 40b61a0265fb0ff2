"""Which returns come from the robot itself."""

import math

import numpy as np

from kernel_sarsa_nav.control.guard.sweep import SAME_RANGE, Mask, Sweep
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint

AHEAD = math.cos(math.radians(30))  # no laser is mounted to look at its robot within this angle
FIRST_SWEEPS = 3
DEEP = 0.01  # m inside the outline, where a thing that stands beside the robot is not seen
PROOF = 0.3  # m driven, over which a return that stays in place must be riding along
GONE_SWEEPS = 20  # in a row that pass through a part of the body, which then was none
NEIGHBOURS = np.arange(-2, 3)  # beams; the edge of a part flickers


class BodyFilter:
    """Learns the range at which each beam meets the robot.

    A return is the body's if it lies within the outline, is not straight ahead, and either has
    been there from the first sweep on or has ridden along with the robot. Whatever else comes
    into the outline is an obstacle. One of these serves one arrangement of beams.

    Attributes:
        grew: Whether the last sweep showed a new part of the body.
    """

    def __init__(self, footprint: Footprint, sweep: Sweep) -> None:
        self._footprint = footprint
        self._reach = footprint.radius + abs(sweep.origin) + BODY_PADDING
        self._beside = sweep.directions.real < AHEAD
        # A laser on the outline looks along the body's own face.
        on_outline = footprint.outside(np.array([sweep.origin]))[0] > -2 * BODY_PADDING
        self._first_limit = BODY_PADDING if on_outline else -DEEP
        count = len(sweep.ranges)
        self._body = np.full(count, np.nan)  # m
        self._passed = np.zeros(count, int)  # sweeps in a row that went beyond it
        self._suspect = np.full(count, np.nan)  # m; a return that may be riding along,
        self._since = np.zeros(count)  # and the way driven when it came
        self._sweeps = 0
        self.grew = False

    def match(self, sweep: Sweep, travelled: float) -> Mask:
        """Which beams end on the body. `travelled` is the metres driven so far."""
        ranges = sweep.ranges
        near = np.flatnonzero(ranges < self._reach)
        outside = np.full(len(ranges), np.inf)
        outside[near] = self._footprint.outside(sweep.points(near))
        eligible = (outside < BODY_PADDING) & self._beside
        self._sweeps += 1
        if self._sweeps <= FIRST_SWEEPS:
            self._body = np.where(eligible & (outside < self._first_limit), ranges, self._body)

        self._passed = np.where(ranges > self._body + SAME_RANGE, self._passed + 1, 0)
        self._body[self._passed >= GONE_SWEEPS] = np.nan
        body, beams = np.zeros(len(ranges), bool), np.flatnonzero(eligible)
        known = self._body.take(beams[:, None] + NEIGHBOURS, mode="clip")
        body[beams] = np.any(np.abs(known - ranges[beams, None]) < SAME_RANGE, axis=1)

        stayed = eligible & ~body & (np.abs(self._suspect - ranges) < SAME_RANGE)
        self._suspect = np.where(stayed, self._suspect, np.where(eligible, ranges, np.nan))
        self._since[~stayed] = travelled
        shown = stayed & (self._since < travelled - PROOF)
        self._body[shown] = self._suspect[shown]
        self.grew = bool(shown.any())
        return body | shown
