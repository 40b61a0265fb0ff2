"""python3 rospy_side ORDERS, with the orders as JSON and the channel as standard input."""

import json
import socket
import sys

from packets import CANNOT_START, PacketChannel, PacketKind


def main() -> int:
    """Returns the exit status."""
    channel = PacketChannel(socket.socket(fileno=0))
    try:
        from relay import Relay, RelayOrders
    except ImportError as error:
        remedy = "sudo apt install python3-rospy python3-geometry-msgs"
        text = f"the link to ROS 1 needs rospy in {sys.executable} ({error}): {remedy}"
        channel.send(PacketKind.WARNING, text.encode())
        return CANNOT_START
    Relay(RelayOrders(**json.loads(sys.argv[1])), channel).run()
    return 0


if __name__ == "__main__":
    sys.exit(main())
