"""The CPU time and memory of a tick, on plans of up to a million poses."""

import argparse
import time
import tracemalloc
from statistics import median

import numpy as np

from benchmarks.publish import publish
from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

SPACING = 0.05  # m
TICKS = 100


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return (time.process_time() - start) * 1e3, result


def drive(policy, poses, traced):
    """Milliseconds of the first `follow`, each tick and each later `follow`; the peak in kB."""
    navigator, base = Navigator(policy), BuiltinBase()
    base.reset(Pose(*poses[len(poses) // 2]))  # so that it has to find where to join
    first, _ = timed(navigator.follow, poses)
    ticks, repeats = [], []
    if traced:
        tracemalloc.start()
    for _ in range(TICKS):
        cost, command = timed(navigator.step, *base.true_state())
        ticks.append(cost)
        base.command(command.linear, command.angular)
        base.advance(TICK)
        if not traced:
            repeats.append(timed(navigator.follow, poses)[0])
    peak = tracemalloc.get_traced_memory()[1] / 1e3
    tracemalloc.stop()
    if command.status != "following":
        raise RuntimeError(f"this timed a stopped robot: {command.reason}")
    return first, ticks, repeats, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true")
    counts = (1000,) if parser.parse_args().smoke else (1000, 10_000, 100_000, 1_000_000)
    policy, rows, usual = Policy.load(), [], []
    for count in counts:
        x = SPACING * np.arange(count)
        poses = np.column_stack([x, 0.5 * np.sin(x - x[count // 2] + np.pi / 2)])
        peak = drive(policy, poses, traced=True)[-1]
        first, ticks, repeats, _ = drive(policy, poses, traced=False)
        costs = (first, median(repeats), median(ticks), max(ticks))
        rows.append((f"{count:,}", *(f"{cost:.2f}" for cost in costs), f"{peak:.0f}"))
        usual.append((median(ticks), peak))
    headers = ("Poses", "New plan ms", "Sent again ms", "Tick ms", "Worst tick ms", "Ticks' kB")
    print_markdown(headers, rows)
    slower, larger = np.divide(usual[-1], usual[0])
    publish(
        {
            "time_ratio": f"{slower:.1f}",
            "memory_ratio": f"{larger:.1f}",
            "new_plan_s": f"{first / 1000:.2f}",
        }
    )


if __name__ == "__main__":
    main()
