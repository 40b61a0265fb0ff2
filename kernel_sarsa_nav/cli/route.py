"""ksnav route: find a route on a map, without driving it."""

import argparse
import math
from pathlib import Path

import numpy as np

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.plans import READERS
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.places import Destination, check_place
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.planning.route_finder import find_way
from kernel_sarsa_nav.planning.static_layer import StaticLayer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("map", type=Path, help="a map_server YAML file")
    for end in ("start", "goal"):
        parser.add_argument(
            f"--{end}", type=float, nargs=2, metavar=("X", "Y"), required=True, help="in m"
        )
    parser.add_argument("--robot", default="builtin", help="a bundled robot, or a robot's file")
    parser.add_argument("--keepout", type=Path, metavar="FILE", help="a keep-out mask")
    parser.add_argument("--speed-mask", type=Path, metavar="FILE", help="a speed mask")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the route as a CSV plan")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Print the route's length and its least clearance. Raises `InputError` if there is none."""
    files = [args.map, args.keepout, args.speed_mask]
    check_destinations([args.out], [*filter(None, files), Path(args.robot)])
    if args.out and args.out.suffix.lower() in READERS:
        raise InputError(f"--out writes CSV; name it {args.out.with_suffix('.csv')}")
    static = StaticLayer(*(file and read_map(file) for file in files))
    costmap = Costmap(load_robot(args.robot).guard, static)
    check_place(costmap, Destination(*args.start), "the start")
    x, y = args.start
    poses = find_way(costmap, Pose(x, y, math.nan), Destination(*args.goal)).poses
    if args.out:
        with atomic_write(args.out) as stream:
            header = "# frame: map\nx,y"
            np.savetxt(stream, poses[:, :2], "%.4f", ",", header=header, comments="")
        note(f"Wrote {args.out}")
    length, clearance = float(arc_lengths(poses)[-1]), costmap.least_distance(poses)
    if args.json:
        print_json({"length_m": length, "clearance_m": clearance, "poses": len(poses)})
    else:
        rows = [("Length", f"{length:.2f} m"), ("Clearance", f"{clearance:.2f} m")]
        print_table(("", ""), [*rows, ("Poses", len(poses))])
    return 0
