"""What Nav2's clients and RViz expect of AMCL, for a simulator that is its own localiser."""

import math

from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.node import Node

from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.lifecycle_state import report_active
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.localiser import Localiser

PERIOD = 1.0  # s of wall time


class SimulatedAmcl:
    """Publishes `amcl_pose` in `frame`, and puts the robot where `initialpose` says."""

    def __init__(self, node: Node, base: Base, localiser: Localiser, frame: str) -> None:
        self._localiser = localiser
        self._base, self._frame, self._log = base, frame, node.get_logger()
        kind = PoseWithCovarianceStamped
        self._publisher = node.create_publisher(kind, "amcl_pose", topics.LATCHED)
        node.create_subscription(kind, "initialpose", self._place, topics.SENSOR)
        node.create_timer(PERIOD, self._publish)
        report_active(node, "amcl")
        self._publish()

    def _publish(self) -> None:
        state = self._base.true_state()
        head = messages.header(state.time, self._frame)
        self._publisher.publish(messages.estimate_message(state.pose, head))

    def _place(self, message: PoseWithCovarianceStamped) -> None:
        pose = messages.read_estimate(message)
        if message.header.frame_id == self._frame and all(map(math.isfinite, pose)):
            self._base.reset(pose)
            self._localiser.restart()
            self._publish()
        else:
            self._log.warning(f"Ignoring an initial pose that is not finite and in {self._frame!r}")
