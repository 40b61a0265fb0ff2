"""What every plan reader returns, and the rules that they share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import yaw_of_quaternion

EMPTY = "it holds no waypoints; a plan needs at least one x and y"
GEOGRAPHIC = "latitude and longitude; project them to x and y in metres first"
GEOGRAPHIC_NAMES = frozenset({"lat", "latitude", "lon", "long", "lng", "longitude"})
# Not robot_frame, odom_frame or child_frame_id: those do not say where the plan lies.
FRAME_KEY = r"(?:(?:global|world|map|fixed|reference|coordinate|plan|goal)[ _]?)?frame(?:[ _]?id)?"
FULL_TURN = math.tau + 0.01  # rad, with room for rounding


@dataclass(frozen=True, eq=False)
class PlanFile:
    poses: Array  # (N, 2) x y, or (N, 3) where the last pose has a yaw; m, rad
    frame: str = ""  # empty unless the file names one
    form: str = ""  # how the file was understood, for people

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.poses[:, :2], axis=0).T).sum())


def assemble(poses: Sequence[Sequence[float]], frames: Iterable[str], form: str) -> PlanFile:
    """From rows of x, y and a yaw that is NaN where the file gives none."""
    if not poses:
        raise InputError(EMPTY)
    named = sorted({frame.strip().lstrip("/") for frame in frames} - {""})
    if len(named) > 1:
        raise InputError(f"its poses are in several frames ({', '.join(named)}); use one")
    array = np.array(poses, dtype=float)
    if _look_like_degrees(array[:, :2]):
        raise InputError(f"the whole plan spans under 0.05, so these look like {GEOGRAPHIC}")
    final_yaw = array[-1, 2]
    array = array[:, :2] if math.isnan(final_yaw) else np.nan_to_num(array, nan=final_yaw)
    return PlanFile(np.ascontiguousarray(array), named[0] if named else "", form)


def _look_like_degrees(points: Array) -> bool:
    """As metres, such a plan would lie within the goal tolerance and be finer than 1 mm."""
    finer_than_millimetres = not np.allclose(points, points.round(3), rtol=0, atol=1e-9)
    span = np.ptp(points, axis=0).max()
    return bool(0 < span < 0.05 and 1 < np.abs(points).max() <= 180 and finer_than_millimetres)


def upright_yaw(x: float, y: float, z: float, w: float) -> float:
    """NaN for all zeros, which is how ROS leaves an orientation that was never set."""
    norm = math.hypot(x, y, z, w)
    if norm == 0:
        return math.nan
    if abs(norm - 1) > 0.05:
        raise InputError(f"the orientation has length {norm:.3g}, so it is no unit quaternion")
    if (x * x + y * y) / norm**2 > 0.25:  # tilted by more than 60°
        raise InputError("the orientation is not upright; check the order of w, x, y and z")
    return yaw_of_quaternion(x, y, z, w)


def plain_yaw(value: float) -> float:
    """A yaw that came with no unit."""
    if abs(value) > FULL_TURN:
        raise InputError(f"{value:g} is too large for a yaw in radians; name it yaw_deg or yaw_rad")
    return value
