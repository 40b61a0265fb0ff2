"""Which returns come from the robot itself."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint
from kernel_sarsa_nav.perception.beams import SAME_RANGE, Beams, Indices

AHEAD = math.cos(math.radians(30))  # no laser is mounted to look at its robot within this angle
FIRST_SCANS = 3
DEEP = 0.01  # m inside the outline, where a thing that stands beside the robot is not seen
PROOF = 0.3  # m driven, over which a return that stays in place must be riding along
NEIGHBOURS = np.arange(-2, 3)[:, None]  # beams; the edge of a part flickers


class BodyFilter:
    """Learns the range at which each beam meets the robot.

    A return is the body's if it lies within the outline, is not straight ahead, and either has
    been there from the first scan on or has ridden along with the robot. Whatever else comes
    into the outline is an obstacle. One of these serves one arrangement of beams.

    Args:
        footprint: The robot's outline.
        scan: Gives the arrangement.
        depth: Returns that lie this many metres inside the outline are declared to be the body's.

    Attributes:
        grew: Whether the last scan showed a new part of the body.
        inside: For each beam, a range in m at which it is just inside the outline.
        laser_depth: How far the laser lies inside the outline, in m.
    """

    def __init__(self, footprint: Footprint, scan: Beams, depth: float) -> None:
        self._footprint, self._declared = footprint, BODY_PADDING - depth
        self._exits = footprint.exit_ranges(scan.origin, scan.directions, BODY_PADDING)
        self._beside = scan.directions.real < AHEAD
        self.inside = np.maximum(self._exits - BODY_PADDING - 2 * DEEP, 1e-3)
        self.laser_depth = -float(footprint.outside(np.array([scan.origin]))[0])
        # A laser on the outline looks along the body's own face.
        self._first_limit = BODY_PADDING if self.laser_depth < 2 * BODY_PADDING else -DEEP
        count = len(scan.ranges)
        self._body = np.full(count, np.nan)  # m
        self._suspect = np.full(count, np.nan)  # m; a return that may be riding along,
        self._since = np.zeros(count)  # and the distance driven when it came
        self._scans = 0
        self.grew = False

    def match(self, scan: Beams, travelled: float) -> Mask:
        """Which beams end on the body. `travelled` is the metres driven so far."""
        self._scans += 1
        body = scan.ranges < self._exits
        beams, self.grew = body.nonzero()[0], False
        if len(beams) == 0:
            self._suspect.fill(np.nan)
            return body
        ranges, outside = scan.ranges[beams], self._footprint.outside(scan.points(beams))
        beside = self._beside[beams]
        if self._scans <= FIRST_SCANS:
            first = beside & (outside < self._first_limit)
            self._body[beams[first]] = ranges[first]
        parts = self._body.take(beams + NEIGHBOURS, mode="clip")
        known = (np.abs(parts - ranges) < SAME_RANGE).any(axis=0) | (outside < self._declared)
        new = ~known & beside & (outside < BODY_PADDING)
        body[beams] = known
        body[self._riding(beams[new], ranges[new], travelled)] = True
        return body

    def _riding(self, beams: Indices, ranges: Array, travelled: float) -> Indices:
        """Take the new returns within the outline. Those that have ridden along become body."""
        suspects = self._suspect[beams]
        stayed = np.abs(suspects - ranges) < SAME_RANGE
        self._suspect.fill(np.nan)
        self._suspect[beams] = np.where(stayed, suspects, ranges)
        self._since[beams[~stayed]] = travelled
        shown = beams[self._since[beams] < travelled - PROOF]
        self._body[shown], self.grew = self._suspect[shown], len(shown) > 0
        return shown
