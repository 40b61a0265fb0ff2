"""Trips of the PR2 on real maps, each with two boxes that the map lacks on its shortest way.

The learner drives with the laser guard on. Pure pursuit drives behind the same planner, with no
guard. Times are over the shortest way's length at top speed, from a random heading.
"""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.parallel import in_parallel
from benchmarks.planning.trip_sampler import TripSampler, map_files, trip_parser
from benchmarks.publish import publish
from benchmarks.tables import grouped, print_markdown
from kernel_sarsa_nav import Command, Navigator, Policy, Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry, State
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.evaluation.baselines import BASELINES
from kernel_sarsa_nav.evaluation.drive import drive_to
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.perception.perception import Perception
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.people import Person
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

PR2 = load_robot("builtin")
PR2 = replace(PR2, guard=replace(PR2.guard, require_scan=True))
CONDITIONS = {
    "exact": "Exact pose",
    "error": "Pose off by 2 cm and 1°",
    "people": "The same, and two people pacing its way",
}
CONTROLLERS = {"kernel_sarsa": "policy", "pure_pursuit": "pure pursuit"}
PUBLISHED_SEED = 1000  # tune on others
HEADERS = (
    *("Conditions", "Controller", "Arrived", "Contacts", "Its fault"),
    *("Mean time ratio", "Median", "Worst", "Over the way without boxes"),
)


class PlannedPursuit:
    """Regulated pure pursuit behind the planner, with `Navigator`'s `go_to` and `step`."""

    def __init__(self, robot, grid):
        self.planner, self.route = Planner(robot, grid), None
        self.go_to, self.cancel = self.planner.go_to, self.planner.cancel
        self._robot, self._pursuit = robot, BASELINES["pure_pursuit"](robot.limits)
        self._command, self._perception = Command(), Perception(robot, LearnedBase(robot))

    def step(self, time, x, y, yaw, v, omega, scan):
        planner, limits = self.planner, self._robot.limits
        odometry, perception = Odometry(time, x, y, yaw, v, omega), self._perception
        perception.estimator.note_command(self._command.linear, self._command.angular)
        perception.see(scan, Pose(*self._robot.interface.laser_pose))
        perception.update(odometry)
        planner.see(perception.marks(perception.people()), odometry.pose)
        planner.update(odometry, State(self._command.status))
        route, was, self.route = planner.route, self.route, planner.route
        if route is None:
            self._pursuit = BASELINES["pure_pursuit"](limits)
            return self._answer(Command(*limits.ramp(self._command[:2], 0.0, 0.0)))
        if route is not was:
            self._pursuit.follow(route.poses)
        if not route.reverse:
            return self._answer(self._pursuit.step(time, x, y, yaw, v, omega))
        mirrored = self._pursuit.step(time, x, y, yaw + math.pi, -v, omega)
        slower = min(route.speed_limits[0] / max(mirrored.linear, 1e-9), 1.0)
        return self._answer(Command(-slower * mirrored[0], slower * mirrored[1], mirrored.status))

    def _answer(self, command):
        self._command, state = command, self.planner.state
        return command._replace(status=state.status, reason=state.reason, cause=state.cause)


def people(trip, random):
    """Two who walk to and fro on the robot's own way. They wait rather than walk into it."""
    count = len(trip.way)
    paths = trip.way[: count // 5 : -1], trip.way[count // 2 : count * 9 // 10]
    return [Person(path, speed=random.uniform(0.6, 1.2)) for path in paths]


def drive_trip(driver, walls, trip, conditions, seed):
    walkers = people(trip, np.random.default_rng(seed)) if conditions == "people" else []
    base = WorldBase(PR2, World(walls, [*trip.boxes, *walkers]), seed)
    localiser = None if conditions == "exact" else Localiser(seed)
    seconds = 90 + 4 * trip.shortest / PR2.limits.max_linear_velocity
    # A robot cannot stop nearer to its goal than it knows where it is.
    tolerance = PR2.tracking.xy_goal_tolerance + (0.06 if localiser else 0.0)
    return drive_to(
        driver, base, trip.start, trip.goal, "trip", "", localiser,
        seconds=seconds, tolerance=tolerance,
    )  # fmt: skip


def summary(results):
    """`results` holds a row for each trip: time or NaN, two lengths, contacts, and faults."""
    times, shortest, unobstructed, contacts, faults = np.array(results).T
    arrived = np.isfinite(times)
    driven = times[arrived] * PR2.limits.max_linear_velocity
    ratios = driven / shortest[arrived] if arrived.any() else np.array([math.nan])
    over_unobstructed = np.mean(driven / unobstructed[arrived]) if arrived.any() else math.nan
    figures = ratios.mean(), np.median(ratios), ratios.max(), over_unobstructed
    counts = f"{arrived.sum()}/{len(times)}", int(contacts.sum()), int(faults.sum())
    return (*counts, *(f"{figure:.2f}" for figure in figures))


def trips_on(file, seeds, args):
    """The rows for `summary`, by conditions and controller."""
    # The depot is drawn with the grey that a saved map has for unknown space.
    grid, policy = read_map(file, grey_is_floor=file.stem == "depot"), Policy.load(None)
    sampler, walls = TripSampler(grid), Walls(grid=grid)
    results = {key: [] for key in product(args.conditions, args.controllers)}
    for seed in seeds:
        trip = sampler.trip(np.random.default_rng(seed))
        for (conditions, name), rows in results.items():
            learner = name == "kernel_sarsa"
            driver = Navigator(policy, PR2, grid) if learner else PlannedPursuit(PR2, grid)
            run = drive_trip(driver, walls, trip, conditions, seed)
            time = run.arrived_at if run.status == Status.ARRIVED else math.nan
            lengths = trip.shortest, arc_lengths(trip.way)[-1]
            rows.append((time, *lengths, run.contacts, run.contacts_at_fault))
            if args.verbose:
                last_stop = run.stops[-1].reason if run.stops else ""
                print(
                    file.stem,
                    seed,
                    conditions,
                    name,
                    *summary(rows[-1:])[:4],
                    last_stop,
                    flush=True,
                )
    return results


def main():
    parser = trip_parser(__doc__, PUBLISHED_SEED, trips=100)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--controllers", nargs="+", choices=CONTROLLERS, default=list(CONTROLLERS))
    args = parser.parse_args()
    if args.smoke:
        args.data, args.trips, args.conditions = None, 1, ["exact"]
    if not (files := map_files(args.data)):
        parser.error(f"{args.data} has no maps in maps/; give the data folder, or --smoke")
    seeds = range(args.seed, args.seed + args.trips)
    cases = [(file, seeds[i :: len(files)], args) for i, file in enumerate(files[: args.trips])]
    maps = list(in_parallel(trips_on, cases, args.jobs))
    rows = [
        (
            CONDITIONS[conditions],
            CONTROLLERS[name],
            *summary([row for each in maps for row in each[conditions, name]]),
        )
        for conditions, name in maps[0]
    ]
    print_markdown(HEADERS, rows)
    table = [(*row[:4], row[5]) for row in (HEADERS, *grouped(rows))]
    publish({"trips": args.trips, "maps": len(maps), "table": table})


if __name__ == "__main__":
    main()
