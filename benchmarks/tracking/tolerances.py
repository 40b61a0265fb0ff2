"""What the shipped policy makes of the tolerances that a user sets, judged from the true pose."""

import argparse
import math
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.publish import publish
from benchmarks.tables import driving_cells, print_markdown
from benchmarks.tracking.conditions import ROBOT, Condition, runs, total
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.evaluation import routes

PRECISE = TrackingSettings(xy_goal_tolerance=0.02, yaw_goal_tolerance=math.radians(2))
BASES = {"as its file says": None, "slow": BaseResponse(delay=0.3, lag=0.2)}


def path_table(make, plans):
    lines = [("`path_tolerance`", "Arrived", "Worst cm", "Time s")]
    for tolerance in (0.0, 0.04, 0.02):
        robot = replace(ROBOT, tracking=TrackingSettings(path_tolerance=tolerance))
        own = total(make, plans, robot=robot)
        figures = f"{100 * own['worst_m']:.1f}", f"{own['mean_time_s']:.1f}"
        lines.append((tolerance or "unset", driving_cells(own)[0], *figures))
    return lines


def with_final_yaws(plans, random):
    return {
        name: np.column_stack([plan, np.full(len(plan), random.uniform(-math.pi, math.pi))])
        for name, plan in plans.items()
    }


def goals_met(make, plans, goals):
    kinds = {
        "8 cm away": {name: 0.08 * goal / np.hypot(*goal[0]) for name, goal in goals.items()},
        "0.5 to 2.5 m away": goals,
        "a plan's end": {name: plan[-30:] for name, plan in plans.items()},
    }
    lines, met, robot = [], [], replace(ROBOT, tracking=PRECISE)
    for base, response in BASES.items():
        for kind, drives in kinds.items():
            posed = with_final_yaws(drives, np.random.default_rng(0))
            done = list(runs(make, posed, Condition(response), robot))
            off = max(math.dist(run.states[-1, 1:3], run.plan[-1, :2]) for run in done)
            askew = max(abs(wrap_angle(run.states[-1, 3] - run.plan[-1, 2])) for run in done)
            arrived = f"{sum(run.status == 'arrived' for run in done)}/{len(done)}"
            met += [run.status == "arrived" for run in done]
            lines.append((base, kind, arrived, f"{100 * off:.1f}", f"{math.degrees(askew):.1f}"))
    print_markdown(("Base", "Goal, to 2 cm and 2°", "Arrived", "Worst cm", "Worst °"), lines)
    return f"{sum(met)} of {len(met)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=60, help="and as many goals of each kind")
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    count, make = 1 if args.smoke else args.plans, partial(Navigator, Policy.load())
    plans = routes.mixed_routes(count, args.first_seed)
    met = goals_met(make, plans, routes.point_goals(count, args.first_seed))
    publish({"paths": path_table(make, plans), "goals_met": met})


if __name__ == "__main__":
    main()
