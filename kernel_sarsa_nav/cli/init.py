"""`ksnav init`: write a robot file from Nav2's parameters."""

import argparse
import os
import shlex
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write, spare_name
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import bundled_robots, parse_robot
from kernel_sarsa_nav.formats.nav2_params import read_nav2_params
from kernel_sarsa_nav.task.policy import Policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    add = parser.add_argument
    add("--from-nav2", type=Path, required=True, metavar="FILE", help="such as nav2_params.yaml")
    add("--out", type=Path, required=True, metavar="ROBOT", help="the new robot file")
    add("--namespace", metavar="NAME", help="chooses a robot, if the file has several")


def run(args: argparse.Namespace) -> int:
    """Write the file, and say what to check, what was not used, and what to do next."""
    out = args.out.expanduser()
    if os.path.lexists(out):
        raise InputError(f"{out} exists, and is left as it is; give another name")
    imported = read_nav2_params(args.from_nav2, args.namespace)
    name = f"./{out}" if str(out) in bundled_robots() else str(out)
    policy = out.with_name(f"{out.stem}_policy.npz")
    policy = spare_name(policy, "new") if policy.exists() else policy
    train = shlex.join(["ksnav", "train", "--robot", name, "--out", str(policy)])
    needs_own, advice = _policy_advice(imported.limits, policy.name)

    text = imported.text(policy.name if needs_own else None, advice)
    parse_robot(text, out)  # refuses what no command would load
    with atomic_write(out) as stream:
        stream.write(text.encode())

    print(f"Wrote {out}")
    for heading, sentences in (("To check", imported.to_check), ("Not used", imported.unused)):
        print(f"\n{heading}:", *sentences, sep="\n  ")
    print(f"\n{advice}\n  {train}")
    print(f"Rehearse it:\n  {shlex.join(['ksnav', 'evaluate', '--robot', name])}")
    return 0


def _policy_advice(limits: Limits, policy: str) -> tuple[bool, str]:
    """Whether the limits need a policy of their own, and the sentences that say so."""
    shipped = Policy.load()
    try:
        shipped.check_fits(limits)
    except InputError:
        return True, (
            "These limits are lower than the shipped policy's, so the robot needs its own. "
            "`ksnav train` makes it in some seconds."
        )
    speed = shipped.navigation_task().limits.max_linear_velocity
    return False, (
        f"The shipped policy fits these limits, and drives at up to {speed:g} m/s. For one that "
        f"uses them in full, run `ksnav train` and add the line `policy: {policy}`."
    )
