"""The spread over training seeds: each policy against pure pursuit and the optimum."""

import argparse
import time
from functools import partial

from benchmarks.learning.time_optimal import optimal_times
from benchmarks.tables import DRIVING_HEADERS, driving_cells, print_markdown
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plans", type=int, default=100, help="and as many point goals")
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    seeds, count, steps = (1, 1, 500) if args.smoke else (args.seeds, args.plans, None)
    plans = routes.mixed_routes(count, args.first_seed)
    goals = routes.point_goals(count, args.first_seed)
    pursuit = total(baseline("pure_pursuit"), plans)
    optimum = 1 if args.smoke else optimal_times([goal[0] for goal in goals.values()]).mean()

    lines = []
    for seed in range(seeds):
        policy, seconds = trained(ROBOT, seed, steps)
        own = total(partial(Navigator, policy), plans)
        stops = total(partial(Navigator, policy), goals, IDEAL)
        training = seed, f"{seconds:.1f}", len(policy.expansion.samples)
        driving = driving_cells(own)[0], *driving_cells(own, over=pursuit)[1:]
        stopping = driving_cells(stops)[0], f"{stops['mean_time_s'] / optimum:.3f}"
        lines.append((*training, *driving, *stopping))
    ratios = (f"{header.rsplit(' ', 1)[0]} ratio" for header in DRIVING_HEADERS[1:])
    print_markdown(("Seed", "CPU s", "Samples", "Arrived", *ratios, "Goals", "Over optimum"), lines)


if __name__ == "__main__":
    main()
