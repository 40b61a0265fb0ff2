"""What a journal's entries add up to: the outcome, the hours, and what needs a look."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from kernel_sarsa_nav.missions.journal import JournalEntry
from kernel_sarsa_nav.missions.progress import ARRIVED, FAILED, SKIPPED

PERIODS = 8  # rows, at most, into which the hours are grouped
HOURS = (1, 2, 3, 4, 6, 12)  # that a row may cover; beyond these, whole days
SHORT_STOP = 20.0  # s; a shorter one is ordinary, and is only counted
LONG_STOP = 300.0  # s; a longer one needs a look
BEGINNINGS = ("started", "restored")
ENDINGS = ("cancelled", "complete", "failed")  # the events that end a mission
SENTENCES = {  # an event, how much it matters, and its words
    "failed": (9, "The mission failed"),
    "refused": (9, "A mission was refused"),
    "paused": (8, "Paused"),
    "cancelled": (8, "Cancelled"),
    "charger_unreached": (8, "The charger was not reached"),
    "battery_silent": (7, "The battery fell silent"),
    "complete": (7, "The mission was complete"),
    "battery_low": (4, "The battery ran low"),
    "battery_recovered": (4, "The battery was not low after all"),
    "charged": (4, "Charged"),
    "resumed": (4, "Resumed"),
    "started": (3, "The mission started"),
    "errand": (3, "An errand"),
    "closed": (3, "Shut down"),
    "plugged_in": (2, "Plugged in"),
    "unplugged": (2, "Unplugged"),
}


def summarise(entries: Sequence[JournalEntry], hours: float) -> dict[str, Any]:
    """Of the last `hours` before the last entry. Times are as the robot's clock gave them."""
    end, state = entries[-1]["time"], _state(entries)
    recent = [e for e in entries if (end - e["time"]).total_seconds() <= 3600 * hours]
    visits = [entry for entry in recent if entry["event"] == "visit"]
    levels = [entry["battery"] for entry in recent if "battery" in entry]
    stops = [
        s
        for s in _stops(entries)
        if (end - s["time"]).total_seconds() - s["seconds"] <= 3600 * hours
    ]
    return {
        "from": recent[0]["time"],
        "to": end,
        "earlier_entries": len(entries) - len(recent),
        "mission": state,
        **_counts(recent, stops),
        "longest_stop": max(stops, key=lambda stop: stop["seconds"], default=None),
        "restarts": sum(entry["event"] == "restored" for entry in recent),
        "errands": sum(entry["event"] == "errand" for entry in recent),
        "charges": sum(entry["event"] == "charged" for entry in recent),
        "lowest_battery": min(levels, default=None),
        "periods": _periods(recent, stops),
        "events": _events(recent, stops),
        "visits": [
            {k: v.get(k, "") for k in ("time", "place", "status", "reason")} for v in visits
        ],
        "stops": stops,
    }


def duration(seconds: float) -> str:
    """Such as 45 s, 12 min or 3.5 h."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _state(entries: Sequence[JournalEntry]) -> str:
    marks = [entry["bookmark"] for entry in entries if "bookmark" in entry]
    if not (mark := marks and marks[-1]):
        endings = (entry["event"] for entry in reversed(entries) if entry["event"] in ENDINGS)
        return str(next(endings, "not started"))
    if mark.get("paused"):
        return "paused"
    if mark.get("docked"):
        return "at the charger"
    return "on its way to the charger" if mark.get("charging") else "under way"


def _stops(entries: Sequence[JournalEntry]) -> list[dict[str, Any]]:
    """One that was never seen to end has lasted at least until the last entry before a restart."""
    stops: list[dict[str, Any]] = []
    for entry in entries:
        event, open_stop = entry["event"], stops[-1] if stops and "since" in stops[-1] else None
        if event == "stop" and not open_stop:
            since = entry["time"] - timedelta(seconds=min(abs(entry.get("seconds", 0)), 1e6))
            where = {key: entry.get(key) for key in ("place", "x", "y", "cause", "reason")}
            stops.append({"time": since, "since": since, **where, "ended": False})
            open_stop = stops[-1]
        elif event == "stop" and open_stop:
            open_stop["reason"] = f"{_why(open_stop)}; then {_why(entry)}"
        if open_stop and event != "opened":
            open_stop["seconds"] = (entry["time"] - open_stop["since"]).total_seconds()
            open_stop["ended"] = event in BEGINNINGS
            if event == "stop_ended":
                open_stop.update(seconds=entry.get("seconds", 0), ended=True)
        if open_stop and event in ("opened", "stop_ended", *BEGINNINGS):
            del open_stop["since"]
    return [{key: value for key, value in stop.items() if key != "since"} for stop in stops]


def _counts(entries: Sequence[JournalEntry], stops: Sequence[dict[str, Any]]) -> dict[str, Any]:
    ended = Counter((entry["event"], entry.get("status")) for entry in entries)
    return {
        "made": ended["visit", ARRIVED],
        "skipped": ended["visit", SKIPPED] + ended["visit", FAILED],
        "tasks_done": ended["task", "done"],
        "tasks_failed": ended["task", FAILED],
        "stop_count": len(stops),
        "stood_s": round(sum(stop["seconds"] for stop in stops), 1),
        "driven_m": round(sum(entry.get("driven", 0) for entry in entries), 1),
    }


def _periods(entries: Sequence[JournalEntry], stops: list[dict[str, Any]]) -> list[dict[str, Any]]:
    def start_of(time: datetime, size: int) -> datetime:
        hours = (time.replace(tzinfo=None) - datetime.min) // timedelta(hours=size) * size
        return datetime.min + timedelta(hours=hours)

    times = [entry["time"] for entry in entries]
    days = math.ceil((max(times) - min(times)).days / (PERIODS - 2)) or 1
    fitting = (size for size in HOURS if len({start_of(time, size) for time in times}) <= PERIODS)
    size, rows = next(fitting, 24 * days), []
    for start in sorted({start_of(item["time"], size) for item in (*entries, *stops)}):
        inside = [entry for entry in entries if start_of(entry["time"], size) == start]
        own_stops = [stop for stop in stops if start_of(stop["time"], size) == start]
        levels = [entry["battery"] for entry in inside if "battery" in entry]
        row = {"from": start, **_counts(inside, own_stops)}
        rows.append(row | {"battery": levels[-1] if levels else None})
    return rows


def _events(entries: Sequence[JournalEntry], stops: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each with its `weight`: how much it matters, from 1 to 9."""
    found, last = [], None
    for entry in entries:
        event, status, place = entry["event"], entry.get("status"), entry.get("place", "")
        weight, text = SENTENCES.get(event, (0, ""))
        if event == "visit" and status in (SKIPPED, FAILED):
            weight, text = 6, f"{place} was {'skipped' if status == SKIPPED else 'not reached'}"
        elif event == "task" and status == FAILED:
            weight, text = 6, f"The task {entry.get('task')} failed at {place}"
        elif event == "errand_visit" and status in (SKIPPED, FAILED):
            weight, text = 5, "An errand failed"
        elif event == "restored":
            weight, text = 5, f"Restarted, and {'stayed paused' if status else 'went on'}"
            if last and (gap := (entry["time"] - last["time"]).total_seconds()) > SHORT_STOP:
                text += f", {duration(gap)} after the entry before"
        if text:
            reason = f": {entry['reason']}" if entry.get("reason") else ""
            found.append({"time": entry["time"], "text": text + reason, "weight": weight})
        last = last if event == "opened" else entry
    for stop in stops:
        if stop["seconds"] >= SHORT_STOP or not stop["ended"]:
            weight = 8 if stop["seconds"] > LONG_STOP or not stop["ended"] else 4
            found.append({"time": stop["time"], "text": f"Stood {told(stop)}", "weight": weight})
    return sorted(found, key=lambda event: event["time"])


def told(stop: dict[str, Any]) -> str:
    """A stop's length, place and reason, in words."""
    length = ("" if stop["ended"] else "at least ") + duration(stop["seconds"])
    where = "" if None in (stop["x"], stop["y"]) else f" at ({stop['x']:.1f}, {stop['y']:.1f})"
    return f"{length}{where}, bound for {stop['place']}: {_why(stop)}"


def _why(stop: dict[str, Any]) -> str:
    return str(stop.get("reason") or stop.get("cause"))
