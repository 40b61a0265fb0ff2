"""Any recording as one stream of serialised messages, however it is stored."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.formats.bags.recovery import SCANNERS

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STORAGE_NAME = re.compile(r".*(\.bag|\.db3|\.mcap)(\.active|\.zstd)?", re.IGNORECASE)
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
TF = "tf2_msgs/msg/TFMessage"
ALIASES = {"tf/msg/tfMessage": TF}  # ROS 1's older name for the same fields


class Topic(NamedTuple):
    """A name with its leading slash, and a type such as nav_msgs/msg/Odometry."""

    name: str
    type: str


Message = tuple[Topic, int, bytes]  # the time is when it was received, in ns


@cache
def standard_types(ros1: bool = False) -> Typestore:
    """The types that replay reads have not changed, so a bag needs no definitions of its own."""
    if not ros1:
        return get_typestore(Stores.ROS2_HUMBLE)
    types = get_typestore(Stores.ROS1_NOETIC)  # which lacks tf2_msgs
    types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF))
    return types


class _File:
    """One storage file: through its index, or from front to back if it has none."""

    def __init__(self, path: Path, kind: str, stack: ExitStack, notes: list[str]) -> None:
        self._path, self._kind, self._notes = path, kind, notes
        self._reader: Any = None
        self.counts: Counter[Topic] = Counter()
        # What a killed recorder left in SQLite's log is invisible to rosbags.
        log = path.with_name(f"{path.name}-wal")
        if not (log.exists() and log.stat().st_size):
            with suppress(Exception):  # rosbags has no one type of error for a damaged file
                reader = rosbag1.Reader(path) if kind == ".bag" else rosbag2.Reader(path)
                self._reader = stack.enter_context(reader)
        if self._reader is not None:
            for connection in self._reader.connections:
                self.counts[_topic(connection.topic, connection.msgtype)] += connection.msgcount
        else:
            self.counts.update(topic for topic, _, _ in self._scan())
            notes.append(
                f"{path.name} is cut short or damaged; "
                f"{self.counts.total():,} messages could be read from it"
            )

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        if self._reader is None:
            yield from (message for message in self._scan() if message[0] in topics)
            return
        named = {c.id: _topic(c.topic, c.msgtype) for c in self._reader.connections}
        wanted = [c for c in self._reader.connections if named[c.id] in topics]
        count, listed = 0, sum(connection.msgcount for connection in wanted)
        with suppress(Exception):  # rosbags fails at some damage, and passes over other
            for connection, received, data in self._reader.messages(wanted) if wanted else ():
                count += 1
                yield named[connection.id], received, data
        if listed and not count:
            for message in self._scan():
                if message[0] in topics:
                    count += 1
                    yield message
        if count < listed:
            self._notes.append(
                f"{self._path.name} is damaged; {listed - count:,} of the {listed:,} messages "
                f"on {', '.join(sorted({named[c.id].name for c in wanted}))} could not be read"
            )

    def _scan(self) -> Iterator[Message]:
        with suppress(Exception):  # the damage is where a scan is expected to end
            for name, kind, received, data in SCANNERS[self._kind](self._path):
                yield _topic(name, kind), received, data


class Bag:
    """An open recording, from `open_bag`. `counts` holds the number of messages by topic."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self.notes: list[str] = []  # what a reader of the results should know
        found = [(file, _kind(file)) for file in _storage_files(path, self.notes)]
        self.ros1 = found[0][1] == ".bag"
        if any((kind == ".bag") != self.ros1 for _, kind in found):
            raise InputError(f"{path} holds both ROS 1 and ROS 2 recordings; name one file")
        self._files = [
            _File(_unpacked(file, stack), kind, stack, self.notes) for file, kind in found
        ]
        self.counts: Counter[Topic] = sum((file.counts for file in self._files), Counter())
        if not self.counts:
            remedy = "rosbag reindex" if self.ros1 else "ros2 bag reindex"
            raise InputError(
                f"no message could be read from {path}: it is empty, cut short or no bag; "
                f"copy it again, or try `{remedy}`"
            )

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        """In the order received. Pass their bytes through `unpack` or `decode`."""
        for file in self._files:
            yield from file.messages(topics)

    def unpack(self, data: bytes) -> bytes:
        """A message that was compressed by itself, as it was sent. Empty if it is damaged."""
        if self.ros1 or not data.startswith(ZSTD_MAGIC):
            return data
        try:
            return bytes(zstd.decompress(data))
        except zstd.ZstdError:
            return b""

    def decode(self, topic: Topic, data: bytes) -> Any:
        """The message, or None if it is damaged."""
        types = standard_types(self.ros1)
        deserialize = types.deserialize_ros1 if self.ros1 else types.deserialize_cdr
        try:
            return deserialize(self.unpack(data), topic.type)
        except Exception:  # whatever the bytes made of rosbags' generated code
            note = f"some messages on {topic.name} are damaged and were left out"
            if note not in self.notes:
                self.notes.append(note)
            return None


@contextmanager
def open_bag(path: str | Path) -> Iterator[Bag]:
    """A ROS 1 .bag, a ROS 2 folder, or one .db3 or .mcap file."""
    path = Path(path).expanduser()
    with ExitStack() as stack:
        try:
            bag = Bag(path.parent if path.name == "metadata.yaml" else path, stack)
        except OSError as error:
            raise InputError(f"cannot read {error.filename or path}: {error.strerror}") from error
        yield bag


def is_part_of_bag(file: Path) -> bool:
    """Whether the name is that of a bag's metadata or of a storage file."""
    return file.name == "metadata.yaml" or STORAGE_NAME.fullmatch(file.name) is not None


def _topic(name: str, kind: str) -> Topic:
    return Topic("/" + name.lstrip("/"), ALIASES.get(kind, kind))


def _kind(file: Path) -> str:
    file.open("rb").close()  # so that a missing or forbidden file is not taken for a damaged one
    if not (match := STORAGE_NAME.fullmatch(file.name)):
        raise InputError(
            f"{file} is no bag; give a .bag, .db3 or .mcap file, or a ROS 2 bag folder"
        )
    return match[1].lower()


def _storage_files(path: Path, notes: list[str]) -> list[Path]:
    """A folder's files in the order of their numbers. Its metadata only tells what is missing."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if STORAGE_NAME.fullmatch(file.name)]
    try:
        metadata = read_yaml_mapping(path / "metadata.yaml")["rosbag2_bagfile_information"]
        listed = [path / Path(name).name for name in metadata["relative_file_paths"]]
    except (InputError, KeyError, TypeError):
        listed = []
        if files and _kind(files[0]) != ".bag":
            notes.append("metadata.yaml is missing or damaged; the storage files were read without")
    if present := [file for file in listed if file in files]:
        notes += [f"{file.name} is missing from the bag" for file in listed if file not in files]
        return present
    if not files:
        raise InputError(f"{path} holds no .db3, .mcap or .bag file; give the bag's own folder")
    # Playing a compressed bag leaves an unpacked copy beside each file.
    files = [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))


def _unpacked(file: Path, stack: ExitStack) -> Path:
    if file.suffix != ".zstd":
        return file
    copy = Path(stack.enter_context(TemporaryDirectory()), file.stem)
    # If it is cut short, what did come out is salvaged.
    with zstd.open(file) as source, copy.open("wb") as target, suppress(EOFError, zstd.ZstdError):
        shutil.copyfileobj(source, target)
    return copy
