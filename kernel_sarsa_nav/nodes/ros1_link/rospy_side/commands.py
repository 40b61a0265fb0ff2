"""Velocity commands to a ROS 1 base, which arrive promptly or not at all."""

import fcntl
import math
import socket
import struct
import termios
from collections import deque
from contextlib import suppress
from typing import Any

import rospy
from geometry_msgs.msg import Twist, Vector3

COMMAND_BYTES = 4 + 48  # on the wire: the length, and six doubles
DISCARD_ON_CLOSE = struct.pack("ii", 1, 0)  # SO_LINGER, for no time
HISTORY = 100  # commands; several times as many as are sent before one is overdue


class CommandPublisher:
    """Publishes with no queue, and knows how long the kernel has held a command.

    TCP keeps what it could not send, and delivers it when the network is back, even after the
    sender has died. These sockets drop it instead when they close.
    """

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self._publisher = rospy.Publisher(topic, Twist, tcp_nodelay=True, queue_size=None)
        self._sent: dict[Any, deque[float]] = {}  # the commands' times, for each socket
        self._moving = False

    def connected(self) -> bool:
        """Whether any subscriber has connected."""
        return self._publisher.get_num_connections() > 0

    def send(self, velocities: tuple[float, ...], time: float) -> None:
        """Publish a Twist's six numbers, which were decided on at `time`, in s."""
        self._publisher.publish(Twist(Vector3(*velocities[:3]), Vector3(*velocities[3:])))
        self._moving = any(velocities)
        sockets = filter(None, (link.socket for link in self._publisher.impl.connections))
        self._sent = {end: self._sent.get(end) or _adopt(end) for end in sockets}
        for times in self._sent.values():
            times.append(time)

    def halt(self, time: float) -> None:
        """Send a zero, unless the base is at rest: it may then be someone else's to command."""
        if self._moving:
            self.send((0.0,) * 6, time)

    def oldest_undelivered(self) -> float:
        """The time of the oldest command that a subscriber has not acknowledged; inf if none."""
        oldest = math.inf
        for end, times in self._sent.items():
            with suppress(OSError, ValueError):  # closed since the last command
                (waiting,) = struct.unpack("i", fcntl.ioctl(end, termios.TIOCOUTQ, bytes(4)))
                if count := min(math.ceil(waiting / COMMAND_BYTES), len(times)):
                    oldest = min(oldest, times[-count])
        return oldest


def _adopt(end: socket.socket) -> deque[float]:
    with suppress(OSError):
        end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, DISCARD_ON_CLOSE)
    return deque(maxlen=HISTORY)
