"""ksnav replay of a recording: its runs, scored."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import note, print_json, print_table
from kernel_sarsa_nav.cli.verdict import check_thresholds, write_csv
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot, load_robot, robot_file_text, save_robot
from kernel_sarsa_nav.evaluation.replay.analysis import Asked, replay
from kernel_sarsa_nav.evaluation.replay.closed_loop import drive_again, fitted_robot
from kernel_sarsa_nav.evaluation.replay.summary import (
    STOPS_LISTED,
    findings,
    sections,
    with_all_stops,
)
from kernel_sarsa_nav.evaluation.section import Section
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.plans import PlanFile, read_plan
from kernel_sarsa_nav.task.policy import Policy

COLUMNS = {  # heading: figure, and its factor to the unit shown
    "Time s": ("time_s", 1),
    "Length m": ("distance_m", 1),
    "RMS cm": ("cross_track_rms_m", 100),
    "Worst cm": ("cross_track_max_m", 100),
    "Goal cm": ("goal_error_m", 100),
}


def replay_recording(args: argparse.Namespace) -> int:
    """Returns the exit status: 1 if a recorded run misses a threshold."""
    _check_outputs(args)
    grid = read_map(args.map) if args.map else None
    robot = load_robot(args.robot)
    if args.fit:  # now, as a file that is there may be one that cannot be updated
        robot_file_text(robot, args.fit.expanduser())
    policy, notes = _policy_for(robot, args.policy)
    plan = _plan(args.plan, args.plan_frame)
    asked = Asked(args.odom_topic, args.command_topic, args.plan_topic, args.scan_topic)
    result = replay(args.bag, robot, policy, plan, asked, grid is not None, watch=bool(args.report))
    result.notes.extend(notes)
    fitted = fitted_robot(robot, result.fit)
    driven = list(drive_again(result.runs, fitted, policy, grid)) if args.closed_loop else []

    found = findings(result, robot.limits, driven)
    parts = sections(found)
    if driven:
        base = "fitted base" if result.fit.response else f"base of the robot {robot.name}"
        text = f"In the runs below, each route is driven again on the simulated {base}"
        text += ", among the map's walls." if grid else "."
        parts.append(Section("Closed loop", text))
    if args.json:
        print_json(found)
    else:
        _print(found, parts)
    if args.csv:
        write_csv(args.csv, found["runs"] + found["closed_loop"])
    if args.report:
        from kernel_sarsa_nav.evaluation.report import write_report  # Matplotlib is slow to load

        title = f"Replay of {args.bag.resolve().name}"
        runs = with_all_stops(result) + driven
        write_report(args.report, runs, policy, grid or result.map, title, robot.limits, parts)
        note(f"Wrote {args.report}")
    if args.fit:
        if result.fit.response is None:
            raise InputError(f"{args.fit} was not written: {result.fit.remark}")
        save_robot(fitted, args.fit)
        note(f"Wrote {args.fit}; train for it with `ksnav train --robot {args.fit} --out FILE`")
    return check_thresholds(args, found["runs"])


def _check_outputs(args: argparse.Namespace) -> None:
    """Before the bag is read, which may take a while."""
    inputs = (args.bag, args.plan, args.policy, args.map, args.robot)
    check_destinations((args.report, args.csv, args.fit), inputs)
    if args.map and not (args.report or args.closed_loop):
        raise InputError("--map has no use without --report FILE or --closed-loop")


def _plan(path: Path | None, frame: str | None) -> PlanFile | None:
    plan = read_plan(path) if path else None
    if frame is None:
        return plan
    if plan is None:
        raise InputError("--plan-frame is for a plan file; add --plan FILE")
    return replace(plan, frame=frame)


def _policy_for(robot: Robot, path: Path | None) -> tuple[Policy | None, list[str]]:
    """A recording is worth scoring even on a robot that the shipped policy is not for."""
    try:
        policy = Policy.load(path or robot.policy)
        policy.check_fits(robot.limits)
    except InputError as error:
        if path is not None:
            raise
        return None, [f"the shipped policy is left out: {error}"]
    return policy, []


def _print(found: dict[str, Any], parts: Sequence[Section]) -> None:
    for heading, text, rows in parts:
        print(f"\n{heading.upper()}" + (f"\n{text}" if text else ""))
        if rows:
            print_table(("", ""), rows)
    print("\nRUNS")
    runs = found["runs"] + found["closed_loop"]
    print_table(("Run", "Controller", "Status", *COLUMNS), map(_cells, runs))
    stops = found["policy"]["stops"] if found["policy"] else []
    for stop in stops[:STOPS_LISTED]:
        print(f"At {stop['time_s']:.1f} s the guard would have stopped: {stop['reason']}")
    if len(stops) > STOPS_LISTED:
        print(f"--json lists the other {len(stops) - STOPS_LISTED} stops.")


def _cells(row: dict[str, Any]) -> list[str]:
    figures = ["–" if row[key] is None else f"{row[key] * by:.1f}" for key, by in COLUMNS.values()]
    status = row["status"] + (f", {row['contacts']} contacts" if row.get("contacts") else "")
    return [row["plan"], row["controller"], status, *figures]
