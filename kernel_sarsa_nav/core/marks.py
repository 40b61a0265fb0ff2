"""The obstacle memory, as the planner is handed it."""

from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.people import People

MARKING_RANGE = 8.0  # m from the laser, within which a return leaves a mark


class Marks(NamedTuple):
    """All that the laser has seen and has not seen go, the newest first."""

    points: Points = np.empty(0, complex)  # m, in odom
    serials: Array = np.empty(0)  # a number for each that no other has, higher for a newer one
    radii: Array = np.empty(0)  # m, by which the guard takes each to be larger than a point
    base: Pose = Pose()  # the base frame in odom
    people: People = People()  # in odom; those who walk have no marks here
    followed: bool = False  # someone may be close behind the robot

    def people_from(self, pose: Pose) -> People:
        """The people, in the frame in which the base is at `pose`."""
        return self.people.moved(pose.compose(self.base.inverse()))
