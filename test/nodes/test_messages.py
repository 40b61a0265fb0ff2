"""What the two nodes tell each other survives the wire."""

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.serialization import deserialize_message, serialize_message

from kernel_sarsa_nav.core.records import Cause, Command, Decision, Status
from kernel_sarsa_nav.nodes import messages


def test_a_decision_is_read_as_it_was_sent():
    command = Command(0.1, -0.2, Status.STOPPED, "held", Cause.ODOMETRY_FROZEN, True)
    decision = Decision(12.5, 7, command, enablings=3)
    sent = serialize_message(messages.decision_message(decision))
    assert messages.read_decision(deserialize_message(sent, DiagnosticStatus)) == decision
