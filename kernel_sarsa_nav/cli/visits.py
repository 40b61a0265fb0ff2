"""A mission's visits, as the commands print them."""

from collections.abc import Sequence
from typing import Any

from kernel_sarsa_nav.cli.output import print_table
from kernel_sarsa_nav.core.run import Visit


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
