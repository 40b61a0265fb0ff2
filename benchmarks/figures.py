"""The plots of docs/results.md."""

from statistics import median

from matplotlib.figure import Figure

OURS, THEIRS, GREY = "#0072b2", "#d55e00", "#777777"
KINDS = {"office": "#009e73", "grid": "#cc79a7", "curve": "#e69f00"}


def panels(count, height=3.5):
    figure = Figure(figsize=(3.8 * count, height), dpi=90, layout="constrained")
    axes = figure.subplots(1, count, squeeze=False)[0]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plot_driving(path, plans, lookaheads, goals):
    figure, (by_plan, trade, by_goal) = panels(3)
    for kind, colour in KINDS.items():
        ours, theirs = (
            [100 * row["cross_track_rms_m"] for row in rows if row["plan"].startswith(kind)]
            for rows in plans
        )
        by_plan.scatter(theirs, ours, s=9, color=colour, label=kind)
    by_plan.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    by_plan.set(title="RMS error of each plan", xlabel="pure pursuit, cm", ylabel="policy, cm")

    def place(total):
        return total["mean_steering_change_rad_s2"], 100 * total["mean_rms_m"]

    own, sweep = lookaheads
    trade.plot(*zip(*map(place, sweep.values()), strict=True), "o-", c=THEIRS, label="pure pursuit")
    for lookahead, total in sweep.items():
        trade.annotate(f"{lookahead}", place(total), (-8, 7), textcoords="offset points", size=8)
    trade.plot(*place(own), "*", color=OURS, markersize=13, label="policy")
    trade.set(title="Lookaheads, m", xlabel="steering change, rad/s²", ylabel="mean RMS error, cm")
    trade.margins(0.1)
    trade.set_ylim(bottom=0)

    ours, theirs, optimum = goals
    by_goal.scatter(optimum, theirs, s=7, color=THEIRS, label="pure pursuit")
    by_goal.scatter(optimum, ours, s=7, color=OURS, label="policy")
    by_goal.axline((2, 2), slope=1, color=GREY, linewidth=0.8)
    by_goal.set(title="Time to each point goal", xlabel="optimum, s", ylabel="driven, s")
    for axis in figure.axes:
        axis.legend(frameon=False)
    figure.savefig(path)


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
