"""Subscriptions to Gazebo's topics.

They go through gz-transport's C interface, which every release has; its Python bindings and
message classes are packaged apart from gz-sim's, and are often missing.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from kernel_sarsa_nav.simulation.gazebo.bindings import GazeboError, load_bindings

Fields = dict[int, Any]  # a protobuf message, by field number
_CALLBACK = ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_void_p
)


def fields(message: bytes) -> Fields:
    """Whole numbers as they are; nested messages and arrays as bytes. Zeros are left out."""
    return {field.field_number: field.data for field in _unknown_fields(message)}


def repeated(message: bytes, number: int) -> list[bytes]:
    """All the nested messages of a repeated field, of which `fields` keeps the last."""
    return [field.data for field in _unknown_fields(message) if field.field_number == number]


def _unknown_fields(message: bytes) -> Any:
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    return UnknownFieldSet(Empty.FromString(message))


def stamp(message: Fields) -> float:
    """Simulated seconds, from header (1) → stamp (1) → sec (1) and nsec (2)."""
    time = fields(fields(message[1]).get(1, b""))
    return float(time.get(1, 0) + time.get(2, 0) * 1e-9)


class Subscription:
    """Calls `receive` with each parsed message of `topic`, in one of Gazebo's threads."""

    def __init__(
        self, topic: str, receive: Callable[[Any], None], parse: Callable[[bytes], Any] = fields
    ) -> None:
        library = ctypes.CDLL(load_bindings().sim.__file__)  # which links to gz-transport
        library.gzTransportNodeCreate.restype = ctypes.c_void_p
        node = ctypes.c_void_p(library.gzTransportNodeCreate(None))
        callback = _CALLBACK(lambda data, size, *_: receive(parse(ctypes.string_at(data, size))))
        _KEPT.append(callback)
        self.close = partial(library.gzTransportNodeDestroy, ctypes.byref(node))
        if library.gzTransportSubscribe(node, topic.encode(), callback, None) != 0:
            raise GazeboError(f"cannot subscribe to Gazebo's topic {topic}")


_KEPT: list[Any] = []  # messages already queued are delivered after their subscription has closed
