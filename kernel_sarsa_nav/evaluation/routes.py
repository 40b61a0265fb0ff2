"""Seeded plans to measure controllers on. None of them is used in training."""

import math

import numpy as np
from scipy import ndimage, sparse

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OCCUPIED, OccupancyGrid

FIRST_TEST_SEED = 10_000  # lower seeds are for tuning; published figures start here

CELL = 0.1  # m, of the planner's grid, and between the points of a curve
FLOOR_CELLS = 240  # along each side
CLEARANCE = 0.5  # m kept from walls
ROUTE_LENGTHS = (12.0, 35.0)  # m
SMOOTHING = 3.5  # cells, the standard deviation of a Gaussian along the route


def mixed_routes(count: int, first_seed: int = FIRST_TEST_SEED) -> dict[str, Array]:
    """Plans by name. Of every six, three are smoothed office routes, one raw and two curves."""
    routes = {}
    for seed in range(first_seed, first_seed + count):
        if seed % 3 == 2:
            routes[f"curve_{seed}"] = curve(seed)
        elif seed % 6 == 4:
            routes[f"grid_{seed}"] = office_route(seed, smoothed=False)
        else:
            routes[f"office_{seed}"] = office_route(seed)
    return routes


def point_goals(count: int, first_seed: int = FIRST_TEST_SEED) -> dict[str, Array]:
    """Plans of one point each, by name."""
    return {f"goal_{seed}": point_goal(seed) for seed in range(first_seed, first_seed + count)}


def point_goal(seed: int) -> Array:
    """A plan of one point, 0.5 to 2.5 m from the origin at any bearing."""
    random = np.random.default_rng(seed)
    distance, bearing = random.uniform(0.5, 2.5), random.uniform(-math.pi, math.pi)
    return distance * np.array([[math.cos(bearing), math.sin(bearing)]])


def curve(seed: int) -> Array:
    """Straights joined by arcs of 0.6 to 2.5 m radius and by sharp corners, each up to 90°."""
    random = np.random.default_rng(seed)
    turns = [np.zeros(random.integers(10, 30))]  # rad, one for each step of CELL
    for _ in range(random.integers(4, 8)):
        angle = random.choice((-1, 1)) * min(random.uniform(0.3, 1.8), math.pi / 2)
        radius = 0.0 if random.random() < 0.5 else random.uniform(0.6, 2.5)
        steps = max(1, math.ceil(abs(angle) * radius / CELL))
        turns += [np.full(steps, angle / steps), np.zeros(random.integers(10, 35))]
    heading = random.uniform(-math.pi, math.pi) + np.cumsum(np.concatenate(turns))
    return np.cumsum(CELL * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)


def office_route(seed: int, smoothed: bool = True) -> Array:
    """What an eight-connected grid planner finds between two places on a random office floor."""
    route, _ = _office(seed)
    return _smooth(route) if smoothed else route


def office_floor(seed: int) -> OccupancyGrid:
    """The floor of `office_route`, whose cells keep CLEARANCE from the middles of its walls'."""
    walls = _office(seed)[1].T
    return OccupancyGrid(np.int8(OCCUPIED) * walls, CELL, Pose(-CELL / 2, -CELL / 2))


def _office(seed: int) -> tuple[Array, np.ndarray]:
    random = np.random.default_rng(seed)
    route = None
    while route is None:
        walls = _walls(random)
        route = _plan_route(ndimage.distance_transform_edt(~walls) * CELL, random)
    return route, walls


def _walls(random: np.random.Generator) -> np.ndarray:
    """Rooms and corridors with doors and furniture, at a random angle to the grid."""
    walls = np.zeros((FLOOR_CELLS, FLOOR_CELLS), dtype=bool)
    for view in (walls, walls.T):
        rows = np.cumsum(random.integers(20, 55, size=FLOOR_CELLS // 20))
        for row in rows[rows < FLOOR_CELLS]:
            view[row : row + 2] = True
            for door in np.cumsum(random.integers(25, 75, size=FLOOR_CELLS // 25)):
                view[row : row + 2, door : door + random.integers(14, 32)] = False
    furniture = random.integers((0, 0, 2, 2), (FLOOR_CELLS, FLOOR_CELLS, 8, 8), size=(30, 4))
    for row, column, height, width in furniture:
        walls[row : row + height, column : column + width] = True
    return ndimage.rotate(walls, random.uniform(0, 90), reshape=False, order=0, mode="mirror")


def _plan_route(clearance: Array, random: np.random.Generator) -> Array | None:
    """The cheapest path from a random cell to another; None if the first is shut in."""
    free = np.pad(clearance[1:-1, 1:-1] >= CLEARANCE, 1).ravel()
    cells = np.flatnonzero(free)
    # Like an inflated costmap, this keeps to the middle of doors and corridors.
    cost = 1.0 + 4.0 * np.exp(-3.0 * (clearance.ravel() - CLEARANCE))
    moves = np.array([(0, 1), (1, -1), (1, 0), (1, 1)])
    neighbours = cells[:, None] + moves @ (FLOOR_CELLS, 1)
    weights = CELL * np.hypot(*moves.T) * (cost[cells, None] + cost[neighbours]) / 2
    passable = free[neighbours]
    edges = cells[np.nonzero(passable)[0]], neighbours[passable]
    graph = sparse.csr_matrix((weights[passable], edges), shape=(free.size, free.size))
    costs, previous = sparse.csgraph.dijkstra(
        graph, directed=False, indices=random.choice(cells), return_predecessors=True
    )
    far = np.flatnonzero(np.isfinite(costs) & (costs > 2 * ROUTE_LENGTHS[0]))
    if len(far) == 0:
        return None
    path = [random.choice(far)]
    while previous[path[-1]] >= 0:
        path.append(previous[path[-1]])
    route = CELL * np.column_stack(np.divmod(path, FLOOR_CELLS))
    length = np.hypot(*np.diff(route, axis=0).T).sum()
    return route if ROUTE_LENGTHS[0] <= length <= ROUTE_LENGTHS[1] else None


def _smooth(route: Array) -> Array:
    """Reflecting the route through each end point holds that point in place."""
    margin = math.ceil(4 * SMOOTHING)
    padded = np.pad(route, ((margin, margin), (0, 0)), mode="reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(padded, SMOOTHING, axis=0)[margin:-margin]
