"""The base's command topic: written when driving, only read in shadow mode."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT, Command, Status
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.process import ConfiguredNode

FINAL_ZEROS = 5  # sent before falling silent, in case some are lost
PARTING_WAIT = Duration(seconds=0.5)


class CommandWriter:
    """Falls silent once the base has been brought to rest, so as not to fight a joystick."""

    def __init__(self, node: ConfiguredNode) -> None:
        self._node, self._interface = node, node.robot.interface
        self._kind = messages.command_type(self._interface.stamped_commands)
        self._publisher = node.create_publisher(self._kind, self._interface.command_topic, 1)
        self._zeros_left = 0

    def applied(self) -> None:
        """The controller knows its own commands."""

    def send(self, command: Command) -> None:
        """Publish `command`, unless the base has been told to stand often enough."""
        if command.linear or command.angular or command.status is Status.FOLLOWING:
            self._zeros_left = FINAL_ZEROS
        elif self._zeros_left > 0:
            self._zeros_left -= 1
        else:
            return
        self._publish(command.linear, command.angular)

    def mismatch(self) -> str:
        """A warning if the base expects another message type, or else nothing."""
        return _mismatch(self._node, self._kind, self._node.get_subscriptions_info_by_topic)

    def close(self) -> None:
        """Send zero, and wait until the base has it."""
        self._publish(0.0, 0.0)
        self._publisher.wait_for_all_acked(PARTING_WAIT)

    def _publish(self, linear: float, angular: float) -> None:
        message = Twist()
        message.linear.x, message.angular.z = float(linear), float(angular)
        if self._interface.stamped_commands:
            message = TwistStamped(twist=message)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._interface.base_frame
        self._publisher.publish(message)


class CommandReader:
    """Follows what another controller sends. It has no publisher, so it cannot move the base."""

    def __init__(self, node: ConfiguredNode) -> None:
        self._node, interface = node, node.robot.interface
        self._kind = messages.command_type(interface.stamped_commands)
        self._velocities, self._heard_at = (0.0, 0.0), -math.inf
        node.create_subscription(self._kind, interface.command_topic, self._take, topics.NEWEST)

    def applied(self) -> tuple[float, float]:
        """The forward and turning speeds last commanded; zero once the base would time out."""
        fresh = self._node.now() - self._heard_at <= COMMAND_TIMEOUT
        return self._velocities if fresh else (0.0, 0.0)

    def send(self, command: Command) -> None:
        """Shadow mode commands nothing."""

    def mismatch(self) -> str:
        """A warning if the other controller sends another message type, or else nothing."""
        return _mismatch(self._node, self._kind, self._node.get_publishers_info_by_topic)

    def close(self) -> None:
        """Nor does it at the end."""

    def _take(self, message: Any) -> None:
        self._velocities, self._heard_at = messages.read_velocities(message), self._node.now()


def _mismatch(node: ConfiguredNode, kind: Any, find_others: Any) -> str:
    """A warning if the other end has another type, of which ROS itself says nothing."""
    topic = node.resolve_topic_name(node.robot.interface.command_topic)
    for other in find_others(topic):
        theirs = other.topic_type.rpartition("/")[2]
        if theirs != kind.__name__:
            return (
                f"{topic} is {theirs} at the other end but {kind.__name__} here; "
                "change the parameter stamped_commands"
            )
    return ""
