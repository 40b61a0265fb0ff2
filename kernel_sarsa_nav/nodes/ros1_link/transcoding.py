"""From a message as ROS 1 serialises it to the same message as ROS 2 does (CDR).

Both write the fields in order, little-endian. ROS 2 drops a header's `seq`, ends a string with a
zero byte, and aligns each number to its size. Copying the bytes builds no message objects,
which in Python would be too slow for a PR2's thousands of transforms a second.
"""

import struct
from collections.abc import Callable

ENCAPSULATION = b"\x00\x01\x00\x00"  # little-endian CDR; alignment counts from after it
COUNT = struct.Struct("<I")

# Copies one field from an offset in ROS 1's bytes to ROS 2's, and returns the next offset.
FieldCopier = Callable[[bytes, int, bytearray], int]
Layout = tuple[FieldCopier, ...]


def _numbers(count: int, size: int) -> FieldCopier:
    def copy(data: bytes, at: int, out: bytearray) -> int:
        out += bytes(-len(out) % size) + data[at : at + count * size]
        return at + count * size

    return copy


_word, _stamp = _numbers(1, 4), _numbers(2, 4)


def _frame(data: bytes, at: int, out: bytearray) -> int:
    """Without the leading slash that ROS 1 allows and ROS 2's TF refuses."""
    end = at + 4 + COUNT.unpack_from(data, at)[0]
    name = data[at + 4 : end].decode().lstrip("/").encode()
    out += bytes(-len(out) % 4) + COUNT.pack(len(name) + 1) + name + b"\0"
    return end


def _header(data: bytes, at: int, out: bytearray) -> int:
    return _frame(data, _stamp(data, at + 4, out), out)


def _floats(data: bytes, at: int, out: bytearray) -> int:
    return _numbers(1 + COUNT.unpack_from(data, at)[0], 4)(data, at, out)


def _bytes(data: bytes, at: int, out: bytearray) -> int:
    return _numbers(COUNT.unpack_from(data, at)[0], 1)(data, _word(data, at, out), out)


def _sequence(*item: FieldCopier) -> FieldCopier:
    def copy(data: bytes, at: int, out: bytearray) -> int:
        (count,) = COUNT.unpack_from(data, at)
        at = _word(data, at, out)
        for _ in range(count):
            for field in item:
                at = field(data, at, out)
        return at

    return copy


BOOL: Layout = (_numbers(1, 1),)
TWIST: Layout = (_numbers(6, 8),)
ODOMETRY: Layout = (_header, _frame, _numbers(7 + 36 + 6 + 36, 8))
LASER_SCAN: Layout = (_header, _numbers(7, 4), _floats, _floats)
_POINT_FIELDS = _sequence(_frame, _word, *BOOL, _word)
POINT_CLOUD: Layout = (_header, _word, _word, _POINT_FIELDS, *BOOL, _word, _word, _bytes, *BOOL)
TF_MESSAGE: Layout = (_sequence(_header, _frame, _numbers(7, 8)),)
PATH: Layout = (_header, _sequence(_header, _numbers(7, 8)))
BATTERY_STATE: Layout = (_header, _numbers(7, 4), _numbers(4, 1), _floats, _floats, _frame, _frame)
# A header, the power in W, the time left, how that was found, the percentage and packs on mains.
POWER_STATE: Layout = (_header, _numbers(1, 8), _stamp, _frame, _numbers(2, 1))


def read_power_state(data: bytes) -> tuple[int, int]:
    """A pr2_msgs/PowerState's `relative_capacity` and `AC_present`. ValueError as `transcode`."""
    return struct.unpack("<bb", transcode(POWER_STATE, data)[-2:])


def transcode(layout: Layout, data: bytes) -> bytes:
    """ROS 2's bytes for ROS 1's `data`. Raises ValueError if they do not have this layout."""
    at, out = 0, bytearray()
    try:
        for field in layout:
            at = field(data, at, out)
    except struct.error:
        raise ValueError("the message ends early") from None
    if at != len(data):
        raise ValueError(f"the message has {len(data)} bytes, not {at}")
    return ENCAPSULATION + out
