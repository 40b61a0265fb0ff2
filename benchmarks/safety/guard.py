"""What a tick with a laser costs, and how the guard does beside legs and behind a walker."""

import argparse
import cmath
import math
import time
from itertools import product

import numpy as np

from benchmarks.publish import publish
from benchmarks.tables import print_markdown, span
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.obstacles import Disc
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

LEG = 0.0125  # m, its radius


class TimedNavigator(Navigator):
    """Notes the CPU time of each tick."""

    def __init__(self, policy):
        super().__init__(policy)
        self.costs = []

    def step(self, *odometry, scan=None):
        start = time.thread_time()
        command = super().step(*odometry, scan=scan)
        self.costs.append(time.thread_time() - start)
        return command


def start(policy, plan, world, seed):
    """The PR2 with its 1,040 beams and a localiser's error."""
    loop = ClosedLoop(
        TimedNavigator(policy), WorldBase(Robot(), world, seed), Pose(), Localiser(seed)
    )
    loop.driver.follow(plan)
    return loop


def corridor(width, length, *obstacles):
    sides = [(-2, side * width / 2, length + 2, side * width / 2) for side in (-1, 1)]
    return World(Walls(segments=sides), obstacles)


def tick_costs(policy, length, seeds):
    rows, with_laser = [], []
    for name, width in (("No laser", None), ("A 3 m corridor", 3.0), ("A 0.9 m corridor", 0.9)):
        costs = []
        for seed in seeds:
            loop = start(policy, [(0, 0), (length, 0)], corridor(width or 9, length), seed)
            if width is None:
                loop.base.scan = lambda: None
            loop.run_to_end(4 * length)
            costs += loop.driver.costs
        milliseconds = 1e3 * np.array([np.mean(costs), *np.percentile(costs, (50, 99))])
        rows.append((name, len(costs), *(f"{each:.2f}" for each in milliseconds)))
        if width:
            with_laser.append(milliseconds)
    print_markdown(("Navigator.step", "Ticks", "Mean ms", "Median ms", "99% ms"), rows)
    mean, _, slow = (span(each, ".1f") for each in np.transpose(with_laser))
    result = f"{mean} ms on average, and {slow} ms at the 99th percentile"
    return "A whole tick, in corridors 0.9 and 3 m wide", result


def turns_beside_a_leg(policy, bearings):
    """It drives past a leg, which ends up within the circle that its corners sweep."""
    runs = []
    for seed, (bearing, side, turn) in enumerate(product(bearings, (-1, 1), (-3, 3))):
        leg = 1.2 + cmath.rect(0.44, side * bearing)
        loop = start(policy, [(0, 0), (1.2, 0)], World(None, [Disc(leg.real, leg.imag, LEG)]), seed)
        loop.run_to_end(8)
        loop.driver.follow([(*loop.state[1:3], turn)])
        loop.run(6)
        runs.append(loop)
    contacts, passed = sum(r.base.contacts for r in runs), sum(r.state.x > 1.1 for r in runs)
    print(f"{passed} of {len(runs)} turns began at the goal")
    return f"{len(runs)} turns beside a {200 * LEG:g} cm leg", f"{contacts} contacts"


def behind_a_walker(policy, length, seeds):
    stops, speeds = 0, []
    for seed in seeds:
        walker = Disc(1.2, 0, 0.15, velocity=(0.3, 0))
        loop = start(policy, [(0, 0), (length, 0)], corridor(1.4, length, walker), seed)
        loop.run_to_end(10 + 5 * length)
        stops += sum(loop.stop_counts.values())
        states = loop.result("walker", "kernel_sarsa", "").states
        speeds += states[(states[:, 1] > length / 3) & (states[:, 1] < length - 0.5), 4].tolist()
    result = f"{stops} stops, at {np.mean(speeds):.2f} ± {np.std(speeds):.2f} m/s"
    return f"{len(seeds)} times {length} m behind a walker at 0.3 m/s", result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--smoke", action="store_true", help="only see that it runs")
    args = parser.parse_args()
    policy = Policy.load(args.policy)
    length, seeds, bearings = (2, range(1), 1) if args.smoke else (8, range(5), 18)
    ticks = tick_costs(policy, length, seeds)
    turns = turns_beside_a_leg(policy, np.linspace(math.radians(70), math.radians(115), bearings))
    publish({"table": [("Trial", "Result"), turns, behind_a_walker(policy, length, seeds), ticks]})


if __name__ == "__main__":
    main()
