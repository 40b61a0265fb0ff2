"""The PR2, with its laser guard on, through a narrow door and into and out of dead ends."""

import argparse
import math
from dataclasses import replace

import numpy as np

from benchmarks.planning.trips import PR2 as USUAL
from benchmarks.publish import publish
from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Navigator, Policy, Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, OccupancyGrid
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

PR2 = replace(USUAL, guard=replace(USUAL.guard, max_reverse_distance=5.0))  # for the dead ends
RESOLUTION = 0.05  # m
CORRIDOR = (0.5, 0.5, 9.5, 1.9)  # 1.4 m wide; x0, y0, x1, y1
PLACES = {  # the free rectangles beside the corridor, and the goal inside
    "0.9 m door off a 1.4 m corridor": ([(4.55, 1.9, 5.45, 2.1), (3, 2.1, 7, 5.5)], (6.0, 4.0)),
    "Dead end 0.9 m wide": ([(4.55, 1.9, 5.45, 5.5)], (5.0, 4.7)),
    "Dead end 1.2 m wide": ([(4.4, 1.9, 5.6, 5.5)], (5.0, 4.7)),
}


def floor_plan(rectangles):
    cells = np.full((120, 200), OCCUPIED, dtype=np.int8)
    for x0, y0, x1, y1 in np.rint(np.array(rectangles) / RESOLUTION).astype(int):
        cells[y0:y1, x0:x1] = FREE
    return OccupancyGrid(cells, RESOLUTION)


def there_and_back(name, seed, pose_error):
    """The closed loop as it ends, and whether it arrived at both ends."""
    rectangles, inside = PLACES[name]
    grid, random = floor_plan([CORRIDOR, *rectangles]), np.random.default_rng(seed)
    start = Pose(random.uniform(1.5, 3), random.uniform(1.1, 1.3), random.uniform(-1, 1) * math.pi)
    navigator = Navigator(Policy.load(None), PR2, grid)
    base = WorldBase(PR2, World(Walls(grid=grid)), seed)
    loop = ClosedLoop(navigator, base, start, Localiser(seed) if pose_error else None)
    for goal in (inside, (random.choice([2.0, 8.0]), 1.2)):
        navigator.go_to(*goal)
        loop.run_to_end(150)
        if loop.command.status is not Status.ARRIVED or math.dist(loop.state[1:3], goal) > 0.16:
            return loop, False
    return loop, True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1000, help="of the first run")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    rows, outcomes = [], []
    seeds = range(args.seed, args.seed + (1 if args.smoke else args.runs))
    for name in list(PLACES)[: 1 if args.smoke else None]:
        for pose_error in (False, True):
            loops, made = zip(*(there_and_back(name, s, pose_error) for s in seeds), strict=True)
            outcomes += made
            contacts = sum(loop.base.contacts for loop in loops)
            seconds = f"{np.mean([loop.time for loop in loops]):.0f}"
            pose = "2 cm, 1°" if pose_error else "exact"
            rows.append((name, pose, f"{sum(made)}/{len(made)}", contacts, seconds))
    print_markdown(("In and out", "Pose", "Arrived", "Contacts", "Mean time s"), rows)
    publish({"made": f"{sum(outcomes)} of {len(outcomes)}"})


if __name__ == "__main__":
    main()
