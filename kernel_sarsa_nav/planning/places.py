"""Where the robot can stand, and the nearest such place to one where it cannot."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.search import NoRouteError

MAX_COORDINATE = 1e9  # m
YAWS = np.linspace(-math.pi, math.pi, 36, endpoint=False)  # tried at a place that names none
SPARE_ROOM = 0.05  # m beyond a whole turn, as the robot does not stop exactly on a place
SEARCH_STEPS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # m between the places tried, in ever wider circles
SEARCH_SPAN = 20  # steps in the radius of a circle
MOST_CHECKED = 20  # places in a circle


class Destination(NamedTuple):
    """Where a path is to end, in the map frame."""

    x: float  # m
    y: float  # m
    yaw: float | None = None  # rad
    passing: bool = False  # it drives on from there, so it should not stop and turn to `yaw`


def check_place(
    costmap: Costmap, place: Destination, what: str = "the goal", suggest: bool = True
) -> None:
    """Raise `NoRouteError` if the robot could not stand at `place`, which is called `what`.

    With `suggest`, the error names the nearest place that fits. It never does on a costmap with
    the laser's marks, as those may go away.
    """
    if not all(abs(number) < MAX_COORDINATE for number in (place.x, place.y, place.yaw or 0.0)):
        raise NoRouteError(f"{what} is not finite or is out of range")
    objection = costmap.static.objection(np.array(place[:2]))
    if not objection and len(fitting_yaws(costmap, place)) == 0:
        objection = "too close to a wall or an obstacle for the robot to fit"
    if objection:
        if suggest and not len(costmap.marks) and (other := nearest_place(costmap, place)):
            objection += f"; the nearest place that fits is ({other.x:.2f}, {other.y:.2f})"
        raise NoRouteError(f"{what} ({place.x:.2f}, {place.y:.2f}) is {objection}")


def nearest_place(costmap: Costmap, place: Destination) -> Destination | None:
    """The nearest place that `check_place` accepts and that has room for a whole turn.

    It keeps the yaw, and its x and y are whole centimetres, so nothing is lost in printing them.
    None if there is no such place within about 30 m of the nearest part of the map.
    """
    middle = np.clip(place[:2], *costmap.static.bounds)
    for step in SEARCH_STEPS:
        if found := _nearest_in_circle(costmap, place, middle, step):
            finer = _nearest_in_circle(costmap, place, np.array(found[:2]), SEARCH_STEPS[0])
            return finer or found
    return None


def _nearest_in_circle(
    costmap: Costmap, place: Destination, middle: Array, step: float
) -> Destination | None:
    offsets = np.arange(-SEARCH_SPAN, SEARCH_SPAN + 1) * step
    points = np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2)
    points = points[np.hypot(*points.T) <= offsets[-1]]
    points = np.round(middle + points, 2) + 0.0  # −0.0 would print with its sign
    points = points[np.isfinite(costmap.static.costs(points))]
    points = points[costmap.turning_room(points) >= SPARE_ROOM]
    for x, y in points[np.hypot(*(points - place[:2]).T).argsort()[:MOST_CHECKED]].tolist():
        with suppress(NoRouteError):
            check_place(costmap, other := place._replace(x=x, y=y), suggest=False)
            return other
    return None


def fitting_yaws(costmap: Costmap, place: Destination) -> Array:
    """The headings, in rad, with which the footprint keeps its margin at `place`."""
    yaws = YAWS if place.yaw is None or place.passing else np.array([place.yaw])
    poses = np.column_stack([np.tile(place[:2], (len(yaws), 1)), yaws])
    return yaws[costmap.clearances(poses) >= costmap.margin]
