"""How well the robot knows where it is: by itself, and behind a particle filter like AMCL.

Every localiser drives the same trips, with drifting wheels, boxes, people and moved furniture.
"""

import math
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.localisation.buildings import PUBLISHED_SEED, ROBOT, Building, shared_out
from benchmarks.localisation.particle_filter import BehindParticleFilter, ParticleFilter
from benchmarks.parallel import in_parallel
from benchmarks.planning.trip_sampler import trip_parser
from benchmarks.publish import publish
from benchmarks.tables import grouped
from kernel_sarsa_nav import Navigator, Policy, Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop

LOCALISERS = {
    "own": "`localise`",
    "refined": "Particle filter, refined",
    "particles": "Particle filter alone",
}
FIRST_ERROR = (0.1, 0.1, 0.05)  # m, m and rad; the standard deviations of the first pose
HEADERS = ("Maps", "Localiser", "Arrived", "Pose error cm", "Median miss cm", "Worst", "`lost`")


class Outcome(NamedTuple):
    tuned_on: bool
    errors: list  # m, at each tick
    miss: float  # m from the goal, or NaN if it claimed no arrival
    lost: int
    contacts: int
    cost: float  # CPU s a tick, of localising


def driver_for(name, grid, first, seed):
    robot = replace(ROBOT, tracking=replace(ROBOT.tracking, refine_pose=name != "particles"))
    navigator = Navigator(Policy.load(), robot, grid, localise=name == "own")
    if name == "own":
        navigator.set_pose(*first)
        return navigator, navigator
    particles = ParticleFilter(grid, Pose(*ROBOT.interface.laser_pose), first, FIRST_ERROR, seed)
    return BehindParticleFilter(navigator, particles), navigator


def drive(building, trip, name, seed):
    first = Pose(*np.random.default_rng(seed).normal(trip.start, FIRST_ERROR))
    driver, navigator = driver_for(name, building.grid, first, seed)
    loop, errors, costs = ClosedLoop(driver, building.base(trip, seed), keep=False), [], []
    localise = navigator.guide.localisation.tick

    def timed(sample):
        started = time.process_time()
        localise(sample)
        costs.append(time.process_time() - started)

    navigator.guide.localisation.tick = timed
    driver.go_to(*trip.goal)
    while loop.time < 90 + 8 * trip.shortest and loop.command.status not in ("arrived", "failed"):
        truth = loop.state
        loop.tick()
        errors += [math.dist(driver.pose[:2], truth[1:3])] if driver.pose else []
    arrived = loop.command.status is Status.ARRIVED
    miss = math.dist(loop.state[1:3], trip.goal) if arrived else math.nan
    lost, contacts = loop.stop_counts[Cause.LOST], loop.base.contacts
    return Outcome(building.tuned_on, errors, miss, lost, contacts, np.mean(costs))


def trips_on(file, seeds, args):
    building, outcomes = Building(file), {name: [] for name in args.localisers}
    for seed in seeds:
        trip = building.sampler.trip(np.random.default_rng(seed))
        for name, results in outcomes.items():
            results.append(drive(building, trip, name, seed))
            if args.verbose:
                print(building.name, seed, name, *cells(results[-1:]), results[-1][4:], flush=True)
    return outcomes


def cells(outcomes):
    errors = 100 * np.concatenate([each.errors or [math.nan] for each in outcomes])
    misses = [100 * each.miss for each in outcomes if not math.isnan(each.miss)]
    figures = np.nanmean(errors**2) ** 0.5, np.median(misses or math.nan), max(misses or [math.nan])
    lost = sum(each.lost for each in outcomes)
    return f"{len(misses)}/{len(outcomes)}", *(f"{each:.1f}" for each in figures), lost


def main():
    parser = trip_parser(__doc__, PUBLISHED_SEED, trips=42)
    parser.add_argument("--localisers", nargs="+", choices=LOCALISERS, default=list(LOCALISERS))
    args = parser.parse_args()
    if args.smoke:
        args.data, args.trips, args.localisers = None, 1, ["refined"]
    cases = [(*case, args) for case in shared_out(args.data, args.seed, args.trips)]
    maps = list(in_parallel(trips_on, cases, args.jobs))
    outcomes = {name: [one for each in maps for one in each[name]] for name in args.localisers}
    rows = [
        (title, LOCALISERS[name], *cells(chosen))
        for tuned_on, title in ((False, "Not used for tuning"), (True, "Used for tuning"))
        for name, results in outcomes.items()
        if (chosen := [each for each in results if each.tuned_on == tuned_on])
    ]
    first = outcomes[args.localisers[0]]
    publish(
        {
            "table": [HEADERS, *grouped(rows)],
            "error": cells([each for each in first if not each.tuned_on])[1],
            "contacts": sum(each.contacts for results in outcomes.values() for each in results),
            "cost": f"{1000 * np.mean([each.cost for each in first]):.1f}",
        }
    )


if __name__ == "__main__":
    main()
