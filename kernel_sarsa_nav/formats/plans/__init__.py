"""Plans as people have them: tables, YAML, and the odometry of a recording."""

import re
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_text, yaml_documents
from kernel_sarsa_nav.formats.plans.documents import plan_of_documents
from kernel_sarsa_nav.formats.plans.plan_file import PlanFile
from kernel_sarsa_nav.formats.plans.table import plan_of_table

__all__ = ["YAML_SUFFIXES", "PlanFile", "read_plan"]

MAX_BYTES = 20_000_000  # about 70,000 poses as `ros2 topic echo` prints them
BAG_SUFFIXES = (".bag", ".active", ".db3", ".mcap", ".zstd")
YAML_SUFFIXES = (".yaml", ".yml", ".json")
# `ros2 topic echo /plan > plan.txt` is YAML too.
ECHOED = re.compile(r"^(header|poses|waypoints):\s*$", re.MULTILINE)


def read_plan(path: str | Path, odom_topic: str | None = None) -> PlanFile:
    """The plan in a file, or an InputError that names the cause. `odom_topic` is for bags."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in BAG_SUFFIXES or path.name == "metadata.yaml":
        # The nodes read plans too, and must not need rosbags for that.
        from kernel_sarsa_nav.formats.plans.taught import plan_of_bag

        return plan_of_bag(path, odom_topic)
    if suffix in (".xls", ".xlsx", ".ods"):
        raise InputError(f"{path} is a workbook; save the sheet as CSV")
    text = read_text(path, MAX_BYTES)
    documents = (
        yaml_documents(text, path) if suffix in YAML_SUFFIXES or ECHOED.search(text) else None
    )
    try:
        return plan_of_table(text) if documents is None else plan_of_documents(documents)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
