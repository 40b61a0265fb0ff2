"""Seeded runs with faults, judged from the true pose. Exits with 1 on any violation."""

import argparse
import time
from collections import Counter

from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.experiments.campaign.judge import Violation
from kernel_sarsa_nav.experiments.campaign.old_faults import OLD_FAULTS, first_finding
from kernel_sarsa_nav.experiments.campaign.scenario import scenario
from kernel_sarsa_nav.experiments.campaign.trial import run_trial

FIRST_UNSEEN_SEED = 500_000  # the guard was mended on seeds below it, and from 1,000,000 up
REPORT_EVERY = 1000  # runs


def campaign(policy, seeds):
    counts, farthest = Counter(), 0.0
    for seed in seeds:
        trial = run_trial(policy, run := scenario(seed))
        farthest = max(farthest, trial.farthest_blind)
        arrived = trial.state.status == "arrived"
        counts.update(trial.violations.keys())
        counts.update(
            {
                "runs": 1,
                "among walls": run.walls is not None,
                "faults": len(run.faults),
                "ticks": trial.ticks,
                "had to arrive": run.must_arrive,
                "had to, and arrived": run.must_arrive and arrived,
                "of those, sent again after a failure": run.must_arrive and trial.resends > 0,
                "touched anything at all": trial.touched,
                "broke a rule": bool(trial.violations),
            }
        )
        for violation, detail in trial.violations.items():
            print(f"seed {seed}: {violation.name} {detail}; {run.shape}, {run.faults}", flush=True)
        if counts["runs"] % REPORT_EVERY == 0 or seed == seeds[-1]:
            rows = [(name, count) for name, count in counts.items() if isinstance(name, str)]
            rows += [(violation.value, counts[violation]) for violation in Violation]
            rows += [("farthest without valid input, m", f"{farthest:.2f}")]
            print_markdown(("", "Count"), [*rows, ("CPU seconds", round(time.process_time()))])
    return counts["broke a rule"]


def put_faults_back(policy, seeds):
    found = {fault: first_finding(policy, fault, seeds) for fault in OLD_FAULTS}
    rows = [
        (fault.name, fault.violation.name, "never" if seed is None else seed - seeds[0] + 1)
        for fault, seed in found.items()
    ]
    print_markdown(("Fault put back", "Violation", "Found in run"), rows)
    return None in found.values()


def replay(policy, seed):
    def show(base, command):
        pose = run.start.inverse().compose(base.true_state().pose)
        numbers = " ".join(f"{number:6.3f}" for number in (*pose, *command[:2]))
        faults = [kind.name for kind in base.active] + ["TOUCH"] * base.pressing
        print(f"{base.tick:4} {numbers} {command.status} {command.reason}", *faults)

    print(run := scenario(seed))
    print("tick, true x y yaw from the start, command, status, faults")
    violations = run_trial(policy, run, show).violations
    print(violations)
    return violations


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=FIRST_UNSEEN_SEED)
    parser.add_argument("--old-faults", action="store_true", help="take fixes out, one at a time")
    parser.add_argument("--seed", type=int, help="print this one run, tick by tick")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    policy = Policy.load(args.policy)
    if args.seed is not None:
        return int(bool(replay(policy, args.seed)))
    seeds = range(args.first_seed, args.first_seed + (4 if args.smoke else args.runs))
    return int(bool((put_faults_back if args.old_faults else campaign)(policy, seeds)))


if __name__ == "__main__":
    raise SystemExit(main())
