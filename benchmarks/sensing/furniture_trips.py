"""Trips on real maps with a table, a pallet, an overhang or a stairwell twice on the shortest way.

Each robot localises itself, with drifting wheels. Times are over the shortest way's length at top
speed, for one who knows of the furniture, from a random heading.
"""

import math

import numpy as np

from benchmarks.parallel import in_parallel
from benchmarks.planning.trip_sampler import TripSampler, map_files, trip_parser
from benchmarks.publish import publish
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.furniture import FURNITURE
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

ROBOTS = {
    "builtin_tilt": "PR2, with its tilting laser",
    "two_lasers": "Two lasers and a camera",
    "builtin": "PR2, with one plane",
}
PUBLISHED_SEED = 7000  # tune on others
HEADERS = ("Robot", "Arrived", "Trips with a contact or a fall", "Mean time ratio", "Median")


def drive(name, grid, walls, trip, seed):
    """The time ratio, or NaN, and whether it touched anything. A touch ends the trip."""
    robot = load_robot(name)
    navigator = Navigator(Policy.load(), robot, grid, localise=True)
    base = WorldBase(robot, World(walls, trip.boxes), seed)
    loop = ClosedLoop(navigator, base, trip.start, keep=False)
    navigator.set_pose(*trip.start)
    navigator.go_to(*trip.goal)
    least = trip.shortest / robot.limits.max_linear_velocity
    loop.run(60 + 3 * least, lambda: base.contacts or loop.command.status in ("arrived", "failed"))
    arrived = loop.command.status == "arrived" and math.dist(loop.state[1:3], trip.goal) < 0.1
    return loop.time / least if arrived else math.nan, base.contacts > 0, loop.command.reason


def trips_on(file, seeds, args):
    grid = read_map(file, grey_is_floor=file.stem == "depot")
    sampler, walls, results = (
        TripSampler(grid),
        Walls(grid=grid),
        {name: [] for name in args.robots},
    )
    for seed in seeds:
        trip = sampler.trip(np.random.default_rng(seed), list(FURNITURE.values()))
        for name, rows in results.items():
            *row, reason = drive(name, grid, walls, trip, seed)
            rows.append(row)
            if args.verbose:
                print(file.stem, seed, name, f"{row[0]:.2f}", row[1], reason, flush=True)
    return results


def cells(rows):
    ratios, touched = np.array(rows).T
    arrived = ratios[np.isfinite(ratios)]
    figures = [f"{f(arrived):.2f}" if len(arrived) else "" for f in (np.mean, np.median)]
    return f"{len(arrived)}/{len(ratios)}", int(touched.sum()), *figures


def main():
    parser = trip_parser(__doc__, PUBLISHED_SEED, trips=100)
    parser.add_argument("--robots", nargs="+", choices=ROBOTS, default=list(ROBOTS))
    args = parser.parse_args()
    if args.smoke:
        args.data, args.trips, args.robots = None, 1, ["builtin"]
    files, seeds = map_files(args.data)[: args.trips], range(args.seed, args.seed + args.trips)
    cases = [(file, seeds[i :: len(files)], args) for i, file in enumerate(files)]
    maps = list(in_parallel(trips_on, cases, args.jobs))
    rows = [(ROBOTS[n], *cells([row for each in maps for row in each[n]])) for n in args.robots]
    publish({"table": [HEADERS, *rows]})


if __name__ == "__main__":
    main()
