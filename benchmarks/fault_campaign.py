"""Seeded faults through Navigator, then fault-free plans. Exits with 1 on any violation."""

import argparse
from collections import Counter

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.comparison import policy_runs
from kernel_sarsa_nav.evaluation.routes import FIRST_TEST_SEED, mixed_routes
from kernel_sarsa_nav.experiments.campaign.trial import run_trial
from kernel_sarsa_nav.simulation.builtin import BuiltinBase


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--plans", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=FIRST_TEST_SEED)
    args = parser.parse_args()
    policy = Policy.load(args.policy)

    trials = [run_trial(policy, args.first_seed + run) for run in range(args.runs)]
    endings = Counter(f"{trial.last.status} ({trial.last.cause})" for trial in trials)
    for ending, count in endings.most_common():
        print(f"{count:5} {ending}")
    violating = [trial for trial in trials if trial.violations]
    for trial in violating:
        faults = [(fault.kind.name, *fault[1:]) for fault in trial.faults]
        print(f"seed {trial.seed}: {', '.join(trial.violations)}; {faults}")
    print(f"{len(violating)} of {args.runs} faulty runs broke a rule")

    plans = mixed_routes(args.plans, args.first_seed)
    runs = policy_runs(policy, Robot(), BuiltinBase(), plans)
    stopped = [run for run in runs if run.stops or run.status != "arrived"]
    for run in stopped:
        print(f"{run.name}: {run.status}; {run.stops}")
    print(f"{len(stopped)} of {args.plans} fault-free plans had a stop or did not arrive")
    return int(bool(violating or stopped))


if __name__ == "__main__":
    raise SystemExit(main())
