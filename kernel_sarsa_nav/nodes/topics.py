"""The nodes' own topic names, and subscriptions that hear any publisher."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from std_msgs.msg import Empty

try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

GUIDANCE = "guidance"
GROUND_TRUTH = "ground_truth"
CONTACTS = "contacts"
DECISION = "decision"
RECEIVED_PLAN = "received_plan"
RECORDING = "recording"
ROUTE = "route"
ROUTE_REPORT = "route_report"
STATUS = "status"
PLAN = "plan"
GOAL = "goal_pose"
MAP = "map"
MOUNTS = "mounts"  # where a simulated sensor that moves is, as the ROS 2 wheels have no tf2_msgs
OBSTACLES = "obstacles"
PLACES = "places"
POWER_STATE = "power_state"  # a PR2's
PEOPLE = "people"
MISSION_PROGRESS = "mission/progress"
MISSION_VISITS = "mission/visits"

RELIABLE = QoSProfile(depth=10)
LAST = QoSProfile(depth=1)  # reliable, but a busy reader finds only the newest message
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)  # matches any publisher
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
TF = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED_HISTORY = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A simulator in lockstep runs for many ticks before a reader has discovered it.
TRUTH = QoSProfile(depth=2000, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def listen_to_tf(node: Node, add: Callable[[Any, bool], None], static: bool) -> None:
    """Pass each transform to `add`. Without tf2_msgs, there are only the simulator's `MOUNTS`."""

    def take(message: Any) -> None:
        # The executor passes on one message a round. On a busy computer a PR2's TF then queues up,
        # and a pose from a second ago would be paired with the newest odometry.
        with subscription.handle:
            waiting = iter(partial(subscription.handle.take_message, TFMessage, False), None)
            backlog = [taken for taken, _ in islice(waiting, TF.depth)]
        for each in (message, *backlog):
            for transform in each.transforms:
                add(transform, static)

    if TFMessage is not None:
        topic, qos = ("/tf_static", LATCHED_HISTORY) if static else ("/tf", TF)
        subscription = node.create_subscription(TFMessage, topic, take, qos)
    elif not static:
        node.create_subscription(TransformStamped, MOUNTS, lambda mount: add(mount, False), TF)


def when_recording(node: Node, begin: Callable[[], None]) -> None:
    """Call `begin` once, when the recorder hears the base, the learner and the follower."""

    def take(_: Empty) -> None:
        node.destroy_subscription(subscription)
        begin()

    subscription = node.create_subscription(Empty, RECORDING, take, LATCHED)


class AnyPublisher:
    """Hears reliable, latched and best-effort publishers of a topic, and each message once.

    No one subscription can: a volatile one misses what was latched, a latched one matches no
    volatile publisher, and a best-effort one may lose a plan that is sent only once.
    With `raw`, `callback` gets the serialised message.
    """

    def __init__(
        self, node: Node, kind: Any, topic: str, callback: Callable[[Any], None], raw: bool = False
    ) -> None:
        self._node, self._kind, self._topic, self._callback = node, kind, topic, callback
        self._raw = raw
        self._subscriptions: dict[str, Any] = {}
        self._last, self._heard_by = b"", set[str]()
        self._subscribe("reliable", RELIABLE)

    def expect_latched(self) -> None:
        """Hear a latched publisher from the first moment, and not only after the next `adapt`."""
        self._subscribe("latched", LATCHED)

    def adapt(self) -> None:
        """Call now and then, to subscribe to suit publishers that have appeared."""
        topic = self._subscriptions["reliable"].topic_name
        for publisher in self._node.get_publishers_info_by_topic(topic):
            if publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                self._subscribe("best effort", SENSOR)
            elif publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                self._subscribe("latched", LATCHED)

    def _subscribe(self, name: str, qos: QoSProfile) -> None:
        if name not in self._subscriptions:
            self._subscriptions[name] = self._node.create_subscription(
                self._kind, self._topic, partial(self._take, name), qos, raw=True
            )

    def _take(self, name: str, data: bytes) -> None:
        if data == self._last and name not in self._heard_by:
            self._heard_by.add(name)
            return
        self._last, self._heard_by = data, {name}
        self._callback(data if self._raw else deserialize_message(data, self._kind))
