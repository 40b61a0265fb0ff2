"""ksnav plan: show how a plan file is read."""

import argparse
import math
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write
from kernel_sarsa_nav.formats.plans import READERS, PlanFile, read_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's flags."""
    parser.add_argument("file", type=Path, help="CSV, TSV, text, YAML, or a bag")
    parser.add_argument("--odom-topic", metavar="TOPIC", help="which odometry of a bag to repeat")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also save it as plain CSV")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Show how the file is read, and perhaps save it as plain CSV. Returns the exit status."""
    check_destinations([args.out], [args.file])
    if args.out and args.out.suffix.lower() in READERS:
        raise InputError(f"--out writes CSV; name it {args.out.with_suffix('.csv')}")
    plan = read_plan(args.file, args.odom_topic)
    if args.out:
        _save(args.out, plan)
        note(f"Wrote {args.out}")
    start, end = plan.poses[[0, -1], :2].tolist()
    yaw = float(plan.poses[-1, 2]) if plan.poses.shape[1] == 3 else None
    if args.json:
        print_json(
            {
                "poses": len(plan.poses),
                "length_m": plan.length,
                "start": start,
                "end": end,
                "final_yaw_rad": yaw,
                "frame": plan.frame or None,
                "read_as": plan.form,
            }
        )
        return 0
    rows = [
        ("Read as", plan.form),
        ("Poses", len(plan.poses)),
        ("Length", f"{plan.length:.2f} m"),
        ("Start", f"{start[0]:.3f}, {start[1]:.3f}"),
        ("End", f"{end[0]:.3f}, {end[1]:.3f}"),
        ("Final yaw", "none" if yaw is None else f"{yaw:.3f} rad ({math.degrees(yaw):.0f}°)"),
        ("Frame", plan.frame or "not named: the odometry frame, or the map's for the planner"),
    ]
    print_table(("", ""), rows)
    return 0


def _save(path: Path, plan: PlanFile) -> None:
    lines = [f"# frame: {plan.frame}"] if plan.frame else []
    lines.append(",".join(("x", "y", "yaw_rad")[: plan.poses.shape[1]]))
    lines += [",".join(map(repr, pose)) for pose in plan.poses.tolist()]
    with atomic_write(path) as stream:
        stream.write("\n".join([*lines, ""]).encode())
