"""How runs ended, in counts: visits, contacts and stops."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.run import Run, Stop, Visit
from kernel_sarsa_nav.missions.executor import ARRIVED
from kernel_sarsa_nav.missions.mission import Mission

RECORDED, NO_PLAN = "recorded", "no_plan"  # a replayed run's controller, and one of its statuses


class Tally(NamedTuple):
    """Of a mission's visits or, without a mission, of whole runs. What is not known is None."""

    made: int
    skipped: int
    not_reached: int  # failed, missed, cancelled, or still to make when the run ended
    contacts: int | None
    contacts_at_fault: int | None
    stops: int | None
    longest_stop_s: float | None

    @property
    def total(self) -> int:
        """The visits or runs that were to be made."""
        return self.made + self.skipped + self.not_reached


def tally(runs: Sequence[Run]) -> Tally:
    """The counts of one controller's runs. A mission's legs must be left out."""
    statuses: Counter[str] = Counter()
    for run in runs:
        if run.is_mission:
            statuses.update(visit.status for visit in run.visits)
        elif run.status != NO_PLAN:
            statuses[run.status] += 1
    made, skipped = statuses.pop(ARRIVED, 0), statuses.pop("skipped", 0)
    felt = all(run.controller != RECORDED for run in runs)
    known = all(run.stops_recorded for run in runs)
    lengths = np.array([seconds for run in runs for seconds in lengths_of_stops(run)])
    return Tally(
        made=made,
        skipped=skipped,
        not_reached=statuses.total() + sum(run.visits_left for run in runs),
        contacts=sum(run.contacts for run in runs) if felt else None,
        contacts_at_fault=sum(run.contacts_at_fault for run in runs) if felt else None,
        stops=len(lengths) if known else None,
        longest_stop_s=lengths.max(initial=0.0) if known and np.isfinite(lengths).all() else None,
    )


def with_places(run: Run, mission: Mission) -> Run:
    """`run` with its mission's places, and the count of the visits that it did not come to."""
    places = tuple((place.name, (place.x, place.y)) for place in mission.waypoints)
    left = max(mission.laps * len(places) - len(run.visits), 0)
    return replace(run, places=places, visits_left=left)


def lengths_of_stops(run: Run) -> tuple[float, ...]:
    """Seconds for each of `run.stops`, as `time_stops` measures them."""
    return run.stop_lengths or time_stops(run.stops, run.commands, run.visits, run.states[-1, 0])


def time_stops(
    stops: Sequence[Stop], commands: Array, visits: Sequence[Visit], end: float
) -> tuple[float, ...]:
    """Seconds from each stop until the robot is told to go faster, arrives, or `end` comes.

    Without commands, they are NaN.
    """
    if len(commands) == 0:
        return (np.nan,) * len(stops)
    faster = (np.diff(np.abs(commands[:, 1:]), axis=0) > 0).any(axis=1)
    arrivals = [visit.time for visit in visits if visit.status == ARRIVED]
    ends = np.sort(np.r_[commands[1:, 0][faster], arrivals, np.inf])
    times = np.array([stop.time for stop in stops])
    resumed = np.minimum(ends[np.searchsorted(ends, times, side="right")], end)
    return tuple(np.maximum(resumed - times, 0.0).tolist())


def duration_text(seconds: float) -> str:
    """Such as "4.2 s", "3 min 5 s" or "5 h 0 min"."""
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
