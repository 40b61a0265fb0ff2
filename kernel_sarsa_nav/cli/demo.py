"""ksnav demo"""

import argparse
import signal
import time
from pathlib import Path

from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table, progress_bar
from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.records import Status
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.report import write_report
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import require_ros
from kernel_sarsa_nav.nodes.bringup.wiring import LaunchArguments
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--robot", choices=("builtin", "gazebo"), default="builtin", help="the base to drive")
    add("--plan", type=Path, default=PLANS / "corners.csv", help="default: a bundled plan")
    add("--out", type=Path, help="folder for the policy and the report (default: demo/DATE-TIME)")
    add("--seed", type=int, default=0)
    add("--steps", type=int, help="training steps (default: as ksnav train)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    require_ros()
    from kernel_sarsa_nav.nodes.bringup.session import drive_through_nodes

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no node is left behind
    folder = (args.out or Path("demo") / time.strftime("%Y%m%d-%H%M%S")).absolute()
    policy_file, report = folder / "policy.npz", folder / "report.html"
    if policy_file.exists():
        raise InputError(f"{policy_file} exists already; give another --out")
    robot, plan = load_robot(args.robot), read_plan(args.plan)
    arguments = LaunchArguments(
        robot=args.robot,
        policy=str(policy_file),
        plan=str(args.plan),
        plan_frame="odom",  # the robot is put on the plan, whatever frame the file names
        seed=args.seed,
    )
    open_base(robot).close()  # a missing Gazebo is reported before the training, not after

    agent = SarsaAgent.new(robot.limits, seed=args.seed, steps=args.steps)
    with progress_bar("Learning from nothing, built-in base", agent.schedule.steps) as progress:
        policy = train(agent, BuiltinBase(robot.base, args.seed), policy_file, progress)
    note(f"Starting the learner, waypoint_follower and simulator nodes ({args.robot})")
    with progress_bar(f"Driving {args.plan.name}", max(round(100 * plan.length), 1)) as progress:
        driven = drive_through_nodes(arguments, lambda metres: progress(round(100 * metres)))
        if driven.status == Status.ARRIVED:
            progress(round(100 * plan.length))
    write_report(report, [driven], policy, title="Learned from nothing, driven through ROS 2")

    result = score(driven, robot.limits)
    if args.json:
        files = {"policy": str(policy_file), "report": str(report)}
        print_json({"status": driven.status, **result._asdict(), **files})
    else:
        rows = [
            ("Status", driven.status),
            ("Driven", f"{result.distance_m:.1f} m in {result.time_s:.1f} s"),
            ("Cross-track error", f"{100 * (result.cross_track_rms_m or 0):.1f} cm RMS"),
            ("Stored samples", agent.learner.size),
        ]
        print_table(("", ""), rows)
        print(f"Policy: {policy_file}\nReport: {report}")
    if driven.status != Status.ARRIVED:
        why = driven.stops[-1].reason if driven.stops else "it ran out of time"
        raise KsnavError(f"the robot did not arrive: {why}; train for more --steps")
    return 0
