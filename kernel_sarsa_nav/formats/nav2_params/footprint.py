"""The robot's outline and its margin, from Nav2's costmaps."""

import math

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.formats.nav2_params.parameters import (
    COSTMAPS,
    SUBSTITUTION,
    ImportedValue,
    Nav2Parameters,
    as_number,
)

CIRCLE_CORNERS = 16  # as in Nav2


def footprint_values(parameters: Nav2Parameters) -> list[ImportedValue]:
    """The local costmap's outline, which is what Nav2 checks collisions with, else the global's.

    Raises:
        InputError: There is none that can be used. A guess would not be safe.
    """
    given = [(costmap, name) for costmap in COSTMAPS if (name := _given(parameters, costmap))]
    if not given:
        raise InputError("neither costmap has a footprint or a robot_radius; add one")
    costmap, name = given[0]
    source, value = f"{costmap}.{name}", parameters.get(costmap, name)
    if isinstance(value, str) and SUBSTITUTION.search(value):
        raise InputError(f"a launch file fills in {source}, {value}; write its numbers there")
    try:
        corners = _circle(value) if name == "robot_radius" else _polygon(value)
        order = ConvexHull(corners).vertices
        hull = corners[np.roll(order, -order.argmin())]
        GuardSettings(footprint=tuple(hull.ravel().tolist()))
    except QhullError as error:
        raise InputError(f"{source} encloses no area") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    for other in given[1:]:
        if _spelling(parameters.get(*other)) != _spelling(value):
            parameters.reject(*other, "there is one outline here, and it is the local costmap's")
    if name == "robot_radius":
        source = f"round the circle of {source}, {value} m"
    elif len(hull) < len(np.unique(corners, axis=0)):
        source = f"the convex hull of {source}"
    return [
        ImportedValue("guard", "footprint", hull.tolist(), source),
        *_margin(parameters, costmap),
    ]


def _given(parameters: Nav2Parameters, costmap: str) -> str:
    """As in Nav2, the radius holds only while the footprint is empty."""
    if _spelling(parameters.get(costmap, "footprint", "")) not in ("", "[]"):
        return "footprint"
    return "" if parameters.get(costmap, "robot_radius") is None else "robot_radius"


def _spelling(value: object) -> str:
    return "".join(str(value).split())


def _circle(value: object) -> Array:
    """(n, 2) corners of a polygon whose sides touch the circle, with one side straight ahead."""
    if (radius := as_number(value)) is None or radius <= 0:
        raise InputError("it must be a number of metres above 0")
    angles = (np.arange(CIRCLE_CORNERS) + 0.5) * math.tau / CIRCLE_CORNERS
    corners = np.column_stack([np.cos(angles), np.sin(angles)])
    corners *= radius / math.cos(math.pi / CIRCLE_CORNERS)
    return np.sign(corners) * np.ceil(np.abs(corners) * 1000 - 1e-6) / 1000  # outwards, to a mm


def _polygon(value: object) -> Array:
    numbers = GuardSettings.declarations()["footprint"].check("it", value)
    if len(numbers) < 6 or len(numbers) % 2:
        raise InputError("it must list [x, y] for three or more corners")
    return np.reshape(numbers, (-1, 2))


def _margin(parameters: Nav2Parameters, costmap: str) -> list[ImportedValue]:
    padding, usual = parameters.number(costmap, "footprint_padding"), GuardSettings.obstacle_margin
    if padding is None:
        return []
    source = f"{costmap}.footprint_padding"
    if padding < usual:
        source = f"the default, which is more than {source}, {padding:g} m"
    return [ImportedValue("guard", "obstacle_margin", max(padding, usual), source)]
