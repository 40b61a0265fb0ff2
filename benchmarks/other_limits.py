"""Policies trained for other speed and acceleration limits."""

import argparse
from dataclasses import replace
from itertools import chain

import numpy as np
from driving import ROBOT
from tables import DRIVING_HEADERS, driving_cells, print_markdown

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.evaluation.comparison import policy_runs, rows_of, summarise
from kernel_sarsa_nav.evaluation.routes import mixed_routes
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

LIMITS = (
    (0.26, 1.8, 2.5, 3.2),
    (0.55, 1.0, 0.25, 1.0),
    (1.0, 1.0, 1.0, 1.0),
    (1.5, 1.0, 0.5, 1.0),
    (2.0, 2.0, 1.0, 2.0),
)
LINE = 20.0  # m of the straight plan on which overshoot is measured
HEADERS = ("Limits", "Lookahead m", "Top m/s", *DRIVING_HEADERS, "Overshoot cm")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    plans, line = mixed_routes(args.plans), {"line": np.array([(0.0, 0.0), (LINE, 0.0)])}

    lines = []
    for numbers in LIMITS:
        robot = replace(ROBOT, limits=Limits(*numbers))
        policies = [
            train(SarsaAgent.new(robot.limits, seed=seed), BuiltinBase(robot.base, seed))
            for seed in range(args.seeds)
        ]
        runs, straight = (
            list(chain(*(policy_runs(p, robot, BuiltinBase(robot.base), routes) for p in policies)))
            for routes in (plans, line)
        )
        overshoot = max(0.0, *(run.states[:, 1].max() - LINE for run in straight))
        task = policies[0].navigation_task()
        lookahead, speed = task.settings.lookahead, task.top[0]
        cells = driving_cells(summarise(rows_of(runs, robot.limits)))
        lines.append((numbers, lookahead, speed, *cells, f"{100 * overshoot:.0f}"))
    print_markdown(HEADERS, lines)


if __name__ == "__main__":
    main()
