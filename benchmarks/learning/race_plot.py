"""The plot of deep_rl.py."""

from statistics import median

from matplotlib.figure import Figure

OURS, THEIRS = "#0072b2", "#d55e00"


def panels(count, height=3.5):
    figure = Figure(figsize=(3.8 * count, height), dpi=90, layout="constrained")
    axes = figure.subplots(1, count, squeeze=False)[0]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plot_race(path, results):
    """A dot for each seed, and a bar at the median."""
    figure, axes = panels(2, height=2.4)
    for axis, name, label in zip(axes, ("seconds", "steps"), ("CPU seconds", "steps"), strict=True):
        for row, (learner, runs) in enumerate(results.items()):
            values = [getattr(run, name) for run in runs]
            colour = OURS if "SARSA" in learner else THEIRS
            axis.scatter(values, [-row] * len(values), s=22, color=colour, alpha=0.55)
            axis.plot(median(values), -row, "|", color="black", markersize=16)
        axis.set(xscale="log", xlabel=f"{label} to reach 95% of goals", yticks=[])
        axis.margins(y=0.15)
    axes[0].set_yticks([-row for row in range(len(results))], list(results))
    figure.savefig(path)
