"""Evenly spaced nodes over the floor, each with the cost of driving a metre there."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.planning.proximity import CENTRING_REACH, closeness, nearest, off_centre
from kernel_sarsa_nav.planning.static_layer import StaticLayer

NODE_SPACING = 0.1  # m, or less for a robot so narrow that a move could jump a wall
MAX_NODES = 100_000_000
TILE = 200  # nodes along a side of the squares that are worked on one at a time, to save memory
RIM = 2  # nodes round a box, which a search closes so that no move leaves the array

Indices = NDArray[np.intp]
Costs = NDArray[np.float16]  # (X, Y) cost of a metre at each node; inf where the robot may not be


class Lattice:
    """Node (i, j) belongs at `spacing` times (i, j) in the map frame, in m.

    The map's own costs are worked out once, here. A box is (2, 2) least and greatest x y, and a
    span is (2, 2) first and past-the-last i j.

    Args:
        static: The map and its masks.
        needed_width: How far the robot's centre must be from everything, in m.

    Attributes:
        mapped: The costs over the whole map's span; None without a map.

    Raises:
        InputError: The map would need more than `MAX_NODES` nodes for so narrow a robot.
    """

    def __init__(self, static: StaticLayer, needed_width: float) -> None:
        self.spacing = min(NODE_SPACING, 0.55 * needed_width)
        self._static, self._needed = static, needed_width
        self._reach = math.ceil((CENTRING_REACH + needed_width) / self.spacing) + 1  # in nodes
        self.mapped: Costs | None = None
        if np.isfinite(static.bounds).all():
            span = self.span(static.bounds)
            if node_count(span) > MAX_NODES:
                raise InputError(
                    f"the map spans {np.ptp(static.bounds, axis=0).prod():,.0f} m² along x and y; "
                    f"the limit for so narrow a robot is {MAX_NODES * self.spacing**2:,.0f}, "
                    "so crop the map"
                )
            self._corner, self.mapped = span[0], self._unmarked(span)

    def span(self, box: Array) -> Indices:
        """The nodes that cover a box, and a rim round them."""
        low, high = np.floor(box[0] / self.spacing), np.ceil(box[1] / self.spacing) + 1
        return np.array([low - RIM, high + RIM], dtype=np.intp)

    def nodes_at(self, points: Array) -> Indices:
        """(k, 2) i j of the nodes that are nearest to (k, 2) points."""
        return np.rint(points / self.spacing).astype(np.intp)

    def costs(self, span: Indices, marks: Array, obstacles: Sequence[cKDTree]) -> Costs:
        """A new array for a span within the map's. `obstacles` hold the walls and (k, 2) marks."""
        costs = self._unmarked(span)
        marked = self.nodes_at(marks)
        reach = np.array([[-self._reach], [self._reach]])
        for tile in tiles(span):
            if len(near := marked[within(marked, tile + reach)]):
                part = (np.array([near.min(axis=0), near.max(axis=0) + 1]) + reach).clip(*tile)
                costs[window(part - span[0])] = self._computed(part, obstacles)
        return costs

    def places(self, nodes: Indices, obstacles: Sequence[cKDTree]) -> tuple[Array, Array]:
        """(k, 2) x y of (k, 2) nodes, and the (k,) gaps beside the robot there if small, in m.

        A node that is just too near an obstacle is moved off it, so that a door which the robot
        just fits is found wherever the lattice happens to lie.
        """
        places: Array = self.spacing * nodes.astype(float)
        reach = self._needed + 1.5 * self.spacing
        distances, closest = nearest(obstacles, places, reach)
        distances = distances.clip(1e-9, reach)
        shifts = self._needed + self.spacing / 8 - distances
        move = (shifts > 0) & (shifts < 0.8 * self.spacing)
        places[move] += (places - closest)[move] * (shifts / distances)[move, None]
        distances[move] = nearest(obstacles, places[move], reach)[0].clip(max=reach)
        return places, distances - self._needed

    def _unmarked(self, span: Indices) -> Costs:
        if self.mapped is not None:
            return self.mapped[window(span - self._corner)].copy()
        costs = np.empty(span[1] - span[0], dtype=np.float16)
        for tile in tiles(span):
            costs[window(tile - span[0])] = self._computed(tile, [self._static.outlines])
        return costs

    def _computed(self, span: Indices, obstacles: Sequence[cKDTree]) -> Array:
        """The costs over a span of one tile or less."""
        nodes = span[0] + np.moveaxis(np.indices(span[1] - span[0]), 0, -1)
        costs = self._static.costs(self.spacing * nodes)
        floor = np.isfinite(costs)
        if floor.any():
            gaps = self._distances(span, obstacles) - self._needed
            # The distance transform is too coarse to say whether the robot fits at these.
            close = floor & (np.abs(gaps + 0.4 * self.spacing) < self.spacing)
            gaps[close] = self.places(nodes[close], obstacles)[1]
            costs += np.where(gaps >= 0, closeness(gaps) ** 2 + off_centre(gaps) ** 2, np.inf)
        return costs

    def _distances(self, span: Indices, obstacles: Sequence[cKDTree]) -> Array:
        """(X, Y) m from each node to the nearest node with an obstacle, if that is in reach."""
        around = span + np.array([[-self._reach], [self._reach]])
        clear = np.ones(around[1] - around[0], dtype=bool)
        centre, radius = self.spacing * around.mean(axis=0), self.spacing * max(clear.shape) / 2
        for tree in obstacles:
            nodes = self.nodes_at(tree.data[tree.query_ball_point(centre, radius + 0.1, np.inf)])
            clear[tuple((nodes[within(nodes, around)] - around[0]).T)] = False
        if clear.all():
            return np.full(span[1] - span[0], np.inf)
        return distance_transform_edt(clear, sampling=self.spacing)[window(span - around[0])]


def tiles(span: Indices) -> Iterator[Indices]:
    """The spans of the squares that fill a span, from its first corner."""
    for corner in itertools.product(*(range(low, high, TILE) for low, high in span.T)):
        yield np.array([corner, np.minimum(np.add(corner, TILE), span[1])])


def window(span: Indices) -> tuple[slice, slice]:
    """A span as an index into an array."""
    return slice(*span[:, 0]), slice(*span[:, 1])


def within(nodes: Indices, span: Indices) -> NDArray[np.bool_]:
    """Which of (k, 2) nodes lie in a span."""
    i, j = nodes.T
    return (i >= span[0, 0]) & (i < span[1, 0]) & (j >= span[0, 1]) & (j < span[1, 1])


def node_count(span: Indices) -> int:
    """How many nodes a span holds."""
    return int(np.prod(span[1] - span[0]))
