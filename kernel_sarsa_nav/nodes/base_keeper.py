"""Keeps what the follower has learned of a real base in a file, from one start to the next."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import spare_name
from kernel_sarsa_nav.estimation.learned_base import BaseMemory
from kernel_sarsa_nav.formats.base_file import read_base_file, write_base_file
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.correction import Correction
from kernel_sarsa_nav.tracking.follower import WaypointFollower

SAVE_PERIOD = 10.0  # s


class BaseKeeper:
    """Reads `path` now, and writes it from another thread whenever there is more to keep.

    A file that cannot be used is renamed, so that nothing is lost and the robot still drives.
    """

    def __init__(self, node: ConfiguredNode, follower: WaypointFollower, path: Path) -> None:
        self._follower, self._path, self._log = follower, path, node.get_logger()
        if path.is_file():
            try:
                follower.recall(*read_base_file(path))
            except InputError as error:
                self._set_aside(error)
        self._log.info(f"What is learned of the base is kept in {path}")
        self._saved, self._writer = self._state(), ThreadPoolExecutor(max_workers=1)
        node.every(SAVE_PERIOD, self._save)

    def close(self) -> None:
        """Write what is new, and wait for that."""
        self._save()
        self._writer.shutdown()

    def _set_aside(self, error: InputError) -> None:
        spare = spare_name(self._path, "unused")
        try:
            self._path.rename(spare)
        except OSError as failure:
            raise InputError(f"{error}; nor can it be renamed: {failure.strerror}") from failure
        self._log.warning(f"Learning the base anew, and keeping the old file as {spare}: {error}")

    def _save(self) -> None:
        if (state := self._state()) != self._saved:
            self._saved = state
            self._writer.submit(self._write, self._follower.base.memory(), state[1])

    def _state(self) -> tuple[int, Correction | None]:
        return self._follower.base.revision, self._follower.corrections.practised

    def _write(self, memory: BaseMemory, correction: Correction | None) -> None:
        try:
            write_base_file(self._path, memory, correction)
        except InputError as error:
            self._log.warning(f"{error}; set base_file to another place", once=True)
