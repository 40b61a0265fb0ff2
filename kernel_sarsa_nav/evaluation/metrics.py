"""The figures of one run, the same for every controller and for recordings."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE, Limits, meets_timing_rule
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.run import Run

AWAY = 3 * GOAL_TOLERANCE  # m from the end, beyond which a visit to it is over
PIECE = 0.01  # m; segments are cut to this, so that the nearest middles find the nearest one
MAX_PIECES = 1_000_000
CANDIDATES = 8
ROUNDING = 1e-6  # past a limit by less than this is no breach


class Score(NamedTuple):
    """A mission is measured against its routes and places. What cannot be measured is None."""

    time_s: float  # by the timing rule, or the whole run if it was never met
    distance_m: float
    reached: bool  # the timing rule was met, or every visit of a mission was made
    cross_track_rms_m: float | None
    cross_track_max_m: float | None
    goal_error_m: float | None  # at the end of the run, or the worst of a mission's arrivals
    steering_change_rad_s2: float | None  # mean |Δω| of the commands, a second
    limit_breaches: int  # commands past a speed or acceleration limit


def score(run: Run, limits: Limits) -> Score:
    """The figures of `run`, whose commands are checked against `limits`."""
    arrival = None if run.plan is None else arrival_index(run.states, run.plan)
    timed = run.states if arrival is None else run.states[: arrival + 1]
    rms = worst = goal_error = None
    reached = arrival is not None
    if run.plan is not None or run.routes:
        errors = cross_track(run)[: len(timed)]
        rms, worst = math.sqrt(np.mean(errors**2)), float(errors.max())
    if run.plan is not None:
        goal_error = math.dist(run.states[-1, 1:3], run.plan[-1, :2])
    elif run.visits:
        goal_error, reached = max(visit_errors(run), default=None), run.status == "arrived"
    return Score(
        time_s=round(float(timed[-1, 0] - timed[0, 0]), 6),
        distance_m=float(np.hypot(*np.diff(run.states[:, 1:3], axis=0).T).sum()),
        reached=reached,
        cross_track_rms_m=rms,
        cross_track_max_m=worst,
        goal_error_m=goal_error,
        steering_change_rad_s2=steering_change(run.commands[run.commands[:, 0] <= timed[-1, 0]]),
        limit_breaches=int(np.any(list(breaches(run.commands, limits).values()), axis=0).sum()),
    )


def arrival_index(states: Array, plan: Array) -> int | None:
    """The first state to meet the timing rule on the last visit to the plan's end.

    A closed loop meets the rule before it sets off, which must not count.
    """
    distances = np.hypot(*(states[:, 1:3] - plan[-1, :2]).T)
    away = np.flatnonzero(distances > AWAY)
    for index in range(away[-1] if len(away) else 0, len(states)):
        if meets_timing_rule(distances[index], *states[index, 4:6]):
            return index
    return None


def cross_track(run: Run) -> Array:
    """(T,) m from the plan or, without one, from the route then in force.

    A point goal counts as the straight line to it from the start.

    Raises:
        ValueError: The run has neither a plan nor routes.
    """
    if run.errors is not None:
        return run.errors
    if run.plan is None and run.routes:
        return _route_errors(run)
    if run.plan is None:
        raise ValueError("a run without a plan has no cross-track error")
    positions, line = run.states[:, 1:3], run.plan[:, :2]
    return distances_to_line(positions, np.r_[positions[:1], line] if len(line) == 1 else line)


def _route_errors(run: Run) -> Array:
    errors = np.zeros(len(run.states))
    starts = np.searchsorted(run.states[:, 0], [route.time for route in run.routes])
    for route, start, end in zip(run.routes, starts, [*starts[1:], len(errors)], strict=True):
        if len(route.poses) > 1 and start < end:
            errors[start:end] = distances_to_line(run.states[start:end, 1:3], route.poses[:, :2])
    return errors


def visit_errors(run: Run) -> list[float]:
    """Metres between the robot and the place, for each visit that arrived at a known one."""
    times, *axes = run.states[:, :3].T
    return [
        math.dist(visit.position, [np.interp(visit.time, times, axis) for axis in axes])
        for visit in run.visits
        if visit.status == "arrived" and visit.position
    ]


def distances_to_line(points: Array, line: Array) -> Array:
    """(T,) m from each point to a polyline of two or more vertices, in O(T log N)."""
    along = np.r_[0.0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
    cuts = np.union1d(along, np.arange(0.0, along[-1], max(PIECE, along[-1] / MAX_PIECES)))
    cuts = np.append(cuts, along[-1])  # a line of no length still has one piece
    vertices = np.column_stack([np.interp(cuts, along, axis) for axis in line.T])
    starts, edges = vertices[:-1], np.diff(vertices, axis=0)
    ranks = np.arange(min(CANDIDATES, len(edges))) + 1
    _, near = cKDTree(starts + edges / 2).query(points, k=ranks)
    offsets, edges = points[:, None] - starts[near], edges[near]  # (T, CANDIDATES, 2)
    shares = (offsets * edges).sum(axis=2) / np.maximum((edges**2).sum(axis=2), 1e-18)
    return np.linalg.norm(offsets - shares.clip(0, 1)[..., None] * edges, axis=2).min(axis=1)


def steering_change(commands: Array) -> float | None:
    """Σ|Δω| over the duration, in rad/s²; repeating a command does not change it."""
    duration = commands[-1, 0] - commands[0, 0] if len(commands) else 0.0
    return float(np.abs(np.diff(commands[:, 2])).sum() / duration) if duration > 0 else None


def breaches(commands: Array, limits: Limits) -> dict[str, np.ndarray]:
    """For each limit by name, (C,) whether each command is past it.

    A change is allowed at least one tick, as commands may be repeated between decisions.
    """
    steps = np.diff(commands, axis=0, prepend=commands[:1])
    accelerations = steps[:, 1:] / np.maximum(steps[:, :1], TICK)
    measured = {
        "max_linear_velocity": commands[:, 1],
        "max_angular_velocity": commands[:, 2],
        "max_linear_acceleration": accelerations[:, 0],
        "max_angular_acceleration": accelerations[:, 1],
    }
    # Negated, so that a NaN is a breach.
    return {
        name: ~(np.abs(values) <= getattr(limits, name) + ROUNDING)
        for name, values in measured.items()
    }
