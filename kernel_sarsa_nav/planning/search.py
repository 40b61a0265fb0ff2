"""The cheapest way between two points: Dijkstra's search on a lattice, for the robot's width.

The search knows no headings. It finds which way to go, and the smoother fits the footprint to it.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, distance_transform_edt
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.planning.costmap import CENTRING_REACH, Costmap, closeness, off_centre
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.planning.static_layer import MAX_AREA

NODE_SPACING = 0.1  # m, or less for a robot so narrow that a move could jump a wall
FIRST_BORDER = 2.5  # m searched round the start and the goal at first
FAMILIAR_COST = 0.85  # on the way already chosen, so that an equal one does not replace it
FAMILIAR_WIDTH = 4  # nodes to each side
MOVES = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if math.gcd(i, j) == 1]  # 16 of them
SLOWEST = 100.0  # the cost of a metre in the slowest zone of a speed mask
RIM = 2  # closed nodes round the lattice, so that no move leaves it


class NoRouteError(InputError):
    """There is no way for this robot. The message says why."""


def search(
    costmap: Costmap,
    start: Array,
    goal: Array,
    closed: Sequence[Array] = (),
    familiar: Array | None = None,
    nearby: bool = False,
) -> Array | None:
    """(n, 2) points from `start` to `goal`, or None if there is no way.

    The searched box grows until no way outside it could be quicker.

    Args:
        costmap: What is in the way.
        start, goal: (2,) x y in the map frame, in m.
        closed: (2,) places that the robot's centre must keep away from.
        familiar: (k, 2) points of a way to prefer.
        nearby: Search only the first, smallest box.

    Raises:
        NoRouteError: The box has grown too large, as it can only without a map.
    """
    ends, border = np.array([start, goal]), FIRST_BORDER
    bounds = costmap.static.bounds
    while True:
        wanted = np.array([ends.min(axis=0) - border, ends.max(axis=0) + border])
        box = wanted.clip(bounds[0], bounds[1])
        if np.prod(box[1] - box[0]) > 2 * MAX_AREA:  # a map at 45° spans twice its area
            raise NoRouteError("the goal is too far away to search for a way without a map")
        way = _Lattice(costmap, box, closed, familiar).cheapest_way(start, goal)
        # Past the last obstacle, more room for the robot's own width opens no new way.
        inner = wanted + np.array([[1], [-1]]) * 2 * costmap.footprint.radius
        if nearby or len(costmap.points_within(inner)) == len(costmap.points_within(bounds)):
            return way
        if way is None:
            border *= 4
            continue
        # Every way that is as quick lies in an ellipse round the ends, with this half-width.
        length = np.diff(arc_lengths(way)) @ costmap.static.costs(way[1:]).clip(max=SLOWEST)
        needed = math.sqrt(max(length**2 - math.dist(start, goal) ** 2, 0.0)) / 2
        if needed <= border:
            return way
        border = needed + FIRST_BORDER


class _Lattice:
    """Nodes over a box, each with the cost of a metre there; inf where the robot does not fit."""

    def __init__(
        self, costmap: Costmap, box: Array, closed: Sequence[Array], familiar: Array | None
    ) -> None:
        self._costmap = costmap
        self._needed = costmap.half_width + costmap.margin
        self._spacing = spacing = min(NODE_SPACING, 0.55 * self._needed)
        self._origin = (np.floor(box[0] / spacing) - RIM) * spacing
        shape = np.ceil((box[1] - self._origin) / spacing).astype(int) + 1 + RIM
        self._places = self._origin + spacing * np.moveaxis(np.indices(shape), 0, -1)
        costs = costmap.static.costs(self._places)
        gaps = self._gaps(np.isfinite(costs))
        costs += closeness(gaps) ** 2 + off_centre(gaps) ** 2
        costs[gaps < 0] = np.inf
        if familiar is not None:
            costs[binary_dilation(self._raster(familiar), iterations=FAMILIAR_WIDTH)] *= (
                FAMILIAR_COST
            )
        for place in closed:
            costs[np.linalg.norm(self._places - place, axis=-1) < 2.5 * spacing] = np.inf
        self._costs = np.pad(costs[RIM:-RIM, RIM:-RIM], RIM, constant_values=np.inf)

    def cheapest_way(self, start: Array, goal: Array) -> Array | None:
        """(n, 2) points by way of the open nodes nearest to each end, or None."""
        nodes = np.flatnonzero(np.isfinite(self._costs))
        places = self._places.reshape(-1, 2)[nodes]
        source, target = self._nearest(places, start), self._nearest(places, goal)
        if source is None or target is None:
            return None
        totals, previous = dijkstra(
            self._graph(nodes), indices=source, return_predecessors=True, limit=1e12
        )
        if math.isinf(totals[target]):
            return None
        way = [target]
        while way[-1] != source:
            way.append(previous[way[-1]])
        return np.concatenate([[start], places[way[-2:0:-1]], [goal]])

    def _gaps(self, floor: NDArray[np.bool_]) -> Array:
        """The room beside the robot at each node, in m. Nodes too near a wall are moved off it.

        So a door that the robot just fits is found, wherever the lattice happens to lie.
        """
        obstacles = self._raster(self._costmap.points_within(self._places[[0, -1], [0, -1]]))
        if not obstacles.any():
            return np.full(floor.shape, CENTRING_REACH)
        gaps = distance_transform_edt(~obstacles, sampling=self._spacing) - self._needed
        close = floor & (np.abs(gaps) < 1.5 * self._spacing)  # the raster is too coarse for these
        places, reach = self._places[close], self._needed + 3 * self._spacing
        distances, nearest = self._costmap.nearest(places, reach)
        distances = distances.clip(1e-9, reach)
        shifts = self._needed + self._spacing / 8 - distances
        move = (shifts > 0) & (shifts < self._spacing)
        places[move] += (places - nearest)[move] * (shifts / distances)[move, None]
        distances[move] = self._costmap.nearest(places[move], reach)[0]
        self._places[close], gaps[close] = places, distances - self._needed
        return gaps

    def _raster(self, points: Array) -> NDArray[np.bool_]:
        raster = np.zeros(self._places.shape[:2], dtype=bool)
        index = np.rint((points[:, :2] - self._origin) / self._spacing).astype(int)
        raster[tuple(index[((index >= 0) & (index < raster.shape)).all(axis=1)].T)] = True
        return raster

    def _nearest(self, places: Array, point: Array) -> int | None:
        """The nearest place, unless it is so far that a wall could lie between."""
        distances = np.hypot(*(places - point).T)
        near = len(places) > 0 and distances.min() < self._needed
        return int(distances.argmin()) if near else None

    def _graph(self, nodes: NDArray[np.intp]) -> csr_matrix:
        """Each move costs its length times the mean cost of the nodes that it passes."""
        costs, stride = self._costs.ravel(), self._costs.shape[1]
        number = np.zeros(costs.size, dtype=np.int32)
        number[nodes] = np.arange(len(nodes))
        targets = np.empty((len(nodes), len(MOVES)), dtype=np.int32)
        weights = np.empty(targets.shape)
        here = costs[nodes]
        for move, (i, j) in enumerate(MOVES):
            step = i * stride + j
            mean = (here + costs[nodes + step]) / 2
            if max(abs(i), abs(j)) == 2:  # a knight's move passes between two more nodes
                half = int(i / 2) * stride + int(j / 2)
                mean = mean / 2 + (costs[nodes + half] + costs[nodes + step - half]) / 4
            targets[:, move] = number[nodes + step]
            weights[:, move] = mean * (self._spacing * math.hypot(i, j))
        starts = np.arange(0, targets.size + 1, len(MOVES), dtype=np.int32)
        return csr_matrix((weights.ravel(), targets.ravel(), starts), shape=(len(nodes),) * 2)
