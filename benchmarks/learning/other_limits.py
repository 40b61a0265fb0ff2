"""Policies trained for other speed and acceleration limits, beside the baselines."""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.learning.training_seeds import trained
from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import publish
from benchmarks.tables import arrivals
from benchmarks.tracking.conditions import ROBOT, baseline, runs, total
from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.comparison import rows_of, summarise

LIMITS = (
    (0.26, 1.8, 2.5, 3.2),
    (0.55, 1.0, 0.25, 1.0),
    (1.5, 1.0, 0.8, 1.0),
    (2.0, 2.0, 1.0, 2.0),
)
LINE = {"line": np.array([(0.0, 0.0), (20.0, 0.0)])}
HEADERS = (
    "m/s",
    "rad/s",
    "m/s²",
    "rad/s²",
    "RMS cm: policy, pure pursuit, DWPP",
    "Time s, likewise",
)


def summaries(limits, seeds, steps, plans, goals):
    """Of all the policies together, of pure pursuit and of DWPP."""
    robot = replace(ROBOT, limits=Limits(*limits))
    policies = [trained(robot, seed, steps)[0] for seed in range(seeds)]

    def pooled(drives):
        return [run for p in policies for run in runs(partial(Navigator, p), drives, robot=robot)]

    straight = pooled(LINE)
    top = max(run.commands[:, 1].max() for run in straight)
    overshoot = max(max(run.states[:, 1].max() for run in straight) - LINE["line"][-1, 0], 0.0)
    driven, stopped = (summarise(rows_of(pooled(each), robot.limits)) for each in (plans, goals))
    print(f"{limits}: top speed {top:.2f} m/s, overshoot {100 * overshoot:.0f} cm,", end=" ")
    print(f"{arrivals([stopped])} point goals", flush=True)
    return driven, *(total(baseline(name), plans, robot=robot) for name in ("pure_pursuit", "dwpp"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=30, help="and as many point goals")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    seeds, count, steps = (1, 1, 500) if args.smoke else (args.seeds, args.plans, None)
    plans = routes.mixed_routes(count, args.first_seed)
    goals = routes.point_goals(count, args.first_seed)

    cases = [(limits, seeds, steps, plans, goals) for limits in LIMITS[-1 if args.smoke else 0 :]]
    table, everything = [HEADERS], []
    for case, three in zip(cases, in_parallel(summaries, cases, args.jobs), strict=True):
        errors = ", ".join(f"{100 * own['mean_rms_m']:.1f}" for own in three)
        table.append((*case[0], errors, ", ".join(f"{own['mean_time_s']:.1f}" for own in three)))
        everything += three
    publish({"seeds": seeds, "plans": count, "arrived": arrivals(everything), "table": table})


if __name__ == "__main__":
    main()
