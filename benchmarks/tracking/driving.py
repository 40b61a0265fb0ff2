"""A policy against Nav2's path trackers and a hand-written law, on unseen plans and goals."""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.learning.time_optimal import optimal_times
from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import publish
from benchmarks.tables import DRIVING_HEADERS, driving_cells, grouped
from benchmarks.tracking.conditions import IDEAL, Condition, baseline, hand_written, total
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.evaluation import routes

# Each with the share of the plans that it drives, and its title.
CONDITIONS = {
    "mapped": (Condition(walls=True, mapped=True), 0.2, "Our localisation, among walls"),
    "exact": (Condition(), 1, "Exact pose"),
    "localiser": (Condition(localised=True), 0.2, "Pose off by 2 cm and 1°"),
    "walls": (Condition(localised=True, walls=True), 0.2, "The same, among walls, with no map"),
    "slow": (Condition(BaseResponse(delay=0.3, lag=0.2)), 0.2, "0.3 s delay, 0.2 s lag"),
    "weak": (Condition(BaseResponse(angular_gain=0.7)), 0.2, "Turns 30% too little"),
}
NAV2 = {"pure pursuit": "pure_pursuit", "DWPP": "dwpp", "DWPP, tuned": "dwpp_tuned"}
USUAL = "pure pursuit on the usual base"
HEADLINES = (  # for the README: a title, its condition, and which form of the baselines counts
    ("Among walls, with our localisation given to all", "mapped", ""),
    ("No map, a pose that is off by 2 cm and 1°, our filter given to all", "walls", ", filtered"),
    ("Exact pose, open floor", "exact", ""),
    ("Exact pose, on a sluggish base that it has driven once", "slow", ""),
)


def controllers(policy, condition):
    chosen = {label: baseline(name) for label, name in NAV2.items()}
    if condition.localised:
        chosen |= {f"{label}, filtered": baseline(name, True) for label, name in NAV2.items()}
    return chosen | {
        "hand-written law": partial(hand_written, policy),
        "policy": partial(Navigator, policy),
    }


def summary(name, label, args):
    """Of one controller, in one condition or on the point goals."""
    policy, count = Policy.load(args.policy), 1 if args.smoke else args.plans
    if name == "goals":
        goals = routes.point_goals(count, args.first_seed)
        return total(controllers(policy, IDEAL)[label], goals, IDEAL)
    condition, share, _ = CONDITIONS[name]
    plans = routes.mixed_routes(count, args.first_seed)
    if args.smoke:
        plans = {key: plan[:15] for key, plan in routes.mixed_routes(1, 0).items()}
    plans = dict(islice(plans.items(), max(round(share * len(plans)), 1)))
    if label == USUAL:
        return total(baseline("pure_pursuit"), plans)
    return total(controllers(policy, condition)[label], plans, condition)


def labels(name):
    if name == "goals":
        return ["policy", "hand-written law", "pure pursuit"]
    return [*controllers(None, CONDITIONS[name][0]), *[USUAL] * (name == "slow")]


def tracking_table(totals):
    rows = [
        (CONDITIONS[name][2], f"**{label}**" if label == "policy" else label, *driving_cells(own))
        for (name, label), own in totals.items()
        if name != "goals"
    ]
    return [("Condition", "Controller", *DRIVING_HEADERS), *grouped(rows)]


def headline_table(totals):
    rows = [("Condition", "Learned", "Pure pursuit", "DWPP, at its best")]
    for title, name, form in HEADLINES:
        labels = "policy", f"pure pursuit{form}", f"DWPP{form}", f"DWPP, tuned{form}"
        ours, pursuit, *dwpp = (100 * totals[name, label]["mean_rms_m"] for label in labels)
        rows.append((title, f"**{ours:.2f} cm**", f"{pursuit:.2f} cm", f"{min(dwpp):.2f} cm"))
    return rows


def goal_table(totals, args):
    times = {label: own["mean_time_s"] for (name, label), own in totals.items() if name == "goals"}
    if not args.smoke:
        goals = routes.point_goals(args.plans, args.first_seed).values()
        times["the optimum, by value iteration"] = optimal_times([goal[0] for goal in goals]).mean()
    return [("Controller", "Time s"), *((label, f"{time:.2f}") for label, time in times.items())]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", type=Path)
    parser.add_argument("--plans", type=int, default=300, help="and as many point goals")
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    parser.add_argument("--conditions", nargs="+", choices=[*CONDITIONS, "goals"])
    parser.add_argument("--quick", action="store_true", help="pure pursuit and the policy alone")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    cases = [
        (name, label)
        for name in args.conditions or [*CONDITIONS, "goals"]
        for label in labels(name)
        if not args.quick or label in ("pure pursuit", "policy")
    ]
    totals = dict(
        zip(cases, in_parallel(partial(summary, args=args), cases, args.jobs), strict=True)
    )
    print("Contacts:", {case: own["contacts"] for case, own in totals.items() if own["contacts"]})
    figures = {"tracking": tracking_table(totals)}
    if goals := totals.get(("goals", "policy")):
        figures |= {"goals": goals["runs"], "goal_times": goal_table(totals, args)}
    if not (args.conditions or args.quick):
        figures["headline"] = headline_table(totals)
    publish(figures)


if __name__ == "__main__":
    main()
