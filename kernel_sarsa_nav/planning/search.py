"""The cheapest path between two points: Dijkstra's search on a lattice, for the robot's width.

The search knows no headings. It chooses the path, and the smoother fits the footprint to it.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import label
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.planning.budget import PER_LATTICE_NODE, PER_SEARCH, PER_SEARCHED_NODE
from kernel_sarsa_nav.planning.coarse_search import NEIGHBOURS, cheapest_path, traced_path
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.lattice import MAX_NODES, RIM, Costs, Indices, node_count, within
from kernel_sarsa_nav.planning.polyline import arc_lengths

FIRST_BORDER = 2.0  # m searched round the start and the goal at first
DIRECT_NODES = 150_000  # in a box; a larger one is searched coarsely first
MAX_UNMAPPED_NODES = MAX_NODES // 3  # in a box without a map, for which nothing is prepared
MAX_CORRIDOR_NODES = 2_000_000  # 4 km across open floor
FAMILIAR_COST = 0.85  # on the path already chosen, so that an equal one does not replace it
FAMILIAR_WIDTH = 4  # nodes to each side
CLOSED_WIDTH = 3  # nodes round a closed place
MOVES = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if math.gcd(i, j) == 1]  # 16 of them
BATCH = 1000  # places that are asked about at a time
SLOWEST = 100.0  # the cost of a metre in the slowest zone of a speed mask


class NoRouteError(InputError):
    """There is no route for this robot. The message says why."""


def search(
    costmap: Costmap,
    start: Array,
    goal: Array,
    closed: Sequence[Array] = (),
    familiar: Array | None = None,
    nearby: bool = False,
) -> Array | None:
    """(n, 2) points from `start` to `goal`, or None if there is no path.

    The searched box grows until no path outside it could be quicker.

    Args:
        costmap: What is in the way.
        start, goal: (2,) x y in the map frame, in m.
        closed: (2,) places that the robot's centre must keep away from.
        familiar: (k, 2) points of a path to prefer.
        nearby: Search only the first, smallest box.

    Raises:
        NoRouteError: The goal is too far away to search for.
        OverBudgetError: The costmap's budget does not cover the search.
    """
    ends, border = np.array([start, goal]), FIRST_BORDER
    lattice, bounds = costmap.lattice, costmap.static.bounds
    while True:
        wanted = np.array([ends.min(axis=0) - border, ends.max(axis=0) + border])
        box = wanted.clip(bounds[0], bounds[1])
        size = np.prod((box[1] - box[0]) / lattice.spacing)
        if lattice.mapped is None and size > MAX_UNMAPPED_NODES:
            raise NoRouteError("the goal is too far away to search for a way without a map")
        if lattice.mapped is not None and size > DIRECT_NODES:
            box = bounds  # the coarse search is prepared for the whole map
        span = lattice.span(box)
        costmap.budget.spend(PER_SEARCH + PER_LATTICE_NODE * node_count(span))
        costs = _costs(costmap, span, closed, familiar)
        source, target = (_node_at(costmap, span, costs, end) for end in ends)
        if source is None or target is None:
            return None
        if size > DIRECT_NODES:
            nodes = costmap.coarse_search.corridor(costs, source, target)
        else:
            regions = label(np.isfinite(costs), NEIGHBOURS)[0].ravel()
            joined = regions[source] == regions[target]
            nodes = np.flatnonzero(regions == regions[source]) if joined else None
        path = None
        if nodes is not None:
            costmap.budget.spend(PER_SEARCHED_NODE * len(nodes))
            chosen = span[0] + _cheapest_nodes(costs, nodes, source, target)[1:-1]
            path = np.concatenate([[start], lattice.places(chosen, costmap.obstacles)[0], [goal]])
        # Past the last obstacle, more room than for the robot itself opens no new path.
        inner = wanted + np.array([[1], [-1]]) * 2 * costmap.footprint.radius
        if nearby or (box == bounds).all() or costmap.lies_within(inner):
            return path
        if path is None:
            if _is_shut_in(costs, source, target):
                return None
            border *= 3
            continue
        # Every path that is as quick lies in an ellipse round the ends, with this half-width.
        length = np.diff(arc_lengths(path)) @ costmap.static.costs(path[1:]).clip(max=SLOWEST)
        needed = math.sqrt(max(length**2 - math.dist(start, goal) ** 2, 0.0)) / 2
        if needed <= border:
            return path
        border = needed + FIRST_BORDER


def search_nearest(
    costmap: Costmap,
    start: Array,
    is_wanted: Callable[[Array], Array],
    reach: float,
    closed: Sequence[Array] = (),
) -> Array | None:
    """(n, 2) points to the nearest wanted place within `reach` m along x and y, or None.

    `is_wanted` says which of (k, 2) places are. The rest is as for `search`.
    """
    lattice = costmap.lattice
    span = lattice.span((start + np.array([[-reach], [reach]])).clip(*costmap.static.bounds))
    costmap.budget.spend(PER_SEARCH + (PER_LATTICE_NODE + PER_SEARCHED_NODE) * node_count(span))
    costs = _costs(costmap, span, closed, None)
    if (source := _node_at(costmap, span, costs, start)) is None:
        return None
    regions = label(np.isfinite(costs), NEIGHBOURS)[0].ravel()
    nodes = np.flatnonzero(regions == regions[source])
    numbers = _numbered(costs, nodes)
    graph, first = _graph(costs, nodes, numbers), numbers[source]
    totals, previous = dijkstra(graph, indices=first, return_predecessors=True)
    for batch in np.array_split(nodes[totals[1:].argsort()], len(nodes) // BATCH + 1):
        if (wanted := is_wanted(lattice.spacing * (span[0] + _rows(costs, batch)))).any():
            path = traced_path(previous, first, numbers[batch[wanted.argmax()]])
            chosen = span[0] + _rows(costs, nodes[np.array(path) - 1])
            return np.vstack([start, lattice.places(chosen[1:], costmap.obstacles)[0]])
    return None


def _costs(
    costmap: Costmap, span: Indices, closed: Sequence[Array], familiar: Array | None
) -> Costs:
    """The lattice's costs over a span, with this search's preferences and a closed rim."""
    lattice = costmap.lattice
    costs = lattice.costs(span, costmap.marks, costmap.obstacles)
    if familiar is not None:
        costs[_around(lattice.nodes_at(familiar), FAMILIAR_WIDTH, span)] *= FAMILIAR_COST
    if closed:
        costs[_around(lattice.nodes_at(np.array(closed)), CLOSED_WIDTH, span)] = np.inf
    costs[:RIM] = costs[-RIM:] = costs[:, :RIM] = costs[:, -RIM:] = np.inf
    return costs


def _around(nodes: Indices, steps: int, span: Indices) -> tuple[Indices, ...]:
    """An index into a span's costs, of all that is within so many steps of (k, 2) nodes."""
    offsets = np.indices((2 * steps + 1,) * 2).reshape(2, -1).T - steps
    offsets = offsets[np.abs(offsets).sum(axis=1) <= steps]
    near = (nodes[within(nodes, span), None] + offsets).reshape(-1, 2)
    return tuple((near[within(near, span)] - span[0]).T)


def _node_at(costmap: Costmap, span: Indices, costs: Costs, point: Array) -> int | None:
    """The flat index of the nearest open node, unless a wall could lie between it and `point`."""
    lattice, reach = costmap.lattice, costmap.needed_width
    low, high = lattice.span(point + np.array([[-reach], [reach]])).clip(*span) - span[0]
    nodes = low + np.argwhere(np.isfinite(costs[low[0] : high[0], low[1] : high[1]]))
    distances = np.hypot(*(lattice.places(span[0] + nodes, costmap.obstacles)[0] - point).T)
    if distances.min(initial=reach) >= reach:
        return None
    return int(np.ravel_multi_index(tuple(nodes[distances.argmin()]), costs.shape))


def _is_shut_in(costs: Costs, source: int, target: int) -> bool:
    """Whether either node is cut off from the edge of the box, so that a larger box is no use."""
    regions = label(np.isfinite(costs), NEIGHBOURS)[0]
    edge = np.append(regions[[RIM, -RIM - 1]], regions[:, [RIM, -RIM - 1]])
    return not np.isin(regions.take([source, target]), edge).all()


def _cheapest_nodes(costs: Costs, nodes: Indices, source: int, target: int) -> Indices:
    """(n, 2) i j along the cheapest path through open `nodes`, which join its two ends."""
    if len(nodes) > MAX_CORRIDOR_NODES:
        raise NoRouteError("the route is too long to plan at once; go by a place on the way")
    numbers = _numbered(costs, nodes)
    path = cheapest_path(_graph(costs, nodes, numbers), numbers[source], numbers[target])
    assert path is not None
    return _rows(costs, nodes[np.array(path) - 1])


def _rows(costs: Costs, nodes: Indices) -> Indices:
    """(n, 2) i j of flat indices."""
    return np.column_stack(np.unravel_index(nodes, costs.shape))


def _numbered(costs: Costs, nodes: Indices) -> NDArray[np.int32]:
    """Each node's vertex. Vertex 0 stands for all that are not among `nodes`."""
    numbers = np.zeros(costs.size, dtype=np.int32)
    numbers[nodes] = np.arange(1, len(nodes) + 1)
    return numbers


def _graph(costs: Costs, nodes: Indices, numbers: NDArray[np.int32]) -> csr_matrix:
    """Each move costs its length in nodes times the mean cost of the nodes that it passes."""
    vertex_costs = np.append(np.inf, costs.take(nodes)).astype(np.float32)
    targets = np.array([numbers.take(nodes + (i * costs.shape[1] + j)) for i, j in MOVES])
    there = {move: vertex_costs.take(each) for move, each in zip(MOVES, targets, strict=True)}
    weights = np.empty(targets.shape, dtype=np.float32)
    for move, (i, j) in enumerate(MOVES):
        passed = [vertex_costs[1:], there[i, j]]
        if max(abs(i), abs(j)) == 2:  # a knight's move passes between two more nodes
            half_i, half_j = int(i / 2), int(j / 2)
            passed += [there[half_i, half_j], there[i - half_i, j - half_j]]
        weights[move] = sum(passed) * (math.hypot(i, j) / len(passed))
    starts = np.append(0, np.arange(0, targets.size + 1, len(MOVES))).astype(np.int32)
    edges = weights.T.astype(float, order="C").ravel(), targets.T.ravel(), starts
    return csr_matrix(edges, shape=(len(vertex_costs),) * 2)
