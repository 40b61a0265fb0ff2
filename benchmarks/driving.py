"""A policy against pure pursuit on unseen plans, and against the optimum on point goals."""

import argparse
from pathlib import Path

import numpy as np
from figures import plot_driving
from tables import DRIVING_HEADERS, driving_cells, print_markdown
from time_optimal import optimal_times

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.comparison import policy_runs, pursuit_runs, rows_of, summarise
from kernel_sarsa_nav.evaluation.pure_pursuit import PursuitSettings
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

ROBOT = Robot()
IDEAL = BaseResponse(delay=0.0, lag=0.0, noise=0.0)
LOOKAHEADS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.8)  # m
SWEEP_PLANS = 60


def both(policy, plans, response=ROBOT.base):
    """Rows of the policy's runs, and of pure pursuit's at its defaults."""
    ours = policy_runs(policy, ROBOT, BuiltinBase(response), plans)
    return rows_of(ours, ROBOT.limits), pursuit_rows(PursuitSettings(), plans, response)


def pursuit_rows(settings, plans, response=ROBOT.base):
    return rows_of(pursuit_runs(settings, ROBOT, BuiltinBase(response), plans), ROBOT.limits)


def print_plans(ours, theirs):
    lines = []
    for kind in ("", "office", "grid", "curve"):
        pair = [[row for row in rows if row["plan"].startswith(kind)] for rows in (ours, theirs)]
        own, baseline = map(summarise, pair)
        lines.append((kind or "all", "policy", *driving_cells(own)))
        lines.append(("", "pure pursuit", *driving_cells(baseline)))
        lines.append(("", "ratio", *driving_cells(own, over=baseline)))
    print_markdown(("Plans", "", *DRIVING_HEADERS), lines)
    shares = [row["learned_share"] or 0.0 for row in ours]
    print(f"Greedy share of the commands: mean {np.mean(shares):.2%}, least {min(shares):.2%}")
    pairs = zip(ours, theirs, strict=True)
    wins = sum(own["cross_track_rms_m"] < other["cross_track_rms_m"] for own, other in pairs)
    print(f"Lower RMS error on {wins} of {len(ours)} plans\n")


def print_goals(policy, goals):
    """Returns the policy's, pure pursuit's and the optimal times."""
    optimum = optimal_times([goal[0] for goal in goals.values()])
    lines, times = [("optimum", "", f"{optimum.mean():.2f}", "1")], []
    for name, rows in zip(("policy", "pure pursuit"), both(policy, goals, IDEAL), strict=True):
        total = summarise(rows)
        mean = total["mean_time_s"]
        lines.append((name, total["arrivals"], f"{mean:.2f}", f"{mean / optimum.mean():.3f}"))
        times.append([row["time_s"] for row in rows])
    print_markdown((f"{len(goals)} point goals", "Arrived", "Time s", "Over the optimum"), lines)
    return (*times, optimum)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--plans", type=int, default=300, help="and as many point goals")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    args = parser.parse_args()
    policy, plans = Policy.load(args.policy), routes.mixed_routes(args.plans)
    print(f"{len(policy.expansion.samples)} stored samples\n")

    ours, theirs = both(policy, plans)
    print_plans(ours, theirs)

    few = dict(list(plans.items())[:SWEEP_PLANS])
    sweep = {d: summarise(pursuit_rows(PursuitSettings(lookahead=d), few)) for d in LOOKAHEADS}
    own = summarise(ours[:SWEEP_PLANS])
    lines = [(f"{d} m", *driving_cells(total)) for d, total in sweep.items()]
    print_markdown(("Lookahead", *DRIVING_HEADERS), [*lines, ("policy", *driving_cells(own))])

    times = print_goals(policy, routes.point_goals(args.plans))
    if args.plot:
        plot_driving(args.plot, (ours, theirs), (own, sweep), times)


if __name__ == "__main__":
    main()
