"""Where the robot can stand."""

import math
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.search import NoRouteError

MAX_COORDINATE = 1e9  # m
YAWS = np.linspace(-math.pi, math.pi, 36, endpoint=False)  # tried at a place that names none


class Destination(NamedTuple):
    """Where a path is to end, in the map frame."""

    x: float  # m
    y: float  # m
    yaw: float | None = None  # rad
    passing: bool = False  # it drives on from there, so it should not stop and turn to `yaw`


def check_place(costmap: Costmap, place: Destination, what: str = "the goal") -> None:
    """Raise `NoRouteError` if the robot could not stand at `place`, which is called `what`."""
    if not all(abs(number) < MAX_COORDINATE for number in (place.x, place.y, place.yaw or 0.0)):
        raise NoRouteError(f"{what} is not finite or is out of range")
    objection = costmap.static.objection(np.array(place[:2]))
    if not objection and len(fitting_yaws(costmap, place)) == 0:
        objection = "too close to a wall or an obstacle for the robot to fit"
    if objection:
        raise NoRouteError(f"{what} ({place.x:.2f}, {place.y:.2f}) is {objection}")


def fitting_yaws(costmap: Costmap, place: Destination) -> Array:
    """The headings, in rad, with which the footprint keeps its margin at `place`."""
    yaws = YAWS if place.yaw is None or place.passing else np.array([place.yaw])
    poses = np.column_stack([np.tile(place[:2], (len(yaws), 1)), yaws])
    return yaws[costmap.clearances(poses) >= costmap.margin]
