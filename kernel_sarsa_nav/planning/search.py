"""The cheapest way between two points: Dijkstra's search on a lattice, for the robot's width.

The search knows no headings. It finds which way to go, and the smoother fits the footprint to it.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, label
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.planning.costmap import Costmap, closeness, off_centre
from kernel_sarsa_nav.planning.lattice import Lattice, lattice_over
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.planning.static_layer import MAX_AREA

FIRST_BORDER = 2.0  # m searched round the start and the goal at first
FAMILIAR_COST = 0.85  # on the way already chosen, so that an equal one does not replace it
FAMILIAR_WIDTH = 4  # nodes to each side
CLOSED_WIDTH = 3  # nodes round a closed place
MOVES = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if math.gcd(i, j) == 1]  # 16 of them
SLOWEST = 100.0  # the cost of a metre in the slowest zone of a speed mask
RIM = 2  # closed nodes round the lattice, so that no move leaves it

Node = tuple[int, int]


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
        lattice = lattice_over(costmap, box)
        costs = _costs(lattice, closed, familiar)
        regions, _ = label(np.isfinite(costs), structure=np.ones((3, 3)))
        source, target = (_node_at(lattice, costs, end, costmap.needed_width) for end in ends)
        if source is None or target is None:
            return None
        way = None
        if regions[source] == regions[target]:
            nodes = _cheapest_nodes(costs, regions == regions[source], source, target)
            way = np.concatenate([[start], lattice.places[nodes][1:-1], [goal]])
        # Past the last obstacle, more room than for the robot itself opens no new way.
        inner = wanted + np.array([[1], [-1]]) * 2 * costmap.footprint.radius
        if nearby or costmap.lies_within(inner):
            return way
        if way is None:
            rim = np.concatenate([regions[[0, -1]].ravel(), regions[:, [0, -1]].ravel()])
            if regions[source] not in rim or regions[target] not in rim:  # shut in
                return None
            border *= 3
            continue
        # Every way that is as quick lies in an ellipse round the ends, with this half-width.
        length = np.diff(arc_lengths(way)) @ costmap.static.costs(way[1:]).clip(max=SLOWEST)
        needed = math.sqrt(max(length**2 - math.dist(start, goal) ** 2, 0.0)) / 2
        if needed <= border or (box == bounds).all():
            return way
        border = needed + FIRST_BORDER


def _costs(lattice: Lattice, closed: Sequence[Array], familiar: Array | None) -> Array:
    """(X, Y) cost of a metre at each node; inf where the robot may not be."""
    fits = np.isfinite(lattice.costs) & (lattice.gaps >= 0)
    costs, gaps = np.full(fits.shape, np.inf), lattice.gaps[fits]
    costs[fits] = lattice.costs[fits] + closeness(gaps) ** 2 + off_centre(gaps) ** 2
    if familiar is not None:
        costs[binary_dilation(lattice.raster(familiar), iterations=FAMILIAR_WIDTH)] *= FAMILIAR_COST
    if closed:
        costs[binary_dilation(lattice.raster(np.array(closed)), iterations=CLOSED_WIDTH)] = np.inf
    return costs


def _node_at(lattice: Lattice, costs: Array, point: Array, reach: float) -> Node | None:
    """The nearest open node, unless it is `reach` m away, so that a wall could lie between."""
    near = lattice.part(point + np.array([[-reach], [reach]]))
    i, j = np.indices(near.gaps.shape).reshape(2, -1) + (near.corner - lattice.corner)[:, None]
    distances = np.where(np.isinf(costs[i, j]), np.inf, np.hypot(*(lattice.places[i, j] - point).T))
    if distances.min(initial=reach) >= reach:
        return None
    return int(i[distances.argmin()]), int(j[distances.argmin()])


def _cheapest_nodes(
    costs: Array, region: NDArray[np.bool_], source: Node, target: Node
) -> tuple[NDArray[np.intp], ...]:
    """The i and the j of each node on the cheapest way within a connected region."""
    padded = np.pad(np.where(region, costs, np.inf).astype(np.float32), RIM, constant_values=np.inf)
    nodes = np.flatnonzero(np.isfinite(padded))
    numbers = np.zeros(padded.shape, dtype=np.int32)
    numbers.flat[nodes] = np.arange(len(nodes))
    inner = numbers[RIM:-RIM, RIM:-RIM]
    graph = _graph(padded, nodes, numbers)
    _, previous = dijkstra(graph, indices=inner[source], return_predecessors=True, limit=1e12)
    way = [inner[target]]
    while way[-1] != inner[source]:
        way.append(previous[way[-1]])
    return tuple(index - RIM for index in np.unravel_index(nodes[way[::-1]], padded.shape))


def _graph(
    costs: NDArray[np.float32], nodes: NDArray[np.intp], numbers: NDArray[np.int32]
) -> csr_matrix:
    """Each move costs its length in nodes times the mean cost of the nodes that it passes."""
    here = costs.take(nodes)
    there = {(i, j): costs.take(nodes + (i * costs.shape[1] + j)) for i, j in MOVES}
    weights = np.empty((len(MOVES), len(nodes)), dtype=np.float32)
    targets = np.empty(weights.shape, dtype=np.int32)
    for move, (i, j) in enumerate(MOVES):
        passed = [here, there[i, j]]
        if max(abs(i), abs(j)) == 2:  # a knight's move passes between two more nodes
            half_i, half_j = int(i / 2), int(j / 2)
            passed += [there[half_i, half_j], there[i - half_i, j - half_j]]
        weights[move] = sum(passed) * (math.hypot(i, j) / len(passed))
        targets[move] = numbers.take(nodes + (i * costs.shape[1] + j))
    starts = np.arange(0, targets.size + 1, len(MOVES), dtype=np.int32)
    edges = weights.T.astype(float, order="C").ravel(), targets.T.ravel(), starts
    return csr_matrix(edges, shape=(len(nodes),) * 2)
