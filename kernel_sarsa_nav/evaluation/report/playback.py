"""Runs as the data that `footage.js` unpacks, thinned so that a report stays small.

Positions are relative to the run's start, so that single precision holds far from the origin.
Times are seconds from its first state. Long arrays are little-endian numbers in base64.
"""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.path import Path
from numpy.typing import ArrayLike
from PIL import Image
from scipy.ndimage import minimum_filter

from kernel_sarsa_nav.core.arrays import Array, as_pairs
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.run import SCAN_PERIOD, ObstacleTrack, PlannedRoute, Run
from kernel_sarsa_nav.evaluation.report.outcome import contact_text, visit_text
from kernel_sarsa_nav.evaluation.report.run_figures import colour_of, label, shades_of
from kernel_sarsa_nav.evaluation.tally import lengths_of_stops
from kernel_sarsa_nav.missions.executor import ARRIVED

# The most that one report holds, shared among its runs. Together they come to about 8 MB.
MAX_STATES = 40_000
MAX_RETURNS = 900_000
MAX_ROUTE_POINTS = 60_000
MAX_OBSTACLE_POINTS = 40_000
MAX_TRACK_ROWS = 50_000
MAX_MAP_SIDE = 2048  # pixels

SECTORS = 240  # of a scan; the nearest return in each is kept, so a thin leg still shows
LASER_REACH = 30.0  # m that is drawn, of a scan and of the map round a run
ROUTE_TOLERANCE = 0.005  # m by which a route that is drawn may differ, if there is room
SHORTEST_STOP = 1.0  # s for which a stop's reason is shown


def playback(runs: Sequence[Run], backdrop: OccupancyGrid | None) -> dict[str, Any]:
    """The runs and their map, as data for JSON."""
    total = sum(len(run.states) for run in runs)
    visited = np.concatenate([run.states[:, 1:3] for run in runs])
    return {
        "map": backdrop and _map(backdrop, visited),
        "runs": [_run(run, len(run.states) / total, colour_of(run, runs)) for run in runs],
    }


def _run(run: Run, share: float, colour: str) -> dict[str, Any]:
    start, origin = run.states[0, 0], run.states[0, 1:3]
    states = run.states[:, :5] - [start, *origin, 0, 0]
    states[:, 3] = np.unwrap(states[:, 3])
    routes = run.routes or (() if run.plan is None else (PlannedRoute(start, run.plan),))
    lines = _simplified([route.poses[:, :2] - origin for route in routes], share * MAX_ROUTE_POINTS)
    places = {*run.places, *((v.name, v.position) for v in run.visits if v.position)}
    return {
        "title": f"{run.name}: {label(run)}",
        "colour": colour,
        "origin": origin.tolist(),
        "footprint": list(run.footprint or GuardSettings().footprint),
        "states": _packed(states[_spread(len(states), share * MAX_STATES)]),
        "routes": [
            {"time": _time(run, route.time), "points": _packed(line)}
            for route, line in zip(routes, lines, strict=True)
        ],
        "obstacles": list(
            _obstacles(run.obstacles, run.states[0, :3], share * MAX_OBSTACLE_POINTS)
        ),
        "tracks": _tracks(run, share * MAX_TRACK_ROWS),
        "scans": _scans(run, share * MAX_RETURNS),
        "places": [{"name": name, "at": (at - origin).tolist()} for name, at in sorted(places)],
        "events": sorted(_events(run), key=lambda event: event["time"]),
    }


def _obstacles(
    obstacles: Sequence[ObstacleTrack], zero: Array, budget: float
) -> Iterator[dict[str, Any]]:
    """Only long tracks are thinned, or a box that is put down elsewhere would glide there."""
    counts = np.sort([len(each.track) for each in obstacles])
    most = ((budget - (counts.cumsum() - counts)) / np.arange(len(counts), 0, -1)).max(initial=0)
    for outline, track, person in obstacles:
        kept = track[_spread(len(track), most)] - zero
        yield {"outline": _packed(outline), "track": _packed(kept), "person": person}


def _tracks(run: Run, budget: float) -> dict[str, Any]:
    """The rows of every n-th logged moment, and the usual seconds between those moments."""
    rows = np.empty((0, 5)) if run.tracks is None else np.reshape(run.tracks, (-1, 5))
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    times, moments = np.unique(rows[:, 0], return_inverse=True)
    period = np.median(np.diff(times)) if len(times) > 1 else SCAN_PERIOD
    stride = max(math.ceil(len(rows) / budget), 1)
    kept = rows[moments % stride == 0] - [*run.states[0, :3], 0, 0]
    return {"rows": _packed(kept), "period": float(stride * period)}


def _events(run: Run) -> Iterator[dict[str, Any]]:
    for visit in run.visits:
        kind = "made" if visit.status == ARRIVED else "unmade"
        text = f"{visit.name}: {visit_text(visit)}"
        yield {"time": _time(run, visit.time), "kind": kind, "text": text, "place": visit.name}
    for time, poses in run.routes:
        length = np.hypot(*np.diff(poses[:, :2], axis=0).T).sum()
        text = f"New route of {length:.1f} m" if len(poses) else "Route withdrawn"
        yield {"time": _time(run, time), "kind": "route", "text": text}
    spells = [("contact", c.time, 0.0, f"Contact: {contact_text(c)}") for c in run.contact_log]
    for stop, seconds in zip(run.stops, lengths_of_stops(run), strict=True):
        spells.append(("stop", stop.time, seconds, f"Stop: {stop.reason}"))
    for time, reason in run.foreseen_stops:
        spells.append(("stop", time, 0.0, f"The guard would have stopped: {reason}"))
    for kind, time, seconds, text in spells:
        until = _time(run, time + np.fmax(seconds, SHORTEST_STOP))
        yield {"time": _time(run, time), "until": until, "kind": kind, "text": text}


def _scans(run: Run, budget: float) -> dict[str, str]:
    """Their times, where each one's returns end, and those returns in cm in the base frame."""
    others = run.other_returns or [np.empty(0, complex)] * len(run.scans)
    kept = _spread(len(run.scans), budget / (SECTORS + max(map(len, others), default=0)))
    scans = [run.scans[index] for index in kept]
    x, y, yaw = run.laser_pose
    returns = [complex(x, y) + _nearest_returns(scan) * np.exp(1j * yaw) for scan in scans]
    returns = [np.r_[own, others[index]] for own, index in zip(returns, kept, strict=True)]
    points = 100 * np.concatenate([np.empty(0, complex), *returns])
    return {
        "times": _packed([scan.time - run.states[0, 0] for scan in scans]),
        "ends": _packed(np.cumsum([len(each) for each in returns]), "<i4"),
        "points": _packed(as_pairs(points).round(), "<i2"),
    }


def _nearest_returns(scan: Scan) -> np.ndarray:
    """x + iy in m in the laser's frame."""
    ranges = np.asarray(scan.ranges, dtype=float)
    valid = (ranges >= scan.range_min) & (ranges < min(scan.range_max, LASER_REACH))
    width = max(math.ceil(len(ranges) / SECTORS), 1)
    ranges = np.r_[np.where(valid, ranges, np.inf), np.full(-len(ranges) % width, np.inf)]
    beams = np.arange(0, len(ranges), width) + ranges.reshape(-1, width).argmin(axis=1)
    beams = beams[np.isfinite(ranges[beams])]
    return ranges[beams] * np.exp(1j * (scan.angle_min + beams * scan.angle_increment))


def _simplified(lines: list[Array], budget: float) -> list[Array]:
    """The lines with fewer points, coarser and coarser until they fit, or are all straight."""
    tolerance = ROUTE_TOLERANCE
    while True:
        lines = [_simplify(line, tolerance) if len(line) > 2 else line for line in lines]
        if sum(map(len, lines)) <= budget or tolerance > 1.0:
            return lines
        tolerance *= 2


def _simplify(line: Array, tolerance: float) -> Array:
    path = Path(line)
    path.simplify_threshold = tolerance
    return np.asarray(path.cleaned(simplify=True).vertices)[:-1]  # the last only marks the end


def _map(grid: OccupancyGrid, visited: Array) -> dict[str, Any] | None:
    """The part round the runs as a picture, with row 0 at its corner. None if they are off it."""
    reach = math.ceil(LASER_REACH / grid.resolution)
    (bottom, top), (left, right) = (
        np.clip([index.min() - reach, index.max() + reach], 0, None)
        for index in grid.cells(visited)
    )
    shades = shades_of(grid.data[bottom:top, left:right])
    if shades.size == 0:
        return None
    step = math.ceil(max(shades.shape) / MAX_MAP_SIDE)
    darkest = minimum_filter(shades, step, origin=-(step // 2))  # so that thin walls are kept
    picture = io.BytesIO()
    Image.fromarray(darkest[::step, ::step]).save(picture, "PNG")
    return {
        "picture": "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode(),
        "corner": [*grid.centres(bottom - 0.5, left - 0.5).tolist(), grid.origin.yaw],
        "pixel": step * grid.resolution,
    }


def _spread(count: int, most: float) -> np.ndarray:
    """Indices at even steps, from the first to the last."""
    return np.linspace(0, count - 1, min(count, max(int(most), 2))).round().astype(int)


def _time(run: Run, time: float) -> float:
    return round(float(time - run.states[0, 0]), 3)


def _packed(numbers: ArrayLike, kind: str = "<f4") -> str:
    return base64.b64encode(np.asarray(numbers).astype(kind).tobytes()).decode()
