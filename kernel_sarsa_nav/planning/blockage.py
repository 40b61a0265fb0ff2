"""What is in the robot's way, and where."""

from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import as_complex
from kernel_sarsa_nav.core.people import BODY_RADIUS
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.situation import Situation

AT_HAND = 0.4  # m from the circle round the robot


class Blockage(NamedTuple):
    """A place in the map frame, in m."""

    place: complex
    is_person: bool

    def __str__(self) -> str:
        what = "a person" if self.is_person else "an obstacle"
        x, y = (round(each, 1) + 0.0 for each in (self.place.real, self.place.imag))  # not −0.0
        return f"{what} is in the way at ({x:.1f}, {y:.1f})"


def find_blockage(course: Course | None, now: Situation) -> Blockage | None:
    """The first thing that blocks the course, or else the nearest at hand that the map lacks."""
    blocked = course.inspect(now.costmap, np.inf)[0] if course else np.empty(0, np.intp)
    x, y = course.poses[blocked[0], :2] if course and len(blocked) else now.pose[:2]
    at, people = complex(x, y), now.people.positions
    gaps = np.append(
        np.abs(people - at) - 2 * BODY_RADIUS, np.abs(as_complex(now.costmap.marks) - at)
    )
    if gaps.min(initial=np.inf) > now.costmap.footprint.radius + AT_HAND:
        return None
    nearest = int(gaps.argmin())
    return Blockage(
        complex(np.append(people, as_complex(now.costmap.marks))[nearest]), nearest < len(people)
    )
