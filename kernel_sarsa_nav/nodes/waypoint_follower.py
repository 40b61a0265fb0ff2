"""The waypoint follower node: plans, odometry, scans and TF in, one guidance record a tick out."""

from typing import Protocol

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry as OdometryMessage
from std_msgs.msg import Float64MultiArray

from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.records import Decision, Odometry
from kernel_sarsa_nav.core.ticks import Ticker
from kernel_sarsa_nav.nodes import link_messages, messages, topics
from kernel_sarsa_nav.nodes.options import ControlOptions, FollowerOptions
from kernel_sarsa_nav.nodes.plan_following import PlanFollowing
from kernel_sarsa_nav.nodes.process import ConfiguredNode


class GuidanceSource(Protocol):
    """What says where the robot is to go: plans, or practice goals."""

    def ready(self, asked_before: bool) -> bool:
        """Whether a tick may be taken. `asked_before`: this one has been turned down already."""

    def tick(self, odometry: Odometry) -> Guidance:
        """The learner's record for a sample in the odometry's frame."""

    def after_tick(self, guidance: Guidance) -> None:
        """Do whatever the learner need not wait for."""

    def hear(self, decision: Decision) -> None:
        """Take the learner's answer to a tick."""

    def close(self) -> None:
        """The node is ending."""


class WaypointFollowerNode(ConfiguredNode):
    """Thins the odometry to ticks, and sends the learner its source's record for each."""

    def __init__(self) -> None:
        super().__init__("waypoint_follower", "limits", "guard", "tracking", "interface")
        control, options = self.declare(ControlOptions()), self.declare(FollowerOptions())
        self._tree, self._ticker = TransformTree(self.robot.interface.base_frame), Ticker()
        self._record: Float64MultiArray | None = None
        self._held: OdometryMessage | None = None  # a sample whose tick has to wait
        self._lockstep = control.lockstep
        self._decision: Decision | None = None
        self._records = self.create_publisher(Float64MultiArray, topics.GUIDANCE, topics.RELIABLE)
        self._source: GuidanceSource
        if control.practises(self.robot, self.sim_time):
            # A robot that only drives need not load the training code.
            from kernel_sarsa_nav.nodes.practice_goals import PracticeGoals

            self._source = PracticeGoals(self, self._tree, control, options.plan)
        else:
            self._source = PlanFollowing(self, self._tree, control, options, self._take_held)
        self.create_subscription(DiagnosticStatus, topics.DECISION, self._on_decision, 10)
        odom_topic = self.robot.interface.odom_topic
        self.create_subscription(OdometryMessage, odom_topic, self._on_odometry, topics.SENSOR)

    def close(self) -> None:
        """Tell any action client that its goal has ended."""
        self._source.close()

    def _on_odometry(self, message: OdometryMessage) -> None:
        odometry = messages.read_odometry(message)
        if self._record is not None and odometry.time == self._ticker.last_tick:
            self._records.publish(self._record)  # a simulator in lockstep asks again
        elif self._must_wait(asked_before=self._held is not None):
            self._held = message
        elif self._ticker.is_tick(odometry.time):
            self._held = None
            self._tree.name_odometry(message.header.frame_id or "odom", message.child_frame_id)
            record = self._source.tick(odometry)
            self._record = link_messages.guidance_message(record)
            self._records.publish(self._record)
            self._source.after_tick(record)

    def _on_decision(self, message: DiagnosticStatus) -> None:
        decision = messages.read_decision(message)
        if self._lockstep and decision == self._decision:  # sent again, for the simulator
            return
        self._decision = decision
        self._source.hear(decision)
        if decision.time == self._ticker.last_tick:
            self._take_held()

    def _must_wait(self, asked_before: bool) -> bool:
        """In lockstep a sample may overtake the decision that led to it, unless that was lost."""
        answered = self._decision is not None and self._decision.time == self._ticker.last_tick
        overtook = self._lockstep and self._record is not None and not answered
        return (overtook and not asked_before) or not self._source.ready(asked_before)

    def _take_held(self) -> None:
        if self._held is not None and not self._must_wait(asked_before=False):
            self._on_odometry(self._held)
