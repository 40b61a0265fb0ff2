"""The people round the robot, as the guard and the planner are told of them."""

from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask, Points
from kernel_sarsa_nav.core.geometry import Pose

BODY_RADIUS = 0.22  # m; a laser sees only the legs, and hips and feet stick out beyond them
FOLLOWING = 1.5  # m from the base frame


class People(NamedTuple):
    """Each is expected to keep their velocity, which is exactly 0 for someone who stands."""

    positions: Points = np.empty(0, complex)  # m
    velocities: Points = np.empty(0, complex)  # m/s

    @classmethod
    def from_rows(cls, rows: Array) -> "People":
        """The inverse of `rows`."""
        x, y, vx, vy = np.reshape(rows, (-1, 4)).T
        return cls(x + 1j * y, vx + 1j * vy)

    @property
    def walking(self) -> Mask:
        """Which of them do not stand."""
        return np.asarray(self.velocities != 0)

    @property
    def any_behind(self) -> bool:
        """Whether one of them is close behind the robot, if they are in its base frame."""
        places = self.positions
        return bool(((np.abs(places) < FOLLOWING) & (-places.real > np.abs(places.imag))).any())

    def rows(self) -> Array:
        """(k, 4) x, y and the velocity along each."""
        return np.column_stack([self.positions, self.velocities]).view(float)

    def logged(self, time: float) -> Array:
        """(k, 5) `rows` after a `time` in s, as a `Run` holds them."""
        return np.insert(self.rows(), 0, time, axis=1)

    def only(self, chosen: Mask) -> "People":
        """Those that are `chosen`."""
        return People(self.positions[chosen], self.velocities[chosen])

    def moved(self, origin: Pose) -> "People":
        """In the frame within which their present one lies at `origin`."""
        if not len(self.positions):
            return self
        turned = self.velocities * np.exp(1j * origin.yaw)
        return People(origin.points_to_parent(self.positions), turned)


NOBODY = People()
