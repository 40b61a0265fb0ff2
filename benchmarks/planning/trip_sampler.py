"""Random trips on a map, and their shortest ways by a search that shares nothing with ours."""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from benchmarks.parallel import add_jobs
from benchmarks.publish import DATA
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.simulation.obstacles import Box

CLEAR = 0.5  # m that the shortest way keeps from walls and boxes
STANDING_ROOM = 0.6  # m round the start and the goal
LENGTHS = (8.0, 25.0)  # m
BOX_SHARES = ((0.25, 0.45), (0.55, 0.75))  # of the way, at which the two boxes stand
NODE_SPACING = 0.1  # m, roughly
EIGHT = [(0, 1), (1, 0), (1, 1), (1, -1)]  # each move also runs backwards
SIXTEEN = [*EIGHT, (1, 2), (2, 1), (1, -2), (2, -1)]


class Trip(NamedTuple):
    start: Pose
    goal: tuple[float, float]
    boxes: list[Box]
    way: np.ndarray  # (n, 2) the shortest on the map alone
    shortest: float  # m, for one who knows of the boxes


def trip_parser(description, seed, **counts):
    """With what all benchmarks on the public maps take. `counts` are flags, with their defaults."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", default=DATA, help="a folder with maps/")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--seed", type=int, default=seed, help="of the first; tune on others")
    parser.add_argument("--verbose", action="store_true", help="also list each one")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true", help="one, in the bundled office")
    return parser


def map_files(data):
    """The maps under DATA/maps, but for masks; the bundled office without a folder."""
    if data is None:
        return [OFFICE_MAP]
    files = sorted((Path(data) / "maps").rglob("*.yaml"))
    masks = ("speed", "keepout")
    return [f for f in files if not f.stem.endswith(masks) and "image" in read_yaml_mapping(f)]


def grid_graph(open_cells, moves):
    """Edges between open cells, in units of one cell. Nodes are the flat indices."""
    padded, (rows, columns) = np.pad(open_cells, 2), open_cells.shape
    sources, targets, lengths = [], [], []
    for i, j in moves:
        both = np.flatnonzero(open_cells & padded[2 + i : 2 + i + rows, 2 + j : 2 + j + columns])
        sources.append(both)
        targets.append(both + i * columns + j)
        lengths.append(np.full(len(both), math.hypot(i, j)))
    edges = np.concatenate(lengths), (np.concatenate(sources), np.concatenate(targets))
    return coo_matrix(edges, shape=(open_cells.size,) * 2).tocsr()


class TripSampler:
    """Draws trips with two boxes on the shortest way, and some way left round them."""

    def __init__(self, grid):
        stride = max(round(NODE_SPACING / grid.resolution), 1)
        room = (distance_transform_edt(np.pad(grid.free, 1))[1:-1, 1:-1] - 0.5) * grid.resolution
        self._room, self._step = room[::stride, ::stride], stride * grid.resolution
        self._places = grid.centres(*np.indices(self._room.shape) * stride).reshape(-1, 2)
        self._graph = grid_graph(self._room >= CLEAR, SIXTEEN)

    def trip(self, random, furniture=()):
        """With `furniture`, each of the two things is made by one of those in place of a box."""
        roomy = np.flatnonzero(self._room >= STANDING_ROOM)
        while True:
            start = random.choice(roomy)
            lengths, previous = self._search(self._graph, start, LENGTHS[1])
            goals = roomy[np.isfinite(lengths[roomy]) & (lengths[roomy] >= LENGTHS[0])]
            if len(goals) == 0:
                continue
            nodes = [random.choice(goals)]
            while nodes[-1] != start:
                nodes.append(previous[nodes[-1]])
            way = self._places[nodes[::-1]]
            boxes = [
                Box(*way[int(random.uniform(*shares) * len(way))], yaw=random.uniform(0, math.pi))
                for shares in BOX_SHARES
            ]
            if furniture:
                makers = random.choice(furniture, len(boxes))
                boxes = [
                    part
                    for make, box in zip(makers, boxes, strict=True)
                    for part in make(box.x, box.y, box.yaw)
                ]
            graph = grid_graph(self._open_among(boxes), SIXTEEN)
            shortest = self._search(graph, start, 2 * lengths[nodes[0]])[0][nodes[0]]
            if math.isfinite(shortest):
                pose = Pose(*way[0], random.uniform(-math.pi, math.pi))
                return Trip(pose, tuple(way[-1]), boxes, way, shortest)

    def _search(self, graph, start, limit):
        cells, previous = dijkstra(
            graph, False, start, return_predecessors=True, limit=limit / self._step
        )
        return cells * self._step, previous

    def _open_among(self, boxes):
        room = self._room.ravel()
        for box in (each for each in boxes if isinstance(each, Box)):  # a table covers its legs
            z = ((self._places - (box.x, box.y)) @ [1, 1j]) * np.exp(-1j * box.yaw)
            beyond = np.abs([z.real, z.imag]) - [[box.length / 2], [box.width / 2]]
            room = np.minimum(room, np.hypot(*beyond.clip(0)))
        return room.reshape(self._room.shape) >= CLEAR
