"""The ros1_link node: a ROS 1 robot's topics, under the same names in ROS 2."""

import math
import os
import time
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
from nav_msgs.msg import Odometry, Path
from rclpy.clock import Clock, ClockType
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import BatteryState, LaserScan
from std_msgs.msg import Bool

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT
from kernel_sarsa_nav.core.sensors import CLOUD, SWEEP, TILTING_LASER
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.battery_topics import from_power_state
from kernel_sarsa_nav.nodes.options import Ros1LinkOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.nodes.ros1_link import transcoding
from kernel_sarsa_nav.nodes.ros1_link.monitor import CHECK_PERIOD, LinkMonitor
from kernel_sarsa_nav.nodes.ros1_link.rospy_process import RospyProcess
from kernel_sarsa_nav.nodes.ros1_link.rospy_side.packets import POSE, TWIST, Packet, PacketKind

# Of any other kind the next message replaces the last, so a late one is dropped.
ALL_MUST_ARRIVE = (PacketKind.RUN_STOP, PacketKind.TF_STATIC, PacketKind.PLAN, PacketKind.POWER)


class RelayedTopic(NamedTuple):
    """A topic from the robot: its full name in ROS 1, its layout, and its ROS 2 publisher."""

    ros1_name: str
    layout: transcoding.Layout
    publisher: Any


class Ros1LinkNode(ConfiguredNode):
    """Relays the robot's sensors and, except in shadow mode, commands to it."""

    def __init__(self) -> None:
        super().__init__("ros1_link", "interface")
        self._options = self.declare(Ros1LinkOptions())
        if self.robot.simulator != "none":
            raise InputError(f"{self.robot.name} is simulated; name a real robot, as -p robot:=pr2")
        self._said: set[str] = set()
        self._knows_power = False
        self._static: dict[str, Any] = {}  # the fixed transforms, by their child frames
        self._relayed: dict[int, RelayedTopic] = {}
        self._relay_sensors()
        if self._options.listen_only:
            self._relay_other_controller()
        else:
            interface = self.robot.interface
            kind = messages.command_type(interface.stamped_commands)
            self.create_subscription(kind, interface.command_topic, self._on_command, topics.NEWEST)
            self.create_subscription(
                PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, topics.SENSOR
            )
        self._connect()
        self.create_timer(CHECK_PERIOD, self._check, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def close(self) -> None:
        """Stop the base, and leave the master."""
        self._rospy.close()

    def _relay_sensors(self) -> None:
        interface = self.robot.interface
        self._relay(PacketKind.ODOMETRY, interface.odom_topic, Odometry, transcoding.ODOMETRY)
        self._relay(PacketKind.SCAN, interface.scan_topic, LaserScan, transcoding.LASER_SCAN)
        self._relay(PacketKind.RUN_STOP, interface.run_stop_topic, Bool, transcoding.BOOL)
        battery = interface.battery_topic, BatteryState, transcoding.BATTERY_STATE
        self._relay(PacketKind.BATTERY, *battery, topics.LATCHED)
        self._relayed[PacketKind.POWER] = self._relayed[PacketKind.BATTERY]._replace(
            ros1_name=_in_ros1(topics.POWER_STATE)
        )
        for kind, sensor in enumerate(self.robot.sensors.values(), PacketKind.SENSOR):
            layout = transcoding.POINT_CLOUD if sensor.type == CLOUD else transcoding.LASER_SCAN
            self._relay(kind, sensor.topic, messages.sensor_type(sensor), layout)
        if topics.TFMessage is None:
            self._warn("tf2_msgs is not installed, so TF is not relayed")
            return
        tf = topics.TFMessage, transcoding.TF_MESSAGE
        self._relay(PacketKind.TF, "/tf", *tf, QoSProfile(depth=100))
        self._relay(PacketKind.TF_STATIC, "/tf_static", *tf, topics.LATCHED)

    def _relay_other_controller(self) -> None:
        command_topic, plan_topic = (
            self.robot.interface.command_topic,
            self._options.ros1_plan_topic,
        )
        self._relay(PacketKind.COMMAND, command_topic, Twist, transcoding.TWIST)
        if plan_topic:
            plans = self.create_publisher(Path, "plan", topics.LATCHED)
            relayed = RelayedTopic(_in_ros1(plan_topic), transcoding.PATH, plans)
            self._relayed[PacketKind.PLAN] = relayed

    def _relay(
        self,
        kind: int,
        topic: str,
        message_type: Any,
        layout: transcoding.Layout,
        qos: QoSProfile = topics.RELIABLE,
    ) -> None:
        publisher = self.create_publisher(message_type, topic, qos)
        self._relayed[kind] = RelayedTopic(_in_ros1(topic), layout, publisher)

    def _connect(self) -> None:
        options, command_topic = self._options, self.robot.interface.command_topic
        tilts = any(sensor.type == TILTING_LASER for sensor in self.robot.sensors.values())
        orders = {
            "master": options.master_uri,
            # The same for each connection, so that the master forgets the one before.
            "name": f"/kernel_sarsa_nav_{os.getpid()}",
            "inputs": {topic.ros1_name: kind for kind, topic in self._relayed.items()},
            "command_topic": "" if options.listen_only else _in_ros1(command_topic),
            "mux_topic": _in_ros1(options.ros1_mux_topic),
            "timeout": COMMAND_TIMEOUT,
            "sweep": SWEEP if tilts and not options.listen_only else None,
        }
        self._monitor, self._commanding = LinkMonitor(time.monotonic()), False
        self._rospy = RospyProcess(options.ros1_python, orders, self._on_packet)

    def _check(self) -> None:
        now = time.monotonic()
        if not self._monitor.open(now) and self._commanding:
            self._commanding = False
            self._rospy.channel.send(PacketKind.HALT)
        if self._monitor.needs_replacing(now, self._rospy.has_ended()):
            self._rospy.kill()
            if self._monitor.established:
                self._said.clear()
                self._warn("Lost the link to the robot; connecting again")
            self._connect()

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        velocities = [*_xyz(twist.linear), *_xyz(twist.angular)]
        if self._monitor.open(time.monotonic()) and all(map(math.isfinite, velocities)):
            self._commanding = True
            self._rospy.channel.send(PacketKind.COMMAND, TWIST.pack(*velocities))

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        if not self._monitor.open(time.monotonic()):
            self.get_logger().warning("The pose estimate was not sent: the robot is silent")
            return
        place, turn = message.pose.pose.position, message.pose.pose.orientation
        numbers = POSE.pack(*_xyz(place), *_xyz(turn), turn.w, *message.pose.covariance)
        body = numbers + message.header.frame_id.encode()
        self._rospy.channel.send(PacketKind.INITIAL_POSE, body)

    def _on_packet(self, packet: Packet) -> None:
        """Runs in the reading thread, and so waits for no executor."""
        if packet.kind == PacketKind.WARNING:
            self._warn(packet.body.decode())
        elif packet.kind == PacketKind.NEWS:
            self.get_logger().info(packet.body.decode())
        elif packet.kind in ALL_MUST_ARRIVE or time.monotonic() - packet.time <= COMMAND_TIMEOUT:
            self._publish(packet)

    def _publish(self, packet: Packet) -> None:
        topic = self._relayed[packet.kind]
        try:
            if packet.kind == PacketKind.POWER:
                self._publish_power(topic, packet.body)
                return
            message = transcoding.transcode(topic.layout, packet.body)
        except ValueError:
            kind = topic.publisher.msg_type.__name__
            kind = "PowerState" if packet.kind == PacketKind.POWER else kind
            self._warn(f"Ignoring {topic.ros1_name}: it is no {kind}")
            return
        if packet.kind == PacketKind.TF_STATIC:
            message = self._all_static(message)
        topic.publisher.publish(message)
        if packet.kind == PacketKind.ODOMETRY:
            if not self._monitor.established:
                self.get_logger().info(f"Linked to the robot at {self._options.master_uri}")
            self._monitor.hear(packet.time)

    def _publish_power(self, topic: RelayedTopic, data: bytes) -> None:
        """It comes only every 10 s, and until the first the cable may well be in."""
        if data:
            topic.publisher.publish(from_power_state(*transcoding.read_power_state(data)))
            self._knows_power = True
        elif not self._knows_power:
            topic.publisher.publish(from_power_state(percent=-1, packs_on_mains=1))
            self.get_logger().info(f"It counts as plugged in until {topic.ros1_name} reports")

    def _all_static(self, data: bytes) -> Any:
        """ROS 1 latches a message for each publisher, and here they have become one publisher."""
        for transform in deserialize_message(data, topics.TFMessage).transforms:
            self._static[transform.child_frame_id] = transform
        return topics.TFMessage(transforms=list(self._static.values()))

    def _warn(self, text: str) -> None:
        """Once for each connection that was established."""
        if text not in self._said:
            self._said.add(text)
            self.get_logger().warning(text)


def _in_ros1(topic: str) -> str:
    """A namespace applies to the ROS 2 side alone."""
    return "/" + topic.lstrip("/")


def _xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z
