"""Passes the robot's messages up as they are, and commands down while they are fresh."""

import os
import threading
import time
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import rospy
from commands import CommandPublisher
from geometry_msgs.msg import Point, Pose, PoseWithCovarianceStamped, Quaternion
from master import UNREACHABLE, NodesByTopic, RobotMaster
from packets import POSE, TWIST, Packet, PacketChannel, PacketKind
from tilting import start_sweep

POLL_PERIOD = 0.01  # s between looks at the commands under way
SURVEY_PERIOD = 1.0  # s between questions to the master
PARTING_TIME = 0.05  # s for the last zero to leave
ESSENTIAL = (PacketKind.ODOMETRY, PacketKind.SCAN)


@dataclass(frozen=True)
class RelayOrders:
    """What the ROS 2 side asks for. Topics have their full ROS 1 names."""

    master: str
    name: str
    inputs: dict[str, int]  # each topic's PacketKind
    command_topic: str  # empty in shadow mode
    mux_topic: str
    timeout: float  # s after which a command is stale
    sweep: list[list[float]] | None  # the tilting laser's pitches and times, if it is to be started


class Relay:
    """The ROS 1 node. It lasts for as long as one connection to the robot does."""

    def __init__(self, orders: RelayOrders, channel: PacketChannel) -> None:
        self._orders, self._channel = orders, channel
        self._master = RobotMaster(orders.master, orders.name)
        self._commands: CommandPublisher | None = None
        self._heard: set[int] = set()

    def run(self) -> None:
        """Relay until the ROS 2 side closes the channel, then stop the base."""
        threading.Thread(target=self._attend_to_master, daemon=True).start()
        while True:
            if self._channel.connection.poll(POLL_PERIOD):
                if (packet := self._channel.receive()) is None:
                    break
                self._deliver(packet)
            self._check_delivery()
        if self._commands is not None:
            self._commands.halt(time.monotonic())
            time.sleep(PARTING_TIME)
            self._check_delivery()

    def _deliver(self, packet: Packet) -> None:
        if self._commands is None:
            return
        if packet.kind == PacketKind.HALT:
            self._commands.halt(time.monotonic())
        elif packet.kind == PacketKind.INITIAL_POSE:
            self._initial_poses.publish(_pose_message(packet.body))
        elif time.monotonic() - packet.time < self._orders.timeout / 2:  # half is for the network
            self._commands.send(TWIST.unpack(packet.body), packet.time)

    def _check_delivery(self) -> None:
        deadline = time.monotonic() - self._orders.timeout + POLL_PERIOD
        if self._commands is not None and self._commands.oldest_undelivered() < deadline:
            self._give_up("Commands do not reach the robot; those under way are discarded")

    def _attend_to_master(self) -> None:
        """In a thread of its own, so that a slow master holds up no command."""
        attend = self._join
        while not rospy.is_shutdown():
            try:
                attend()
                attend = self._survey
            except UNREACHABLE as error:
                self._warn(f"The ROS 1 master at {self._master.uri} does not answer: {error}")
            time.sleep(SURVEY_PERIOD)

    def _join(self) -> None:
        publishers, subscribers = self._master.graph()
        muxed = self._has_mux(publishers, subscribers)
        if any(k == PacketKind.POWER and publishers.get(t) for t, k in self._orders.inputs.items()):
            self._channel.send(PacketKind.POWER)
        if not (os.environ.get("ROS_IP") or os.environ.get("ROS_HOSTNAME")):
            os.environ["ROS_IP"] = self._master.own_address()
        rospy.init_node(
            self._orders.name.lstrip("/"), argv=[], disable_signals=True, disable_rosout=True,
            disable_rostime=True,
        )  # fmt: skip
        if self._orders.command_topic:
            kind = PoseWithCovarianceStamped
            self._initial_poses = rospy.Publisher("/initialpose", kind, queue_size=1)
            topic = self._orders.mux_topic if muxed else self._orders.command_topic
            self._commands = CommandPublisher(topic)
            self._channel.send(PacketKind.NEWS, f"Commands go to {topic}".encode())
        if self._orders.sweep:
            self._tilting = start_sweep(*self._orders.sweep)
        for topic, kind in self._orders.inputs.items():
            rospy.Subscriber(topic, rospy.AnyMsg, partial(self._pass_up, kind), tcp_nodelay=True)

    def _pass_up(self, kind: int, message: rospy.AnyMsg) -> None:
        self._heard.add(kind)
        self._channel.send(kind, message._buff)

    def _survey(self) -> None:
        publishers, subscribers = self._master.graph()
        if rospy.core.is_shutdown_requested():  # it has left the master on purpose
            return
        if not all(self._orders.name in subscribers.get(t, ()) for t in self._orders.inputs):
            self._master.register_again()
            self._channel.send(PacketKind.NEWS, b"Registered with the restarted ROS 1 master")
            return
        for topic, kind in self._orders.inputs.items():
            self._keep_connected(topic, kind, publishers.get(topic, []))
        if self._commands is None:
            return
        topic = self._commands.topic
        if topic != self._orders.mux_topic and self._has_mux(publishers, subscribers):
            self._give_up("A joystick mux has started; connecting again, behind it")
        if not self._commands.connected():
            self._warn(
                f"No ROS 1 node has connected for {topic}; one must subscribe to it, and be able "
                f"to reach {rospy.get_node_uri()}"
            )

    def _has_mux(self, publishers: NodesByTopic, subscribers: NodesByTopic) -> bool:
        """Not any subscriber will do: it might be a recorder."""
        # topic_tools' mux advertises its output only once it has had input, but `selected` at once.
        outputs = [
            nodes
            for topic, nodes in publishers.items()
            if topic == self._orders.command_topic or topic.endswith("/selected")
        ]
        listeners = subscribers.get(self._orders.mux_topic, [])
        return any(node in nodes for node in listeners for nodes in outputs)

    def _keep_connected(self, topic: str, kind: int, nodes: list[str]) -> None:
        for uri in self._master.reconnect(topic, nodes):
            self._warn(
                f"{uri} is registered for {topic} but does not answer; "
                "is it running, and does this computer know that host's name?"
            )
        if (
            (kind in ESSENTIAL or kind >= PacketKind.SENSOR)
            and not nodes
            and kind not in self._heard
        ):
            self._warn(f"No ROS 1 node publishes {topic}")

    def _warn(self, text: str) -> None:
        self._channel.send(PacketKind.WARNING, text.encode())

    def _give_up(self, reason: str) -> NoReturn:
        """End at once, which resets every connection. rospy's own shutdown would wait."""
        # The channel may be full, and the commands must be discarded whether or not this is heard.
        last_words = threading.Thread(target=self._warn, args=(reason,))
        last_words.start()
        last_words.join(POLL_PERIOD)
        os._exit(1)


def _pose_message(body: bytes) -> PoseWithCovarianceStamped:
    """With no stamp, which in ROS 1 means the latest: the two clocks need not agree."""
    numbers, message = POSE.unpack_from(body), PoseWithCovarianceStamped()
    message.header.frame_id = body[POSE.size :].decode()
    message.pose.pose = Pose(Point(*numbers[:3]), Quaternion(*numbers[3:7]))
    message.pose.covariance = numbers[7:]
    return message
