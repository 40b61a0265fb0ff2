"""ksnav replay of a journal: what happened, on one screen."""

import argparse
import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import note, print_json, print_table
from kernel_sarsa_nav.cli.verdict import EXIT_MISSED, write_csv
from kernel_sarsa_nav.evaluation.journal_summary import LONG_STOP, duration, summarise, told
from kernel_sarsa_nav.missions.journal import read_journal

HOURS = 24.0  # shown by default
EVENTS_SHOWN = 12


def replay_journal(args: argparse.Namespace) -> int:
    """Returns the exit status: 1 if `--require-arrival` finds a skip, or a lasting stop."""
    check_destinations((args.csv,), (args.bag,))
    entries, damaged = read_journal(args.bag)
    found: dict[str, Any] = summarise(entries, args.hours or HOURS) | {"damaged_lines": damaged}
    if args.csv:
        rows = ({k: v for k, v in entry.items() if k != "bookmark"} for entry in entries)
        write_csv(args.csv, [row | {"time": row["time"].isoformat()} for row in rows])
    if args.json:
        print_json(json.loads(json.dumps(found, default=datetime.isoformat)))
    else:
        _print(found)
    if args.require_arrival and (found["skipped"] or not found["made"]):
        note(f"Missed: {found['made']} visits were made, and {found['skipped']} were not")
        return EXIT_MISSED
    last = found["stops"][-1] if found["stops"] else None
    if args.require_arrival and last and not last["ended"] and last["seconds"] > LONG_STOP:
        note(f"Missed: the robot stood {_plain(told(last))}")
        return EXIT_MISSED
    return 0


def _print(found: dict[str, Any]) -> None:
    first, last = found["from"], found["to"]
    clock = "%H:%M" if first.date() == last.date() else "%a %H:%M"
    print(f"From {first:%a %Y-%m-%d %H:%M} to {last:%a %Y-%m-%d %H:%M}\n")
    print_table(("", ""), [(name, _plain(text)) for name, text in _outcome(found, clock) if text])
    print()
    headers = ("From", "Visits", "Skipped", "Tasks failed", "Stops", "Stood", "Driven m", "Battery")
    print_table(headers, (_cells(period, clock) for period in found["periods"]))
    events = _merged(found["events"], clock)
    shown = sorted(events, key=lambda event: -event["weight"])[:EVENTS_SHOWN]
    print()
    print_table(("", ""), [(f"{e['time']:{clock}}", e["text"]) for e in events if e in shown])
    if len(events) > len(shown):
        print(f"--json lists {len(events) - len(shown)} more events, and every visit and stop.")
    if found["earlier_entries"]:
        print(f"{found['earlier_entries']} entries are older; --hours N looks further back.")
    if found["damaged_lines"]:
        print(f"Damaged lines, which were passed over: {found['damaged_lines']}")


def _outcome(found: dict[str, Any], clock: str) -> list[tuple[str, str]]:
    longest, lowest = found["longest_stop"], found["lowest_battery"]
    tasks = found["tasks_done"], found["tasks_failed"]
    return [
        ("Mission", f"{found['mission']} at the last entry"),
        ("Visits", f"{found['made']} made, {found['skipped']} skipped"),
        ("Tasks", "{} done, {} failed".format(*tasks) if any(tasks) else ""),
        ("Driven", f"{found['driven_m']:,.0f} m"),
        ("Stops", f"{found['stop_count']}, for {duration(found['stood_s'])} in all"),
        ("Longest", f"{longest['time']:{clock}}, {told(longest)}" if longest else ""),
        ("Battery", "" if lowest is None else f"down to {lowest:.0%}; charges: {found['charges']}"),
        ("Errands", str(found["errands"] or "")),
        ("Restarts", str(found["restarts"] or "")),
    ]


def _cells(period: dict[str, Any], clock: str) -> list[object]:
    counts = [period[key] for key in ("made", "skipped", "tasks_failed", "stop_count")]
    level = "" if period["battery"] is None else f"{period['battery']:.0%}"
    stood, driven = duration(period["stood_s"]), f"{period['driven_m']:.0f}"
    return [f"{period['from']:{clock}}", *counts, stood, driven, level]


def _merged(events: Sequence[dict[str, Any]], clock: str) -> list[dict[str, Any]]:
    """What happens again and again gets one line, whatever its details."""
    alike: dict[str, list[dict[str, Any]]] = {}
    for event in events:
        alike.setdefault(event["text"].partition(": ")[0], []).append(event)
    lines = []
    for first, *others in alike.values():
        again = (
            f" ({len(others) + 1} times, last at {others[-1]['time']:{clock}})" if others else ""
        )
        lines.append(first | {"text": _plain(first["text"] + again)})
    return lines


def _plain(text: str) -> str:
    """A task's error may hold anything, and must not garble the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
