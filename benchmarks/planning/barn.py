"""The BARN benchmark's worlds, with the bundled Jackal, no map and an exact pose.

This is the built-in 2-D simulator and not Gazebo, so the score is no leaderboard entry.
"""

import argparse
import json
import math
from pathlib import Path

import numpy as np

from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import DATA, publish
from kernel_sarsa_nav import Navigator, Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

START, GOAL = Pose(-2.25, 3.0, math.pi / 2), (-2.25, 13.0)
GOAL_RADIUS, CYLINDER_RADIUS = 1.0, 0.075  # m
TIME_LIMIT = 100.0  # s
REFERENCE_SPEED = 2.0  # m/s
SMOKE_WORLD = {"world": 0, "reference_m": 10.5, "cylinders": [[-2.25, 7.0], [-2.1, 7.0]]}


def drive_world(world, seed):
    """The closed loop as it ends, and whether the robot got there without a touch."""
    posts = [(x, y, CYLINDER_RADIUS) for x, y in world["cylinders"]]
    base = WorldBase(load_robot("jackal"), World(Walls(posts=posts)), seed)
    navigator = Navigator.load(robot="jackal")
    loop = ClosedLoop(navigator, base, START)
    navigator.go_to(*GOAL)

    def there():
        return math.dist(loop.state[1:3], GOAL) < GOAL_RADIUS

    loop.run(TIME_LIMIT, lambda: there() or base.contacts or loop.command.status is Status.FAILED)
    return loop, there() and not base.contacts


def score(world, time):
    optimal = world["reference_m"] / REFERENCE_SPEED
    return optimal / np.clip(time, 2 * optimal, 8 * optimal)


def outcome(world, seed, verbose):
    loop, success = drive_world(world, seed)
    row = success, loop.base.contacts, success * score(world, loop.time), loop.time
    if verbose:
        print(world["world"], seed, *np.round(row, 2), *loop.stop_counts.elements(), flush=True)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="?", type=Path, default=DATA, help="a folder with barn/worlds.jsonl"
    )
    parser.add_argument("--tuning", action="store_true", help="the worlds outside the test set")
    parser.add_argument("--worlds", type=int, help="only this many, evenly spread")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="also list every run")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    if args.smoke:
        worlds, args.seeds = [SMOKE_WORLD], 1
    elif not (args.data / "barn").is_dir():
        parser.error(f"{args.data} has no barn/; give the data folder, or --smoke")
    else:
        lines = (args.data / "barn" / "worlds.jsonl").read_text().splitlines()
        worlds = [w for w in map(json.loads, lines) if bool(w["world"] % 6) == args.tuning]
        worlds = worlds[:: max(len(worlds) // (args.worlds or len(worlds)), 1)][: args.worlds]
    cases = [(world, seed, args.verbose) for world in worlds for seed in range(args.seeds)]
    successes, contacts, scores, times = np.array(list(in_parallel(outcome, cases, args.jobs))).T
    print(f"A success takes {times[successes > 0].mean():.1f} s on average")
    publish(
        {
            "worlds": len(worlds),
            "successes": f"{successes.sum():.0f} of {len(cases)}",
            "collisions": int(contacts.sum()),
            "score": f"{scores.mean():.2f}",
        }
    )


if __name__ == "__main__":
    main()
