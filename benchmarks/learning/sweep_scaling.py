"""How much faster two workers finish a sweep than one.

It times whole commands by the wall clock, start-up included, so it needs two idle cores.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.publish import publish
from benchmarks.tables import print_markdown

SWEEP = """\
env: MountainCar-v0
seeds: {seeds}
fixed: {{steps: {steps}}}
episodes: {episodes}
grid:
  trace_decay: [0.6, 0.8]
  learning_rate: [0.1, 0.3]
"""


def timed_sweep(folder, text, jobs):
    """Seconds, and the table of results."""
    folder.mkdir()
    (folder / "sweep.yaml").write_text(text)
    command = ["ksnav", "sweep", folder / "sweep.yaml", "--out", folder, "--jobs", str(jobs)]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, (folder / "results.csv").read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8, help="for each of the four settings")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--smoke", action="store_true", help="a few seconds, to see that it runs")
    args = parser.parse_args()
    if args.smoke:
        args.seeds, args.steps, args.rounds = 1, 100, 1
    text = SWEEP.format(seeds=args.seeds, steps=args.steps, episodes=1 if args.smoke else 20)
    rows, ratios = [], []
    with tempfile.TemporaryDirectory() as folder:
        if not args.smoke:
            timed_sweep(Path(folder, "compile"), SWEEP.format(seeds=1, steps=100, episodes=1), 1)
        for turn in range(1, args.rounds + 1):
            (one, table), (two, other) = (
                timed_sweep(Path(folder, f"{turn}-{jobs}"), text, jobs) for jobs in (1, 2)
            )
            if table != other:
                raise SystemExit("one worker and two gave different results")
            ratios.append(one / two)
            rows.append((turn, 4 * args.seeds, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×"))
    print_markdown(("Round", "Trials", "One worker, s", "Two workers, s", "Speed-up"), rows)
    publish({"trials": 4 * args.seeds, "speed_up": f"{median(ratios):.1f}"})


if __name__ == "__main__":
    main()
