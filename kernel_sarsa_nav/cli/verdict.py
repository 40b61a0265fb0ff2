"""For users' scripts and CI: runs as CSV, and thresholds that set the exit status."""

import argparse
import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.cli.output import note
from kernel_sarsa_nav.core.files import atomic_write

EXIT_MISSED = 1  # 2 is for errors
Row = Mapping[str, Any]
THRESHOLDS = {  # flag: the figure that it bounds, its unit, and its description
    "--max-rms": ("cross_track_rms_m", "M", "RMS cross-track error"),
    "--max-error": ("cross_track_max_m", "M", "worst cross-track error"),
    "--max-goal-error": ("goal_error_m", "M", "distance from the goal; on a mission, of arrivals"),
    "--max-time": ("time_s", "S", "time to arrive"),
}
REPLAY_THRESHOLDS = {
    "--max-breaches": ("limit_breaches", "N", "commands past a limit"),
    "--max-stops": ("guard_stops", "N", "times that the guard would have stopped"),
    "--min-agreement": ("agreement", "SHARE", "agreement of the policy with the commands"),
    "--min-coverage": ("coverage", "SHARE", "share of the run that the samples cover"),
}


def add_threshold_flags(parser: argparse.ArgumentParser, replay: bool = False) -> None:
    """Add the flags of `check_thresholds`; with `replay`, also those for recordings."""
    group = parser.add_argument_group("thresholds", "exit with status 1 if any run misses one")
    group.add_argument("--require-arrival", action="store_true", help="the run must arrive")
    flags = THRESHOLDS | (REPLAY_THRESHOLDS if replay else {})
    for flag, (figure, unit, description) in flags.items():
        group.add_argument(flag, dest=figure, type=threshold, metavar=unit, help=description)


def threshold(text: str) -> float:
    """A finite number, 0 or more. Raises `ValueError`, which argparse reports."""
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def check_thresholds(args: argparse.Namespace, rows: Sequence[Row]) -> int:
    """The exit status. A figure that could not be measured misses its threshold."""
    misses = []
    for row in rows or [{"plan": "no run", "status": "absent"}]:
        if args.require_arrival and row["status"] != "arrived":
            misses.append(f"{row['plan']}: the status is {row['status']}, not arrived")
        for flag, (figure, _, _) in (THRESHOLDS | REPLAY_THRESHOLDS).items():
            bound, value = getattr(args, figure, None), row.get(figure)
            if bound is None:
                continue
            if value is None:
                misses.append(f"{row['plan']}: {figure} was not measured, but {flag} needs it")
            elif not (value >= bound if flag.startswith("--min") else value <= bound):
                misses.append(f"{row['plan']}: {figure} is {value:.4g}, past {flag} {bound:g}")
    for miss in misses:
        note(f"Missed: {miss}")
    return EXIT_MISSED if misses else 0


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    """A row a run. Figures that were not measured are empty."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    with atomic_write(path) as stream:
        stream.write(text.getvalue().encode(errors="replace"))


def _inert(value: Any) -> Any:
    """A spreadsheet would run a file's name as a formula if it began like one."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
