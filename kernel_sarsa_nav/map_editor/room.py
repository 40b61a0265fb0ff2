"""How much room the robot has on each cell of a map, by the planner's own measure."""

import math
from enum import IntEnum

import numpy as np

from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.planning.costmap import Costmap

MAX_CELLS, MAX_SIDE = 9_000_000, 8192  # of a picture that a phone's browser still draws


class Room(IntEnum):
    """What holds for a robot whose centre is anywhere on a cell. `editor.js` has this order."""

    WALL = 0
    UNKNOWN = 1
    TOO_CLOSE = 2  # it fits at no heading
    TIGHT = 3  # it fits at some headings at best
    TURNS = 4  # it has room for a whole turn


def room_grid(grid: OccupancyGrid, costmap: Costmap) -> OccupancyGrid:
    """A `Room` for each cell of the costmap's map. A very large map gets larger cells."""
    height, width = grid.data.shape
    size = math.ceil(max(math.sqrt(height * width / MAX_CELLS), max(height, width) / MAX_SIDE))
    shape = math.ceil(height / size), math.ceil(width / size)
    room = OccupancyGrid(np.empty(shape, np.int8), grid.resolution * size, grid.origin)
    slack, least = room.resolution / math.sqrt(2), least_distance(costmap)
    starts, free, occupied = np.arange(0, width, size), grid.free, grid.occupied
    for row, cells in enumerate(room.data):
        rows = slice(row * size, (row + 1) * size)
        is_wall = np.logical_or.reduceat(occupied[rows].any(axis=0), starts)
        cells[:] = np.where(is_wall, Room.WALL, Room.UNKNOWN)
        floor = np.flatnonzero(np.logical_and.reduceat(free[rows].all(axis=0), starts))
        cells[floor] = Room.TURNS
        near = floor[costmap.turning_room(room.centres(row, floor)) < slack]
        distances = costmap.nearest(room.centres(row, near), least)[0]
        cells[near] = np.where(distances + slack < least, Room.TOO_CLOSE, Room.TIGHT)
    return room


def least_distance(costmap: Costmap) -> float:
    """Metres from its centre to an obstacle, below which the robot fits at no heading."""
    return costmap.margin - float(costmap.footprint.clearance(np.zeros(2)))
