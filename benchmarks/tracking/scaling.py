"""How the cost of a frozen tick grows with its samples, and memory with training steps."""

import argparse
import resource
import time
from dataclasses import replace

import numpy as np

from benchmarks.publish import publish
from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

ROUNDS = 7
TICKS = 300  # all before the end of the shorter plan


def slalom(length):
    x = np.arange(0.0, length, 0.1)
    return np.column_stack([x, 0.5 * np.sin(x)])


def with_copies(policy, copies):
    """The same function from `copies` times the samples, so that it drives the same."""
    samples, weights = policy.expansion.samples, policy.expansion.weights / copies
    samples, weights = np.tile(samples, (copies, 1)), np.tile(weights, (copies, 1))
    return replace(policy, expansion=replace(policy.expansion, samples=samples, weights=weights))


def tick_costs(cases):
    """µs a tick for each (policy, plan): the best of interleaved rounds on one recorded drive."""
    recorded = drive(Navigator(cases[0][0]), BuiltinBase(), cases[0][1], Limits()).odometry
    first, *samples = recorded[: TICKS + 1].tolist()
    costs = np.empty((ROUNDS, len(cases)))
    for index in np.ndindex(costs.shape):
        policy, plan = cases[index[1]]
        navigator = Navigator(policy)
        navigator.follow(plan)
        navigator.step(*first)  # joining a plan looks at all of it, once
        start = time.process_time()
        commands = [navigator.step(*sample) for sample in samples]
        costs[index] = (time.process_time() - start) / TICKS * 1e6
        if commands[-1].status != "following":
            raise RuntimeError(f"this timed a stopped robot: {commands[-1].reason}")
    return costs.min(axis=0)


def training_memory(steps):
    """Peak resident memory at each tenth of one default training."""
    agent, lines = SarsaAgent.new(Limits(), steps=steps), []

    def watch(steps):
        if steps >= (len(lines) + 1) * agent.schedule.steps // 10:
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            lines.append((f"{steps:,}", agent.learner.size, f"{megabytes:.1f}"))

    train(agent, BuiltinBase(), progress=watch)
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true")
    smoke = parser.parse_args().smoke
    print_markdown(("Steps", "Samples", "Peak memory MB"), training_memory(500 if smoke else None))
    policy, short = Policy.load(), slalom(20)
    grown = [with_copies(policy, copies) for copies in ((1, 2) if smoke else (1, 2, 4, 8, 16))]
    sizes = [len(each.expansion.samples) for each in grown]
    costs = tick_costs([(each, short) for each in grown])
    lines = [(n, f"{us:.0f}", f"{us / costs[0]:.2f}") for n, us in zip(sizes, costs, strict=True)]
    print_markdown(("Samples", "µs a tick", "Ratio"), lines)
    slope, fixed = np.polyfit(sizes, costs, 1)
    r_squared = np.corrcoef(sizes, costs)[0, 1] ** 2
    print(f"{fixed:.0f} µs + {slope:.3f} µs a sample, R² = {r_squared:.4f}")
    publish({"tick_ms": f"{costs[0] / 1000:.2f}", "sample_us": f"{slope:.2f}"})


if __name__ == "__main__":
    main()
