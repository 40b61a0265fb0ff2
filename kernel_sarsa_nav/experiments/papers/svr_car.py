"""Figures 2 and 3 of Jung and Uthmann: mountain car against tile coding and the optimum."""

import numpy as np
from matplotlib.figure import Figure

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.experiments.papers import svr_runs
from kernel_sarsa_nav.experiments.papers.claims import (
    Claim,
    Findings,
    Runner,
    clearly_above,
    final,
    grouped,
    result_seeds,
    spread,
    within,
)
from kernel_sarsa_nav.experiments.papers.optimum import optimal_steps, optimal_values
from kernel_sarsa_nav.experiments.papers.plots import add_legend, draw_curve, draw_surface, panels
from kernel_sarsa_nav.experiments.papers.svr_runs import PRINTED, REPAIRED, TILES, Curves, Surface

SIGMA, PUBLISHED_SIZE, TILE_WEIGHTS = 0.05, 37, 1000  # of Figure 2
PUBLISHED_SIZES = {0.2: 19, 0.1: 33, 0.05: 57}  # of Figure 3, by σ
ON_A_PAR = 1.1  # of tile coding's steps


def optimum() -> tuple[Array, int]:
    """V* on the 200 × 200 grid, and the steps that its policy takes from the valley."""
    values = optimal_values(svr_runs.CAR, svr_runs.CAR_SIDE)
    return values, optimal_steps(svr_runs.CAR, values, svr_runs.VALLEY)


def reproduce(seeds: int, valley_trials: int, trials: int, runner: Runner) -> Findings:
    """Learn from the valley for Figure 2, and from anywhere for Figure 3."""
    ((best_values, best_steps),) = runner("Value iteration", optimum, [()])
    variants = [*svr_runs.VARIANTS, TILES]
    calls = [
        (variant, SIGMA, valley_trials, seed)
        for variant in variants
        for seed in result_seeds(seeds)
    ]
    runs = grouped(runner("From the valley", svr_runs.car_from_valley, calls), variants, seeds)
    curves = {variant: Curves(*np.stack(parts, axis=1)) for variant, parts in runs.items()}
    starts = [(sigma, trials, seed) for sigma in PUBLISHED_SIZES for seed in result_seeds(seeds)]
    surfaces = grouped(runner("From anywhere", svr_runs.car_values, starts), PUBLISHED_SIZES, seeds)
    return Findings(
        _curve_claims(curves, best_steps) + _surface_claims(surfaces, best_values),
        {
            "car_learning": _curves_figure(curves, best_steps),
            "car_values": _surfaces_figure(surfaces, best_values),
        },
        {"optimal_steps": best_steps},
        {"Mountain car: steps from the valley": _table(curves)},
    )


def _curve_claims(curves: dict[str, Curves], best_steps: int) -> list[Claim]:
    overall = {variant: curves[variant].steps.mean(axis=1) for variant in curves}
    last = {variant: final(curves[variant].steps) for variant in curves}
    greedy = {variant: final(curves[variant].greedy_steps) for variant in curves}
    sizes, instances = curves[REPAIRED].size[:, -1], curves[REPAIRED].instances[:, -1]
    claims = [
        Claim(
            f"Fig. 2: on a par with tile coding ({variant})",
            "roughly on par",
            f"steps over all trials: {spread(overall[variant])} against {spread(overall[TILES])}",
            bool(overall[variant].mean() <= ON_A_PAR * overall[TILES].mean()),
        )
        for variant in (PRINTED, REPAIRED)
    ]
    return [
        *claims,
        Claim(
            "Fig. 2: it passes tile coding later on (repaired)",
            "exceeds it later on",
            f"final steps: {spread(last[REPAIRED])} against {spread(last[TILES])}; greedy: "
            f"{spread(greedy[REPAIRED])} against {spread(greedy[TILES])}; optimum {best_steps}",
            all(clearly_above(steps[TILES], steps[REPAIRED]) for steps in (last, greedy)),
        ),
        Claim(
            "Fig. 2: the dictionary's size (repaired)",
            str(PUBLISHED_SIZE),
            spread(sizes, ".1f"),
            within(sizes, PUBLISHED_SIZE),
        ),
        Claim(
            "Fig. 2: it needs far fewer weights than tile coding (repaired)",
            f"a fraction of {TILE_WEIGHTS:,} weights",
            f"{sizes.mean() / TILE_WEIGHTS:.1%} of those, beside {spread(instances)} instances",
            bool(10 * sizes.mean() < TILE_WEIGHTS),
        ),
    ]


def _surface_claims(surfaces: dict[float, list[Surface]], best: Array) -> list[Claim]:
    sizes = {sigma: [len(run.samples) for run in runs] for sigma, runs in surfaces.items()}
    errors = {
        sigma: np.array([np.sqrt(np.mean((run.values - best) ** 2)) for run in runs])
        for sigma, runs in surfaces.items()
    }
    return [
        Claim(
            "Fig. 3: dictionary sizes on the car (repaired)",
            ", ".join(f"{size} for σ = {sigma}" for sigma, size in PUBLISHED_SIZES.items()),
            ", ".join(spread(values, ".1f") for values in sizes.values()),
            all(within(sizes[sigma], size) for sigma, size in PUBLISHED_SIZES.items()),
        ),
        Claim(
            "Fig. 3: narrow kernels fit the values better (repaired)",
            "wide ones smear the discontinuities",
            f"RMS from V*, widest first: {', '.join(spread(e, '.1f') for e in errors.values())}",
            clearly_above(errors[max(errors)], errors[min(errors)]),
        ),
    ]


def _table(curves: dict[str, Curves]) -> list[tuple[str, ...]]:
    rows = [
        (name, *map(spread, (c.steps.mean(axis=1), final(c.steps), final(c.greedy_steps))))
        for name, c in curves.items()
    ]
    return [("Learner", "All trials", "Last fifth", "Last fifth, greedy"), *rows]


def _curves_figure(curves: dict[str, Curves], best_steps: int) -> Figure:
    figure, ((learning, greedy, memory),) = panels(1, 3, height=3.2)
    for variant in (REPAIRED, TILES, PRINTED):
        draw_curve(learning, curves[variant].steps, variant)
        draw_curve(greedy, curves[variant].greedy_steps, variant)
    for panel, title in ((learning, "while learning"), (greedy, "greedy policy")):
        panel.axhline(best_steps, color="k", linestyle=":", label="200 × 200 optimum")
        panel.set(title=title, xlabel="trial", ylabel="steps to the goal", ylim=(0, 520))
    draw_curve(memory, curves[REPAIRED].instances, "instances", color="C0", linestyle="--")
    draw_curve(memory, curves[REPAIRED].size, "dictionary", color="C0")
    memory.set(title="stored by the repaired learner", xlabel="trial", ylim=(0, None))
    memory.legend(frameon=False)
    add_legend(figure, learning, columns=4)
    return figure


def _surfaces_figure(surfaces: dict[float, list[Surface]], best: Array) -> Figure:
    """Of the first seed."""
    figure, (axes,) = panels(1, len(surfaces) + 1, height=2.9, width=3.2)
    for panel, (sigma, (run, *_)) in zip(axes, surfaces.items(), strict=False):
        draw_surface(panel, run.values, f"V, σ = {sigma}, m = {len(run.samples)}", run.samples)
    draw_surface(axes[-1], best, "V*")
    for panel in axes:
        panel.set(xlabel="position, scaled")
    axes[0].set(ylabel="velocity, scaled")
    return figure
