"""ksnav train"""

import argparse
from functools import partial
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, progress_bar
from kernel_sarsa_nav.cli.policy import summary
from kernel_sarsa_nav.cli.user_code import NamedFunction
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping, spare_name
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.learning.learner import DivergenceError
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.task.presets import PRESETS
from kernel_sarsa_nav.training.loop import train_on_robot
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE", help="the policy file to write")
    add("--seed", type=count, metavar="N", help="default: 0, or that of the resumed training")
    add("--steps", type=count, metavar="N", help="the whole budget, in ticks")
    add("--robot", metavar="R", help="a bundled robot or a robot's file (default: builtin)")
    add("--env", metavar="GYM_ID", help="train on a Gymnasium environment instead")
    add("--preset", type=str.lower, metavar="P", help=", ".join(PRESETS))
    add("--settings", type=Path, metavar="FILE", help="YAML of settings to change")
    for role in ("reward", "kernel"):
        add(
            f"--{role}",
            type=partial(NamedFunction.parse, default=role),
            metavar="FILE[:NAME]",
            help=f"a Python file with your own function `{role}`, or NAME; the file is run",
        )
    add("--resume", type=Path, metavar="FILE", help="finish a training, or add a stage to it")
    add_json_flag(parser)


def count(text: str) -> int:
    """A whole number of 0 or more, for argparse."""
    if int(text) < 0:
        raise argparse.ArgumentTypeError("must be 0 or more")
    return int(text)


def run(args: argparse.Namespace) -> int:
    """Train, and write the policy. Returns the exit status."""
    if args.resume and args.preset:
        raise InputError("a resumed policy keeps its preset; drop --preset or --resume")
    if args.env and args.robot:
        raise InputError("--env trains without a robot; drop --env or --robot")
    if args.resume and args.kernel:
        raise InputError("a resumed policy keeps its kernel; drop --kernel or --resume")
    resumed = Policy.load(args.resume) if args.resume else None
    on_gymnasium = args.env or (resumed and resumed.task.kind != "navigation")
    if on_gymnasium and (args.reward or args.kernel):
        raise InputError("--reward and --kernel are for driving; drop them for a Gymnasium task")
    out, args.out = args.out, _checkpoint_file(args)
    try:
        if on_gymnasium:
            from kernel_sarsa_nav.cli.train_env import train_environment

            policy = train_environment(args)
        else:
            policy = _train_driving(args, resumed)
    except DivergenceError:
        if resumed and _is_resumed(args.out, args):
            resumed.save(args.out)  # the checkpoints on the way to diverging are of no use
        raise
    if args.out != out:
        policy.save(out)
        args.out.unlink()
    note(f"Wrote {out}: {len(policy.expansion.samples)} stored samples")
    if args.json:
        print_json(summary(policy))
    return 0


def _is_resumed(path: Path, args: argparse.Namespace) -> bool:
    path = path.expanduser()
    return bool(args.resume) and path.exists() and path.samefile(args.resume.expanduser())


def _checkpoint_file(args: argparse.Namespace) -> Path:
    """--out, unless that would spoil an earlier file before this training has succeeded."""
    out: Path = args.out.expanduser()
    code = [function.file for function in (args.reward, args.kernel) if function]
    check_destinations([out], [args.settings, args.robot, *code])
    if not out.is_file() or out.stat().st_size == 0 or _is_resumed(out, args):
        return args.out
    return spare_name(out, "partial")


def _train_driving(args: argparse.Namespace, resumed: Policy | None) -> Policy:
    changes = read_yaml_mapping(args.settings) if args.settings else {}
    wanted = resumed.training.get("preset") if resumed else args.preset
    preset = str(changes.pop("preset", wanted or "default")).lower()
    if wanted and preset != wanted:
        raise InputError(f"{args.settings} is for the preset {preset!r}, and not for {wanted!r}")
    reward, kernel = (named and named.load() for named in (args.reward, args.kernel))
    if resumed is None:
        robot = load_robot(args.robot or "builtin")
        seed, slowness = args.seed or 0, robot.base.slowness
        agent = SarsaAgent.new(
            robot.limits, preset, seed, args.steps, changes, slowness, reward, kernel
        )
        if (speed := agent.task.top[0]) < robot.limits.max_linear_velocity:
            note(f"The policy will keep to {speed:g} m/s, so that it can stop within its lookahead")
    else:
        earlier = resumed.training.get("robot", {}).get("name", "builtin")
        if args.robot is None and earlier != "builtin":
            raise InputError(f"{args.resume} was trained on {earlier}; name a robot with --robot")
        robot = load_robot(args.robot or "builtin")
        resumed.check_fits(robot.limits)
        agent = SarsaAgent.resume(resumed, args.seed, args.steps, changes, reward)
    with progress_bar("Training", agent.schedule.steps) as progress:
        try:
            return train_on_robot(agent, robot, args.out, progress)
        except KeyboardInterrupt:
            note(f"Saved {args.out} at step {agent.steps}; go on with --resume {args.out}")
            raise
