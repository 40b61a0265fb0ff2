"""The rows of rosbag2's `messages` table, straight from the pages of a damaged SQLite file.

SQLite moves the top of a growing table towards the end of the file, so in a file that is cut
short it may reach no row at all, though the leaves that hold them are intact. The numbers below are
those of SQLite's file format.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

TABLE_LEAF = 0x0D
INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # bytes, by serial type
DAMAGE = (IndexError, KeyError, ValueError, struct.error)
MessageRow = tuple[int, int, int, bytes]  # id, topic_id, timestamp, data


def message_rows(path: Path, after: int) -> Iterator[MessageRow]:
    """Those with an id above `after`, in the order of their ids."""
    with path.open("rb") as stream:
        (size,) = struct.unpack(">H", stream.read(18)[16:])
        size = 65536 if size == 1 else size
        leaves = []
        for number in range(2, path.stat().st_size // size + 1):
            with suppress(StopIteration):
                leaves.append((next(_rows(stream, size, number))[0], number))
        for _, number in sorted(leaves):
            for row in _rows(stream, size, number):
                if row[0] > after:
                    after = row[0]
                    yield row


def _rows(stream: BinaryIO, size: int, number: int) -> Iterator[MessageRow]:
    """Nothing from a page of another kind or another table."""
    page = _page(stream, size, number)
    if page[0] != TABLE_LEAF:
        return
    with suppress(*DAMAGE):
        (count,) = struct.unpack_from(">H", page, 3)
        for start in struct.unpack_from(f">{count}H", page, 8):
            length, at = _varint(page, start)
            row_id, at = _varint(page, at)
            yield row_id, *_columns(_payload(stream, page, at, length))


def _payload(stream: BinaryIO, page: bytes, at: int, length: int) -> bytes:
    """What does not fit a leaf goes on in a chain of pages."""
    size = len(page)
    most, least = size - 35, (size - 12) * 32 // 255 - 23
    if length <= most:
        return page[at : at + length]
    local = least + (length - least) % (size - 4)
    local = local if local <= most else least
    payload, link, seen = bytearray(page[at : at + local]), page[at + local :], {0}
    while len(payload) < length:
        (number,) = struct.unpack_from(">I", link)
        if number in seen:
            raise ValueError("the chain is broken")
        seen.add(number)
        link = _page(stream, size, number)
        payload += link[4:]
    return bytes(payload[:length])


def _columns(record: bytes) -> tuple[int, int, bytes]:
    header, no_id, topic_type, time_type = record[:4]
    data_type, at = _varint(record, 4)
    if no_id or at != header or data_type < 12 or data_type % 2:
        raise ValueError("not a message")
    numbers = []
    for kind in (topic_type, time_type):
        end = at + INTEGER_SIZES[kind]
        numbers.append(int.from_bytes(record[at:end], "big") + (kind == 9))  # 9 is the constant 1
        at = end
    return numbers[0], numbers[1], record[at:]


def _page(stream: BinaryIO, size: int, number: int) -> bytes:
    stream.seek((number - 1) * size)
    return stream.read(size)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends. Lengths and ids never need the ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("not a length or an id")
