"""`ksnav evaluate`: drive plans in simulation, beside the baselines, or run a mission."""

import argparse
import math
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, progress_bar
from kernel_sarsa_nav.cli.run_tables import print_mission, print_runs, run_name
from kernel_sarsa_nav.cli.scene_flags import add_scene_flags, conditions_of
from kernel_sarsa_nav.cli.verdict import add_threshold_flags, check_thresholds, write_csv
from kernel_sarsa_nav.cli.visits import visit_rows
from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation import comparison, routes
from kernel_sarsa_nav.evaluation.baselines import BASELINES, PurePursuit, PursuitSettings
from kernel_sarsa_nav.evaluation.comparison import BASELINE, LEARNED, Row
from kernel_sarsa_nav.evaluation.conditions import Conditions
from kernel_sarsa_nav.evaluation.drive import PathController, journey_length
from kernel_sarsa_nav.evaluation.report import write_report
from kernel_sarsa_nav.formats.bags import check_new, write_bag
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.missions.executor import MissionSettings
from kernel_sarsa_nav.simulation.scene import start_pose
from kernel_sarsa_nav.task.policy import Policy

ROBOTS_POLICY = "default"
MAX_GENERATED = 10_000
MAX_LENGTH = 50_000.0  # m of one plan: a day's driving
DETOUR = 1.5  # a mission's time over that along straight lines, as the progress bar guesses it
MAX_DURATION = 12 * 3600.0  # s of a mission, which is all held in memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    add = parser.add_argument
    add(
        "--policy",
        action="append",
        metavar="FILE",
        help=f"may be repeated, to compare; `{ROBOTS_POLICY}` is the one used without this flag",
    )
    add("--robot", default="builtin", help="builtin (default), gazebo, another robot, or its file")
    add("--plan", action="append", metavar="FILE", help="may be repeated; default: bundled plans")
    add("--routes", type=int, default=0, metavar="N", help="generated office routes and curves")
    add("--goals", type=int, default=0, metavar="N", help="point goals, 0.5 to 2.5 m away")
    add("--avoid", action="store_true", help="the policy may leave a plan for an obstacle")
    add("--seed", type=int, default=0, help="of the noise, and of where boxes and people are")
    add(
        "--pursuit-lookahead",
        type=float,
        default=PursuitSettings().lookahead,
        metavar="M",
        help="default: Nav2's %(default)s m",
    )
    add(
        "--baseline",
        action="append",
        type=str.lower,
        default=[],
        choices=[name for name in BASELINES if name != BASELINE],
        help="also drive with Nav2's Dynamic Window Pure Pursuit; may be repeated",
    )
    add("--record", type=Path, metavar="DIR", help="write the policy's runs as a ROS 2 bag")
    add("--report", type=Path, metavar="FILE", help="write an HTML report")
    add("--csv", type=Path, metavar="FILE", help="write a row for each run")
    add_json_flag(parser)
    add = parser.add_argument_group("missions", "in place of plans").add_argument
    add("--mission", type=Path, metavar="FILE", help="a mission file, or any plan file")
    add("--duration", type=float, metavar="S", help="end it after this much simulated time")
    add("--retries", type=int, metavar="N", help="at each place; default: the file's, else 2")
    add("--stop-on-failure", action="store_true", help="end it rather than skip a place")
    add("--localise", action="store_true", help="it finds itself on the map, from --start if given")
    add_scene_flags(parser)
    add_threshold_flags(parser)


def run(args: argparse.Namespace) -> int:
    """Drive, print the figures and write the files. Returns the exit status."""
    robot = load_robot(args.robot)
    policies = _policies(args, robot)
    if args.seed < 0:
        raise InputError("--seed must be 0 or more")
    conditions = conditions_of(args, robot)
    _check_outputs(args, robot)
    if args.mission:
        runs = [
            replace(_run_mission(args, conditions, policy), controller=name)
            for name, policy in policies.items()
        ]
    else:
        runs = _drive_plans(args, conditions, policies)

    rows = comparison.rows_of(runs, robot.limits)
    by_controller: dict[str, list[Row]] = {}
    for row in rows:
        by_controller.setdefault(row["controller"], []).append(row)
    summary = {name: comparison.summarise(own) for name, own in by_controller.items()}
    result: dict[str, object] = {"robot": robot.name, "runs": rows, "summary": summary}
    result["contacts"] = sum(summary[name]["contacts"] for name in policies)
    result["contacts_at_fault"] = sum(r.contacts_at_fault for r in runs if r.controller in policies)
    if args.mission:
        result["visits"] = [
            visit | {"controller": run.controller}
            for run in runs
            for visit in visit_rows(run.visits)
        ]
    try:
        if args.json:
            print_json(result)
        elif args.mission:
            for mission, row in zip(runs, rows, strict=True):
                print_mission(mission, row)
        else:
            print_runs(rows, summary)
    finally:  # a closed pipe, as after `| head`, must not lose the files
        _write_outputs(args, runs, rows, policies.get(LEARNED), robot)
    judged = [row | {"plan": run_name(row)} for row in rows if row["controller"] in policies]
    return check_thresholds(args, judged)


def _policies(args: argparse.Namespace, robot: Robot) -> dict[str, Policy]:
    """By the name that their runs get: `LEARNED` for a single one, or else as it was given."""
    files, policies = args.policy or [""], {}
    if len(files) > 1 and args.record is not None:
        raise InputError("a recording holds one policy's runs; drop --record, or give one --policy")
    for file in files:
        if file in policies:
            raise InputError(f"--policy {file} is given twice; keep one")
        own = not file or (file.lower() == ROBOTS_POLICY and not Path(file).is_file())
        if own and not robot.policy.exists():
            remedy = shlex.join(
                ["ksnav", "train", "--robot", args.robot, "--out", str(robot.policy)]
            )
            raise InputError(f"the robot's policy does not exist yet; train it with: {remedy}")
        policy = Policy.load(robot.policy if own else file)
        try:
            policy.check_fits(robot.limits)
        except InputError as error:
            raise InputError(f"{file}: {error}" if file else str(error)) from error
        policies[f"./{file}" if file in (LEARNED, *BASELINES) else file] = policy
    return policies if len(files) > 1 else {LEARNED: policy}


def _drive_plans(
    args: argparse.Namespace, conditions: Conditions, policies: dict[str, Policy]
) -> list[Run]:
    """The runs plan by plan, with the policies' first."""
    if args.duration is not None or args.retries is not None or args.stop_on_failure:
        raise InputError("--duration, --retries and --stop-on-failure are for a --mission")
    pursuit, plans = PursuitSettings(lookahead=args.pursuit_lookahead), _plans(args)
    limits = comparison.capped_limits(conditions.robot)
    baselines: dict[str, Callable[[], PathController]] = {
        BASELINE: partial(PurePursuit, limits, pursuit),
        **{name: partial(BASELINES[name], limits) for name in args.baseline},
    }
    runs: list[Run] = []
    with progress_bar("Driving", (len(policies) + len(baselines)) * len(plans)) as progress:
        # Each policy gets a new base, so that it meets the noise that it would meet alone.
        for number, (name, policy) in enumerate(policies.items(), 1):
            drivers: dict[str, Callable[[], PathController]] = {
                LEARNED: partial(conditions.navigator, policy),
                **(baselines if number == len(policies) else {}),
            }
            for run in conditions.plan_runs(drivers, plans):
                runs.append(replace(run, controller=name) if run.controller == LEARNED else run)
                progress(len(runs))
    return [run for first in range(len(plans)) for run in runs[first :: len(plans)]]


def _run_mission(args: argparse.Namespace, conditions: Conditions, policy: Policy) -> Run:
    if args.plan or args.routes or args.goals or args.baseline:
        raise InputError("--mission goes without --plan, --routes, --goals and --baseline")
    mission = read_mission(args.mission)
    flags = {"retries": args.retries, "stop_on_failure": args.stop_on_failure or None}
    given = {name: value for name, value in flags.items() if value is not None}
    mission = replace(mission, settings={**mission.settings, **given})
    settings = MissionSettings().updated(mission.settings)
    if args.duration is not None and not TICK <= args.duration <= MAX_DURATION:
        raise InputError(f"--duration must be from {TICK} to {MAX_DURATION:.0f} s")
    if args.duration is None and not mission.laps:
        note("The mission goes on for ever. This is one lap; --duration runs more.")
        mission = replace(mission, laps=1)
    lap = journey_length(np.array(mission.positions), Pose(*mission.positions[-1]))
    lap_time = lap / conditions.robot.limits.max_linear_velocity
    least = mission.laps * (lap_time + sum(place.wait + TICK for place in mission.waypoints))
    if args.duration is None and least > MAX_DURATION:
        raise InputError(
            f"{args.mission} takes over {MAX_DURATION / 3600:.0f} hours; check that it is in "
            "metres and seconds, or add --duration"
        )
    expected = math.ceil(args.duration or DETOUR * least)
    with progress_bar("Driving", expected) as progress:
        run = conditions.mission_run(
            policy,
            mission,
            str(args.mission),
            args.duration or MAX_DURATION,
            settings,
            lambda seconds: progress(min(round(seconds), expected - 1)),
        )
        progress(expected)
    return run


def _plans(args: argparse.Namespace) -> dict[str, Array]:
    if not (0 <= args.routes <= MAX_GENERATED and 0 <= args.goals <= MAX_GENERATED):
        raise InputError(f"--routes and --goals must be from 0 to {MAX_GENERATED}")
    plans = {file: read_plan(file).poses for file in args.plan or ()}
    for file, plan in plans.items():
        length = journey_length(plan, start_pose(plan))
        if length > MAX_LENGTH:
            raise InputError(
                f"{file} is a drive of {length / 1000:,.0f} km and the limit is "
                f"{MAX_LENGTH / 1000:.0f} km; check that it is in metres"
                + (" (a single point is driven to from the origin)" if len(plan) == 1 else "")
            )
    plans |= routes.mixed_routes(args.routes) | routes.point_goals(args.goals)
    return plans or {file.stem: read_plan(file).poses for file in sorted(PLANS.glob("*.csv"))}


def _check_outputs(args: argparse.Namespace, robot: Robot) -> None:
    """Refuse before driving, which can take minutes in Gazebo."""
    if args.record is not None:
        check_new(args.record)
    inputs = (
        *(args.plan or ()),
        *(args.policy or ()),
        *(args.map, args.keepout, args.speed_mask, args.mission, args.world),
        *(args.robot, robot.policy),
    )
    check_destinations((args.csv, args.report), inputs, args.record)


def _write_outputs(
    args: argparse.Namespace, runs: list[Run], rows: list[Row], policy: Policy | None, robot: Robot
) -> None:
    if args.record is not None:  # first: its folder must be new, and the others may go into it
        write_bag(args.record, [run for run in runs if run.controller == LEARNED], robot.interface)
    if args.csv is not None:
        write_csv(args.csv, rows)
    if args.report is not None:
        title = f"Evaluation on {robot.name}"
        write_report(args.report, runs, policy, args.map, title=title, limits=robot.limits)
    for written in filter(None, (args.csv, args.record, args.report)):
        note(f"Wrote {written}")
