"""Poses in the plane."""

import math
from typing import NamedTuple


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

    def compose(self, child: "Pose") -> "Pose":
        """`child`, given in this frame, in the parent frame."""
        return Pose(*self.to_parent(child.x, child.y), wrap_angle(self.yaw + child.yaw))

    def inverse(self) -> "Pose":
        """The parent frame within this one."""
        return Pose(*self.to_local(0.0, 0.0), -self.yaw)
