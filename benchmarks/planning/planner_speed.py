"""The planner's CPU time and memory on a large map, and on one ten times as large.

Each map is measured in a process of its own. The yardstick is SciPy's Dijkstra over all free
cells of the same map, eight neighbours each, not counting the building of its graph.
"""

import argparse
import multiprocessing
import time
from pathlib import Path

import numpy as np
from scipy.ndimage import distance_transform_edt, label
from scipy.sparse.csgraph import dijkstra

from benchmarks.planning.trip_sampler import EIGHT, STANDING_ROOM, grid_graph
from benchmarks.publish import DATA, publish
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.planning.grid import FREE, OccupancyGrid
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.planning.polyline import arc_lengths, with_headings
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

ROBOT = Robot()
LASER = Pose(*ROBOT.interface.laser_pose)
AISLE = 1.5  # m to each side of the aisles that join the copies of the map
HEADERS = ("Cells", "First route", "Detour, median", "Detour, 99th percentile", "Memory")
WAREHOUSE = DATA / "maps/tb4_warehouse/warehouse.yaml"


def tenfold(grid):
    """Two rows of five copies, with an aisle cut through the middle of each row and column."""
    cells, half = np.tile(grid.data, (2, 5)), round(AISLE / grid.resolution)
    rows, columns = grid.data.shape
    for row in range(rows // 2, 2 * rows, rows):
        cells[row - half : row + half, columns // 2 : -columns // 2] = FREE
    for column in range(columns // 2, 5 * columns, columns):
        cells[rows // 2 : -rows // 2, column - half : column + half] = FREE
    return OccupancyGrid(cells, grid.resolution, grid.origin)


def crossings(grid):
    """The two pairs of opposite corners of the largest stretch of roomy floor."""
    regions, _ = label(
        distance_transform_edt(np.pad(grid.free, 1)) * grid.resolution > STANDING_ROOM
    )
    largest = regions[1:-1, 1:-1] == np.bincount(regions[regions > 0]).argmax()
    places = grid.centres(*np.nonzero(largest))
    diagonals = places @ [1, 1], places @ [1, -1]
    return [(places[each.argmin()], places[each.argmax()]) for each in diagonals]


def first_route(grid, start, goal):
    """CPU seconds from the grid in memory to the route, with the planner and that route."""
    began = time.process_time()
    planner = Planner(ROBOT, grid)
    planner.go_to(*goal)
    planner.update(Odometry(0.0, *start, 0.0, 0.0, 0.0), None)
    return time.process_time() - began, planner


def detour_times(grid, start, goal, random):
    """CPU seconds of each tick that gave a new route, as a robot glides past box after box."""
    _, planner = first_route(grid, start, goal)
    way, world, laser = planner.route.poses, World(Walls(grid=grid)), PlanarLaser(ROBOT.laser, 0)
    places = way[random.integers(40, 60) : -30 : 60]
    world.obstacles = [Box(*place + random.normal(0, 0.15, 2)) for place in places]
    seconds, route, index = [], planner.route, 0
    for tick in range(1, 2 * len(way)):
        if route is None or index >= len(route.poses) - 1:
            break
        pose = Pose(*with_headings(route.poses[index : index + 2])[0])
        scan = laser.scan(world, pose.compose(LASER), tick * TICK)
        began = time.process_time()
        planner.see(scan, LASER, pose)
        planner.update(Odometry(tick * TICK, *pose, 0.5, 0.0), None)
        index += 1
        if planner.route is not route:
            seconds.append(time.process_time() - began)
            route, index = planner.route, 1
    return seconds


def measure(grid, trips, rounds):
    firsts, lengths, random = [], [], np.random.default_rng(0)
    for start, goal in trips:
        seconds, planner = first_route(grid, start, goal)
        firsts.append(seconds)
        lengths.append(arc_lengths(planner.route.poses)[-1])
    # The kernel's ru_maxrss would include the parent's peak.
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    peak = int(status["VmHWM"].split()[0]) / 1024
    detours = [each for trip in trips * rounds for each in detour_times(grid, *trip, random)]
    return max(lengths), max(firsts), np.array(detours), peak


def yardstick(grid):
    graph, began = grid_graph(grid.free, EIGHT), time.process_time()
    dijkstra(graph, False, np.ravel_multi_index(grid.cells(crossings(grid)[0][0]), grid.data.shape))
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--map", type=Path, default=WAREHOUSE)
    parser.add_argument("--rounds", type=int, default=8, help="of boxes along each route")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    grid = read_map(OFFICE_MAP if args.smoke else args.map)
    sizes = [(grid, 1)] if args.smoke else [(grid, args.rounds), (tenfold(grid), 1)]
    rows, unit = [], yardstick(grid)
    for each, rounds in sizes:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            length, first, detours, peak = pool.apply(measure, (each, crossings(each), rounds))
        median, slow = np.percentile(detours, [50, 99])
        print(f"A route of {length:.0f} m, and {len(detours)} detours")
        cells = f"{first:.2f} s ({first / unit:.2g})", f"{1000 * median:.0f} ms"
        slowest = f"{1000 * slow:.0f} ms ({slow / unit:.2f})"
        rows.append((f"{each.data.size / 1e6:.2g} million", *cells, slowest, f"{peak:.0f} MB"))
    publish({"dijkstra_s": f"{unit:.2f}", "table": [HEADERS, *rows]})


if __name__ == "__main__":
    main()
