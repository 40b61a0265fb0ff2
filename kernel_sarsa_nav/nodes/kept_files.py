"""The files in which the nodes keep things from one start to the next."""

import os
from pathlib import Path
from typing import TypeVar

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.pose_file import PoseFile
from kernel_sarsa_nav.missions.journal import Journal
from kernel_sarsa_nav.nodes.process import ConfiguredNode

Kept = TypeVar("Kept", Journal, PoseFile)


def kept_file(node: ConfiguredNode, named: str, folder: str, suffix: str = ".json") -> Path | None:
    """The one that a parameter has `named`. By default only a real robot has one, in `folder`."""
    if named.lower() == "none" or not (named or node.robot.simulator == "none"):
        return None
    home = Path(os.getenv("ROS_HOME") or "~/.ros")
    usual = home / folder / node.get_namespace().strip("/") / f"{node.robot.name}{suffix}"
    return Path(named or usual).expanduser()


def open_journal(node: ConfiguredNode, named: str) -> Journal | None:
    """The one that the `journal` parameter means."""
    return _open(node, Journal, kept_file(node, named, "journal", ".jsonl"), "journal", "journal")


def open_pose_file(node: ConfiguredNode, named: str) -> PoseFile | None:
    """The one that the `pose_file` parameter means."""
    return _open(node, PoseFile, kept_file(node, named, "pose"), "pose", "pose_file")


def _open(
    node: ConfiguredNode, kind: type[Kept], path: Path | None, what: str, parameter: str
) -> Kept | None:
    if path is None:
        return None
    log = node.get_logger()
    try:
        file = kind(path, warn=lambda text: log.error(text))
    except InputError as error:
        raise InputError(f"{error}; set {parameter} to another file, or to none") from error
    log.info(f"The {what} is kept in {path.absolute()}")
    return file
