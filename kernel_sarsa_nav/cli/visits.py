"""A mission's visits and stops, as the commands print them."""

from collections.abc import Sequence
from typing import Any

from kernel_sarsa_nav.cli.output import print_table
from kernel_sarsa_nav.core.run import Run, Visit
from kernel_sarsa_nav.evaluation.tally import duration_text, tally


def visit_rows(visits: Sequence[Visit]) -> list[dict[str, Any]]:
    """For --json. `time_s` counts from the start of the run."""
    return [
        {"name": v.name, "status": v.status, "time_s": round(v.time, 3), "reason": v.reason}
        for v in visits
    ]


def print_visits(visits: Sequence[Visit]) -> None:
    """A line for each visit."""
    rows = ((v.name, v.status, f"{v.time:.1f}", v.reason) for v in visits)
    print_table(("Place", "Status", "Time s", ""), rows)


def visits_in_words(run: Run) -> str:
    """Such as "2 of 4 visits made, 1 skipped, 1 not reached"."""
    counts = tally([run])
    others = {"skipped": counts.skipped, "not reached": counts.not_reached}
    made = f"{counts.made} of {counts.total} visits made"
    return ", ".join([made, *(f"{count} {name}" for name, count in others.items() if count)])


def stops_in_words(run: Run) -> str:
    """Such as "3, the longest 12.5 s"."""
    counts = tally([run])
    longest = counts.longest_stop_s
    return f"{counts.stops}" + (f", the longest {duration_text(longest)}" if longest else "")
