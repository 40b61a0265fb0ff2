"""`ksnav evaluate`: drive plans in simulation with a policy and with pure pursuit."""

import argparse
from contextlib import closing
from itertools import chain
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table, progress_bar
from kernel_sarsa_nav.cli.verdict import add_threshold_flags, check_thresholds, write_csv
from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation import comparison, routes
from kernel_sarsa_nav.evaluation.baselines import BASELINES, PursuitSettings
from kernel_sarsa_nav.evaluation.comparison import BASELINE, LEARNED, Row
from kernel_sarsa_nav.evaluation.drive import journey_length, start_pose
from kernel_sarsa_nav.evaluation.report import read_map, write_report
from kernel_sarsa_nav.formats.bags import check_new, write_bag
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.task.policy import Policy

PHYSICS_STEP = 0.002  # s; finer than training's, so that a policy cannot profit from its errors
MAX_GENERATED = 10_000
MAX_LENGTH = 50_000.0  # m of one plan: a day's driving


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--policy", metavar="FILE", help="default: the shipped policy")
    add("--robot", default="builtin", help="builtin (default), gazebo, another robot, or its file")
    add("--plan", action="append", metavar="FILE", help="may be repeated; default: bundled plans")
    add("--routes", type=int, default=0, metavar="N", help="generated office routes and curves")
    add("--goals", type=int, default=0, metavar="N", help="point goals, 0.5 to 2.5 m away")
    add("--world", help="for Gazebo: floor, corridor or an SDF file; contacts are counted")
    add("--seed", type=int, default=0, help="of the base's noise")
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
        default=[],
        choices=[name for name in BASELINES if name != BASELINE],
        help="also drive with Nav2's Dynamic Window Pure Pursuit; may be repeated",
    )
    add("--record", type=Path, metavar="DIR", help="write the policy's runs as a ROS 2 bag")
    add("--report", type=Path, metavar="FILE", help="write an HTML report")
    add("--map", type=Path, metavar="FILE", help="a map_server YAML file, drawn in the report")
    add("--csv", type=Path, metavar="FILE", help="write a row for each run")
    add_json_flag(parser)
    add_threshold_flags(parser)


def run(args: argparse.Namespace) -> int:
    robot, policy = load_robot(args.robot), Policy.load(args.policy)
    policy.check_fits(robot.limits)
    pursuit, plans = PursuitSettings(lookahead=args.pursuit_lookahead), _plans(args)
    _check_outputs(args)

    controllers = list(dict.fromkeys([LEARNED, BASELINE, *args.baseline]))
    runs: list[Run] = []
    with (
        closing(open_base(robot, args.seed, args.world, PHYSICS_STEP)) as base,
        progress_bar("Driving", len(controllers) * len(plans)) as progress,
    ):
        for finished in chain(
            comparison.policy_runs(policy, robot, base, plans),
            comparison.pursuit_runs(pursuit, robot, base, plans),
            *(comparison.baseline_runs(name, robot, base, plans) for name in controllers[2:]),
        ):
            runs.append(finished)
            progress(len(runs))
    runs = [run for first in range(len(plans)) for run in runs[first :: len(plans)]]

    rows = comparison.rows_of(runs, robot.limits)
    by_controller = {
        name: [row for row in rows if row["controller"] == name] for name in controllers
    }
    summary = {name: comparison.summarise(own) for name, own in by_controller.items()}
    try:
        if args.json:
            print_json({"robot": robot.name, "runs": rows, "summary": summary})
        else:
            _print_tables(rows, summary)
    finally:  # a closed pipe, as after `| head`, must not lose the files
        _write_outputs(args, runs, rows, policy, robot)
    return check_thresholds(args, by_controller[LEARNED])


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


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse before driving, which can take minutes in Gazebo."""
    if args.map is not None:
        if args.report is None:
            raise InputError("--map is drawn in the report; add --report FILE")
        read_map(args.map)
    if args.record is not None:
        check_new(args.record)
    inputs = (*(args.plan or ()), args.policy, args.map, args.robot, args.world)
    check_destinations((args.record, args.csv, args.report), inputs)


def _write_outputs(
    args: argparse.Namespace, runs: list[Run], rows: list[Row], policy: Policy, robot: Robot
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


def _print_tables(rows: list[Row], summary: dict[str, Row]) -> None:
    print_table(
        ("Plan", "Controller", "Status", "Time s", "RMS cm", "Worst cm", "Goal cm"),
        (
            (
                Path(row["plan"]).name,
                row["controller"],
                row["status"],
                f"{row['time_s']:.1f}",
                *_centimetres(row, "cross_track_rms_m", "cross_track_max_m", "goal_error_m"),
            )
            for row in rows
        ),
    )
    print()
    print_table(
        ("All plans", "Arrived", "Time s", "RMS cm", "Worst cm", "Steering rad/s²", "Contacts"),
        (
            (
                controller,
                f"{total['arrivals']}/{total['runs']}",
                f"{total['mean_time_s']:.2f}",
                *_centimetres(total, "mean_rms_m", "worst_m"),
                f"{total['mean_steering_change_rad_s2']:.2f}",
                total["contacts"],
            )
            for controller, total in summary.items()
        ),
    )
    for row in rows:
        if row["stops"]:
            note(f"Stopped on {row['plan']}: {row['stops']}")


def _centimetres(row: Row, *figures: str) -> list[str]:
    return [f"{100 * row[figure]:.1f}" for figure in figures]
