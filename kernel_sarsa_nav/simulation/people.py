"""Simulated people: how their legs swing, where they walk, and what they do about the robot."""

import cmath
import math
from abc import abstractmethod
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import as_complex
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.simulation.obstacles import Disc

PERSON_RADIUS = 0.2  # m, of the body
HIP = 0.8  # m; a level laser below this sees legs
LEG_RADIUS, STANCE = 0.06, 0.09  # m; the second is from the body's centre to a standing leg's
SHORTEST_STRIDE, STRIDE_TIME = 0.6, 0.55  # m of two steps, and the m that each m/s adds
LONGEST_SWING = 0.25  # m that a leg is ahead of the body, or behind it
GAIT_CHANGE = 0.3  # s; the time constant with which the swing grows and dies away

PERSONAL_SPACE = 0.15  # m that someone who looks keeps from the circle round the robot
PATIENCE = 3.0  # s that someone who yields waits for the robot, before turning back
BRUSHING = 0.05  # m from that circle, at which someone who does not look still walks past
LAST_MOMENT, SIDESTEP = 0.6, 1.3  # s before it is too late, and the m/s at which they step aside
RETURNING = 2.0  # s; the time constant with which one who has stepped off the path goes back to it
ON_THE_PATH = 0.01  # m from it


class Manner(Enum):
    """What a person does when the robot is in their way."""

    YIELDS = "yields"  # waits, and after a while turns back, or goes round it if cornered
    HEEDLESS = "heedless"  # does not look, and steps round it at the last moment
    WAITS = "waits"  # stands until it has made way
    BUMPS = "bumps"  # walks on, and into it


class Pedestrian(Disc):
    """A round body, by which touches are judged, on two legs, which are what a low laser sees.

    Attributes:
        legs: The left and the right one.
        hindered: The seconds for which they have had to stand or to dodge for the robot.
    """

    def __init__(self, place: complex, heading: complex, radius: float = PERSON_RADIUS) -> None:
        super().__init__(place.real, place.imag, radius)
        self.hindered, self._aside = 0.0, 0j  # the second is in m from their path
        self._heading, self._phase, self._swing = cmath.rect(1.0, cmath.phase(heading)), 0.0, 0.0
        self.legs = [Disc(0.0, 0.0, LEG_RADIUS, heights=(0.0, HIP)) for _ in range(2)]
        self._place_legs()

    def advance(self, seconds: float, robot: complex, robot_radius: float) -> None:
        """Walk on, given the centre and radius of the circle round the robot, in m."""
        here = complex(self.x, self.y)
        there = self._walk(seconds, here, robot, robot_radius + self.radius)
        self.x, self.y, step = there.real, there.imag, abs(there - here)
        stride = SHORTEST_STRIDE + STRIDE_TIME * step / seconds
        # With a swing of stride / 2π, each leg comes to rest on the floor once in a stride.
        swing = min(stride / math.tau, LONGEST_SWING) if step else 0.0
        self._swing += (swing - self._swing) * min(seconds / GAIT_CHANGE, 1.0)
        self._phase += math.tau * step / stride
        self._heading = (there - here) / step if step else self._heading
        self._place_legs()

    def seen_below(self, height: float) -> list[Disc]:
        """The legs, if nothing above `height` m matters and they reach so high; else the body."""
        return self.legs if height < HIP else [self]

    @abstractmethod
    def _walk(self, seconds: float, here: complex, robot: complex, touching: float) -> complex:
        """Where they are next. At `touching` m from `robot`, they touch the circle round it."""

    def _dodging(
        self, seconds: float, on_path: complex, velocity: complex, robot: complex, touching: float
    ) -> complex:
        """`on_path`, or as far beside it as the last moment forces them to be."""
        if not velocity:
            return on_path + self._aside
        ahead = velocity / abs(velocity)
        relative = (robot - on_path - self._aside) / ahead
        nearest = relative - clamp(relative.real, 0.0, LAST_MOMENT * abs(velocity))
        if abs(nearest) < touching + BRUSHING:
            self._aside -= 1j * ahead * math.copysign(SIDESTEP * seconds, relative.imag)
            self.hindered += seconds
        else:
            self._aside *= math.exp(-seconds / RETURNING)
        return on_path + self._aside

    def _place_legs(self) -> None:
        left = self._heading * complex(self._swing * math.sin(self._phase), STANCE)
        for leg, offset in zip(self.legs, (left, -left), strict=True):
            leg.x, leg.y = self.x + offset.real, self.y + offset.imag


class Person(Pedestrian):
    """Someone who walks to and fro along a path.

    Args:
        path: (N, 2) x y in m, of some length. The walk begins at its first point.
        speed: In m/s.
        manner: What they do about the robot.
        rest: Seconds for which they stand at either end of the path, on reaching it.
        delay: Seconds for which they stand before they first set off.
    """

    def __init__(
        self,
        path: ArrayLike,
        speed: float = 1.0,
        manner: Manner = Manner.YIELDS,
        rest: float = 0.0,
        delay: float = 0.0,
    ) -> None:
        self._path = as_complex(np.array(path))
        self._along = np.r_[0.0, np.cumsum(np.abs(np.diff(self._path)))]
        super().__init__(self._at(0.0), self._at(STANCE) - self._at(0.0))
        self.speed, self.manner, self.rest = speed, manner, rest
        self._walked, self._waited, self._rest_left = 0.0, 0.0, delay
        self._turned_back = False  # with no step taken since

    def _at(self, walked: float) -> complex:
        along = abs(math.remainder(walked, 2 * self._along[-1]))
        return complex(np.interp(along, self._along, self._path))

    def _walk(self, seconds: float, here: complex, robot: complex, touching: float) -> complex:
        if self._rest_left > 0:
            self._rest_left -= seconds
            return here
        walked = self._walked + self.speed * seconds
        on_path = self._at(walked)
        if self.manner is Manner.HEEDLESS:
            velocity = (on_path - self._at(self._walked)) / seconds
            there = self._dodging(seconds, on_path, velocity, robot, touching)
        elif self.manner is Manner.BUMPS:
            there = on_path
        else:
            aside = self._aside * math.exp(-seconds / RETURNING)
            there = on_path + aside
            if abs(there - robot) < min(touching + PERSONAL_SPACE, abs(here - robot)):
                return here + self._give_way(seconds, here - robot)
            self._aside = aside
        if walked // self._along[-1] != self._walked // self._along[-1]:
            self._rest_left = self.rest
        self._walked, self._waited, self._turned_back = walked, 0.0, False
        return there

    def _give_way(self, seconds: float, away: complex) -> complex:
        """The step that they take in place of the one along their path."""
        self.hindered += seconds
        if self._turned_back or abs(self._aside) > ON_THE_PATH:
            step = self.speed * seconds * away / abs(away)
            self._aside += step
            return step
        self._waited += seconds
        if self._waited > PATIENCE and self.manner is Manner.YIELDS:
            self._walked, self._waited, self._turned_back = -self._walked, 0.0, True
        return 0j


class RecordedPerson(Pedestrian):
    """Someone who keeps to a recorded path and its times, and dodges at the last moment.

    Args:
        times: (N,) s on the world's clock, in order. They are present from the first to the last.
        path: (N, 2) x y in m.
    """

    def __init__(self, times: ArrayLike, path: ArrayLike) -> None:
        self._times, self._path = np.asarray(times, float), as_complex(np.array(path))
        self._time = max(float(self._times[0]), 0.0)
        super().__init__(self._at(self._time), self._at(self._time + 1) - self._at(self._time))
        self.since, self.until = float(self._times[0]), float(self._times[-1])

    def _at(self, time: float) -> complex:
        return complex(np.interp(time, self._times, self._path))

    def _walk(self, seconds: float, here: complex, robot: complex, touching: float) -> complex:
        before, self._time = self._at(self._time), self._time + seconds
        on_path = self._at(self._time)
        return self._dodging(seconds, on_path, (on_path - before) / seconds, robot, touching)
