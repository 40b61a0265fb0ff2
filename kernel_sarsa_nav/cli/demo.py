"""`ksnav demo`: learn from nothing, patrol an office through the ROS nodes, write a report."""

import argparse
import signal
import time
from dataclasses import replace
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table, progress_bar
from kernel_sarsa_nav.cli.visits import print_visits, stops_in_words, visit_rows, visits_in_words
from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.records import Status
from kernel_sarsa_nav.core.resources import OFFICE_MAP, OFFICE_PATROL
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.report import write_report
from kernel_sarsa_nav.evaluation.tally import with_places
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import require_ros
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

WITH_TILT = {"builtin": "builtin_tilt", "gazebo": "gazebo"}  # each robot, with its tilting laser
BOX = (3.0, 0.1)  # m; in the hall, on the way to the kitchen, and not on the map
TABLE = (7.7, 0.55)  # m; in the hall too, on the way to the lab
PATROL_LENGTH = 27.0  # m, about, for the progress bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    add = parser.add_argument
    add(
        "--robot",
        type=str.lower,
        choices=list(WITH_TILT),
        default="builtin",
        help="the base to drive",
    )
    add("--plan", type=Path, help="follow this plan on open floor, in place of the patrol")
    add("--out", type=Path, help="folder for the policy and the report (default: demo/DATE-TIME)")
    add("--seed", type=int, default=0, help="of the training and the simulation")
    add("--steps", type=int, help="training steps (default: as ksnav train)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Train, drive and report. Raises `KsnavError` if the robot does not arrive."""
    require_ros()
    from kernel_sarsa_nav.nodes.bringup.session import drive_through_nodes

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no node is left behind
    folder = (args.out or Path("demo") / time.strftime("%Y%m%d-%H%M%S")).expanduser().absolute()
    policy_file, report = folder / "policy.npz", folder / "report.html"
    check_destinations([policy_file, report], [args.plan])
    if policy_file.exists():
        raise InputError(f"{policy_file} exists already; give another --out")
    robot = load_robot(args.robot)
    arguments = LaunchArguments(robot=args.robot, policy=str(policy_file), seed=args.seed)
    if args.plan:  # the robot is put on the plan, whatever frame the file names
        arguments = replace(arguments, plan=str(args.plan), plan_frame="map")
        task, length = f"Driving {args.plan.name}", read_plan(args.plan).length
    else:
        arguments = replace(arguments, map=str(OFFICE_MAP), mission=str(OFFICE_PATROL), box_at=BOX)
        arguments = replace(arguments, robot=WITH_TILT[args.robot], table_at=TABLE, localise=True)
        task, length = "Patrolling the office", PATROL_LENGTH
    open_base(robot).close()  # a missing Gazebo is reported before the training, not after

    agent = SarsaAgent.new(robot.limits, seed=args.seed, steps=args.steps)
    with progress_bar("Learning from nothing, built-in base", agent.schedule.steps) as progress:
        policy = train(agent, BuiltinBase(robot.base, args.seed), policy_file, progress, robot)
    note(f"Starting the ROS 2 nodes ({args.robot})")
    centimetres = max(round(100 * length), 1)
    with progress_bar(task, centimetres) as progress:
        driven = drive_through_nodes(arguments, lambda metres: progress(round(100 * metres)))
        if driven.status == Status.ARRIVED:
            progress(centimetres)
    if not args.plan:
        driven = with_places(driven, read_mission(OFFICE_PATROL))
    title = "Learned from nothing, driven through ROS 2"
    write_report(report, [driven], policy, None if args.plan else OFFICE_MAP, title=title)

    result = score(driven, robot.limits)
    if args.json:
        files = {"policy": str(policy_file), "report": str(report)}
        patrol = {"contacts": driven.contacts, "visits": visit_rows(driven.visits)}
        print_json({"status": driven.status, **result._asdict(), **patrol, **files})
    else:
        if driven.is_mission:
            print_visits(driven.visits)
            print(f"\n{visits_in_words(driven)}.\n")
        rows = [
            ("Status", driven.status),
            ("Driven", f"{result.distance_m:.1f} m in {result.time_s:.1f} s"),
            ("Cross-track error", f"{100 * (result.cross_track_rms_m or 0):.1f} cm RMS"),
            ("Contacts", driven.contacts),
            ("Stops", stops_in_words(driven)),
            ("Stored samples", agent.learner.size),
        ]
        print_table(("", ""), rows)
        print(f"Policy: {policy_file}\nReport: {report}")
    if driven.status != Status.ARRIVED:
        why = driven.stops[-1].reason if driven.stops else "it ran out of time"
        raise KsnavError(f"the robot did not arrive: {why}; train for more --steps")
    return 0
