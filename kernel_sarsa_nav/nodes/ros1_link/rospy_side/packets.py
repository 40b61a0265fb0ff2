"""What passes between the link's two processes. Both import this module."""

import socket
import struct
import threading
import time
from enum import IntEnum
from multiprocessing.connection import Connection
from typing import NamedTuple

PREFIX = struct.Struct("<Bd")  # the kind, and the time of sending
TWIST = struct.Struct("<6d")  # linear x, y, z and angular x, y, z
POSE = struct.Struct("<43d")  # position, quaternion and covariance; the frame's name follows
CANNOT_START = 78  # the exit status after a fault that no restart will mend


class PacketKind(IntEnum):
    """What a packet holds. A message from the robot is as ROS 1 serialised it."""

    ODOMETRY = 0
    SCAN = 1
    RUN_STOP = 2
    TF = 3
    TF_STATIC = 4
    PLAN = 5
    COMMAND = 6  # a TWIST: to the robot, or from it in shadow mode
    HALT = 7  # to the robot: a zero, if the last command was not one
    INITIAL_POSE = 8  # a POSE, to the robot
    NEWS = 9  # a line for the log
    WARNING = 10
    BATTERY = 11
    POWER = 12  # a PR2's power_state; empty to say that the robot has one, which is yet to come
    SENSOR = 32  # and up: each of the robot file's listed sensors


class Packet(NamedTuple):
    """`time` is in seconds on the monotonic clock, which the two processes share."""

    kind: int
    time: float
    body: bytes


class PacketChannel:
    """One end of a socket pair. Any thread may send."""

    def __init__(self, end: socket.socket) -> None:
        self.connection = Connection(end.detach())
        self._sending = threading.Lock()

    def send(self, kind: int, body: bytes = b"") -> None:
        """A packet for an end that has closed is dropped; `receive` reports the closing."""
        data = PREFIX.pack(kind, time.monotonic()) + body
        with self._sending:
            try:
                self.connection.send_bytes(data)
            except OSError:
                return

    def receive(self) -> Packet | None:
        """Wait for the next packet; None once the other end has closed."""
        try:
            data = self.connection.recv_bytes()
        except (EOFError, OSError):
            return None
        kind, sent_at = PREFIX.unpack_from(data)
        return Packet(kind, sent_at, data[PREFIX.size :])
