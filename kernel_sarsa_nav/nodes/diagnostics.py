"""A node's state, in the log when it changes and in /diagnostics all the time."""

from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from kernel_sarsa_nav.core.records import Cause, State, Status
from kernel_sarsa_nav.nodes.messages import key_values
from kernel_sarsa_nav.nodes.process import ConfiguredNode

PERIOD = 1.0  # s


class Diagnostics:
    """`details` gives the key-value pairs that go out with the state."""

    def __init__(self, node: ConfiguredNode, details: Callable[[], dict[str, Any]]) -> None:
        self._node, self._details = node, details
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.state = State()
        node.every(PERIOD, self._publish)

    def report(self, state: State) -> bool:
        """Returns whether this is news; an obstacle's changing distance, for one, is not."""
        before, self.state = self.state, state
        reworded = state.cause in (Cause.NONE, Cause.STALE) and state.reason != before.reason
        if state[:2] == before[:2] and not reworded:
            return False
        if state.status is Status.FAILED:
            self._node.get_logger().error(str(state))
        elif state.reason:
            self._node.get_logger().warning(str(state))
        elif before.reason:
            self._node.get_logger().info(str(state))
        self._publish()
        return True

    def _publish(self) -> None:
        node, state = self._node, self.state
        level = DiagnosticStatus.WARN if state.reason else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if state.status is Status.FAILED else level,
            name=f"{node.get_fully_qualified_name()}: navigation",
            message=str(state),
            hardware_id=node.robot.name,
            values=key_values({"status": state.status, "cause": state.cause, **self._details()}),
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = node.get_clock().now().to_msg()
        self._publisher.publish(message)
