"""The report's HTML. It loads nothing, and all text from files is escaped."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib

from kernel_sarsa_nav.core.files import atomic_write
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.metrics import Score, score
from kernel_sarsa_nav.evaluation.replay.commands import breach_count
from kernel_sarsa_nav.evaluation.report.base_figures import base_figures, practice_figures
from kernel_sarsa_nav.evaluation.report.markup import paragraph, pictures, table
from kernel_sarsa_nav.evaluation.report.outcome import lists, outcome
from kernel_sarsa_nav.evaluation.report.playback import playback
from kernel_sarsa_nav.evaluation.report.policy_figures import curve_figures, value_figures
from kernel_sarsa_nav.evaluation.report.run_figures import label, path_figure, time_figure
from kernel_sarsa_nav.evaluation.section import Section
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.improve import Improvement
from kernel_sarsa_nav.missions.executor import ARRIVED
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.version import __version__

MAX_PLANS_DRAWN = 12
PLOT_STYLE: Any = {
    "font.size": 9,
    "figure.dpi": 200,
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
    *("Goal error, of arrivals only", "Steering change", "Breaches", "Stops"),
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
    """Write one HTML file that gives the outcome of runs, plays them back, and works offline.

    Args:
        path: The file to write.
        runs: Those of one name are drawn together. Of many names, only the worst are drawn.
        policy: Its learning curve and value function are drawn.
        map_file: A map_server YAML file or a grid, in the frame of the runs.
        title: The page's heading.
        limits: What counts as a breach; by default, the policy's limits.
        sections: Findings in words, which go above the runs' figures.
        learned: The model of the base and the practice in it, which take the outcome's place.

    Raises:
        InputError: The map cannot be read, or the file cannot be written.
    """
    backdrop = read_map(map_file) if isinstance(map_file, str | Path) else map_file
    limits = limits or (policy.navigation_task().limits if policy else Limits())
    scores = [score(run, limits) for run in runs]
    names = _names_to_draw(runs, scores)
    played = [run for name in names for run in runs if run.name == name]
    parts = [f"<h1>{escape(title)}</h1>"]
    with matplotlib.rc_context(PLOT_STYLE):
        parts += _learned(*learned) if learned else outcome(runs, played)
        parts += _player(played, backdrop) if runs else ()
        for heading, text, rows in sections:
            parts += [f"<h2>{escape(heading)}</h2>", paragraph(text), table((), rows)]
        if runs:
            run_rows = map(partial(_run_row, limits), runs, scores)
            parts += ["<h2>Runs</h2>", table(RUN_HEADERS, run_rows)]
        parts += _drawings(runs, names, backdrop)
        parts += lists(runs, played)
        parts += _policy(policy) if policy else ()
    with atomic_write(Path(path)) as stream:
        stream.write(_document(title, parts).encode(errors="replace"))


def _document(title: str, parts: Sequence[str]) -> str:
    """The browser is told to fetch nothing, and to run no script but the player."""
    digest = base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()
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


def _script() -> str:
    return "".join(map(_asset, ("footage.js", "scene.js", "player.js")))


def _player(runs: Sequence[Run], backdrop: OccupancyGrid | None) -> Iterator[str]:
    # Without a "<", no name can end the element that holds the data.
    data = json.dumps(playback(runs, backdrop), separators=(",", ":")).replace("<", r"\u003c")
    yield _asset("player.html")
    yield f'<script id="playback" type="application/json">{data}</script>'
    yield f"<script>{_script()}</script>"


def _names_to_draw(runs: Sequence[Run], scores: Sequence[Score]) -> list[str]:
    """All in their order. If they are too many: any mission, and then the worst."""
    if len({run.name for run in runs}) > MAX_PLANS_DRAWN:
        worst_first = sorted(
            zip(runs, scores, strict=True),
            key=lambda pair: (
                not pair[0].is_mission,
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
        yield paragraph(f"The worst {len(names)} of the {count} plans are drawn.")
    for name in names:
        group = [run for run in runs if run.name == name]
        yield f"<h3>{escape(name)}</h3>"
        path = path_figure(group, backdrop), "The driven path over the plan"
        yield pictures([path, (time_figure(group), "Error and speeds over time")], "paths")


def _run_row(limits: Limits, run: Run, figures: Score) -> tuple[object, ...]:
    def centimetres(metres: float | None) -> str:
        return "–" if metres is None else f"{100 * metres:.1f}\u00a0cm"

    steering, breaches = figures.steering_change_rad_s2, breach_count(run.commands, limits)
    status, goal_error = run.status.replace("_", " "), figures.goal_error_m
    if goal_error is not None and run.status != ARRIVED and not run.is_mission:
        status, goal_error = f"{status}, {goal_error:.2f}\u00a0m from the goal", None
    return (
        run.name,
        label(run),
        status + (f", {run.contacts} contact" + "s" * (run.contacts > 1) if run.contacts else ""),
        f"{figures.time_s:.1f}\u00a0s",
        f"{figures.distance_m:.2f}\u00a0m",
        centimetres(figures.cross_track_rms_m),
        centimetres(figures.cross_track_max_m),
        centimetres(goal_error),
        "–" if steering is None else f"{steering:.2f}\u00a0rad/s²",
        "–" if breaches is None else breaches,
        len(run.stops) if run.stops_recorded else "not recorded",
    )


def _learned(experience: Experience, found: Improvement) -> Iterator[str]:
    yield paragraph(str(found))
    yield "<h2>The base</h2>"
    yield paragraph(
        f"As learned from {experience.seconds:.0f} s of driving. A dotted line is a base that does "
        "just what it is asked, or a model that is exact."
    )
    yield pictures(base_figures(experience))
    if found.rounds is not None:
        yield "<h2>Practice</h2>"
        yield paragraph("The outcomes in that model, and the correction that SARSA(λ) learned.")
        yield pictures(practice_figures(found))


def _policy(policy: Policy) -> Iterator[str]:
    curve = policy.training.get("curve") or {}
    if curve.get("steps"):
        yield "<h2>Learning curve</h2>"
        yield paragraph("Practice episodes, with exploration, as training went on.")
        yield pictures(curve_figures(curve))
    yield "<h2>Value function</h2>"
    yield paragraph(
        "The value of the best action: first for a waypoint that moves along a plan, then for a "
        "fixed goal, with the robot at the centre and not turning. Dots are those of the "
        f"{len(policy.expansion.samples)} stored samples that are of a slice's kind and in its "
        "half of the speed range. A policy that mirrors left and right stores one side."
    )
    yield pictures(value_figures(policy))
