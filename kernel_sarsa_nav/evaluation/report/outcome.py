"""The report's first screen, and its lists of every visit, contact and stop.

`played` is always the runs of the playback, in its order, so that a time can link to its moment.
"""

import math
from collections.abc import Iterator, Sequence

from kernel_sarsa_nav.core.run import Contact, Run, Visit
from kernel_sarsa_nav.evaluation.drive import TIMEOUT
from kernel_sarsa_nav.evaluation.report.markup import Markup, table, tag
from kernel_sarsa_nav.evaluation.report.run_figures import label
from kernel_sarsa_nav.evaluation.tally import NO_PLAN, Tally, duration_text, lengths_of_stops, tally
from kernel_sarsa_nav.missions.executor import ARRIVED

TROUBLES_NAMED = 3  # on the first screen; the lists have them all
UNKNOWN = "unknown"
Row = tuple[Run, float, tuple[object, ...]]  # a time in s on that run's clock, and further cells


def outcome(runs: Sequence[Run], played: Sequence[Run]) -> Iterator[str]:
    """A verdict and the counts for each controller, and what a recording lacked."""
    groups: dict[str, list[Run]] = {}
    for run in runs:
        if not run.is_leg:
            groups.setdefault(label(run), []).append(run)
    for name, group in groups.items():
        counts, mission = tally(group), any(run.is_mission for run in group)
        kind, verdict = _verdict(group, counts, mission)
        troubles = [each for run in group for each in _troubles(run, played)]
        if (more := len(troubles) - TROUBLES_NAMED) > 0:
            troubles[TROUBLES_NAMED:] = [tag("li", f"and {more} more, listed below")]
        lacks = [tag("p", f"The recording lacks {group[0].lacks}.")] if group[0].lacks else []
        yield tag(
            "section",
            tag("h2", f"{name}: {verdict}" if len(groups) > 1 else verdict),
            tag("dl", *_tiles(group, counts, mission, played)),
            tag("ul", *troubles),
            *lacks,
            kind=f"outcome {kind}",
        )


def lists(runs: Sequence[Run], played: Sequence[Run]) -> Iterator[str]:
    """Every visit, contact and stop, whether or not its run is drawn."""
    runs = [run for run in runs if not run.is_leg]
    visits: list[Row] = [(run, v.time, (v.name, _status(v))) for run in runs for v in run.visits]
    contacts: list[Row] = [(r, c.time, (contact_text(c),)) for r in runs for c in r.contact_log]
    stops: list[Row] = [
        (run, stop.time, (_length(seconds), stop.reason))
        for run in runs
        for stop, seconds in zip(run.stops, lengths_of_stops(run), strict=True)
    ]
    foreseen: list[Row] = [(run, s.time, (s.reason,)) for run in runs for s in run.foreseen_stops]
    for title, headers, rows in (
        ("Visits", ("Place", "Outcome"), visits),
        ("Contacts", ("What happened",), contacts),
        ("Stops", ("Lasted", "Reason"), stops),
        ("Where the guard would have stopped", ("Reason",), foreseen),
    ):
        if rows:
            named = len(runs) > 1
            cells = (
                (_moment(run, time, played), *[f"{run.name}: {label(run)}"] * named, *rest)
                for run, time, rest in rows
            )
            summary = tag("summary", tag("h2", f"{title} ({len(rows):,})"))
            listed = table(("At", *["Run"] * named, *headers), cells)
            yield tag("details", summary, listed, open="open")


def contact_text(contact: Contact) -> str:
    """Who ran into what."""
    thing = contact.touched or "something"
    return f"it drove into {thing}" if contact.at_fault else f"{thing} ran into it"


def visit_text(visit: Visit) -> str:
    """How a visit ended, and why."""
    return visit.status + (f", {visit.reason}" if visit.reason else "")


def _verdict(runs: Sequence[Run], counts: Tally, mission: bool) -> tuple[str, str]:
    """A class, and a sentence."""
    if not counts.total:
        return "unjudged", "There is no plan to judge it by"
    text = f"{counts.made:,} of {counts.total:,} " + ("visits made" if mission else "runs arrived")
    if late := mission and any(run.status == TIMEOUT for run in runs):
        text += " before the time was up"
    if counts.contacts:
        text += f", with {counts.contacts:,} contact" + "s" * (counts.contacts > 1)
    return "bad" if late or counts.contacts or counts.made < counts.total else "good", text


def _tiles(
    runs: Sequence[Run], counts: Tally, mission: bool, played: Sequence[Run]
) -> Iterator[Markup]:
    def tile(name: str, value: object, bad: object = False, *remark: object) -> Markup:
        shown = tag("dd", UNKNOWN if value is None else value, kind="unknown" * (value is None))
        remarks = [tag("dd", *remark, kind="remark")] if remark else []
        return tag("div", tag("dt", name), shown, *remarks, kind="bad" * bool(bad))

    if counts.total:
        yield tile("Visits made" if mission else "Arrived", counts.made)
        if mission:
            yield tile("Skipped", counts.skipped, counts.skipped)
        yield tile("Not reached" if mission else "Not arrived", *[counts.not_reached] * 2)
    at_fault = [f"{counts.contacts_at_fault} at fault"] if counts.contacts else []
    yield tile("Contacts", counts.contacts, counts.contacts, *at_fault)
    if not counts.stops or counts.longest_stop_s is None:
        yield tile("Longest stop", "none" if counts.stops == 0 else None)
        return
    moment = next(
        _moment(run, stop.time, played)
        for run in runs
        for stop, seconds in zip(run.stops, lengths_of_stops(run), strict=True)
        if seconds == counts.longest_stop_s
    )
    longest = duration_text(counts.longest_stop_s)
    yield tile("Longest stop", longest, False, f"of {counts.stops:,}, at ", moment)


def _troubles(run: Run, played: Sequence[Run]) -> Iterator[Markup]:
    """What went wrong, as items of a list."""
    if run.visits_left:
        tried = {visit.name for visit in run.visits}
        untried = ", ".join(dict.fromkeys(name for name, _ in run.places if name not in tried))
        text = f"It ended with {run.visits_left:,} still to visit"
        yield tag("li", text, f", and never came to {untried}" if untried else "")
    moments = [(v.time, f"{v.name}: {visit_text(v)}") for v in run.visits if v.status != ARRIVED]
    moments += [(contact.time, f"Contact: {contact_text(contact)}") for contact in run.contact_log]
    if not run.is_mission and run.status not in (ARRIVED, NO_PLAN):
        moments.append((run.states[-1, 0], f"{run.name}: {run.status.replace('_', ' ')}"))
    for time, text in sorted(moments):
        yield tag("li", _moment(run, time, played), " ", text)


def _status(visit: Visit) -> Markup:
    return tag("span", visit_text(visit), kind="made" if visit.status == ARRIVED else "unmade")


def _length(seconds: float) -> str:
    return UNKNOWN if math.isnan(seconds) else duration_text(seconds).replace(" ", "\u00a0")


def _moment(run: Run, time: float, played: Sequence[Run]) -> Markup:
    """The time as the playback shows it, and as a link if the run is played."""
    seconds = max(float(time - run.states[0, 0]), 0.0)
    minutes, tenths = divmod(round(10 * seconds), 600)
    text = f"{minutes // 60}:" * (minutes >= 60) + f"{minutes % 60:02}:{tenths / 10:04.1f}"
    if run not in played:
        return tag("span", text)
    return tag("a", text, href=f"#run={played.index(run) + 1}&t={seconds:.3f}")
