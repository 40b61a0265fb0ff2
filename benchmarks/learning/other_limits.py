"""Policies trained for other speed and acceleration limits, beside the baselines."""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.learning.training_seeds import trained
from benchmarks.tables import DRIVING_HEADERS, driving_cells, print_markdown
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
HEADERS = ("Limits", "Controller", *DRIVING_HEADERS, "Top m/s", "Overshoot cm", "Goals")


def policy_cells(policies, robot, plans, goals):
    """The runs of all the policies together."""

    def pooled(drives):
        return [run for p in policies for run in runs(partial(Navigator, p), drives, robot=robot)]

    straight = np.vstack([run.states for run in pooled(LINE)])
    top = max(run.commands[:, 1].max() for run in pooled(LINE))
    overshoot = max(straight[:, 1].max() - LINE["line"][-1, 0], 0.0)
    driven, stopped = (summarise(rows_of(pooled(each), robot.limits)) for each in (plans, goals))
    return *driving_cells(driven), f"{top:.2f}", f"{100 * overshoot:.0f}", driving_cells(stopped)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=30, help="and as many point goals")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    seeds, count, steps = (1, 1, 500) if args.smoke else (args.seeds, args.plans, None)
    plans = routes.mixed_routes(count, args.first_seed)
    goals = routes.point_goals(count, args.first_seed)

    lines = []
    for numbers in LIMITS[-1:] if args.smoke else LIMITS:
        robot = replace(ROBOT, limits=Limits(*numbers))
        policies = [trained(robot, seed, steps)[0] for seed in range(seeds)]
        lines.append((numbers, "policy", *policy_cells(policies, robot, plans, goals)))
        for name in ("pure_pursuit", "dwpp"):
            own = total(baseline(name), plans, robot=robot)
            lines.append(("", name, *driving_cells(own), "", "", ""))
    print_markdown(HEADERS, lines)


if __name__ == "__main__":
    main()
