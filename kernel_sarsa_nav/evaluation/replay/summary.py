"""A replay's findings: as plain data for scripts, and from that data in words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.run import Run, Stop
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.replay.analysis import Replay
from kernel_sarsa_nav.evaluation.replay.commands import WINDOW, breach_count
from kernel_sarsa_nav.evaluation.replay.figures import command_figures, odometry_figures
from kernel_sarsa_nav.evaluation.replay.lacks import lacks_in_words
from kernel_sarsa_nav.evaluation.replay.shadow import AGREEING
from kernel_sarsa_nav.evaluation.section import Section
from kernel_sarsa_nav.evaluation.tally import time_stops

STOPS_LISTED = 10  # the data has them all
SAME_STOP = 1.0  # s between a recorded stop and the replayed guard's, at most
OPEN_LOOP = (
    "This is open loop. The policy is asked at each recorded state, but its commands move nothing, "
    "so this shows whether it knows these situations, not how well it would have driven."
)


def findings(replay: Replay, limits: Limits, driven: Sequence[Run] = ()) -> dict[str, Any]:
    """The document that `--json` prints."""
    recording, topics, shadow, fit = replay.recording, replay.topics, replay.shadow, replay.fit
    runs = [run_row(run, limits) | {"start_s": float(run.states[0, 0])} for run in replay.runs]
    for row, run in zip(runs, replay.runs, strict=True):
        row["plan_changes"] = max(len(run.routes) - 1, 0)
        row |= shadow.comparison(*run.states[[0, -1], 0])._asdict() if shadow else {}
    commands = command_figures(recording, limits)
    return {
        "odometry": {"topic": topics["odometry"], **odometry_figures(recording, limits)},
        "commands": topics["commands"] and {"topic": topics["commands"], **commands},
        "plans": topics["plans"] and {"topic": topics["plans"], "messages": len(recording.plans)},
        "runs": runs,
        "visits": [
            {"name": name, "status": status, "time_s": time, "reason": reason}
            for name, status, time, reason, _ in recording.visits
        ],
        "recorded_stops": _stops(recording.stops) if recording.stops_recorded else None,
        "policy": shadow
        and {
            "open_loop": True,
            "scan_topic": topics["scans"],
            **shadow.comparison()._asdict(),
            "stops": _stops(shadow.stops()),
        },
        "fit": {
            "base": fit.response and fit.response.as_dict(),
            "standard_errors": fit.errors,
            "explained": fit.explained,
            "remark": fit.remark,
        },
        "closed_loop": [run_row(run, limits) | {"contacts": run.contacts} for run in driven],
        "notes": replay.notes,
        "lacks": replay.lacks,
    }


def run_row(run: Run, limits: Limits) -> dict[str, Any]:
    """One run's figures, for JSON and CSV."""
    figures = score(run, limits)._asdict() | {"limit_breaches": breach_count(run.commands, limits)}
    return {"plan": run.name, "controller": run.controller, "status": run.status, **figures}


def with_all_stops(replay: Replay) -> list[Run]:
    """The runs for the report, with the stops that happened told from those that would have."""
    recording, foreseen = replay.recording, replay.shadow.stops() if replay.shadow else ()
    shown = replay.footage.runs(replay.runs) if replay.footage else replay.runs
    # A stop between two runs is the earlier one's, so that each stop is counted once.
    starts = [run.states[0, 0] for run in shown if not run.is_mission]
    spans = pairwise([-math.inf, *starts[1:], math.inf])
    seconds = time_stops(
        recording.stops, recording.commands, recording.visits, recording.odometry[-1, 0]
    )
    runs, lengths = [], dict(zip(recording.stops, seconds, strict=True))
    for run in shown:
        since, until = (-math.inf, math.inf) if run.is_mission else next(spans)
        real = [stop for stop in recording.stops if since <= stop.time < until]
        others = [
            stop
            for stop in foreseen
            if since <= stop.time < until and all(abs(stop.time - s.time) > SAME_STOP for s in real)
        ]
        runs.append(
            replace(
                run,
                stops=tuple(real),
                stops_recorded=recording.stops_recorded,
                stop_lengths=tuple(lengths[stop] for stop in real),
                foreseen_stops=tuple(others),
                lacks=lacks_in_words(replay.lacks),
            )
        )
    return runs


def _stops(stops: Sequence[Stop]) -> list[dict[str, Any]]:
    return [{"time_s": time, "reason": reason} for time, reason in stops]


def sections(found: dict[str, Any]) -> list[Section]:
    """The `findings` in words."""
    return [
        Section("The recording", rows=list(_recording(found))),
        _policy(found["policy"]),
        _fit(found["fit"]),
    ]


def _recording(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    odometry, commands, plans = found["odometry"], found["commands"], found["plans"]
    yield "Driven", f"{odometry['distance_m']:.2f} m in {odometry['duration_s']:.1f} s"
    if found["lacks"]:
        yield "It lacks", lacks_in_words(found["lacks"])
    yield "Odometry", _stream(odometry)
    if odometry["time_jumps"] or odometry["pose_jumps"]:
        yield (
            "Jumps",
            f"{odometry['time_jumps']} of the clock, {odometry['pose_jumps']} of the pose",
        )
    yield "Measured peaks", _peaks(odometry)
    yield "Over a speed limit", f"{odometry['time_over_speed_limit_s']:.1f} s"
    yield "Commands", _stream(commands) if commands else "none"
    if commands:
        yield "Commanded peaks", _peaks(commands)
        breaches = [f"{count} past {name}" for name, count in commands["breaches"].items() if count]
        yield "Breaches", ", ".join(breaches) or "none"
    if plans:
        yield "Plans", f"{plans['topic']}: {plans['messages']:,} received"
    if visits := found["visits"]:
        counts = Counter(visit["status"] for visit in visits)
        yield "Visits", ", ".join(f"{count} {status}" for status, count in counts.items())
        for visit in [visit for visit in visits if visit["reason"]][:STOPS_LISTED]:
            yield f"Visit at {visit['time_s']:.1f} s", "{name}: {status}, {reason}".format(**visit)
    stops = found["recorded_stops"]
    yield "Stops", "not recorded" if stops is None else str(len(stops))
    for stop in (stops or [])[:STOPS_LISTED]:
        yield f"Stopped at {stop['time_s']:.1f} s", stop["reason"]
    if len(stops or []) > STOPS_LISTED:
        yield "Later stops", "--report and --json list them all"
    yield from (("Note", note) for note in found["notes"])


def _stream(figures: dict[str, Any]) -> str:
    text = f"{figures['topic']}: {figures['messages']:,} messages"
    if figures["rate_hz"] is None:
        return text
    return (
        f"{text} at {figures['rate_hz']:.1f} Hz, {figures['gaps']} gaps, "
        f"at most {figures['longest_gap_s']:.2f} s apart"
    )


def _peaks(figures: dict[str, Any]) -> str:
    return (
        "{max_linear_velocity_m_s:.2f} m/s, {max_angular_velocity_rad_s:.2f} rad/s; over {0:g} s, "
        "{max_linear_acceleration_m_s2:.2f} m/s², {max_angular_acceleration_rad_s2:.2f} rad/s²"
    ).format(WINDOW, **figures)


def _policy(policy: dict[str, Any] | None) -> Section:
    heading = "The policy against the recording"
    if policy is None:
        return Section(heading, "This needs a policy that fits the robot, and a plan: see --plan.")
    rows = [("Agreement", "no commands to compare with")]
    if policy["ticks_compared"]:
        rows = [
            ("Agreement", f"{policy['agreement']:.1%} within {AGREEING} m/s and {AGREEING} rad/s"),
            ("Identical", f"{policy['identical']:.1%} of {policy['ticks_compared']:,} commands"),
            (
                "RMS difference",
                f"{policy['linear_rms_m_s']:.3f} m/s, {policy['angular_rms_rad_s']:.3f} rad/s",
            ),
        ]
    if policy["coverage"] is not None:
        rows.append(("Covered by samples", f"{policy['coverage']:.1%} of its decisions"))
    laser = f"with {policy['scan_topic']}" if policy["scan_topic"] else "without the laser check"
    rows.append(("The guard would stop", f"{policy['guard_stops']} times, {laser}"))
    return Section(heading, OPEN_LOOP, rows)


def _fit(fit: dict[str, Any]) -> Section:
    if fit["base"] is None:
        return Section("The base", f"Not fitted: {fit['remark']}")
    rows = [
        (name, f"{fit['base'][name]:.3f} ± {error:.3f}" + (" s" if "gain" not in name else ""))
        for name, error in fit["standard_errors"].items()
    ]
    rows.append(("noise", f"{fit['base']['noise']:.3f}"))
    text = f"The built-in base explains {fit['explained']:.1%} of the variance of the speeds"
    return Section("The base", text + (f"; {fit['remark']}." if fit["remark"] else "."), rows)
