"""Pictures of runs along one plan: the paths, and error and speeds over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.metrics import cross_track
from kernel_sarsa_nav.missions.executor import ARRIVED

LABELS = {"kernel_sarsa": "Kernel-SARSA(λ)", "pure_pursuit": "Pure pursuit", "recorded": "Recorded"}
LABELS |= {"dwpp": "DWPP", "dwpp_tuned": "DWPP, tuned"}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {"kernel_sarsa": "#0072b2", "pure_pursuit": "#e69f00", "recorded": "#009e73"}
COLOURS |= {"dwpp": "#cc79a7", "dwpp_tuned": "#56b4e9"}
POLICY_COLOURS = ("#0072b2", "#009e73", "#000000", "#882255", "#999933")  # of compared policies
STOP_COLOUR, CONTACT_COLOUR, MADE_COLOUR, UNMADE_COLOUR = "#d55e00", "#7a0019", "#00784f", "#c4161c"
WALL_SHADE, UNKNOWN_SHADE, FLOOR_SHADE = 70, 215, 255
# Sizes in inches. Each figure is about as wide as a phone, so that its text is not shrunk there.
RUN_FIGURE, PANEL = (4.1, 4.2), (3.75, 2.8)
MAX_VECTOR_STATES = 3000  # lines through more are stored as pixels, which take less room
LONGEST_NAME = 16  # letters in a legend; a policy's name may be a long path
MARGIN = 1.0  # m round the paths


def label(run: Run) -> str:
    """The name of a run's controller, for people."""
    return LABELS.get(run.controller, run.controller)


def colour_of(run: Run, runs: Sequence[Run]) -> str:
    """The colour of a run's controller, which is the same in every picture of `runs`."""
    if run.controller in COLOURS:
        return COLOURS[run.controller]
    policies = list(dict.fromkeys(r.controller for r in runs if r.controller not in COLOURS))
    return POLICY_COLOURS[policies.index(run.controller) % len(POLICY_COLOURS)]


def panel(**options: Any) -> tuple[Figure, Axes]:
    """A small figure with one pair of axes, which get the `options`."""
    figure = Figure(figsize=PANEL, layout="constrained")
    return figure, figure.add_subplot(**options)


def path_figure(runs: Sequence[Run], backdrop: OccupancyGrid | None) -> Figure:
    """The driven paths from above, over their plan and any map."""
    figure = Figure(figsize=RUN_FIGURE, layout="constrained")
    axes = figure.subplots()
    lines = [run.states[:, 1:3] for run in runs]
    if (plan := next((run.plan for run in runs if run.plan is not None), None)) is not None:
        lines.append(plan[:, :2])
        axes.plot(*plan[:, :2].T, color="0.72", linewidth=5, label="Plan")
        axes.plot(*plan[-1, :2], "*", color="black", markersize=11, label="Goal", zorder=4)
    for run in reversed(runs):  # the first run ends up on top
        axes.plot(*run.states[:, 1:3].T, color=colour_of(run, runs), label=label(run))
    axes.plot(*lines[0][0], "o", color="black", fillstyle="none", label="Start", zorder=4)
    lines += _draw_marks(axes, runs)

    points = np.concatenate(lines)
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    centre, half = (low + high) / 2, (high - low).max() * 0.52 + MARGIN
    if backdrop is not None:
        _draw_map(axes, backdrop, centre, half)
    axes.set(xlim=centre[0] + [-half, half], ylim=centre[1] + [-half, half], aspect="equal")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.grid(backdrop is None)
    _legend_above(axes, axes)
    return _lightened(figure, runs)


def time_figure(runs: Sequence[Run]) -> Figure:
    """The distance from the plan, and measured and commanded speeds, over time."""
    planned = any(run.plan is not None or run.errors is not None for run in runs)
    figure = Figure(figsize=RUN_FIGURE, layout="constrained")
    rows = figure.subplots(3 if planned else 2, sharex=True)
    for run in reversed(runs):
        start, colour = run.states[0, 0], colour_of(run, runs)
        times = run.states[:, 0] - start
        if run.plan is not None or run.errors is not None:
            rows[0].plot(times, 100 * cross_track(run), color=colour)
        for axes, column in zip(rows[-2:], (1, 2), strict=True):
            if len(run.commands):
                when, wanted = run.commands[:, 0] - start, run.commands[:, column]
                axes.step(when, wanted, where="post", color=colour, alpha=0.35)
            axes.plot(times, run.states[:, 3 + column], color=colour, label=label(run))
        stops = [stop.time - start for stop in run.stops + run.foreseen_stops]
        for axes in rows:
            top = axes.get_xaxis_transform()
            axes.plot(stops, np.ones(len(stops)), "|", color=STOP_COLOUR, transform=top)
    titles = ("Off the plan (cm)", "Speed (m/s)", "Turning (rad/s)")[-len(rows) :]
    for axes, title in zip(rows, titles, strict=True):
        axes.set_ylabel(title)
    rows[-1].set_xlabel("Time (s)")
    if any(len(run.commands) for run in runs):
        rows[-1].plot([], [], color="0.3", alpha=0.35, label="Commanded")
    if any(run.stops or run.foreseen_stops for run in runs):
        rows[-1].plot([], [], "|", color=STOP_COLOUR, label="Stop")
    _legend_above(rows[0], rows[-1])
    figure.align_ylabels()
    return _lightened(figure, runs)


def shades_of(cells: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Grey levels for a map's cells, light enough for paths to show over them."""
    by_value = np.r_[np.linspace(FLOOR_SHADE, WALL_SHADE, 101), UNKNOWN_SHADE]  # -1 is the last
    return by_value.astype(np.uint8)[cells]


def _lightened(figure: Figure, runs: Sequence[Run]) -> Figure:
    if sum(len(run.states) for run in runs) > MAX_VECTOR_STATES:
        for axes in figure.axes:
            for line in axes.lines:
                line.set_rasterized(True)
    return figure


def _draw_marks(axes: Axes, runs: Sequence[Run]) -> list[Array]:
    """Stops, contacts and places. Returns the (N, 2) positions of each kind that there is."""
    stops = [_position(run, s.time) for run in runs for s in run.stops + run.foreseen_stops]
    visits = [visit for run in runs for visit in run.visits if visit.position]
    made = {visit.position for visit in visits if visit.status == ARRIVED}
    unmade = {visit.position for visit in visits if visit.status != ARRIVED}
    unmade |= {position for run in runs for _, position in run.places} - made
    kinds = (
        ("Stop", "o", 4, STOP_COLOUR, stops),
        ("Visited", "*", 11, MADE_COLOUR, list(made - unmade)),
        ("Visit not made", "X", 9, UNMADE_COLOUR, list(unmade)),
        ("Contact", "^", 8, CONTACT_COLOUR, [c[1:3] for run in runs for c in run.contact_log]),
    )
    drawn = []
    for name, marker, size, colour, positions in kinds:
        if positions:
            drawn.append(np.array(positions))
            axes.plot(*drawn[-1].T, marker, markersize=size, color=colour, label=name, zorder=5)
    return drawn


def _position(run: Run, time: float) -> Array:
    return run.states[np.searchsorted(run.states[:-1, 0], time), 1:3]


def _legend_above(axes: Axes, labelled: Axes) -> None:
    """Matplotlib 3.5 makes no room for a figure's legend, but does for that of its axes."""
    handles, names = labelled.get_legend_handles_labels()
    names = [
        name if len(name) <= LONGEST_NAME else "…" + name[1 - LONGEST_NAME :] for name in names
    ]
    axes.legend(handles, names, loc="lower center", bbox_to_anchor=(0.5, 1.0), ncol=2)


def _draw_map(axes: Axes, backdrop: OccupancyGrid, centre: Array, half: float) -> None:
    """Only the cells in view, so that the map of a whole campus keeps the report small."""
    size, origin = backdrop.resolution, backdrop.origin
    middle, reach = np.array(origin.to_local(*centre)), 1.5 * half  # the map may be rotated
    left, bottom = np.maximum((middle - reach) // size, 0).astype(int)
    right, top = np.maximum((middle + reach) // size + 1, 0).astype(int)
    shades = shades_of(backdrop.data[bottom:top, left:right])
    if shades.size == 0:
        warning = "The path lies outside the map:\nare both in one frame?"
        axes.text(0.5, 0.97, warning, ha="center", va="top", transform=axes.transAxes)
        return
    extent = size * np.array([left, left + shades.shape[1], bottom, bottom + shades.shape[0]])
    placed = Affine2D().rotate(origin.yaw).translate(origin.x, origin.y) + axes.transData
    image = axes.imshow(shades, cmap="gray", vmin=0, vmax=255, origin="lower", extent=tuple(extent))
    image.set_transform(placed)
