"""What could be legs in a level laser's scan: small things that stand free of what is behind."""

from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Points
from kernel_sarsa_nav.perception.beams import GRAIN, GRAIN_ANGLE, Beams

APART = 0.15  # m between two marks of different things
WIDEST, WIDEST_LEG = 0.7, 0.46  # m of two legs in mid-stride, and of one piece, such as a coat
GAP = 1.9  # times the usual angle between two marks, from which there is a gap between them
STEP = 0.07  # m of depth that part one leg from the other


class SeenLeg(NamedTuple):
    """A run of marks in `odom`. Two legs that touch, or a body, are one of these too."""

    centre: complex  # m, behind the surface that is seen
    width: float  # m
    surface: complex  # m, its middle mark
    marks: slice


def find_legs(marks: Points, beams: Beams) -> list[SeenLeg]:
    """Among the `marks` of those `beams`, which are in the order of the beams."""
    if len(marks) < 2:
        return []
    breaks = (np.abs(marks[1:] - marks[:-1]) > APART).nonzero()[0]
    firsts, lasts = np.concatenate([[0], breaks + 1]), np.concatenate([breaks, [len(marks) - 1]])
    things = (lasts > firsts) & (np.abs(marks[lasts] - marks[firsts]) < WIDEST)
    if not things.any():
        return []

    laser = beams.position
    rays = marks - laser
    ranges, turns = np.abs(rays) + 1e-9, rays[1:] * rays[:-1].conj()
    usual = np.maximum(GRAIN / ranges[1:], max(GRAIN_ANGLE, abs(beams.step)))
    gaps = np.abs(np.arctan2(turns.imag, turns.real)) > GAP * usual
    deeper = ranges[1:] - ranges[:-1]
    # What is hidden at both ends is a piece of the background.
    hidden_at_first, hidden_at_last = (
        ~gaps[breaks] & (side * deeper[breaks] > 0) for side in (1, -1)
    )
    things[1:-1] &= ~(hidden_at_first[:-1] & hidden_at_last[1:])

    legs, parted = [], (gaps | (np.abs(deeper) > STEP)).tolist()
    for first, last in zip(firsts[things].tolist(), lasts[things].tolist(), strict=True):
        start = first
        for end in range(first, last + 1):
            if end == last or parted[end]:
                legs.append(_leg(marks[start : end + 1].tolist(), laser, slice(start, end + 1)))
                start = end + 1
    return [leg for leg in legs if leg.width < WIDEST_LEG]


def _leg(points: list[complex], laser: complex, marks: slice) -> SeenLeg:
    mean, width = sum(points) / len(points), abs(points[-1] - points[0])
    # The seen half of a circle lies on average π/8 of its width before its centre.
    depth = np.pi / 8 * width * (mean - laser) / (abs(mean - laser) + 1e-9)
    return SeenLeg(mean + depth, width, points[len(points) // 2], marks)
