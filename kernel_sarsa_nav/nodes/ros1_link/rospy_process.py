"""The child process that runs rospy."""

import json
import os
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.nodes.ros1_link.rospy_side.packets import (
    CANNOT_START,
    Packet,
    PacketChannel,
    PacketKind,
)

PROGRAM = Path(__file__).with_name("rospy_side")
PARTING_TIME = 2.0  # s in which to stop the base and leave the master


class RospyProcess:
    """Starts at once, and passes each packet to `receive`, from a thread of its own.

    Args:
        python: An interpreter that has rospy.
        orders: The fields of `rospy_side.relay.RelayOrders`.

    Raises:
        KsnavError: If there is no such interpreter.
    """

    def __init__(
        self, python: str, orders: Mapping[str, Any], receive: Callable[[Packet], None]
    ) -> None:
        ours, theirs = socket.socketpair()
        # -E and -s hide ROS 2's packages. rospy warns of the publisher that has no queue.
        command = [python, "-Es", "-Wignore", str(PROGRAM), json.dumps(orders)]
        environment = {**os.environ, "ROS_MASTER_URI": orders["master"], "ROS_NAMESPACE": "/"}
        try:
            with theirs:  # in its own session, Ctrl-C leaves it time to stop the base
                self._process = subprocess.Popen(
                    command, stdin=theirs.fileno(), env=environment, start_new_session=True
                )
        except OSError as error:
            raise KsnavError(f"ros1_python {python} cannot be run: {error.strerror}") from error
        self._socket = ours.dup()
        self.channel = PacketChannel(ours)
        self._last_warning = ""
        self._reader = threading.Thread(target=self._read, args=(receive,), daemon=True)
        self._reader.start()

    def has_ended(self) -> bool:
        """Raises KsnavError if it ended for a reason that a restart would not mend."""
        if self._process.poll() == CANNOT_START:
            self._reader.join()
            raise KsnavError(self._last_warning)
        return self._process.returncode is not None

    def kill(self) -> None:
        """End it now. Commands that have not been delivered never will be."""
        self._process.kill()
        self._process.wait()
        self._reader.join()
        self.channel.connection.close()
        self._socket.close()

    def close(self) -> None:
        """Let it stop the base and leave the master, then end it."""
        with suppress(OSError, subprocess.TimeoutExpired):
            self._socket.shutdown(socket.SHUT_WR)
            self._process.wait(PARTING_TIME)
        self.kill()

    def _read(self, receive: Callable[[Packet], None]) -> None:
        while (packet := self.channel.receive()) is not None:
            if packet.kind == PacketKind.WARNING:
                self._last_warning = packet.body.decode()
            receive(packet)
