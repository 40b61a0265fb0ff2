"""Takes fixes out, one at a time. Exits with 1 if the fault campaign misses any."""

import argparse

from benchmarks.publish import publish
from benchmarks.safety.fault_campaign import FIRST_UNSEEN_SEED
from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.experiments.campaign.old_faults import OLD_FAULTS, first_finding


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy")
    parser.add_argument("--runs", type=int, default=10_000, help="at most, for each fault")
    parser.add_argument("--smoke", action="store_true", help="the last fault alone")
    args = parser.parse_args()
    policy, seeds = (
        Policy.load(args.policy),
        range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + args.runs),
    )
    faults = OLD_FAULTS[-1:] if args.smoke else OLD_FAULTS
    found = {fault: first_finding(policy, fault, seeds) for fault in faults}
    runs = {fault: seed - seeds[0] + 1 for fault, seed in found.items() if seed is not None}
    rows = [(fault.name, fault.violation.name, runs.get(fault, "never")) for fault in faults]
    print_markdown(("Fault put back", "Violation", "Found in run"), rows)
    publish({"found": f"{len(runs)} of {len(faults)}", "within": max(runs.values(), default=0)})
    return int(len(runs) < len(faults))


if __name__ == "__main__":
    raise SystemExit(main())
