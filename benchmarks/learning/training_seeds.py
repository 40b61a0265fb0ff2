"""The spread over training seeds: each policy against pure pursuit and the optimum."""

import argparse
import math
import time
from functools import partial

from benchmarks.learning.time_optimal import optimal_times
from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import publish
from benchmarks.tables import (
    DRIVING,
    arrivals,
    span,
)
from benchmarks.tracking.conditions import IDEAL, ROBOT, baseline, total
from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent


def trained(robot, seed, steps=None):
    """The policy of `ksnav train`, and the CPU seconds that it took once compiled."""
    agent = SarsaAgent.new(robot.limits, seed=seed, steps=steps)
    start = time.process_time()
    return train(agent, BuiltinBase(robot.base, seed), robot=robot), time.process_time() - start


def scores(seed, steps, plans, goals):
    """Its training's CPU seconds and samples, and the summaries of its plans and goals."""
    trained(ROBOT, seed, 500)  # loads the compiled code
    policy, seconds = trained(ROBOT, seed, steps)
    make = partial(Navigator, policy)
    return seconds, len(policy.expansion.samples), total(make, plans), total(make, goals, IDEAL)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plans", type=int, default=100, help="and as many point goals")
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    seeds, count, steps = (1, 1, 500) if args.smoke else (args.seeds, args.plans, None)
    plans = routes.mixed_routes(count, args.first_seed)
    goals = routes.point_goals(count, args.first_seed)
    pursuit = total(baseline("pure_pursuit"), plans)
    optimum = 1 if args.smoke else optimal_times([goal[0] for goal in goals.values()]).mean()

    cases = [(seed, steps, plans, goals) for seed in range(seeds)]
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
            "plans": count,
            "arrived": arrivals(driven + stopped),
            "under_cpu_s": math.floor(max(seconds)) + 1,
            "samples": span(samples, "d"),
            "ratios": [("", *ratios), ("As a ratio to pure pursuit", *ratios.values())],
            "over_optimum": span([own["mean_time_s"] / optimum for own in stopped], ".2f"),
        }
    )


if __name__ == "__main__":
    main()
