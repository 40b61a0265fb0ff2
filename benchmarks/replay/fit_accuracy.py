"""How well `ksnav replay` recovers a base's known response from one short recording."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.publish import publish
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.replay.analysis import replay
from kernel_sarsa_nav.formats.bags import write_bag
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

RANGES = {
    "delay": (0.0, 0.3),
    "lag": (0.05, 0.4),
    "linear_gain": (0.8, 1.2),
    "angular_gain": (0.7, 1.3),
}
FIRST_SEED = 10_000


def errors_of(seed: int, folder: Path) -> list[float]:
    random, robot = np.random.default_rng(seed), Robot()
    true = {name: round(random.uniform(*span), 2) for name, span in RANGES.items()}
    base, plan = BuiltinBase(BaseResponse(**true), seed), read_plan(PLANS / "corners.csv").poses
    write_bag(folder, [drive(PurePursuit(robot.limits), base, plan, robot.limits)])
    fit = replay(folder, robot, None).fit
    if fit.response is None:
        raise SystemExit(f"no fit for {true}: {fit.remark}")
    return [getattr(fit.response, name) - value for name, value in true.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bases", type=int, default=30)
    parser.add_argument("--smoke", action="store_true", help="one base, to see that it runs")
    args = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if args.smoke else args.bases))
    with TemporaryDirectory() as scratch:
        errors = np.array([errors_of(seed, Path(scratch, str(seed))) for seed in seeds])

    def row(title, cells):
        return title, *(cell + unit for cell, unit in zip(cells, (" s", " s", "", ""), strict=True))

    table = [
        ("", *(name.replace("_", " ").capitalize() for name in RANGES)),
        row("True values", (f"{low:g}–{high:g}" for low, high in RANGES.values())),
        row("RMS error", (f"{each:.3f}" for each in np.sqrt(np.mean(errors**2, axis=0)))),
        row("Worst error", (f"{each:.3f}" for each in np.abs(errors).max(axis=0))),
    ]
    publish({"bases": len(seeds), "table": table})


if __name__ == "__main__":
    main()
