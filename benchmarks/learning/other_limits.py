"""Policies trained for other speed and acceleration limits, beside the baselines."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.learning.trainings import parse_trial, trained
from benchmarks.parallel import in_parallel
from benchmarks.publish import publish
from benchmarks.tables import arrivals
from benchmarks.tracking.conditions import ROBOT, baseline, runs, total
from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.limits import Limits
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


def summaries(limits, seeds, settings, plans, goals):
    """Of all the policies together, of pure pursuit and of DWPP."""
    robot = replace(ROBOT, limits=Limits(*limits))
    policies = [trained(robot, seed, settings)[0] for seed in range(seeds)]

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
    args, trial = parse_trial(__doc__, seeds=3, plans=30)
    cases = [(limits, *trial) for limits in LIMITS[-1 if args.smoke else 0 :]]
    table, everything = [HEADERS], []
    for case, three in zip(cases, in_parallel(summaries, cases, args.jobs), strict=True):
        errors = ", ".join(f"{100 * own['mean_rms_m']:.1f}" for own in three)
        table.append((*case[0], errors, ", ".join(f"{own['mean_time_s']:.1f}" for own in three)))
        everything += three
    sizes = {"seeds": trial.seeds, "plans": len(trial.plans)}
    publish({**sizes, "arrived": arrivals(everything), "table": table})


if __name__ == "__main__":
    main()
