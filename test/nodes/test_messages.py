"""What the nodes tell each other survives the wire."""

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.serialization import deserialize_message, serialize_message

from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import (
    Cause,
    Command,
    Decision,
    Odometry,
    State,
    Status,
    TrackingState,
)
from kernel_sarsa_nav.nodes import link_messages, messages
from kernel_sarsa_nav.tracking.planner_link import RouteReport, Whereabouts

ODOMETRY = Odometry(1.0, 2.0, 3.0, 0.5, 0.1, 0.0)
PEOPLE = People(np.array([1 + 2j, 3 - 1j]), np.array([0.5j, 0j]))


def test_a_decision_is_read_as_it_was_sent():
    command = Command(0.1, -0.2, Status.STOPPED, "held", Cause.ODOMETRY_FROZEN, True)
    decision = Decision(12.5, 7, command, enablings=3)
    sent = serialize_message(messages.decision_message(decision))
    assert messages.read_decision(deserialize_message(sent, DiagnosticStatus)) == decision


@pytest.mark.parametrize("followed", [False, True])
def test_the_guard_and_the_planner_are_told_of_the_same_company(followed):
    guidance = Guidance(ODOMETRY, TrackingState(1.0), people=PEOPLE, followed=followed)
    marks = Marks(people=PEOPLE, followed=followed)
    report = RouteReport(Whereabouts(ODOMETRY, "odom"), marks, "base", 1, State(), 0)
    for heard in (
        link_messages.read_guidance(link_messages.guidance_message(guidance)),
        link_messages.read_report(link_messages.report_message(report)).marks,
    ):
        assert heard.followed is followed
        assert heard.people.rows().tolist() == PEOPLE.rows().tolist()
