"""Poses in the plane."""

import cmath
import math
from typing import NamedTuple

from kernel_sarsa_nav.core.arrays import Points


def wrap_angle(angle: float) -> float:
    """The same direction in [−π, π]."""
    return math.remainder(angle, math.tau)


def yaw_of_quaternion(x: float, y: float, z: float, w: float) -> float:
    """The heading in rad of a quaternion of any length.

    It is NaN for all zeros, which is how ROS leaves an orientation that was never set.
    """
    if x == y == z == w == 0:
        return math.nan
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


class Pose(NamedTuple):
    """A frame within a parent frame: its origin, and the direction of its x axis."""

    x: float = 0.0  # m
    y: float = 0.0  # m
    yaw: float = 0.0  # rad

    def to_parent(self, x: float, y: float) -> tuple[float, float]:
        """A point of this frame, in the parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + cos * x - sin * y, self.y + sin * x + cos * y

    def to_local(self, x: float, y: float) -> tuple[float, float]:
        """A point of the parent frame, in this frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        dx, dy = x - self.x, y - self.y
        return cos * dx + sin * dy, cos * dy - sin * dx

    def points_to_parent(self, points: Points) -> Points:
        """Points of this frame, in the parent frame."""
        return complex(self.x, self.y) + points * cmath.rect(1.0, self.yaw)

    def points_to_local(self, points: Points) -> Points:
        """Points of the parent frame, in this frame."""
        return (points - complex(self.x, self.y)) * cmath.rect(1.0, -self.yaw)

    def stepped(self, ahead: float, left: float, turn: float) -> "Pose":
        """The pose after a step, whose metres count in the frame halfway through its turn."""
        x, y = Pose(self.x, self.y, self.yaw + turn / 2).to_parent(ahead, left)
        return Pose(x, y, wrap_angle(self.yaw + turn))

    def step_to(self, other: "Pose") -> tuple[float, float, float]:
        """The arguments of `stepped` that lead to `other`."""
        yaw = wrap_angle(self.yaw)
        turn = wrap_angle(wrap_angle(other.yaw) - yaw)
        return (*Pose(self.x, self.y, yaw + turn / 2).to_local(other.x, other.y), turn)

    def compose(self, child: "Pose") -> "Pose":
        """`child`, given in this frame, in the parent frame."""
        return Pose(*self.to_parent(child.x, child.y), wrap_angle(self.yaw + child.yaw))

    def inverse(self) -> "Pose":
        """The parent frame within this one."""
        return Pose(*self.to_local(0.0, 0.0), -self.yaw)
