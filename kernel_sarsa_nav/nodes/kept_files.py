"""The files in which the nodes keep things from one start to the next."""

import os
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.pose_file import PoseFile
from kernel_sarsa_nav.missions.journal import Journal
from kernel_sarsa_nav.nodes.process import ConfiguredNode


def kept_file(node: ConfiguredNode, named: str, folder: str, suffix: str = ".json") -> Path | None:
    """The one that a parameter has `named`. By default only a real robot has one, in `folder`."""
    if named.lower() == "none" or not (named or node.robot.simulator == "none"):
        return None
    home = Path(os.getenv("ROS_HOME") or "~/.ros")
    usual = home / folder / node.get_namespace().strip("/") / f"{node.robot.name}{suffix}"
    return Path(named or usual).expanduser()


def open_journal(node: ConfiguredNode, named: str) -> Journal | None:
    """The one that the `journal` parameter means."""
    if (path := kept_file(node, named, "journal", ".jsonl")) is None:
        return None
    log = node.get_logger()
    try:
        journal = Journal(path, warn=lambda text: log.error(text))
    except InputError as error:
        raise InputError(f"{error}; set journal to another file, or to none") from error
    log.info(f"The journal is kept in {journal.path}")
    return journal


def open_pose_file(node: ConfiguredNode, named: str) -> PoseFile | None:
    """The one that the `pose_file` parameter means."""
    if (path := kept_file(node, named, "pose")) is None:
        return None
    log = node.get_logger()
    try:
        file = PoseFile(path, warn=lambda text: log.error(text))
    except InputError as error:
        raise InputError(f"{error}; set pose_file to another file, or to none") from error
    log.info(f"The pose is kept in {path}")
    return file
