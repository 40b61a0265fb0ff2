"""What the default settings score."""

import argparse
import time

import numpy as np

from benchmarks.publish import publish
from kernel_sarsa_nav.simulation.environments.play import evaluate
from kernel_sarsa_nav.simulation.environments.spaces import open_environment
from kernel_sarsa_nav.simulation.environments.training import GymSettings, train_policy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", nargs="*", default=["MountainCar-v0", "CartPole-v1"])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10_000, 10_005))
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--budget", type=int, default=GymSettings().budget)
    parser.add_argument("--smoke", action="store_true", help="a few seconds, to see that it runs")
    args = parser.parse_args()
    steps = 500 if args.smoke else GymSettings().steps
    if args.smoke:
        args.seeds, args.episodes = args.seeds[:1], 1
    table = [("Environment", "Return", "Stored samples")]
    for name in args.environments:
        rows = []
        for seed in args.seeds:
            started = time.process_time()
            policy = train_policy(name, seed, budget=args.budget, steps=steps)
            seconds = time.process_time() - started
            score = evaluate(policy, open_environment(name), args.episodes).mean()
            rows.append((score, len(policy.expansion.samples), policy.training["steps"], seconds))
            print(describe(f"{name} seed {seed}", *rows[-1]), flush=True)
        print(describe(f"{name} median", *(medians := np.median(rows, axis=0))))
        table.append((f"`{name}`", f"{medians[0]:.1f}", f"{medians[1]:.0f}"))
    publish({"table": table})


def describe(label: str, score: float, samples: float, steps: float, seconds: float) -> str:
    return f"{label}: return {score:.1f}, {samples:.0f} samples, {steps:.0f} steps, {seconds:.0f} s"


if __name__ == "__main__":
    main()
