"""Front-to-back scans of storage files that lack their index, as a killed recorder leaves them.

Each yields topic, type, receive time in ns and data, and may raise anything at the damage.
"""

import io
import os
import shutil
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, RecordType, decompressors
from rosbags.rosbag2.storage_mcap import DECOMPRESSORS, read_string
from rosbags.typesys.msg import normalize_msgtype

Records = Iterator[tuple[str, str, int, bytes]]
MAX_RECORD = 1 << 30  # bytes; a larger length is damage
TABLE_LEAF = b"\x0d"  # the first byte of an SQLite page that holds rows
TABLES_AT_ONCE = 200
MCAP_MAGIC = b"\x89MCAP0\r\n"
SCHEMA, CHANNEL, MESSAGE, CHUNK, DATA_END = 0x03, 0x04, 0x05, 0x06, 0x0F


def scan_sqlite(path: Path) -> Records:
    """The messages that SQLite can reach, and then those that it cannot."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        # Otherwise SQLite refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        named = database.execute("SELECT id, name, type FROM topics")
        topics = {number: (name, kind) for number, name, kind in named}
        query, last = "SELECT id, topic_id, timestamp, data FROM messages ORDER BY id", 0
        try:
            for row_id, topic, received, data in database.execute(query):
                yield (*topics[topic], received, data)
                last = row_id
        except (sqlite3.DatabaseError, KeyError):
            for row_id, topic, received, data in _rows_of_leaves(path):
                if row_id > last and topic in topics and isinstance(data, bytes):
                    yield (*topics[topic], received, data)


def _rows_of_leaves(path: Path) -> Iterator[tuple[int, int, int, bytes | None]]:
    """The top of a growing table moves to the end of the file, and is lost when that is cut off.

    Its leaves are intact. In a copy, each is declared a table of its own, for SQLite to read.
    """
    with TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, path.name))
        with closing(sqlite3.connect(copy, isolation_level=None)) as database:
            database.executescript("PRAGMA writable_schema = ON; PRAGMA synchronous = OFF")
            (size,) = database.execute("PRAGMA page_size").fetchone()
            with path.open("rb", buffering=0) as stream:
                starts = range(0, path.stat().st_size - size + 1, size)  # of whole pages
                leaves = [
                    at // size + 1
                    for at in starts
                    if os.pread(stream.fileno(), 1, at) == TABLE_LEAF
                ]
            for first in range(0, len(leaves), TABLES_AT_ONCE):
                pages = leaves[first : first + TABLES_AT_ONCE]
                tables = ", ".join(
                    f"('table', 'p{page}', 'p{page}', {page}, 'CREATE TABLE p{page}(a, b, c, d)')"
                    for page in pages
                )
                database.executescript(
                    f"DELETE FROM sqlite_master; INSERT INTO sqlite_master VALUES {tables};"
                    "PRAGMA writable_schema = RESET; PRAGMA writable_schema = ON"
                )
                for page in pages:
                    with suppress(sqlite3.DatabaseError):
                        yield from database.execute(f"SELECT rowid, b, c, d FROM p{page}")


def scan_mcap(path: Path) -> Records:
    """MCAP's own library would lose a last chunk that is cut short, and may be all there is."""
    with path.open("rb") as stream:
        if stream.read(len(MCAP_MAGIC)) == MCAP_MAGIC:
            yield from _mcap_records(stream, {}, {})


def _mcap_records(
    stream: BinaryIO, schemas: dict[int, str], channels: dict[int, tuple[str, str]]
) -> Records:
    while head := stream.read(9):
        opcode, size = struct.unpack("<BQ", head)
        if opcode in (0, DATA_END):
            return
        if opcode == CHUNK:
            _, _, unpacked_size, _ = struct.unpack("<QQQI", stream.read(28))
            compression = read_string(stream)
            (size,) = struct.unpack("<Q", stream.read(8))
            if compression:  # a plain chunk's records simply follow, even if it is cut short
                chunk = DECOMPRESSORS[compression](_exactly(stream, size), unpacked_size)
                yield from _mcap_records(io.BytesIO(chunk), schemas, channels)
            continue
        record = _exactly(stream, size)
        if opcode == MESSAGE:
            channel, _, received = struct.unpack_from("<HIQ", record)
            yield (*channels[channel], received, record[22:])
        elif opcode == SCHEMA:
            schemas[struct.unpack_from("<H", record)[0]] = read_string(io.BytesIO(record[2:]))
        elif opcode == CHANNEL:
            channel, schema = struct.unpack_from("<HH", record)
            channels[channel] = read_string(io.BytesIO(record[4:])), schemas.get(schema, "")


def scan_ros1(path: Path) -> Records:
    """As `rosbag reindex` does, but without ROS 1 and without changing the file."""
    with path.open("rb") as stream:
        if stream.readline(13) == b"#ROSBAG V2.0\n":
            yield from _ros1_records(stream, {})


def _ros1_records(stream: BinaryIO, connections: dict[int, tuple[str, str]]) -> Records:
    while stream.read(1):
        stream.seek(-1, io.SEEK_CUR)
        header = Header.read(stream)
        kind = header.get_uint8("op")
        if kind == RecordType.CONNECTION:
            message_type = normalize_msgtype(Header.read(stream).get_string("type"))
            connections[header.get_uint32("conn")] = header.get_string("topic"), message_type
            continue
        (size,) = struct.unpack("<I", stream.read(4))
        if kind == RecordType.MSGDATA:
            topic = connections[header.get_uint32("conn")]
            yield (*topic, header.get_time("time"), _exactly(stream, size))
        elif kind != RecordType.CHUNK:
            stream.seek(size, io.SEEK_CUR)
        elif (compression := header.get_string("compression")) != "none":
            chunk = decompressors[compression](_exactly(stream, size))
            yield from _ros1_records(io.BytesIO(chunk), connections)


def _exactly(stream: BinaryIO, size: int) -> bytes:
    data = stream.read(min(size, MAX_RECORD))
    if len(data) < size:
        raise EOFError
    return data


SCANNERS: dict[str, Callable[[Path], Records]] = {
    ".db3": scan_sqlite,
    ".mcap": scan_mcap,
    ".bag": scan_ros1,
}
