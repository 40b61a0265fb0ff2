"""The file in which the robot's pose on the map outlasts a restart. It is one line of JSON."""

import json
import logging
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import MAX_SETTINGS_BYTES, atomic_write, check_writable, read_text
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.estimation.odometry_check import FARTHEST

FORMAT, VERSION = "kernel_sarsa_nav.pose", 1
IN_MOTION, AT_REST = (0.3, 0.3), (0.03, 0.05)  # m and rad by which the file may be behind

LOG = logging.getLogger(__name__)


class PoseFile:
    """Reads `path` now, if it is there, and writes it from another thread as the robot moves.

    Args:
        warn: Is told when writing begins to fail, which must not stop the robot.

    Attributes:
        pose: The one that the file holds, in m and rad; None if there is none yet.

    Raises:
        InputError: The file cannot be written, or holds something else. It is left as it was.
    """

    def __init__(self, path: str | Path, warn: Callable[[str], object] = LOG.warning) -> None:
        self._path, self._warn = Path(path).expanduser().absolute(), warn
        check_writable(self._path)
        self.pose = _read(self._path) if self._path.is_file() else None
        self._disk, self._failing = ThreadPoolExecutor(max_workers=1), False

    def keep(self, pose: Pose | None, moving: bool = True) -> None:
        """Take a tick's pose. None says that the robot is lost, and removes the file."""
        last, (step, turn) = self.pose, IN_MOTION if moving else AT_REST
        if pose and last:
            due = math.dist(pose[:2], last[:2]) > step or abs(wrap_angle(pose[2] - last[2])) > turn
        else:
            due = pose != last
        if due:
            self.pose = pose
            self._disk.submit(self._write, pose)

    def close(self) -> None:
        """Wait until all is written. A program that ends does so by itself."""
        self._disk.shutdown()

    def _write(self, pose: Pose | None) -> None:
        try:
            if pose is None:
                self._path.resolve().unlink(missing_ok=True)
            else:
                with atomic_write(self._path) as stream:
                    stream.write(_line(pose))
        except (OSError, InputError) as error:
            if not self._failing:
                self._warn(f"{error}, so a restart will not begin from the present pose")
            self._failing = True
        else:
            self._failing = False


def _line(pose: Pose) -> bytes:
    numbers = {name: round(number, 3) for name, number in pose._asdict().items()}
    return json.dumps({"format": FORMAT, "version": VERSION} | numbers).encode() + b"\n"


def _read(path: Path) -> Pose:
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        content = json.loads(text)
        is_ours, newer = content["format"] == FORMAT, content["version"] > VERSION
        pose = Pose(*(float(content[name]) for name in Pose._fields))
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        is_ours = False
    if not (is_ours and sum(map(abs, pose)) < FARTHEST):
        raise InputError(f"{path} is damaged, or is no file of a pose; delete it, or name another")
    if newer:
        raise InputError(
            f"{path} has the newer format {content['version']}; upgrade kernel_sarsa_nav"
        )
    return pose
