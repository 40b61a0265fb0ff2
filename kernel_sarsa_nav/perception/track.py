"""One thing that could be a person: a Kalman filter at constant velocity, and what it has shown."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Points
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.perception.legs import SeenLeg

ACCELERATION_NOISE = 0.3  # m²/s³
FIRST_SPEED_ERROR = 1.5  # m/s
BOTH_LEGS_ERROR, ONE_LEG_ERROR = 0.05, 0.16  # m from the body's centre; one leg swings about it
LEG_REACHES = 0.22, 0.38  # m from that centre to a leg, standing and walking
WIDEST_GATE = 0.8  # m, the same with every doubt
LEG_WIDTHS, WIDEST_STANCE = (0.05, 0.22), 0.38  # m, of a pair that someone stands on
FEET = 0.25  # m between the legs of someone who stands, if one hides most of the other
HALF_STANCE = 0.12  # m from the centre of someone who stands to a leg, at most
PAIRED, MOST_PAIRED = 2, 10  # scans with such a pair, by which it counts as a person, and at most
ALONE, CLUTTER = 0.36, 4  # m round the pair that are empty, or else a scan takes back so many
SLOWEST, LEAST_WAY = 0.15, 0.15  # m/s, and m from its recent places, of something that moves
RECENT = 2.0  # s; the time constant of those places
PROOFS = 2  # scans in which it has come into free space, or has left its place free
SETTLING = 0.8  # scans for each metre away, as far legs give few returns and a poor first velocity
STANDING = 8  # ticks at rest, after which it stands
PROOF_PERIOD = 5  # ticks after which it should have left a place


class Track:
    """Call `predict` once a tick, and `correct` with each scan that shows it. All is in `odom`.

    Attributes:
        number: Which no other track has had.
        position, velocity: In m and m/s.
        missed: Ticks since a scan last showed it.
        came: It has been seen close by in what was free space, so it is no furniture.
        surface, left_behind: Where a beam hit it in that scan, and a little while before.
    """

    def __init__(self, number: int, legs: list[SeenLeg]) -> None:
        self.number, self.missed, self.velocity = number, 0, 0j
        self.position, error = _measured(legs)
        self._pp, self._pv, self._vv = error**2, 0.0, FIRST_SPEED_ERROR**2  # along each axis
        self.surface = self.left_behind = self._to_leave = legs[0].surface
        self._recent, self._rested, self._scans = self.position, math.inf, 0
        self._proofs = self._paired = 0.0
        self.came = False

    @property
    def gate(self) -> float:
        """The metres from `position` within which its legs are."""
        return min(LEG_REACHES[self.walks] + 1.5 * math.sqrt(self._pp), WIDEST_GATE)

    @property
    def walks(self) -> bool:
        """Whether it is a mover, and has not come to rest."""
        return self._rested < STANDING

    @property
    def has_walked(self) -> bool:
        """Whether it has ever been seen to move."""
        return self._rested < math.inf

    @property
    def is_person(self) -> bool:
        """Whether it has been seen to move, or stands on two legs."""
        return self.has_walked or self._paired >= PAIRED

    @property
    def needs_proof(self) -> bool:
        """Whether it seems to move. So does a piece of wall that is seen through a gap."""
        return abs(self.velocity) > SLOWEST and not self.walks

    def predict(self) -> None:
        """Let a tick pass."""
        self.missed, self._proofs = self.missed + 1, 0.9 * self._proofs
        if self.missed > 1 and not self.walks:
            self.velocity = 0j
            return
        noise = ACCELERATION_NOISE * TICK
        self.position += self.velocity * TICK
        self._recent += (self.position - self._recent) * TICK / RECENT
        self._pp += (2 * self._pv + (self._vv + noise / 3) * TICK) * TICK
        self._pv += (self._vv + noise / 2) * TICK
        self._vv += noise

    def correct(self, legs: list[SeenLeg], distance: float) -> None:
        """Take those of a scan's legs that are its own, seen from `distance` m away."""
        measured, error = _measured(legs)
        stands = self.is_person and not (self.walks or self.needs_proof)
        if stands and not _is_whole(legs) and abs(measured - self.position) < HALF_STANCE:
            measured, self.velocity = self.position, 0j  # one leg has come to hide the other
        surprise, variance = measured - self.position, self._pp + error**2
        to_position, to_velocity = self._pp / variance, self._pv / variance
        self.position += to_position * surprise
        self.velocity += to_velocity * surprise
        self._vv -= to_velocity * self._pv
        self._pp, self._pv = (1 - to_position) * self._pp, (1 - to_position) * self._pv

        self.surface, self._scans = legs[0].surface, self._scans + 1
        if self._scans % PROOF_PERIOD == 0:
            self.left_behind, self._to_leave = self._to_leave, self.surface
        moves = abs(self.velocity) > SLOWEST and abs(self.position - self._recent) > LEAST_WAY
        proven = self.walks or (self._proofs > PROOFS - 0.5 and self._scans > SETTLING * distance)
        self._rested, self.missed = 0 if moves and proven else self._rested + self.missed, 0

    def look_at_stance(self, legs: list[SeenLeg], marks: Points) -> None:
        """Weigh whether its `legs` are those of someone who stands, among all of a scan's `marks`.

        Posts and furniture have pairs of legs too, but mostly with more of their kind close by.
        """
        pair, own = _are_a_pair(legs), sum(leg.marks.stop - leg.marks.start for leg in legs)
        crowded = len(legs) > 2 or (
            (pair or self._paired > 0)
            and np.count_nonzero(np.abs(marks - self.position) < ALONE) > own
        )
        evidence = -CLUTTER if crowded and not self.came else int(pair)
        self._paired = clamp(self._paired + evidence, -MOST_PAIRED, MOST_PAIRED)

    def prove(self, came: bool) -> None:
        """A scan has shown it in what was free space, or has shown its earlier place free."""
        self._proofs += 1
        if came:
            self.came, self._paired = True, max(self._paired, 0.0)

    def without_scraps(self, legs: list[SeenLeg]) -> list[SeenLeg]:
        """Without the side of a box, or the slivers of background, that show beside someone."""
        if self.is_person and any(LEG_WIDTHS[0] < leg.width < LEG_WIDTHS[1] for leg in legs):
            legs = [leg for leg in legs if leg.width < LEG_WIDTHS[1]]
        whole = [leg for leg in legs if leg.width > LEG_WIDTHS[0]]
        if self.walks or not (self.came and whole):
            return legs
        return [leg for leg in legs if any(abs(leg.centre - w.centre) < FEET for w in whole)]


def _measured(legs: list[SeenLeg]) -> tuple[complex, float]:
    """The body's centre, and the standard deviation of that along each axis, in m."""
    weights = [leg.marks.stop - leg.marks.start if len(legs) > 2 else 1 for leg in legs]
    centre = sum(weight * leg.centre for weight, leg in zip(weights, legs, strict=True))
    return centre / sum(weights), BOTH_LEGS_ERROR if _is_whole(legs) else ONE_LEG_ERROR


def _is_whole(legs: list[SeenLeg]) -> bool:
    return len(legs) > 1 or legs[0].width > LEG_WIDTHS[1]


def _are_a_pair(legs: list[SeenLeg]) -> bool:
    """One leg may hide most of the other."""
    if len(legs) != 2:
        return False
    width, spacing = max(leg.width for leg in legs), abs(legs[0].centre - legs[1].centre)
    return LEG_WIDTHS[0] < width < min(LEG_WIDTHS[1], spacing / 1.3) and spacing < WIDEST_STANCE
