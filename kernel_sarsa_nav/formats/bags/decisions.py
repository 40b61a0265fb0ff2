"""Our nodes' own record of each tick and each stop, where a bag has it."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.records import Status
from kernel_sarsa_nav.core.run import Stop

HALTED = (Status.STOPPED, Status.FAILED)
MAX_LATENCY = 1.0  # s between a decision and the recorder's getting its command


class RecordedDecision(NamedTuple):
    """The learner's command for one tick, in m/s and rad/s."""

    stamp: float  # s, of the odometry that it answers
    linear: float
    angular: float
    reason: str  # why it stopped or failed; else empty


def read_decision(message: Any) -> RecordedDecision | None:
    """From a diagnostic_msgs/DiagnosticStatus; None if that is some other node's."""
    values = {pair.key: pair.value for pair in message.values}
    try:
        numbers = [float(values[key]) for key in ("time", "linear", "angular")]
    except (KeyError, ValueError):
        return None
    stamp, linear, angular = numbers
    reason = message.message if message.name in HALTED else ""
    return RecordedDecision(stamp, linear, angular, reason) if np.isfinite(numbers).all() else None


def reason_in(status: str) -> str:
    """From a text on `status`, such as 'stopped: no way'; empty if the robot is not halted."""
    name, _, reason = status.partition(": ")
    return reason if name in HALTED else ""


def stops_of(
    decided: Iterable[tuple[float, str]], reported: Iterable[tuple[float, str]]
) -> list[Stop]:
    """Where the learner's reasons begin, and where the status tells of a stop besides.

    Both are times and reasons. The learner knows nothing of a planner that finds no way.
    """
    stops, others = (
        [Stop(*now) for last, now in pairwise([(0.0, ""), *each]) if now[1] and not last[1]]
        for each in (decided, reported)
    )
    times = np.array([stop.time for stop in stops])
    return sorted(stops + [stop for stop in others if (abs(times - stop.time) > MAX_LATENCY).all()])


def times_made(stamps: Array, arrivals: Array) -> Array:
    """While its input is silent, the learner brakes under the last stamp that it had.

    Those decisions go by their arrival, and the backlog that follows cannot come before them.
    """
    repeated = np.diff(stamps, prepend=-np.inf) <= 0
    return np.maximum.accumulate(np.where(repeated, arrivals, stamps))


def timed_by(decisions: Array, commands: Array) -> Array:
    """The commands, with each change at the time of the decision that made it.

    A Twist has no stamp, and a busy recorder may get it a tick late. Both are rows of time,
    linear, angular. Commands that the learner did not make keep their times.
    """
    if len(decisions) == 0:
        return commands
    decisions = decisions[np.diff(decisions[:, 0], prepend=-np.inf) > 0]  # without any backlog
    made: dict[tuple[float, float], list[float]] = {}
    for time, linear, angular in decisions[_changes(decisions)].tolist():
        made.setdefault((linear, angular), []).append(time)
    earliest, latest = np.full(len(commands), -np.inf), np.full(len(commands), np.inf)
    last = -np.inf
    for row in _changes(commands):
        arrived, linear, angular = commands[row].tolist()
        times = made.get((linear, angular), [])
        first = bisect_right(times, max(last, arrived - MAX_LATENCY))
        if first < len(times) and times[first] < arrived + MAX_LATENCY:
            earliest[row] = latest[row] = last = times[first]
    bounds = np.maximum.accumulate(earliest), np.minimum.accumulate(latest[::-1])[::-1]
    return np.column_stack([commands[:, 0].clip(*bounds), commands[:, 1:]])


def _changes(rows: Array) -> np.ndarray:
    return np.flatnonzero(np.diff(rows[:, 1:], axis=0, prepend=np.nan).any(axis=1))
