"""Where the planner node keeps its journal."""

import os
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.missions.journal import Journal
from kernel_sarsa_nav.nodes.process import ConfiguredNode


def open_journal(node: ConfiguredNode, named: str) -> Journal | None:
    """The one that the `journal` parameter means. By default only a real robot has one."""
    if named.lower() == "none" or not (named or node.robot.simulator == "none"):
        return None
    home, log = Path(os.getenv("ROS_HOME") or "~/.ros"), node.get_logger()
    usual = home / "journal" / node.get_namespace().strip("/") / f"{node.robot.name}.jsonl"
    try:
        journal = Journal(named or usual, warn=lambda text: log.error(text))
    except InputError as error:
        raise InputError(f"{error}; set journal to another file, or to none") from error
    log.info(f"The journal is kept in {journal.path}")
    return journal
