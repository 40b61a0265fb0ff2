"""Drawing that both papers' figures share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.experiments.papers.claims import standard_error

CURVE_POINTS = 25


def panels(rows: int, columns: int, height: float = 2.7, width: float = 3.7) -> tuple[Figure, Any]:
    """A figure and its (rows, columns) axes, each of this size in inches."""
    figure = Figure((width * columns, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def draw_curve(axes: Axes, runs: Array, label: str, **style: Any) -> None:
    """Mean and standard error of runs (seeds, episodes), averaged over bins of episodes."""
    bins = np.array_split(np.arange(runs.shape[1]), min(CURVE_POINTS, runs.shape[1]))
    binned = np.column_stack([runs[:, indices].mean(axis=1) for indices in bins])
    x, mean = [indices.mean() + 1 for indices in bins], binned.mean(axis=0)
    (line,) = axes.plot(x, mean, label=label, **style)
    error = standard_error(binned)
    axes.fill_between(x, mean - error, mean + error, color=line.get_color(), alpha=0.2, lw=0)


def draw_surface(
    axes: Axes, values: Array, title: str, samples: Array | None = None, colours: str = "viridis"
) -> None:
    """Values on a grid over the unit square, indexed by x and then y; dots mark the samples."""
    axis = np.linspace(0, 1, len(values))
    mesh = axes.pcolormesh(axis, axis, values.T, cmap=colours)
    axes.figure.colorbar(mesh, ax=axes)
    if samples is not None:
        axes.plot(*samples.T, "k.", markersize=4)
    axes.set(title=title)


def add_legend(figure: Figure, axes: Axes, columns: int = 3) -> None:
    """Put the labels of `axes` below the whole figure."""
    handles = axes.get_legend_handles_labels()
    figure.legend(
        *handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncol=columns, frameon=False
    )
