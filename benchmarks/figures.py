"""The plots of docs/results.md."""

from matplotlib.figure import Figure

OURS, THEIRS, GREY = "#0072b2", "#d55e00", "#777777"
KINDS = {"office": "#009e73", "grid": "#cc79a7", "curve": "#e69f00"}


def panels(count):
    figure = Figure(figsize=(3.8 * count, 3.5), dpi=90, layout="constrained")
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
        trade.annotate(f"{lookahead} m", place(total), (4, 4), textcoords="offset points", size=8)
    trade.plot(*place(own), "*", color=OURS, markersize=13, label="policy")
    trade.set(title="Lookaheads", xlabel="steering change, rad/s²", ylabel="mean RMS error, cm")
    trade.set_ylim(bottom=0)

    ours, theirs, optimum = goals
    by_goal.scatter(optimum, theirs, s=7, color=THEIRS, label="pure pursuit")
    by_goal.scatter(optimum, ours, s=7, color=OURS, label="policy")
    by_goal.axline((2, 2), slope=1, color=GREY, linewidth=0.8)
    by_goal.set(title="Time to each point goal", xlabel="optimum, s", ylabel="driven, s")
    for axis in figure.axes:
        axis.legend(frameon=False)
    figure.savefig(path)


def plot_learning(path, curves, target):
    """`curves` holds, by learner and seed, the (seconds, steps, success) of each check."""
    figure, axes = panels(2)
    for column, (axis, label) in enumerate(zip(axes, ("CPU seconds", "steps"), strict=True)):
        for (name, seeds), colour in zip(curves.items(), (OURS, THEIRS, "#009e73"), strict=False):
            for curve in seeds:
                x, success = [point[column] for point in curve], [point[2] for point in curve]
                (line,) = axis.plot(x, success, color=colour, linewidth=1, alpha=0.8)
            line.set_label(name)
        axis.axhline(target, color=GREY, linewidth=0.8)
        axis.set(xscale="log", xlabel=label, ylabel="share of point goals reached")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(path)
