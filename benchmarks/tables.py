"""Results as the text and tables of the manual."""

import numpy as np

DRIVING = {  # header: the figure in a summary, and its scale
    "RMS cm": ("mean_rms_m", 100),
    "Worst cm": ("worst_m", 100),
    "Time s": ("mean_time_s", 1),
    "Steering": ("mean_steering_change_rad_s2", 1),
}
DRIVING_HEADERS = ("Arrived", *DRIVING)


def driving_cells(summary):
    figures = (f"{summary[figure] * scale:.2f}" for figure, scale in DRIVING.values())
    return [f"{summary['arrivals']}/{summary['runs']}", *figures]


def arrivals(summaries):
    made, runs = (sum(each[key] for each in summaries) for key in ("arrivals", "runs"))
    return f"{made:,} of {runs:,}"


def digits(value, count):
    """To so many significant digits, with no exponent."""
    return np.format_float_positional(value, count, fractional=False, trim="-")


def span(values, form):
    """Such as "3 to 5", or "3" if the least and the greatest look the same."""
    return " to ".join(dict.fromkeys(format(end, form) for end in (min(values), max(values))))


def grouped(rows):
    """The rows, without each first cell that repeats the one above it."""
    above = [None, *(row[0] for row in rows)]
    return [("" if row[0] == above[i] else row[0], *row[1:]) for i, row in enumerate(rows)]


def print_markdown(headers, rows):
    for cells in (headers, ["---"] * len(headers), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)
