"""Results as Markdown, as they stand in docs/results.md."""

DRIVING = {  # header: the figure in a summary, and its scale
    "Mean RMS cm": ("mean_rms_m", 100),
    "Mean worst cm": ("mean_max_m", 100),
    "Worst cm": ("worst_m", 100),
    "Time s": ("mean_time_s", 1),
    "Steering rad/s²": ("mean_steering_change_rad_s2", 1),
}
DRIVING_HEADERS = ("Arrived", *DRIVING)


def driving_cells(summary, over=None):
    """The figures of a summary, or their ratios to those of another."""
    if over is not None:
        return ["", *(f"{summary[figure] / over[figure]:.3f}" for figure, _ in DRIVING.values())]
    figures = (f"{summary[figure] * scale:.2f}" for figure, scale in DRIVING.values())
    return [f"{summary['arrivals']}/{summary['runs']}", *figures]


def print_markdown(headers, rows):
    for cells in (headers, ["---"] * len(headers), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)
