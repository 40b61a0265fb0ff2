"""`ksnav map`: write a page on which to put places and keep-out zones on a map."""

import argparse
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import note
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.map_editor import write_map_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("map", type=Path, help="a map_server YAML file")
    add("--out", type=Path, required=True, metavar="PAGE", help="the HTML file to write")
    add("--robot", default="builtin", help="a bundled robot, or a robot's file; default: a PR2")
    add("--mission", type=Path, metavar="FILE", help="a mission, or any plan file, to start from")
    add("--keepout", type=Path, metavar="FILE", help="a keep-out mask to start from")


def run(args: argparse.Namespace) -> int:
    """Write the page. Returns the exit status."""
    check_destinations([args.out], [args.map, args.robot, args.mission, args.keepout])
    if args.out.expanduser().is_file() and args.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out writes a web page, and would replace {args.out}; name it .html")
    write_map_page(args.out, args.map, load_robot(args.robot), args.mission, args.keepout)
    note(f"Wrote {args.out}; open it in a browser")
    return 0
