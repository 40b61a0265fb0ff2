"""Seeded runs with faults, judged from the true pose. Exits with 1 on any violation."""

import argparse
from collections import Counter

from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import publish
from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.experiments.campaign.judge import Violation
from kernel_sarsa_nav.experiments.campaign.scenario import scenario
from kernel_sarsa_nav.experiments.campaign.trial import run_trial

FIRST_UNSEEN_SEED = 12_000_000  # those below it have been used to mend the guard
BATCH = 250  # runs that a process takes at a time
PUBLISHED = {  # a figure of the manual: its count
    "runs": "runs",
    "broken": "broke a rule",
    "among_walls": "among walls",
    "had_to_arrive": "had to arrive",
    "sent_again": "of those, sent again after a failure",
    "enabled": "of those, enabled once",
    "touched": "touched anything at all",
}


def batch(policy_file, seeds):
    """The counts of these runs, and the most metres that one drove without valid input."""
    policy, counts, farthest = Policy.load(policy_file), Counter(), 0.0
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
                "of those, enabled once": run.must_arrive and trial.enabled,
                "touched anything at all": trial.touched,
                "broke a rule": bool(trial.violations),
            }
        )
        for violation, detail in trial.violations.items():
            print(f"seed {seed}: {violation.name} {detail}; {run.shape}, {run.faults}", flush=True)
    return counts, farthest


def campaign(policy_file, seeds, jobs):
    counts, farthest = Counter(), 0.0
    cases = [(policy_file, seeds[i : i + BATCH]) for i in range(0, len(seeds), BATCH)]
    for more, far in in_parallel(batch, cases, jobs):
        counts, farthest = counts + more, max(farthest, far)
        print(f"{counts['broke a rule']} of {counts['runs']} runs broke a rule", flush=True)
    print_markdown(("", "Count"), [each for each in counts.items() if isinstance(each[0], str)])
    rules = [(f"It {violation.value}.", counts[violation]) for violation in Violation]
    publish(
        {name: f"{counts[key]:,}" for name, key in PUBLISHED.items()}
        | {"farthest_blind_m": f"{farthest:.2f}", "rules": [("Broken rule", "Runs"), *rules]}
    )
    return counts["broke a rule"]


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
    parser.add_argument("--seed", type=int, help="print this one run, tick by tick")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    if args.seed is not None:
        return int(bool(replay(Policy.load(args.policy), args.seed)))
    seeds = range(args.first_seed, args.first_seed + (4 if args.smoke else args.runs))
    return int(bool(campaign(args.policy, seeds, args.jobs)))


if __name__ == "__main__":
    raise SystemExit(main())
