"""A policy against Nav2's path trackers and a hand-written law, on unseen plans and goals."""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.learning.time_optimal import optimal_times
from benchmarks.tables import DRIVING_HEADERS, driving_cells, print_markdown
from benchmarks.tracking.conditions import IDEAL, Condition, baseline, hand_written, total
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.evaluation import routes

# Each with the share of the plans that it drives.
CONDITIONS = {
    "exact": (Condition(), 1),
    "localiser": (Condition(localised=True), 1),
    "walls": (Condition(localised=True, walls=True), 0.2),
    "slow": (Condition(BaseResponse(delay=0.3, lag=0.2)), 0.2),
    "weak": (Condition(BaseResponse(angular_gain=0.7)), 0.2),
}
NAV2 = {"pure pursuit": "pure_pursuit", "DWPP": "dwpp", "DWPP, tuned": "dwpp_tuned"}


def controllers(policy, condition):
    chosen = {label: baseline(name) for label, name in NAV2.items()}
    if condition.localised:
        chosen |= {f"{label}, filtered": baseline(name, True) for label, name in NAV2.items()}
    return chosen | {
        "hand-written law": partial(hand_written, policy),
        "policy": partial(Navigator, policy),
    }


def print_condition(name, policy, plans, only):
    condition, share = CONDITIONS[name]
    plans = dict(islice(plans.items(), max(round(share * len(plans)), 1)))
    makers = controllers(policy, condition)
    totals = {
        label: total(make, plans, condition)
        for label, make in makers.items()
        if not only or label in ("pure pursuit", *only)
    }
    lines = [(label, *driving_cells(own), own["contacts"]) for label, own in totals.items()]
    reference, over = totals["pure pursuit"], "pure pursuit"
    if condition.response:
        reference, over = total(makers[over], plans), "pure pursuit on the robot file's base"
        lines.append((over, *driving_cells(reference), ""))
    lines.append((f"policy over {over}", *driving_cells(totals["policy"], reference), ""))
    print_markdown((name, *DRIVING_HEADERS, "Contacts"), lines)


def print_goals(policy, goals, with_optimum):
    makers = controllers(policy, Condition())
    totals = {label: total(make, goals, IDEAL) for label, make in makers.items()}
    lines = [(label, own["arrivals"], f"{own['mean_time_s']:.2f}") for label, own in totals.items()]
    if with_optimum:
        optimum = optimal_times([goal[0] for goal in goals.values()]).mean()
        lines.append(("optimum", "", f"{optimum:.2f}"))
        lines.append(("policy over it", "", f"{totals['policy']['mean_time_s'] / optimum:.3f}"))
    print_markdown((f"{len(goals)} point goals", "Arrived", "Time s"), lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", type=Path)
    parser.add_argument("--plans", type=int, default=300, help="and as many point goals")
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    parser.add_argument("--conditions", nargs="+", choices=[*CONDITIONS, "goals"])
    parser.add_argument("--quick", action="store_true", help="pure pursuit and the policy alone")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    policy, count = Policy.load(args.policy), 1 if args.smoke else args.plans
    plans = routes.mixed_routes(count, args.first_seed)
    if args.smoke:
        plans = {name: plan[:15] for name, plan in routes.mixed_routes(1, 0).items()}
    for name in args.conditions or [*CONDITIONS, "goals"]:
        if name == "goals":
            print_goals(policy, routes.point_goals(count, args.first_seed), not args.smoke)
        else:
            print_condition(name, policy, plans, ["policy"] * (args.quick or args.smoke))


if __name__ == "__main__":
    main()
