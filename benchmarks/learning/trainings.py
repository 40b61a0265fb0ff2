"""What the benchmarks share that train a policy for each of several seeds."""

import argparse
import time
from typing import NamedTuple

from benchmarks.parallel import add_jobs
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.training.loop import train_to_drive

SMOKE = {"steps": 500}


class Trial(NamedTuple):
    """How many policies to train and with which settings, and what they are to drive."""

    seeds: int
    settings: dict
    plans: dict
    goals: dict


def arguments(description, seeds):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--first-seed", type=int, default=routes.FIRST_TEST_SEED, help="0 to tune")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    return parser


def parse_trial(description, seeds, plans):
    """The command line's arguments, and the `Trial` on generated plans that they ask for."""
    parser = arguments(description, seeds)
    parser.add_argument("--plans", type=int, default=plans, help="and as many point goals")
    args = parser.parse_args()
    seeds, count, settings = (1, 1, SMOKE) if args.smoke else (args.seeds, args.plans, {})
    drives = (make(count, args.first_seed) for make in (routes.mixed_routes, routes.point_goals))
    return args, Trial(seeds, settings, *drives)


def trained(robot, seed, settings):
    """The policy of `ksnav train`, and the CPU seconds that it took once compiled."""
    train_to_drive(robot, **settings | SMOKE)  # loads the compiled code
    start = time.process_time()
    return train_to_drive(robot, seed=seed, **settings), time.process_time() - start
