"""Draws the guard's states for docs/guard.md, from the table that the guard runs."""

import argparse
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from kernel_sarsa_nav.control.guard.states import TRANSITIONS, GuardState

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "guard_states.png"
BOXES = {  # the place, the status that the user sees, and the colour
    GuardState.CLEAR: ((0.0, 0.0), "following", "#cdebdd"),
    GuardState.STOPPED: ((2.0, 0.0), "stopped", "#fbe8c2"),
    GuardState.HOLDING: ((1.0, 1.0), "stopped", "#fbe8c2"),
    GuardState.FAILED: ((1.0, -1.0), "failed", "#f6d3c2"),
}
BEND = 0.12  # of two arrows between one pair of states


def draw():
    figure = Figure(figsize=(7.5, 3.8), dpi=100)
    axis = figure.add_axes((0, 0, 1, 1), xlim=(-0.4, 2.6), ylim=(-1.3, 1.3))
    axis.set_axis_off()
    boxes = {}
    for state, (place, status, colour) in BOXES.items():
        frame = {"boxstyle": "round,pad=0.6", "facecolor": colour, "edgecolor": "#555555"}
        label = f"{state.name}\nstatus: {status}"
        boxes[state] = axis.text(*place, label, ha="center", va="center", bbox=frame)
    pairs = {(start, end) for (start, _), end in TRANSITIONS.items()}
    for (start, event), end in TRANSITIONS.items():
        (x0, y0), (x1, y1) = BOXES[start][0], BOXES[end][0]
        bend = BEND if (end, start) in pairs else 0.0
        arrow = {
            "arrowstyle": "-|>",
            "color": "#333333",
            "connectionstyle": f"arc3,rad={bend}",
            "patchA": boxes[start].get_bbox_patch(),
            "patchB": boxes[end].get_bbox_patch(),
        }
        axis.annotate("", (x1, y1), (x0, y0), arrowprops=arrow, zorder=4)
        middle = (x0 + x1) / 2 + 2 * bend * (y1 - y0), (y0 + y1) / 2 - 0.9 * bend * (x1 - x0)
        blank = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        axis.text(*middle, event.value, ha="center", va="center", size=9, bbox=blank, zorder=5)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="draw it, but write no file")
    draw().savefig(BytesIO() if parser.parse_args().smoke else PICTURE)


if __name__ == "__main__":
    main()
