"""What the learned model of the base and the practice in it each add, on odd bases."""

import argparse
import math
import time
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np

from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import publish
from benchmarks.tables import arrivals, span
from benchmarks.tracking.conditions import FIRST_ERROR, ROBOT, baseline, hand_written
from benchmarks.tracking.odd_bases import BASES, TITLES, odd_base
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.comparison import rows_of, summarise
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.simulation.floor import Floor
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.scene import start_pose
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase
from kernel_sarsa_nav.tracking.steering import Steering

PLANS = 6  # that are driven first, and as many unseen ones after
DOOR, ROOM = 1.0, 0.8  # m: the narrowest way between the ends of routes, and the room round them
COLUMNS = ("Pure pursuit", "Formula", "Formula and model", "Policy and model", "And practice")
# From --tune. Two bases weave under the gains that are best on the whole, and get lower ones.
TUNED, GENTLER = (1.0, 2.4, 0.8), dict.fromkeys(("ahead", "heavy"), (1.0, 1.6, 0.8))
FIGURES = "mean_rms_m", "mean_steering_change_rad_s2", "mean_time_s"


class TunedSteering(Steering):
    """With its gains on the heading and the offset scaled, and an integrator on the offset."""

    def __init__(self, limits, heading, offset, integral):
        super().__init__(limits)
        self._gain *= heading
        self._weights, self._sum = (offset, integral), 0.0

    def along(self, reference, foot, pose, v):
        self._sum = clamp(self._sum + self._weights[1] * foot.offset * v * TICK, -0.06, 0.06)
        offset = self._weights[0] * foot.offset + self._sum
        return super().along(reference, foot._replace(offset=offset), pose, v)


def formula(policy, gains, **on_map):
    """It still estimates the delay, the lag and the two gains, but nothing more."""
    navigator = hand_written(policy, ROBOT, **on_map)
    follower = navigator.guide.follower
    follower.base.near = lambda linear, angular: follower.base.plain._replace(pivot=0.0)
    follower.base.locate = lambda *tick: None
    follower.placement._steering = TunedSteering(ROBOT.limits, *gains)
    return navigator


@cache
def plans_of(first_seed, smoke):
    plans = list(routes.mixed_routes(2 if smoke else 2 * PLANS, first_seed).values())
    plans = [plan[:15] for plan in plans] if smoke else plans
    return plans[: len(plans) // 2], plans[len(plans) // 2 :]


def routes_on(floor, seed, smoke):
    """Likewise, as the planner's routes between random places, so that the PR2 fits them."""
    random, planner, plans = np.random.default_rng(seed), Planner(ROBOT, floor), []
    places = Floor(floor, DOOR / 2).places(ROOM)
    while len(plans) < (2 if smoke else 2 * PLANS):
        start, goal = random.choice(places, 2)
        with suppress(NoRouteError):
            route = planner.route_between(Pose(*start), Destination(*goal))[:, :2]
            if routes.ROUTE_LENGTHS[0] < arc_lengths(route)[-1] < routes.ROUTE_LENGTHS[1]:
                plans.append(route[: 15 if smoke else None])
    return plans[: len(plans) // 2], plans[len(plans) // 2 :]


def driven_on(floor, driver, plans, name, seed):
    """Among walls. The driver has the wheels' pose, the laser and a rough first pose."""
    runs, world = [], World(Walls(grid=floor))
    base = WorldBase(replace(ROBOT, base=BASES[name][1]), world, seed)
    for plan in plans:
        driver.set_pose(*start_pose(plan).compose(FIRST_ERROR))
        runs.append(drive(driver, base, plan, ROBOT.limits))
    return summarise(rows_of(runs, ROBOT.limits))


def driven(driver, plans, name, seed, localised=False):
    localisers = (Localiser(100 * seed + n) if localised else None for n in range(len(plans)))
    with closing(odd_base(name, seed)) as base:
        runs = [
            drive(driver, base, plan, ROBOT.limits, localiser=localiser)
            for plan, localiser in zip(plans, localisers, strict=True)
        ]
    return summarise(rows_of(runs, ROBOT.limits))


def ablation(name, seed, pose, smoke):
    """The summary for each of COLUMNS, whether the practice was kept, and its CPU seconds."""
    plan_seed, on_map = routes.FIRST_TEST_SEED + 2 * PLANS * seed, {}
    if pose == "own":
        floor = routes.office_floor(plan_seed)
        first, unseen = routes_on(floor, plan_seed, smoke)
        drives, on_map = partial(driven_on, floor, name=name), {"map": floor, "localise": True}
    else:
        first, unseen = plans_of(plan_seed, smoke)
        drives = partial(driven, name=name, localised=pose == "noisy")
    warm_up = partial(drives, seed=seed + 50)

    def test(driver):
        return drives(driver, unseen, seed=seed)

    policy = Policy.load()
    learned = partial(Navigator, policy, **on_map)
    ours, rival = learned(), formula(policy, GENTLER.get(name, TUNED), **on_map)
    warm_up(ours, first)
    warm_up(rival, first[-2:])  # its few estimates settle within a plan
    memory, start = ours.guide.follower.base.memory(), time.process_time()
    found = ours.improve()
    seconds = time.process_time() - start

    def knowing(navigator, correction=None):
        navigator.guide.follower.recall(memory, correction)
        return navigator

    drivers = (
        baseline("pure_pursuit")(ROBOT, **on_map),
        rival,
        knowing(hand_written(policy, ROBOT, **on_map)),
        knowing(learned()),
    )
    results = list(map(test, drivers))
    results.append(test(knowing(learned(), found.correction)) if found.kept else results[-1])
    print(name, seed, [[round(r[x], 4) for x in FIGURES] for r in results], flush=True)
    return results, found.kept, seconds


def tables(found):
    """Of the RMS error under each controller, and of what the practice changed."""
    errors = [("Base", *COLUMNS)]
    practice = [("Base", "Kept", "RMS error", "Steering", "Time")]
    for name in dict.fromkeys(name for name, _ in found):
        seeds = [result for (base, _), result in found.items() if base == name]
        means = np.mean([[[r[x] for x in FIGURES] for r in each[0]] for each in seeds], axis=0)
        cells = [f"{100 * rms:.2f}" for rms in means[:, 0]]
        for column in range(len(COLUMNS)):
            runs = [each[0][column] for each in seeds]
            if any(run["arrivals"] < run["runs"] for run in runs):
                cells[column] += f" ({arrivals(runs)} arrive)"
        errors.append((TITLES[name], *cells))
        kept = f"{sum(each[1] for each in seeds)} of {len(seeds)}"
        shares = means[-1] / np.maximum(means[-2], 1e-9)
        practice.append((TITLES[name], kept, *(f"{share:.2f}" for share in shares)))
    return errors, practice


def tune():
    """The formula's gains, by the geometric mean of its RMS errors on tuning plans."""
    policy, plans = Policy.load(), [routes.curve(2), routes.office_route(0)]
    for gains in product((1.0, 1.3), (1.6, 2.4, 3.4), (0.8,)):
        names = "plain", "slope", "saturation", "behind", "ahead", "heavy"
        errors = [driven(formula(policy, gains), plans, n, 0)["mean_rms_m"] for n in names]
        print(gains, np.round(errors, 4), math.prod(errors) ** (1 / len(errors)))


def main(pose="exact", seeds=3, bases=tuple(BASES)):
    """The pose is "exact", a "noisy" localiser's, or that of our "own" localisation."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--bases", nargs="+", choices=TITLES, default=bases)
    parser.add_argument("--tune", action="store_true", help="search the formula's gains instead")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    if args.tune:
        return tune()
    names, seeds = (args.bases[-1:], 1) if args.smoke else (args.bases, args.seeds)
    cases = [(name, seed) for seed in range(seeds) for name in names]
    results = in_parallel(partial(ablation, pose=pose, smoke=args.smoke), cases, args.jobs)
    found = dict(zip(cases, results, strict=True))
    errors, practice = tables(found)
    seconds = span([seconds for *_, seconds in found.values()], ".0f")
    worst = max(r[-1][x] / max(r[-2][x], 1e-9) for r, *_ in found.values() for x in FIGURES)
    figures = {"errors": errors, "practice": practice, "cpu_s": seconds}
    return publish(figures | {"worst": f"{100 * (worst - 1):.1f}"})


if __name__ == "__main__":
    main()
