"""Figure 4 of Robards et al.: a straight run and a turn into a corridor, on the built-in base."""

from contextlib import closing

import numpy as np

from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.comparison import policy_runs
from kernel_sarsa_nav.evaluation.metrics import cross_track
from kernel_sarsa_nav.experiments.papers.claims import Claim, Findings, Runner, result_seeds, spread
from kernel_sarsa_nav.experiments.papers.plots import add_legend, panels
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.task.presets import PRESETS
from kernel_sarsa_nav.training.loop import train_to_drive

PATHS = {"straight run": "corridor_straight.csv", "turn into a corridor": "corridor_turn.csv"}
TRAINED = {"Table 1": "table1", "the paper preset": "paper"}
NEAR = 0.10  # m RMS: our reading of "near-optimal"


def reproduce(seeds: int, steps: int | None, runner: Runner) -> Findings:
    """One training with each of `TRAINED`, and the shipped policy, each driven on every seed."""
    trained = runner("Training to drive", _train, [(name, steps) for name in TRAINED.values()])
    figure, axes = panels(1, len(PATHS), height=3.4)
    claims: list[Claim] = []
    for label, policy in (
        *zip(TRAINED, trained, strict=True),
        ("the shipped policy", Policy.load()),
    ):
        runs = [_drive(policy, seed) for seed in result_seeds(seeds)]
        words, holds = [], True
        for panel, name, drives in zip(axes.flat, PATHS, zip(*runs, strict=True), strict=True):
            errors = np.array([np.sqrt(np.mean(cross_track(run) ** 2)) for run in drives])
            arrivals = sum(run.status == "arrived" for run in drives)
            words.append(
                f"{name}: {arrivals} of {seeds} arrive, {spread(100 * errors, '.1f')} cm RMS"
            )
            holds &= arrivals == seeds and bool(errors.mean() <= NEAR)
            if not claims:
                panel.plot(*drives[0].plan[:, :2].T, color="0.8", linewidth=6, label="plan")
                panel.set(title=name, xlabel="x (m)", ylabel="y (m)")
                panel.axis("equal")
            panel.plot(*drives[0].states[:, 1:3].T, ".-", markevery=[-1], ms=10, label=label)
        claim = f"Fig. 4: the robot follows both paths ({label})"
        claims.append(Claim(claim, "near-optimal paths", ". ".join(words), holds))
    add_legend(figure, axes[0, 0])
    return Findings(claims, {"paths": figure}, {}, {})


def _train(preset: str, steps: int | None) -> Policy:
    budget = {} if steps is None else {"steps": min(steps, PRESETS[preset].schedule.steps)}
    return train_to_drive("builtin", preset, result_seeds(1)[0], None, None, **budget)


def _drive(policy: Policy, seed: int) -> list[Run]:
    robot = load_robot("builtin")
    plans = {name: read_plan(WORLDS / file).poses for name, file in PATHS.items()}
    with closing(open_base(robot, seed)) as base:
        return list(policy_runs(policy, robot, base, plans))
