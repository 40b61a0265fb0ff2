"""Both controllers on bases that neither was made for, and the policy after learning there."""

import argparse
from itertools import chain

from driving import ROBOT, both, pursuit_rows
from tables import DRIVING_HEADERS, driving_cells, print_markdown

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.evaluation.comparison import policy_runs, rows_of, summarise
from kernel_sarsa_nav.evaluation.pure_pursuit import PursuitSettings
from kernel_sarsa_nav.evaluation.routes import mixed_routes
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

BASES = {
    "0.3 s delay": BaseResponse(delay=0.3),
    "turns 30% too little": BaseResponse(angular_gain=0.7),
    "turns 30% too much": BaseResponse(angular_gain=1.3),
}


def best_pursuit(plans, response):
    totals = {
        lookahead: summarise(pursuit_rows(PursuitSettings(lookahead=lookahead), plans, response))
        for lookahead in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
    }
    return min(totals.items(), key=lambda pair: pair[1]["mean_rms_m"])


def rows_after(agent, response, plans):
    policy = train(agent, BuiltinBase(response, agent.record["seed"]))
    return rows_of(policy_runs(policy, ROBOT, BuiltinBase(response), plans), ROBOT.limits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--plans", type=int, default=36)
    parser.add_argument("--seeds", type=int, default=3, help="of the continued learning")
    args = parser.parse_args()
    policy, plans, seeds = Policy.load(args.policy), mixed_routes(args.plans), range(args.seeds)

    lines = []
    for name, response in BASES.items():
        frozen, pursuit = map(summarise, both(policy, plans, response))
        lines.append((name, "pure pursuit", *driving_cells(pursuit), ""))
        lookahead, tuned = best_pursuit(plans, response)
        lines.append(("", f"at its best lookahead, {lookahead} m", *driving_cells(tuned), ""))
        lines.append(("", "policy", *driving_cells(frozen), ""))
        agents = {"resumed there": [SarsaAgent.resume(policy, seed) for seed in seeds]}
        if response.slowness > ROBOT.base.slowness:  # only a new policy can look further ahead
            agents["trained anew there"] = [
                SarsaAgent.new(ROBOT.limits, seed=seed, slowness=response.slowness)
                for seed in seeds
            ]
        for label, group in agents.items():
            rows = [rows_after(agent, response, plans) for agent in group]
            errors = ", ".join(f"{100 * summarise(own)['mean_rms_m']:.2f}" for own in rows)
            lines.append(("", label, *driving_cells(summarise(list(chain(*rows)))), errors))
    print_markdown(("Base", "Controller", *DRIVING_HEADERS, "RMS of each seed"), lines)


if __name__ == "__main__":
    main()
