"""The first pass of a long search: it picks the corridor in which the lattice is then searched.

The lattice is cut into square blocks. The nodes that are connected within one block form a
region, and regions that touch are joined. So this graph is a hundredth of the lattice's size, yet
has a path exactly when the lattice has one: it loses no narrow door, and jumps no thin wall.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, label
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.planning.lattice import Costs, Indices, tiles, window

BLOCK = 10  # nodes along a side; it divides a tile's
CORRIDOR_WIDTH = 2  # blocks to each side of the coarse path
OPEN_COST = 1.2  # of a metre, below which a whole block counts as open floor
NEIGHBOURS = np.ones((3, 3), dtype=bool)


class Regions(NamedTuple):
    """The regions of a tile, and of the next blocks past it, which join it to its neighbours."""

    names: Indices  # (n,) the flat index of each region's last node
    centres: Array  # (n, 2) i j
    costs: Array  # (n,) of a metre, at the cheapest node of the block
    is_open: Array  # (n,) true if it fills its block and is cheap
    joins: Indices  # (e, 2) names


class CoarseSearch:
    """Nodes are flat indices into an array of costs.

    Args:
        mapped: The whole map's costs, if there is a map. Its regions are found once, and serve
            for each tile that a later search has left unchanged.
    """

    def __init__(self, mapped: Costs | None) -> None:
        self._mapped = mapped
        self._known = [] if mapped is None else [_regions(mapped, part) for part in _parts(mapped)]

    def corridor(self, costs: Costs, source: int, target: int) -> Indices | None:
        """The open nodes round the cheapest coarse path between two; None if there is no path."""
        regions = self._all_regions(costs)
        first, last = np.searchsorted(regions.names, [_name(costs, n) for n in (source, target)])
        path = cheapest_path(_graph(regions), first, last)
        if path is None:
            return None
        blocks = np.zeros(-(-np.array(costs.shape) // BLOCK), dtype=bool)
        blocks[tuple((regions.centres[path] // BLOCK).astype(int).T)] = True
        corners = BLOCK * np.argwhere(binary_dilation(blocks, NEIGHBOURS, CORRIDOR_WIDTH))
        i, j = corners.T[..., None] + np.indices((BLOCK, BLOCK)).reshape(2, 1, -1)
        nodes = (i * costs.shape[1] + j)[(i < costs.shape[0]) & (j < costs.shape[1])]
        return nodes[np.isfinite(costs.take(nodes))]

    def _all_regions(self, costs: Costs) -> Regions:
        """Those of all tiles, each once and in the order of their names."""
        mapped, found = self._mapped, []
        for number, part in enumerate(_parts(costs)):
            unchanged = (
                mapped is not None
                and mapped.shape == costs.shape
                and mapped[window(part)].tobytes() == costs[window(part)].tobytes()
            )
            found.append(self._known[number] if unchanged else _regions(costs, part))
        *columns, joins = map(np.concatenate, zip(*found, strict=True))
        _, once = np.unique(columns[0], return_index=True)
        return Regions._make([*(column[once] for column in columns), joins])


def cheapest_path(graph: csr_matrix, source: int, target: int) -> list[int] | None:
    """The vertices from `source` to `target` by Dijkstra's search; None if they are not joined."""
    costs, previous = dijkstra(graph, indices=source, return_predecessors=True, limit=1e12)
    return None if np.isinf(costs[target]) else traced_path(previous, source, target)


def traced_path(previous: Indices, source: int, target: int) -> list[int]:
    """The vertices from `source` to `target`, given the one before each on its cheapest path."""
    path = [target]
    while path[-1] != source:
        path.append(previous[path[-1]])
    return path[::-1]


def _parts(costs: Costs) -> list[Indices]:
    """The spans of the tiles, each with one more block on its far sides."""
    whole = np.array([(0, 0), costs.shape])
    return [tile + np.array([[0], [BLOCK]]) for tile in tiles(whole)]


def _labelled(costs: Costs, span: Indices) -> tuple[NDArray[np.float32], Indices, Indices]:
    """A span's costs in whole blocks, each node's region from 1 or else 0, and the names."""
    part = costs[window(span)].astype(np.float32)
    part = np.pad(part, [(0, -side % BLOCK) for side in part.shape], constant_values=np.inf)
    rows, columns = np.array(part.shape) // BLOCK
    apart = np.zeros((rows, BLOCK + 1, columns, BLOCK + 1), dtype=bool)  # a closed line after each
    apart[:, :-1, :, :-1] = np.isfinite(part).reshape(rows, BLOCK, columns, BLOCK)
    labels, count = label(apart.reshape(rows * (BLOCK + 1), -1), NEIGHBOURS, output=np.intp)
    labels = labels.reshape(apart.shape)[:, :-1, :, :-1].reshape(part.shape)
    i, j = np.arange(part.shape[0])[:, None], np.arange(part.shape[1])
    names = np.zeros(count + 1, dtype=np.intp)
    names[labels.ravel()] = ((span[0, 0] + i) * costs.shape[1] + span[0, 1] + j).ravel()
    return part, labels, names


def _name(costs: Costs, node: int) -> int:
    """That of the region which holds an open node."""
    index = np.array(np.unravel_index(node, costs.shape))
    corner = index - index % BLOCK
    _, labels, names = _labelled(costs, np.array([corner, corner + BLOCK]))
    return int(names[labels[tuple(index - corner)]])


def _regions(costs: Costs, span: Indices) -> Regions:
    part, labels, names = _labelled(costs, span)
    sizes = np.bincount(labels.ravel())[1:]
    sums = [np.bincount(labels.ravel(), index.ravel())[1:] for index in np.indices(part.shape)]
    centres = np.column_stack(sums) / sizes[:, None]
    least = part.reshape(-1, BLOCK, part.shape[1] // BLOCK, BLOCK).min(axis=1).min(axis=2)
    least = least[tuple((centres // BLOCK).astype(int).T)]
    pairs = []
    for side in (labels, labels.T):
        before, after = side[BLOCK - 1 : -1 : BLOCK], side[BLOCK::BLOCK]
        for a, b in (before, after), (before[:, 1:], after[:, :-1]), (before[:, :-1], after[:, 1:]):
            pairs.append((a * len(names) + b)[(a > 0) & (b > 0)])
    joins = names[np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), len(names)))]
    is_open = (sizes == BLOCK**2) & (least < OPEN_COST)
    return Regions(names[1:], span[0] + centres, least, is_open, joins)


def _graph(regions: Regions) -> csr_matrix:
    """Each join costs the distance between two centres times the mean of the two costs."""
    count = len(regions.names)
    a, b = np.searchsorted(regions.names, regions.joins).T
    joined = csr_matrix((np.ones(len(a), dtype=bool), (a, b)), shape=(count, count))
    joined = joined + joined.T
    # Steps over an open block add the knight's moves, without which a path bends by 45°.
    to_open = joined[:, np.flatnonzero(regions.is_open)]
    joined = (joined + to_open @ to_open.T).tocsr()
    a, b = np.repeat(np.arange(count), np.diff(joined.indptr)), joined.indices
    centres = as_complex(regions.centres)
    weights = np.abs(centres[a] - centres[b]) * (regions.costs[a] + regions.costs[b]) / 2
    return csr_matrix((weights, b, joined.indptr), shape=joined.shape)
