"""ksnav improve: learn the base from a recording, and practise in that model."""

import argparse
from dataclasses import replace
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.replay.analysis import Asked
from kernel_sarsa_nav.evaluation.replay.experience import recorded_experience
from kernel_sarsa_nav.improvement.improve import improve
from kernel_sarsa_nav.task.policy import Policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's flags."""
    parser.add_argument("bag", type=Path, help="a minute or more of driving, by any controller")
    parser.add_argument("--robot", default="builtin", help="a bundled robot's name, or a file")
    parser.add_argument("--policy", type=Path, metavar="FILE", help="default: the robot's own")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", required=True, help="the policy, improved if it can be"
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="draw what was learned")
    for role in ("odom", "command", "plan"):
        parser.add_argument(f"--{role}-topic", metavar="TOPIC", help="default: found by its type")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Returns the exit status, which is 0 whether or not the result was kept."""
    robot = load_robot(args.robot)
    source = args.policy or robot.policy
    check_destinations((args.out, args.report), (args.bag, source, args.robot))
    policy = Policy.load(source)
    policy.check_fits(robot.limits)
    asked = Asked(args.odom_topic, args.command_topic, args.plan_topic)
    experience, recorded = recorded_experience(args.bag, robot, policy, asked)
    note(f"Learned the base from {experience.seconds:.0f} s of sound driving")
    found = improve(policy, experience)
    if found.kept:
        policy = replace(policy, correction=found.correction)
    policy.save(args.out)
    if args.json:
        before, after = (each and each._asdict() for each in (found.before, found.after))
        print_json({"kept": found.kept, "reason": found.reason, "before": before, "after": after})
    else:
        print(found)
    note(f"Wrote {args.out}" + ("" if found.kept else ", which drives as the policy did before"))
    if args.report:
        from kernel_sarsa_nav.evaluation.report import write_report  # Matplotlib is slow to load

        title = f"Learned from {args.bag.resolve().name}"
        learned = experience, found
        write_report(args.report, recorded.runs, title=title, limits=robot.limits, learned=learned)
        note(f"Wrote {args.report}")
    return 0
