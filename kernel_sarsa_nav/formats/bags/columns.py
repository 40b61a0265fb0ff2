"""Odometry and commands, decoded a batch at a time straight into arrays.

Both end in a fixed run of doubles, in ROS 1 and in CDR, and have any stamp in bytes 4 to 12.
Reading only those is many times faster than making an object of each message.
"""

from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.formats.bags.storage import Bag, Topic
from kernel_sarsa_nav.formats.bags.topics import ODOMETRY, TWIST, TWIST_STAMPED

BATCH = 1024  # messages
# The length of the run of doubles, and which of them are kept.
LAYOUTS: dict[str, tuple[int, list[int]]] = {
    ODOMETRY: (85, [0, 1, 3, 4, 5, 6, 43, 48]),  # x, y, the quaternion, v, ω
    TWIST: (6, [0, 5]),  # v, ω
    TWIST_STAMPED: (6, [0, 5]),
}


class Columns:
    """Append to `received` and `pending`, and call `flush` when BATCH are pending."""

    def __init__(self, bag: Bag, topic: Topic) -> None:
        self._bag, self._topic = bag, topic
        self._doubles, self._kept = LAYOUTS[topic.type]
        self._sound: dict[int, bool] = {}  # by length: rosbags decodes such a message in full
        self._batches = [np.empty((0, 4 + len(self._kept)))]
        self.received: list[int] = []
        self.pending: list[bytes] = []
        self.first: Any = None  # the first sound message, decoded in full

    def flush(self) -> None:
        """Decode the pending messages. Those that are damaged are left out."""
        messages = self.pending
        if messages and not messages[0].startswith(b"\0"):
            messages = [self._bag.unpack(data) for data in messages]
        lengths = np.fromiter(map(len, messages), int, len(messages))
        rows = np.full((len(messages), self._batches[0].shape[1]), np.nan)
        rows[:, 0], rows[:, 1] = np.divmod(np.array(self.received, dtype=np.int64), 10**9)
        for length in set(lengths.tolist()):
            places = np.flatnonzero(lengths == length)
            alike = messages if len(places) == len(messages) else [messages[i] for i in places]
            if not self._sound.get(length):
                decoded = self._bag.decode(self._topic, alike[0])
                self._sound[length], self.first = decoded is not None, self.first or decoded
            if self._sound[length]:
                rows[places, 2:] = self._numbers(alike, length)
        self._batches.append(rows[~np.isnan(rows[:, 2])])
        self.received.clear()
        self.pending.clear()

    def finish(self) -> Array:
        """Rows of: received (s, ns), stamp (s, ns), and the kept doubles."""
        self.flush()
        return np.concatenate(self._batches)

    def _numbers(self, messages: list[bytes], length: int) -> Array:
        ros1, joined, count = self._bag.ros1, b"".join(messages), len(messages)
        order = "<" if ros1 or messages[0][1] & 1 else ">"
        end = length if ros1 else length - (length - 4) % 8  # CDR may be padded
        start = end - 8 * self._doubles
        doubles: Array = np.ndarray(
            (count, self._doubles), f"{order}f8", joined, start, (length, 8)
        )
        stamps: Array = np.ndarray((count, 2), f"{order}u4", joined, 4, (length, 4))
        return np.column_stack([stamps * (self._topic.type != TWIST), doubles[:, self._kept]])
