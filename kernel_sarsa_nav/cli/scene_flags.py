"""The flags that say where a simulated robot drives."""

import argparse
import math
from pathlib import Path

from kernel_sarsa_nav.cli.output import note
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.conditions import Conditions
from kernel_sarsa_nav.formats.maps import read_map


def add_scene_flags(parser: argparse.ArgumentParser) -> None:
    """Add --map, the masks, --world, --start, and the flags of `SceneSettings`."""
    group = parser.add_argument_group("surroundings", "among any of them, the laser guard is on")
    add = group.add_argument
    add("--map", type=Path, metavar="FILE", help="a map_server YAML file; its walls are solid")
    add("--keepout", type=Path, metavar="FILE", help="a keep-out mask, for the planner")
    add("--speed-mask", type=Path, metavar="FILE", help="a speed mask, for the planner")
    add("--world", help="for Gazebo: floor, corridor or an SDF file")
    add("--start", type=float, nargs="+", metavar="N", help="the robot's x, y and perhaps yaw")
    add("--boxes", type=int, default=0, metavar="N", help="boxes of 0.5 m, put on the way")
    add("--box-lifetime", type=float, default=0.0, metavar="S", help="then each moves elsewhere")
    for thing in ("box", "table"):
        add(
            f"--{thing}-at",
            type=float,
            nargs=2,
            action="extend",
            default=[],
            metavar=("X", "Y"),
            help=f"a {thing} at this place; may be repeated",
        )
    for things in ("tables", "pallets", "overhangs", "stairwells"):
        add(f"--{things}", type=int, default=0, metavar="N", help="which one level laser misses")
    add("--people", type=int, default=0, metavar="N", help="people who walk to and fro on the way")
    add(
        "--localiser-error",
        type=float,
        nargs="?",
        const=1.0,
        default=0.0,
        metavar="SCALE",
        help="the pose is off by 2 cm and 1° times SCALE (1 if left out), redrawn each second",
    )


def conditions_of(args: argparse.Namespace, robot: Robot) -> Conditions:
    """What the flags of `ksnav evaluate` ask for. InputError if they do not go together."""
    if args.localise and (not args.mission or not args.map or args.localiser_error):
        raise InputError("--localise needs --mission and --map, and no --localiser-error")
    if (args.keepout or args.speed_mask) and not (args.mission or args.avoid):
        raise InputError("only the planner reads the masks; add --mission or --avoid")
    for name, sensor in robot.sensors.items():
        if not sensor.pose:
            note(f"Sensor {name!r} is not simulated, as the robot file gives it no pose.")
    return Conditions(
        robot,
        args.map and read_map(args.map),
        scene_settings(args),
        args.world,
        start_of(args),
        args.avoid,
        args.seed,
        localise=args.localise,
        keepout=args.keepout and read_map(args.keepout),
        speed_mask=args.speed_mask and read_map(args.speed_mask),
    )


def scene_settings(args: argparse.Namespace) -> SceneSettings:
    """The checked values of the flags."""
    return SceneSettings(**{name: getattr(args, name) for name in SceneSettings.declarations()})


def start_of(args: argparse.Namespace) -> Pose | None:
    """The pose that --start gives, if any."""
    if args.start is None:
        return None
    if len(args.start) not in (2, 3) or not all(map(math.isfinite, args.start)):
        raise InputError("--start takes a finite x and y, and perhaps a yaw")
    return Pose(*args.start)
