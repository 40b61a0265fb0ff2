"""Drawing that both papers' figures share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kernel_sarsa_nav.arrays import Array
from kernel_sarsa_nav.evaluation.papers.claims import standard_error

CURVE_POINTS = 25


def panels(rows: int, columns: int, height: float = 2.7) -> tuple[Figure, Any]:
    figure = Figure((3.7 * columns, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def draw_curve(axes: Axes, runs: Array, label: str, **style: Any) -> None:
    """Mean and standard error of runs (seeds, episodes), averaged over bins of episodes."""
    bins = np.array_split(np.arange(runs.shape[1]), min(CURVE_POINTS, runs.shape[1]))
    binned = np.column_stack([runs[:, indices].mean(axis=1) for indices in bins])
    x, mean = [indices.mean() + 1 for indices in bins], binned.mean(axis=0)
    (line,) = axes.plot(x, mean, label=label, **style)
    error = standard_error(binned)
    axes.fill_between(x, mean - error, mean + error, color=line.get_color(), alpha=0.2, lw=0)


def add_legend(figure: Figure, axes: Axes, columns: int = 3) -> None:
    handles = axes.get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=columns, frameon=False)
