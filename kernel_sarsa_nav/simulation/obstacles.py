"""What stands, moves, comes and goes in a simulated world. Attributes may be set at any time."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.simulation.walls import Points

BOX_SIZE = 0.5  # m
TALL = 1.7  # m
PERSON_RADIUS = 0.2  # m
PERSONAL_SPACE = 0.15  # m that a person keeps from the circle round the robot
PATIENCE = 3.0  # s that a person waits for the robot before turning back
RETURNING = 2.0  # s; the time constant with which one who has stepped off the path goes back to it
ON_THE_PATH = 0.01  # m from it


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
        return np.column_stack([corners.real, corners.imag])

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


class Person(Disc):
    """Someone who walks to and fro along a path.

    Args:
        path: (N, 2) x y in m, of some length. The walk begins at its first point.
        speed: In m/s.
        radius: In m.
        gives_way: Waits rather than walk into the robot, and after a while turns back. If that
            way leads towards the robot too, goes round it.
        rest: Seconds for which they stand at either end of the path, on reaching it.
    """

    def __init__(
        self,
        path: ArrayLike,
        speed: float = 1.0,
        radius: float = PERSON_RADIUS,
        gives_way: bool = True,
        rest: float = 0.0,
    ) -> None:
        self._path = np.asarray(path, dtype=float)[:, :2] @ np.array([1, 1j])
        self._along = np.r_[0.0, np.cumsum(np.abs(np.diff(self._path)))]
        super().__init__(self._path[0].real, self._path[0].imag, radius)
        self.speed, self.gives_way, self.rest = speed, gives_way, rest
        self._walked = self._waited = self._rest_left = 0.0
        self._aside, self._turned_back = 0j, False  # from the path; with no step taken since

    def advance(self, seconds: float, robot: complex, robot_radius: float) -> None:
        """Take a step, unless the robot is in the way."""
        if self._rest_left > 0:
            self._rest_left -= seconds
            return
        walked = self._walked + self.speed * seconds
        along = abs(math.remainder(walked, 2 * self._along[-1]))
        here, aside = complex(self.x, self.y), self._aside * math.exp(-seconds / RETURNING)
        there = complex(np.interp(along, self._along, self._path)) + aside
        room = robot_radius + self.radius + PERSONAL_SPACE
        if self.gives_way and abs(there - robot) < min(room, abs(here - robot)):
            self._give_way(seconds, here - robot)
            return
        if walked // self._along[-1] != self._walked // self._along[-1]:
            self._rest_left = self.rest
        self.x, self.y, self._walked, self._waited = there.real, there.imag, walked, 0.0
        self._aside, self._turned_back = aside, False

    def _give_way(self, seconds: float, away: complex) -> None:
        if self._turned_back or abs(self._aside) > ON_THE_PATH:
            step = self.speed * seconds * away / abs(away)
            self.x, self.y, self._aside = self.x + step.real, self.y + step.imag, self._aside + step
            return
        self._waited += seconds
        if self._waited > PATIENCE:
            self._walked, self._waited, self._turned_back = -self._walked, 0.0, True
