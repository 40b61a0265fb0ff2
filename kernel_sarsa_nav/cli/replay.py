"""ksnav replay: score a recording, or tell what a journal holds."""

import argparse
from pathlib import Path

from kernel_sarsa_nav.cli.journal import HOURS, replay_journal
from kernel_sarsa_nav.cli.output import add_json_flag
from kernel_sarsa_nav.cli.verdict import add_threshold_flags, threshold
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.missions.journal import is_journal

FOR_A_JOURNAL = ("bag", "hours", "json", "csv", "require_arrival")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's flags."""
    parser.add_argument(
        "bag", type=Path, help="a ROS 2 bag folder, a .bag, .db3 or .mcap file, or a journal"
    )
    parser.add_argument(
        "--hours", type=threshold, metavar="N", help=f"a journal's last hours; default: {HOURS:g}"
    )
    parser.add_argument("--robot", default="builtin", help="its limits and guard: a name or a file")
    parser.add_argument("--policy", type=Path, metavar="FILE", help="default: the shipped policy")
    parser.add_argument("--plan", type=Path, metavar="FILE", help="in place of any in the bag")
    parser.add_argument(
        "--plan-frame", metavar="FRAME", help="default: the file's, else odometry's"
    )
    parser.add_argument(
        "--closed-loop",
        action="store_true",
        help="drive each route again on the fitted base, beside pure pursuit",
    )
    topics = parser.add_argument_group("topics", "found by type unless named; `none` ignores one")
    for role in ("odom", "command", "plan", "scan"):
        topics.add_argument(f"--{role}-topic", metavar="TOPIC")
    output = parser.add_argument_group("output")
    output.add_argument("--report", type=Path, metavar="FILE", help="write an HTML report")
    output.add_argument(
        "--map",
        type=Path,
        metavar="FILE",
        help="a map for the report, whose walls are solid in --closed-loop",
    )
    output.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each run")
    output.add_argument("--fit", type=Path, metavar="FILE", help="write the fitted robot's file")
    add_json_flag(parser)
    add_threshold_flags(parser, replay=True)


def run(args: argparse.Namespace) -> int:
    """Returns the exit status: 1 if a recorded run misses a threshold."""
    if is_journal(args.bag.expanduser()):
        _check_journal_flags(args)
        return replay_journal(args)
    if args.hours is not None:
        raise InputError("--hours is for a journal, and a recording is scored whole")
    from kernel_sarsa_nav.cli.recording import replay_recording  # a journal needs no rosbags

    return replay_recording(args)


def _check_journal_flags(args: argparse.Namespace) -> None:
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    defaults = vars(parser.parse_args(["journal"]))
    if any(getattr(args, key) != defaults[key] for key in defaults.keys() - set(FOR_A_JOURNAL)):
        raise InputError(
            "a journal takes only --hours, --json, --csv and --require-arrival; "
            "the other flags need a recording, as from record:="
        )
