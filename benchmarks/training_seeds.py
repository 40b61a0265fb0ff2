"""The spread over training seeds: each policy against pure pursuit and the optimum."""

import argparse

from driving import IDEAL, ROBOT, pursuit_rows
from tables import DRIVING_HEADERS, driving_cells, print_markdown
from time_optimal import optimal_times

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.comparison import policy_runs, rows_of, summarise
from kernel_sarsa_nav.evaluation.pure_pursuit import PursuitSettings
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.builtin import BuiltinBase


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="+", help="files from `ksnav train --seed N`")
    parser.add_argument("--plan", nargs="+", default=[], help="files to drive besides")
    parser.add_argument("--plans", type=int, default=100, help="and as many point goals")
    args = parser.parse_args()
    plans = routes.mixed_routes(args.plans) | {file: read_plan(file).poses for file in args.plan}
    goals = routes.point_goals(args.plans)
    baseline = summarise(pursuit_rows(PursuitSettings(), plans))
    optimum = optimal_times([goal[0] for goal in goals.values()]).mean()

    lines = []
    for policy in map(Policy.load, args.policies):
        rows = rows_of(policy_runs(policy, ROBOT, BuiltinBase(), plans), ROBOT.limits)
        total = summarise(rows)
        stops = rows_of(policy_runs(policy, ROBOT, BuiltinBase(IDEAL), goals), ROBOT.limits)
        at_goals = summarise(stops)
        lines.append(
            (
                policy.training["seed"],
                len(policy.expansion.samples),
                f"{100 * max(row['cross_track_rms_m'] for row in rows):.1f}",
                driving_cells(total)[0],
                *driving_cells(total, over=baseline)[1:],
                f"{at_goals['arrivals']}/{at_goals['runs']}",
                f"{at_goals['mean_time_s'] / optimum:.3f}",
            )
        )
    ratios = (f"{header.rsplit(' ', 1)[0]} ratio" for header in DRIVING_HEADERS[1:])
    headers = ("Seed", "Samples", "Highest RMS cm", "Arrived", *ratios, "Goals", "Over optimum")
    print_markdown(headers, lines)


if __name__ == "__main__":
    main()
