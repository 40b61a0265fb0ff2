"""The report's HTML. It loads nothing, and all text from files is escaped."""

import base64
import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from kernel_sarsa_nav.core.files import atomic_write
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.metrics import Score, score
from kernel_sarsa_nav.evaluation.replay.commands import breach_count
from kernel_sarsa_nav.evaluation.report.base_figures import base_figure, practice_figure
from kernel_sarsa_nav.evaluation.report.playback import playback
from kernel_sarsa_nav.evaluation.report.policy_figures import curve_figure, value_figure
from kernel_sarsa_nav.evaluation.report.run_figures import (
    MAX_STOPS,
    label,
    path_figure,
    time_figure,
)
from kernel_sarsa_nav.evaluation.section import Section
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.improve import Improvement
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.version import __version__

MAX_PLANS_DRAWN = 12
PLOT_STYLE: Any = {
    "font.size": 9,
    "figure.dpi": 150,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.titlesize": 10,
    "grid.alpha": 0.3,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "svg.hashsalt": "ksnav",  # equal runs give equal reports
}
RUN_HEADERS = (
    *("Plan", "Controller", "Status", "Time", "Distance", "RMS error", "Worst error"),
    *("Goal error", "Steering change", "Breaches", "Stops"),
)


def write_report(
    path: str | Path,
    runs: Sequence[Run],
    policy: Policy | None = None,
    map_file: str | Path | OccupancyGrid | None = None,
    title: str = "Kernel-SARSA(λ) navigation",
    limits: Limits | None = None,
    sections: Sequence[Section] = (),
    learned: tuple[Experience, Improvement] | None = None,
) -> None:
    """Write one HTML file that scores, draws and plays back runs, and works offline.

    Args:
        path: The file to write.
        runs: Those of one name are drawn together. Of many names, only the worst are drawn.
        policy: Its learning curve and value function are drawn.
        map_file: A map_server YAML file or a grid, in the frame of the runs.
        title: The page's heading.
        limits: What counts as a breach; by default, the policy's limits.
        sections: Findings in words, which go above the runs' figures.
        learned: The model of the base and the practice in it, which are drawn first.

    Raises:
        InputError: The map cannot be read, or the file cannot be written.
    """
    backdrop = read_map(map_file) if isinstance(map_file, str | Path) else map_file
    limits = limits or (policy.navigation_task().limits if policy else Limits())
    scores = [score(run, limits) for run in runs]
    names = _names_to_draw(runs, scores)
    parts = [f"<h1>{escape(title)}</h1>"]
    with matplotlib.rc_context(PLOT_STYLE):
        parts += _learned(*learned) if learned else ()
    if runs:
        parts += _player([run for name in names for run in runs if run.name == name], backdrop)
    for heading, text, rows in sections:
        parts += [f"<h2>{escape(heading)}</h2>", _paragraph(text), _table((), rows)]
    if runs:
        parts += [
            "<h2>Runs</h2>",
            _table(RUN_HEADERS, map(partial(_run_row, limits), runs, scores)),
        ]
    with matplotlib.rc_context(PLOT_STYLE):
        parts += _drawings(runs, names, backdrop)
        parts += _policy(policy) if policy else ()
    with atomic_write(Path(path)) as stream:
        stream.write(_document(title, parts).encode(errors="replace"))


def _document(title: str, parts: Sequence[str]) -> str:
    """The browser is told to fetch nothing, and to run no script but the player."""
    digest = base64.b64encode(hashlib.sha256(_asset("player.js").encode()).digest()).decode()
    allowed = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    allowed += f"script-src 'sha256-{digest}'"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{allowed}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_asset('report.css')}</style>\n</head>\n<body>\n"
        + "\n".join(parts)
        + f"\n<footer>Made by kernel_sarsa_nav {__version__}.</footer>\n</body>\n</html>\n"
    )


def _asset(name: str) -> str:
    return files("kernel_sarsa_nav.evaluation.report").joinpath(name).read_text(encoding="utf-8")


def _player(runs: Sequence[Run], backdrop: OccupancyGrid | None) -> Iterator[str]:
    # Without a "<", no name can end the element that holds the data.
    data = json.dumps(playback(runs, backdrop), separators=(",", ":")).replace("<", r"\u003c")
    yield _asset("player.html")
    yield f'<script id="playback" type="application/json">{data}</script>'
    yield f"<script>{_asset('player.js')}</script>"


def _names_to_draw(runs: Sequence[Run], scores: Sequence[Score]) -> list[str]:
    """All in their order. If they are too many: any mission, and then the worst."""
    if len({run.name for run in runs}) > MAX_PLANS_DRAWN:
        worst_first = sorted(
            zip(runs, scores, strict=True),
            key=lambda pair: (
                not pair[0].visits,
                pair[1].reached,
                -(pair[1].cross_track_max_m or 0.0),
            ),
        )
        runs = [run for run, _ in worst_first]
    return list(dict.fromkeys(run.name for run in runs))[:MAX_PLANS_DRAWN]


def _drawings(
    runs: Sequence[Run], names: Sequence[str], backdrop: OccupancyGrid | None
) -> Iterator[str]:
    if (count := len({run.name for run in runs})) > len(names):
        yield _paragraph(f"The worst {len(names)} of the {count} plans are drawn.")
    for name in names:
        group = [run for run in runs if run.name == name]
        yield f"<h3>{escape(name)}</h3>"
        yield _image(path_figure(group, backdrop), "The driven path over the plan")
        yield _image(time_figure(group), "Error and speeds over time")
        stops = [
            (f"{stop.time - run.states[0, 0]:.1f} s", label(run), stop.reason)
            for run in group
            for stop in run.stops[:MAX_STOPS]
        ]
        yield _table(("Stop at", "Run", "Reason"), stops)
        visits = [
            (f"{visit.time - run.states[0, 0]:.1f} s", label(run), *visit[:2], visit.reason)
            for run in group
            for visit in run.visits
        ]
        yield _table(("Visit at", "Run", "Place", "Status", "Reason"), visits)


def _run_row(limits: Limits, run: Run, figures: Score) -> tuple[object, ...]:
    def centimetres(metres: float | None) -> str:
        return "–" if metres is None else f"{100 * metres:.1f}\u00a0cm"

    steering, breaches = figures.steering_change_rad_s2, breach_count(run.commands, limits)
    return (
        run.name,
        label(run),
        run.status + (f", {run.contacts} contacts" if run.contacts else ""),
        f"{figures.time_s:.1f}\u00a0s",
        f"{figures.distance_m:.2f}\u00a0m",
        centimetres(figures.cross_track_rms_m),
        centimetres(figures.cross_track_max_m),
        centimetres(figures.goal_error_m),
        "–" if steering is None else f"{steering:.2f}\u00a0rad/s²",
        "–" if breaches is None else breaches,
        len(run.stops) - run.foreseen_stops if run.stops_recorded else "not recorded",
    )


def _learned(experience: Experience, found: Improvement) -> Iterator[str]:
    yield _paragraph(str(found))
    yield "<h2>The base</h2>"
    yield _paragraph(
        f"As learned from {experience.seconds:.0f} s of driving. A dotted line is a base that does "
        "just what it is asked, or a model that is exact."
    )
    yield _image(base_figure(experience), "How the base answers commands")
    if found.rounds is not None:
        yield "<h2>Practice</h2>"
        yield _paragraph("The outcomes in that model, and the correction that SARSA(λ) learned.")
        yield _image(practice_figure(found), "The practice, and the correction's weights")


def _policy(policy: Policy) -> Iterator[str]:
    curve = policy.training.get("curve") or {}
    if curve.get("steps"):
        yield "<h2>Learning curve</h2>"
        yield _paragraph("Practice episodes, with exploration, as training went on.")
        yield _image(curve_figure(curve), "The learning curve")
    yield "<h2>Value function</h2>"
    yield _paragraph(
        "The value of the best action: first for a waypoint that moves along a plan, then for a "
        "fixed goal, with the robot at the centre and not turning. Dots are those of the "
        f"{len(policy.expansion.samples)} stored samples that are of a slice's kind and in its "
        "half of the speed range. A policy that mirrors left and right stores one side."
    )
    yield _image(value_figure(policy), "Slices of the value function, with the stored samples")


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>\n"

    body = "".join(line("td", row) for row in rows)
    head = line("th", headers) if headers else ""
    return f'<div class="table"><table>\n{head}{body}</table></div>' if body else ""


def _image(figure: Figure, description: str) -> str:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    encoded = base64.b64encode(drawing.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{encoded}">'
