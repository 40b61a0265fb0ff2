"""Plan files: tables, YAML and bags.

To add a format, write a function from a `Path` to a `PlanFile`, and list it in `READERS` under the
format's suffix. The function need only split the file into one `Entry` for each waypoint and call
`assemble`, which finds the columns, converts the units and checks the numbers. Every command and
node then takes the format, as a plan and as a mission.
"""

import re
from collections.abc import Callable
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_text
from kernel_sarsa_nav.formats.plans.documents import read_yaml
from kernel_sarsa_nav.formats.plans.plan_file import MAX_BYTES, PlanFile
from kernel_sarsa_nav.formats.plans.table import read_table

__all__ = ["READERS", "PlanFile", "read_plan"]

READERS: dict[str, Callable[[Path], PlanFile]] = {
    ".yaml": read_yaml,
    ".yml": read_yaml,
    ".json": read_yaml,
}
BAG_SUFFIXES = (".bag", ".active", ".db3", ".mcap", ".zstd")
ECHOED = re.compile(r"^(header|poses|waypoints):\s*$", re.MULTILINE)


def read_plan(path: str | Path, odom_topic: str | None = None) -> PlanFile:
    """The plan in a file. `odom_topic` chooses among the odometry topics of a bag.

    Raises:
        InputError: The file cannot be read, or could mean two things. It names the remedy.
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    try:
        if path.is_dir() or suffix in BAG_SUFFIXES or path.name == "metadata.yaml":
            from kernel_sarsa_nav.formats.plans.bag import read_bag  # only bags need rosbags

            return read_bag(path, odom_topic)
        if suffix in (".xls", ".xlsx", ".ods"):
            raise InputError("it is a workbook; save the sheet as CSV")
        return READERS.get(suffix, _read_other_text)(path)
    except InputError as error:
        if str(path) in str(error):
            raise
        raise InputError(f"{path}: {error}") from error


def _read_other_text(path: Path) -> PlanFile:
    """A table, or the YAML that `ros2 topic echo /plan > plan.txt` leaves."""
    return read_yaml(path) if ECHOED.search(read_text(path, MAX_BYTES)) else read_table(path)
