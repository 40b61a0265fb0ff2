"""The experiments of Robards, Sunehag, Sanner and Marthi (2011), and their figures."""

from dataclasses import astuple, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from kernel_sarsa_nav.experiments.papers import driven_paths
from kernel_sarsa_nav.experiments.papers.claims import (
    Findings,
    Runner,
    final,
    grouped,
    joined,
    result_seeds,
    standard_error,
)
from kernel_sarsa_nav.experiments.papers.kernel_sarsa_claims import (
    AS_PRINTED,
    RETUNED,
    TUNINGS,
    Measurements,
    claims_of,
)
from kernel_sarsa_nav.experiments.papers.methods import (
    CAR,
    KERNEL,
    METHODS,
    NAVIGATION,
    POLE,
    SMALL_POLE,
    TABLE_1,
    TASKS,
    Runs,
    Setup,
    retune,
    run,
)
from kernel_sarsa_nav.experiments.papers.plots import add_legend, draw_curve, panels

MEASURES = {
    CAR: "steps to the goal",
    POLE: "steps balanced",
    NAVIGATION: "reward a step",
}


class Scale(NamedTuple):
    """How much of the experiments to run. The dictionaries are by task."""

    seeds: int
    episodes: dict[str, int]
    tuning_seeds: dict[str, int]
    thorough: bool  # retune every setting, or only η and ξ
    trace_decays: tuple[float, ...]
    driving_steps: int | None  # at most; None is each preset's own budget


FULL = Scale(
    seeds=10,
    episodes={CAR: 100, POLE: 100, NAVIGATION: 300},
    tuning_seeds={CAR: 5, POLE: 5, NAVIGATION: 2},
    thorough=True,
    trace_decays=(0.0, 0.2, 0.4, 0.6, 0.8, 1.0),
    driving_steps=None,
)
QUICK = Scale(
    seeds=3,
    episodes={CAR: 100, POLE: 60, NAVIGATION: 80},
    tuning_seeds={CAR: 2, POLE: 1, NAVIGATION: 1},
    thorough=False,
    trace_decays=(0.0, 0.6, 1.0),
    driving_steps=20_000,
)


def reproduce(scale: Scale, runner: Runner) -> Findings:
    """Run every experiment of the paper, and judge its claims."""
    measured = measure(scale, runner)
    paths = driven_paths.reproduce(scale.seeds, scale.driving_steps, runner)
    figures = {
        "memory": _memory_figure(measured),
        "performance": _performance_figure(measured),
        "lambda": _trace_decay_figure(measured),
    }
    tables = {"Retuned settings": _settings_table(measured)}
    return joined(Findings(claims_of(measured), figures, {"scale": scale._asdict()}, tables), paths)


def measure(scale: Scale, runner: Runner) -> Measurements:
    """Retune each method, then learn with the printed and the retuned settings on fresh seeds."""
    printed = {(AS_PRINTED, setup.task, setup.method): setup for setup in TABLE_1}
    jobs = [
        (s, scale.episodes[s.task], scale.tuning_seeds[s.task], scale.thorough) for s in TABLE_1
    ]
    tuned = runner("Retuning", retune, jobs)
    setups = printed | {(RETUNED, setup.task, setup.method): setup for setup in tuned}

    swept = [
        replace(setups[tuning, task, KERNEL], trace_decay=value)
        for tuning, task, value in product(TUNINGS, TASKS, scale.trace_decays)
    ]
    distinct: list[Setup] = list(dict.fromkeys([*setups.values(), SMALL_POLE, *swept]))
    seeded = [
        (s, scale.episodes[s.task], seed) for s in distinct for seed in result_seeds(scale.seeds)
    ]
    parts = grouped(runner("Learning", run, seeded), distinct, scale.seeds)
    runs = {setup: Runs.joined(part) for setup, part in parts.items()}
    return Measurements(setups, scale.trace_decays, runs)


def _settings_table(measured: Measurements) -> list[tuple[str, ...]]:
    tuned = [setup for key, setup in measured.setups.items() if key[0] == RETUNED]
    rows = [
        (setup.task, setup.method, *(f"{value:g}" for value in astuple(setup)[2:-1]))
        for setup in [*tuned, SMALL_POLE]
    ]
    rows = [row if row[1] == KERNEL else (*row[:5], "", row[6], "") for row in rows]
    return [("Task", "Method", "λ", "η", "σ", "ε", "ξ", "Budget"), *rows]


def _memory_figure(measured: Measurements) -> Figure:
    figure, axes = panels(len(TUNINGS), len(TASKS))
    for panel, (tuning, task) in zip(axes.flat, product(TUNINGS, TASKS), strict=True):
        for method in METHODS:
            draw_curve(panel, measured.of(tuning, task, method).size, method)
        panel.set(title=f"{task}, {tuning}", xlabel="episode", yscale="log")
        panel.set(ylabel="samples or basis functions")
    add_legend(figure, axes[0, 0])
    return figure


def _performance_figure(measured: Measurements) -> Figure:
    figure, axes = panels(len(TUNINGS), len(TASKS))
    for panel, (tuning, task) in zip(axes.flat, product(TUNINGS, TASKS), strict=True):
        for method in METHODS:
            draw_curve(panel, measured.of(tuning, task, method).performance(task), method)
        panel.set(title=f"{task}, {tuning}", xlabel="episode", ylabel=MEASURES[task])
    add_legend(figure, axes[0, 0])
    return figure


def _trace_decay_figure(measured: Measurements) -> Figure:
    figure, axes = panels(1, len(TASKS), height=3.2)
    for panel, task in zip(axes.flat, TASKS, strict=True):
        for colour, tuning in enumerate(TUNINGS):
            curves = [runs.performance(task) for runs in measured.by_trace_decay(tuning, task)]
            for part, line, values in (
                ("all episodes", "-", np.array([curve.mean(axis=1) for curve in curves]).T),
                ("last fifth", ":", np.array([final(curve) for curve in curves]).T),
            ):
                panel.errorbar(
                    measured.trace_decays,
                    values.mean(axis=0),
                    standard_error(values),
                    fmt=f"C{colour}.{line}",
                    label=f"{tuning}, {part}",
                )
        panel.set(title=task, xlabel="λ", ylabel=MEASURES[task])
    add_legend(figure, axes[0, 0], columns=4)
    return figure
