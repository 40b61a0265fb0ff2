"""What stands, moves, comes and goes in a simulated world. Attributes may be set at any time."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_pairs
from kernel_sarsa_nav.simulation.walls import Points

BOX_SIZE = 0.5  # m
TALL = 1.7  # m


@dataclass(eq=False)
class Obstacle(ABC):
    """A solid thing with its centre at (x, y), in m, between two times on the world's clock."""

    x: float
    y: float
    _: KW_ONLY
    velocity: tuple[float, float] = (0.0, 0.0)  # m/s; it passes through walls and other obstacles
    since: float = -math.inf  # s
    until: float = math.inf  # s
    heights: tuple[float, float] = (0.0, TALL)  # m, of its underside and its top

    def advance(self, seconds: float, robot: complex, robot_radius: float) -> None:
        """Move on, given the centre and radius of the circle round the robot, in m."""
        self.x += self.velocity[0] * seconds
        self.y += self.velocity[1] * seconds

    @property
    @abstractmethod
    def reach(self) -> float:
        """The radius of the circle round it, in m."""

    @abstractmethod
    def outline(self) -> Array:
        """(K, 2) m: a polygon round its centre, to draw it by."""


@dataclass(eq=False)
class Disc(Obstacle):
    """A round obstacle, such as the leg of a chair."""

    radius: float = 0.02  # m

    @property
    def reach(self) -> float:
        """Its radius."""
        return self.radius

    def seen_below(self, height: float) -> list["Disc"]:
        """What there is of it where nothing above `height` m matters."""
        return [self]

    def outline(self) -> Array:
        """(16, 2) m: points on its rim, from its centre."""
        angles = np.linspace(0.0, math.tau, 16, endpoint=False)
        return self.radius * np.column_stack([np.cos(angles), np.sin(angles)])


@dataclass(eq=False)
class Box(Obstacle):
    """A rectangular obstacle, whose length lies along its yaw."""

    length: float = BOX_SIZE  # m
    width: float = BOX_SIZE  # m
    yaw: float = 0.0  # rad
    _: KW_ONLY
    heights: tuple[float, float] = (0.0, BOX_SIZE)  # m

    @property
    def reach(self) -> float:
        """Half of its diagonal."""
        return math.hypot(self.length, self.width) / 2

    def outline(self) -> Array:
        """(4, 2) m: its corners, from its centre."""
        corners = self.faces()[0] - complex(self.x, self.y)
        return as_pairs(corners)

    def faces(self) -> Points:
        """(2, 4) starts and ends of its sides, as seen from outside."""
        return _sides(self.x, self.y, self.length, self.width, self.yaw)


@lru_cache(maxsize=256)
def _sides(x: float, y: float, length: float, width: float, yaw: float) -> Points:
    centre, turn = complex(x, y), cmath.rect(0.5, yaw)
    left, right = turn * complex(length, width), turn * complex(length, -width)
    corners = [centre + left, centre + right, centre - left, centre - right]
    return np.array([corners, corners[1:] + corners[:1]])


class PassingBox(Box):
    """A box that is taken away from time to time, and put down elsewhere.

    Args:
        box: Where it stands at first.
        first: Seconds for which it stands there.
        lifetime: Seconds for which it stands at each later place.
        next_place: Gives that place, from the box and the robot's position.
    """

    def __init__(
        self, box: Box, first: float, lifetime: float, next_place: Callable[[Box, complex], Box]
    ) -> None:
        super().__init__(box.x, box.y, box.length, box.width, box.yaw)
        self._time_left, self._lifetime, self._next_place = first, lifetime, next_place

    def advance(self, seconds: float, robot: complex, robot_radius: float) -> None:
        """Move elsewhere if its time is up."""
        self._time_left -= seconds
        if self._time_left <= 0:
            box, self._time_left = self._next_place(self, robot), self._lifetime
            self.x, self.y, self.yaw = box.x, box.y, box.yaw
