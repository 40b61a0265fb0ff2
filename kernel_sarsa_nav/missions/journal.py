"""The journal's file: one JSON object a line, each with a dated `time` and an `event`.

Each start appends an `opened` entry with the `format`. An entry has a `bookmark` whenever that has
changed, so the last one in the file says where the mission is to go on. See docs/night.md.
"""

import json
import logging
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write, check_writable
from kernel_sarsa_nav.missions.mission import Mission

FORMAT = 1
MAX_BYTES = 1_000_000  # of a file; the one before it is kept too
READ_LIMIT = 50 * MAX_BYTES  # leaves room for journals that were joined by hand
LONGEST_TEXT = 300  # characters of a name or a reason
FIRST_BYTES = b'{"time"'  # of every line that we write
TEXTS = ("event", "place", "status", "reason", "cause", "task")
NUMBERS = ("format", "x", "y", "seconds", "driven", "battery")

LOG = logging.getLogger(__name__)
JournalEntry = dict[str, Any]


class Bookmark(NamedTuple):
    """All that a restart needs to know of an unfinished mission."""

    mission: str  # a digest of its places and laps
    done: int  # how many places, through all laps, lie behind it
    paused: bool = False
    charging: bool = False  # the battery has run low, and is not yet charged
    docked: bool = False
    plugged_in: bool = False

    def done_before(self, mission: Mission, place: int) -> int:
        """`done` for a start at that index: in the present lap, or the first of another mission."""
        places = len(mission.waypoints)
        laps = self.done // places if self.mission == mission.digest else 0
        return (min(laps, mission.laps - 1) if mission.laps else laps) * places + place


def local_time() -> datetime:
    """Now, by the computer's clock and in its time zone."""
    return datetime.now().astimezone()


class Journal:
    """Appends entries to the file at `path`, and moves a full file to `PATH.1`.

    Args:
        path: Its folder is made if need be.
        clock: Dates the entries.
        warn: Is told when writing begins to fail, which must not stop the robot.

    Attributes:
        bookmark: The latest; None if no mission is unfinished.

    Raises:
        InputError: The file cannot be written, or holds something else. It is left as it was.
    """

    def __init__(
        self,
        path: str | Path,
        clock: Callable[[], datetime] = local_time,
        warn: Callable[[str], object] = LOG.warning,
    ) -> None:
        self.path, self._clock, self._warn = Path(path).expanduser().absolute(), clock, warn
        self._failing, self._disk = False, ThreadPoolExecutor(max_workers=1)
        self._syncing: Future[None] | None = None
        check_writable(self.path)
        data = _read(self.path) if self.path.is_file() else b""
        has_entries, mark = False, None
        for entry in filter(None, _parse(data, self.path)):  # all at once would take megabytes
            has_entries, mark = True, entry.get("bookmark", mark)
        if not (has_entries or FIRST_BYTES.startswith(data.strip(b"\0\n")[: len(FIRST_BYTES)])):
            raise InputError(f"{self.path} is no journal, and is left as it is; name another file")
        self.bookmark = Bookmark(**mark) if mark else None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._append(self._opening(**self._drop_torn_line(data)))

    def write(self, event: str, bookmark: Bookmark | None, **fields: Any) -> None:
        """Append an entry. A kill cannot lose it once this returns; the disk has it soon after."""
        if bookmark != self.bookmark or self._failing:
            self.bookmark, fields["bookmark"] = bookmark, bookmark and bookmark._asdict()
        self._append(self._line(event, **fields))

    def _drop_torn_line(self, data: bytes) -> dict[str, str]:
        """So that every line is JSON. Returns it as a field, so that nothing is lost."""
        tail = data.rpartition(b"\n")[2]
        text = tail.rstrip(b"\0")  # which a power cut may leave
        whole = text if _entry(text) else b""
        if whole != tail:
            os.truncate(self.path, len(data) - len(tail) + len(whole))
        if whole == text:
            return {}
        if self.bookmark and b'"event": "pau' in tail:
            self.bookmark = self.bookmark._replace(paused=True)
        return {"torn_line": text.decode(errors="replace")}

    def _opening(self, event: str = "opened", **fields: str) -> bytes:
        bookmark = self.bookmark and self.bookmark._asdict()
        return self._line(event, format=FORMAT, bookmark=bookmark, **fields)

    def _line(self, event: str, **fields: Any) -> bytes:
        entry = {"time": self._clock().isoformat(timespec="milliseconds"), "event": event}
        entry |= {k: v[:LONGEST_TEXT] if isinstance(v, str) else v for k, v in fields.items()}
        return json.dumps(entry, ensure_ascii=False).encode(errors="replace") + b"\n"

    def _append(self, line: bytes) -> None:
        try:
            self._write(line)
        except (OSError, InputError) as error:
            if not self._failing:
                self._warn(f"The journal {self.path} is not being written: {error}")
            self._failing = True
            return
        self._failing = False
        # In another thread, as a memory card can take longer than the base's command timeout.
        if self._syncing is None or self._syncing.running() or self._syncing.done():
            with suppress(RuntimeError):  # Python is shutting down
                self._syncing = self._disk.submit(self._sync)

    def _write(self, line: bytes) -> None:
        if self.path.is_file() and self.path.stat().st_size + len(line) > MAX_BYTES:
            # A copy and not a renaming, so that there is a bookmark at `path` at every moment.
            with atomic_write(older_part(self.path)) as older:
                older.write(self.path.read_bytes())
            with atomic_write(self.path) as newer:
                newer.write(self._opening("continued"))
        with self.path.open("ab+") as file:
            if size := file.tell():
                ended = os.pread(file.fileno(), 1, size - 1) == b"\n"  # not after a full disk
                file.write(line if ended else b"\n" + line)
            else:  # new, or removed meanwhile
                file.write(line if b'"format": ' in line else self._opening("continued") + line)

    def _sync(self) -> None:
        for path in (self.path, self.path.parent):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def older_part(path: Path) -> Path:
    """Where a journal's file goes when it is full."""
    return path.with_name(f"{path.name}.1")


def is_journal(path: Path) -> bool:
    """By its suffix, or by how it begins."""
    with suppress(OSError), path.open("rb") as file:
        return path.suffix.lower() == ".jsonl" or any(map(_entry, file.read(4096).splitlines()))
    return path.suffix.lower() == ".jsonl"


def read_journal(path: str | Path) -> tuple[list[JournalEntry], int]:
    """Its entries, after those of its older part, and the number of lines that are damaged.

    Each entry's `time` is a `datetime`.

    Raises:
        InputError: It cannot be read, has no entry, or is of a later format.
    """
    path = Path(path).expanduser()
    older = _read(older_part(path)) if older_part(path).is_file() else b""
    lines = list(_parse(older + b"\n" + _read(path), path))
    if not (entries := [entry for entry in lines if entry]):
        raise InputError(f"{path} holds no journal: no line is JSON with a dated time and an event")
    return entries, len(lines) - len(entries)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > READ_LIMIT:
            raise InputError(f"{path} is too large for a journal")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _parse(data: bytes, path: Path) -> Iterator[JournalEntry | None]:
    """The entry of each line, or None for a damaged one."""
    for entry in (_entry(line) for line in data.splitlines() if line.strip()):
        if entry and entry.get("format", 0) > FORMAT:
            raise InputError(
                f"{path} is a journal of format {entry['format']}, and this release reads up to "
                f"{FORMAT}; upgrade, or name another file"
            )
        yield entry


def _entry(line: bytes) -> JournalEntry | None:
    """None for a line that is damaged."""
    try:
        entry = json.loads(line.strip(b"\0").decode("utf-8-sig"))
        time = datetime.fromisoformat(entry["time"].replace("Z", "+00:00"))
        sound = "event" in entry and all(isinstance(entry.get(key, ""), str) for key in TEXTS)
        sound &= all(math.isfinite(entry.get(key, 0)) for key in NUMBERS)
        if (mark := entry.get("bookmark")) and entry.get("format", 0) <= FORMAT:
            sound &= isinstance(Bookmark(**mark).done, int) and mark["done"] >= 0
        return entry | {"time": time if time.tzinfo else time.astimezone()} if sound else None
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return None
