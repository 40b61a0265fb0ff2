"""Judges a patrol's standstills and missed visits by whether the true building had a way."""

import math
from dataclasses import replace

import numpy as np

from kernel_sarsa_nav.core.grid import OCCUPIED
from kernel_sarsa_nav.core.records import TICK, Status
from kernel_sarsa_nav.simulation.floor import Floor
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.scene import PASSING_ROOM

STILL = 0.5  # m within which the robot counts as standing
CHECK_PERIOD = 5.0  # s of standing between two looks at the building
BESIDE = 0.25 * np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])  # m; it may hug a wall


class Witness:
    """People never count as closing a way, as it is the robot's task to get past them.

    Attributes:
        standstill: The longest in s for which it stood while there was a way to its place.
        blocked: How many of the visits that it missed had no way, as it gave them up.
    """

    def __init__(self, loop, world, grid, robot):
        true = world.walls.grid
        both = replace(grid, data=np.where(true.occupied, np.int8(OCCUPIED), grid.data))
        half_width = np.ptp(robot.guard.footprint[1::2]) / 2
        self._loop, self._world, self._floor = loop, world, Floor(both, half_width + PASSING_ROOM)
        self._at, self._stood, self._unchecked = loop.state[1:3], 0.0, 0.0
        self.standstill, self.blocked = 0.0, 0

    def has_way(self, place):
        boxes = [(box.x, box.y, box.reach) for box in self._world.present() if isinstance(box, Box)]
        goal, *own = self._floor.regions(np.vstack([place, self._loop.state[1:3] + BESIDE]), boxes)
        return bool(goal) and (goal in own or not any(own))

    def tick(self, place, visit, excused=False):
        """Take the x and y of the place in hand, and the visit that has just ended, if any.

        The robot is meant to stand while it has arrived, and while it is `excused`.
        """
        if visit and visit.status != "arrived":
            self.blocked += not self.has_way(visit.position)
        here, arrived = self._loop.state[1:3], self._loop.command.status is Status.ARRIVED
        if math.dist(here, self._at) > STILL or arrived or excused:
            self._at, self._stood, self._unchecked = here, 0.0, 0.0
        self._unchecked += TICK
        if self._unchecked >= CHECK_PERIOD:
            self._stood = self._stood + self._unchecked if self.has_way(place) else 0.0
            self.standstill, self._unchecked = max(self.standstill, self._stood), 0.0
