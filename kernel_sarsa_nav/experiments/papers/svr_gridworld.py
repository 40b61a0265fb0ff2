"""Figure 1 of Jung and Uthmann: values, errors and policies on the gridworld."""

from itertools import product

import numpy as np
from matplotlib.figure import Figure

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.experiments.papers.claims import (
    Claim,
    Findings,
    Runner,
    clearly_above,
    grouped,
    result_seeds,
    spread,
    within,
)
from kernel_sarsa_nav.experiments.papers.optimum import optimal_values, unit_grid
from kernel_sarsa_nav.experiments.papers.plots import draw_surface, panels
from kernel_sarsa_nav.experiments.papers.svr_runs import (
    GRID_SIDE,
    PRINTED,
    REPAIRED,
    Surface,
    gridworld,
)
from kernel_sarsa_nav.simulation.environments import tasks

PUBLISHED_SIZES = {0.2: 21, 0.05: 63}  # by σ
WIDE, NARROW = PUBLISHED_SIZES
NEARLY_OPTIMAL = 1.1  # of the shortest paths' length
BESIDE_BARRIER = np.s_[tasks.BARRIER_COLUMN - 1 : tasks.BARRIER_COLUMN + 3, tasks.BARRIER_FOOT :]
ARROWS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])

Surfaces = dict[tuple[str, float], list[Surface]]  # by variant and σ, a seed each


def reproduce(seeds: int, trials: dict[str, int], runner: Runner) -> Findings:
    """Learn the gridworld with both kernel widths, as printed and repaired."""
    keys = list(product((PRINTED, REPAIRED), PUBLISHED_SIZES))
    calls = [(*key, trials[key[0]], seed) for key in keys for seed in result_seeds(seeds)]
    surfaces = grouped(runner("Gridworld", gridworld, calls), keys, seeds)
    optimum = optimal_values(tasks.GRIDWORLD, GRID_SIDE)
    claims = [
        _sizes(surfaces),
        *(_paths(surfaces, optimum, variant, trials[variant]) for variant in (PRINTED, REPAIRED)),
        _errors(surfaces, optimum),
    ]
    return Findings(claims, {"gridworld": _figure(surfaces, optimum)}, {}, {})


def _sizes(surfaces: Surfaces) -> Claim:
    sizes = {s: [len(run.samples) for run in surfaces[REPAIRED, s]] for s in PUBLISHED_SIZES}
    return Claim(
        "Fig. 1: dictionary sizes on the gridworld (repaired)",
        ", ".join(f"{size} for σ = {sigma}" for sigma, size in PUBLISHED_SIZES.items()),
        ", ".join(spread(values, ".1f") for values in sizes.values()),
        all(within(sizes[sigma], size) for sigma, size in PUBLISHED_SIZES.items()),
    )


def _paths(surfaces: Surfaces, optimum: Array, variant: str, trials: int) -> Claim:
    shortest = (1 - optimum[:, 0]).sum()  # the last step is free
    near = {
        sigma: np.array([run.steps.sum() / shortest for run in surfaces[variant, sigma]])
        <= NEARLY_OPTIMAL
        for sigma in PUBLISHED_SIZES
    }
    counts = (f"{ok.sum()} of {len(ok)} seeds for σ = {sigma}" for sigma, ok in near.items())
    return Claim(
        f"Fig. 1: the greedy path is nearly optimal ({variant}, {trials:,} trials)",
        "in all cases",
        f"within {NEARLY_OPTIMAL - 1:.0%} of the shortest on {', '.join(counts)}",
        all(ok.mean() >= 0.9 for ok in near.values()),
    )


def _errors(surfaces: Surfaces, optimum: Array) -> Claim:
    errors = {
        sigma: np.array([np.abs(run.values - optimum) for run in surfaces[REPAIRED, sigma]])
        for sigma in PUBLISHED_SIZES
    }
    near = {s: np.array([error[BESIDE_BARRIER].mean() for error in errors[s]]) for s in errors}
    overall = {sigma: errors[sigma].mean(axis=(1, 2)) for sigma in errors}
    return Claim(
        "Fig. 1: wide kernels err near the barrier (repaired)",
        "a large error there",
        ". ".join(
            f"σ = {s}: {spread(near[s], '.1f')} steps there, {spread(overall[s], '.1f')} overall"
            for s in errors
        ),
        clearly_above(near[WIDE], overall[WIDE]),
    )


def _figure(surfaces: Surfaces, optimum: Array) -> Figure:
    """Of the first seed."""
    figure, axes = panels(2, 4, height=2.9, width=3.2)
    for row, sigma in zip(axes, PUBLISHED_SIZES, strict=True):
        run = surfaces[REPAIRED, sigma][0]
        draw_surface(row[0], run.values, f"V, σ = {sigma}, m = {len(run.samples)}", run.samples)
        draw_surface(row[1], np.abs(run.values - optimum), "|V − V*|", colours="magma_r")
        shown = run.actions[::2, ::2]
        arrows = (*unit_grid(len(shown)).T, *ARROWS[shown.ravel().astype(int)].T)
        row[2].quiver(*arrows, pivot="middle", scale=16, width=0.008)
        row[2].set(title="greedy policy")
    draw_surface(axes[0, 3], optimum, "V*")
    printed = surfaces[PRINTED, NARROW][0]
    draw_surface(axes[1, 3], printed.values, f"V as printed, σ = {NARROW}", printed.samples)
    x, foot = (tasks.BARRIER_COLUMN + 0.5, tasks.BARRIER_FOOT - 0.5)
    for panel in axes.flat:
        panel.vlines(x / tasks.GRID_LAST, foot / tasks.GRID_LAST, 1, color="red")
    return figure
