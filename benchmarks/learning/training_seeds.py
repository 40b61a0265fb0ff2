"""The spread over training seeds: each policy against pure pursuit and the optimum."""

import math
from functools import partial

from benchmarks.learning.time_optimal import optimal_times
from benchmarks.learning.trainings import parse_trial, trained
from benchmarks.parallel import in_parallel
from benchmarks.publish import publish
from benchmarks.tables import DRIVING, arrivals, span
from benchmarks.tracking.conditions import IDEAL, ROBOT, baseline, total
from kernel_sarsa_nav import Navigator


def scores(seed, settings, plans, goals):
    """Its training's CPU seconds and samples, and the summaries of its plans and goals."""
    policy, seconds = trained(ROBOT, seed, settings)
    make = partial(Navigator, policy)
    return seconds, len(policy.expansion.samples), total(make, plans), total(make, goals, IDEAL)


def main():
    args, (seeds, settings, plans, goals) = parse_trial(__doc__, seeds=5, plans=100)
    pursuit = total(baseline("pure_pursuit"), plans)
    optimum = 1 if args.smoke else optimal_times([goal[0] for goal in goals.values()]).mean()

    cases = [(seed, settings, plans, goals) for seed in range(seeds)]
    seconds, samples, driven, stopped = zip(*in_parallel(scores, cases, args.jobs), strict=True)
    ratios = {
        header.split()[0]: span(
            [own[key] / pursuit[key] for own in driven], ".3f" if "Time" in header else ".2f"
        )
        for header, (key, _) in DRIVING.items()
    }
    publish(
        {
            "seeds": seeds,
            "plans": len(plans),
            "arrived": arrivals(driven + stopped),
            "under_cpu_s": math.floor(max(seconds)) + 1,
            "samples": span(samples, "d"),
            "ratios": [("", *ratios), ("As a ratio to pure pursuit", *ratios.values())],
            "over_optimum": span([own["mean_time_s"] / optimum for own in stopped], ".2f"),
        }
    )


if __name__ == "__main__":
    main()
