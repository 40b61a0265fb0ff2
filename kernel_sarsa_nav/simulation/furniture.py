"""What a level laser misses: tables, pallets, overhangs and stairwells. Places are in m and rad."""

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.obstacles import Box, Disc, Obstacle

LEG_RADIUS, LEG_INSET = 0.025, 0.1  # m


def table(x: float, y: float, yaw: float = 0.0) -> list[Obstacle]:
    """1.6 m long, so that a PR2 would fit between its legs."""
    length, width, heights = 1.6, 0.8, (0.71, 0.75)
    along, across = length / 2 - LEG_INSET, width / 2 - LEG_INSET
    feet = [Pose(x, y, yaw).to_parent(i * along, j * across) for i in (-1, 1) for j in (-1, 1)]
    legs = [Disc(*foot, LEG_RADIUS, heights=(0.0, heights[0])) for foot in feet]
    return [Box(x, y, length, width, yaw, heights=heights), *legs]


def pallet(x: float, y: float, yaw: float = 0.0) -> list[Obstacle]:
    """An empty Euro pallet."""
    return [Box(x, y, 1.2, 0.8, yaw, heights=(0.0, 0.144))]


def overhang(x: float, y: float, yaw: float = 0.0) -> list[Obstacle]:
    """A shelf with nothing under it."""
    return [Box(x, y, 1.0, 0.4, yaw, heights=(0.9, 1.0))]


def stairwell(x: float, y: float, yaw: float = 0.0) -> list[Obstacle]:
    """A hole as deep as two steps. A robot whose outline reaches it has fallen."""
    return [Box(x, y, 1.2, 1.0, yaw, heights=(-0.35, 0.0))]


FURNITURE = {"tables": table, "pallets": pallet, "overhangs": overhang, "stairwells": stairwell}
