"""Both controllers on bases that neither was made for, and the policy after learning there."""

import argparse

from driving import ROBOT, both
from tables import DRIVING_HEADERS, driving_cells, print_markdown

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.evaluation.comparison import policy_runs, rows_of, summarise
from kernel_sarsa_nav.evaluation.routes import mixed_routes
from kernel_sarsa_nav.navigation.robot import BaseResponse
from kernel_sarsa_nav.navigation.trainee import Trainee
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.training import train

BASES = {
    "0.3 s delay": BaseResponse(delay=0.3),
    "turns 30% too little": BaseResponse(angular_gain=0.7),
    "turns 30% too much": BaseResponse(angular_gain=1.3),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--plans", type=int, default=60)
    parser.add_argument("--seeds", type=int, default=3, help="of the continued learning")
    parser.add_argument("--steps", type=int, help="default: as `ksnav train --resume`")
    args = parser.parse_args()
    policy, plans = Policy.load(args.policy), mixed_routes(args.plans)

    lines = []
    for name, response in BASES.items():
        frozen, pursuit = map(summarise, both(policy, plans, response))
        lines.append((name, "pure pursuit", *driving_cells(pursuit)))
        lines.append(("", "policy", *driving_cells(frozen)))
        for seed in range(args.seeds):
            trainee = Trainee.resume(policy, seed, args.steps)
            adapted = train(trainee, BuiltinBase(response, seed))
            runs = policy_runs(adapted, ROBOT, BuiltinBase(response), plans)
            cells = driving_cells(summarise(rows_of(runs, ROBOT.limits)))
            lines.append(("", f"after {trainee.steps:,} steps, seed {seed}", *cells))
    print_markdown(("Base", "Controller", *DRIVING_HEADERS), lines)


if __name__ == "__main__":
    main()
