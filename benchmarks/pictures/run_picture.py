"""Draws docs/images/run.png: the shipped policy and pure pursuit on the plan with corners."""

import argparse
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.baselines import PursuitSettings
from kernel_sarsa_nav.evaluation.comparison import policy_runs, pursuit_runs
from kernel_sarsa_nav.evaluation.metrics import cross_track
from kernel_sarsa_nav.evaluation.report.run_figures import COLOURS, label
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "run.png"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="PNG", nargs="?", default=PICTURE)
    parser.add_argument("--smoke", action="store_true", help="draw it, but write no file")
    args, plan = parser.parse_args(), read_plan(PLANS / "corners.csv").poses
    runs = [
        *pursuit_runs(PursuitSettings(), Robot(), BuiltinBase(), {"corners": plan}),
        *policy_runs(Policy.load(), Robot(), BuiltinBase(), {"corners": plan}),
    ]
    figure = Figure(figsize=(9.6, 3.4), layout="constrained")
    floor, errors = figure.subplots(1, 2)
    floor.plot(*plan[:, :2].T, color="0.8", linewidth=6, label="Plan")
    for run in runs:
        colour = COLOURS[run.controller]
        floor.plot(*run.states[:, 1:3].T, color=colour, label=label(run))
        errors.plot(run.states[:, 0], 100 * cross_track(run), color=colour)
    floor.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
    errors.set(xlabel="Time (s)", ylabel="Off the plan (cm)")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(BytesIO() if args.smoke else args.out, dpi=100)


if __name__ == "__main__":
    main()
