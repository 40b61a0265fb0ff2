"""The recorder node: the topics that `ksnav replay` reads, as a standard ROS 2 bag."""

import math
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from rosbags import interfaces, rosbag2
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import Bool, Empty, String

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import Cloud
from kernel_sarsa_nav.core.sensors import CLOUD
from kernel_sarsa_nav.formats.bags import check_new
from kernel_sarsa_nav.formats.bags.storage import standard_types
from kernel_sarsa_nav.formats.messages import read_cloud, stamp_of
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.options import RecorderOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode

STREAM = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
CLOUD_PERIOD, CLOUD_POINTS = 0.19, 7000  # s, and at most
FOREVER = interfaces.QosTime(0, 0)
# So that `ros2 bag play` latches these topics again.
OFFERED_LATCHED = interfaces.Qos(
    interfaces.QosHistory.KEEP_LAST,
    1,
    interfaces.QosReliability.RELIABLE,
    interfaces.QosDurability.TRANSIENT_LOCAL,
    FOREVER,
    FOREVER,
    interfaces.QosLiveliness.AUTOMATIC,
    FOREVER,
    avoid_ros_namespace_conventions=False,
)


class Recorder(ConfiguredNode):
    """Writes each message as it came, stamped with the time at which it was heard."""

    def __init__(self) -> None:
        super().__init__("recorder", "interface")
        folder = self.declare(RecorderOptions()).folder
        if not folder:
            raise InputError("the recorder needs a new folder: --ros-args -p folder:=DIR")
        check_new(folder)
        # MCAP, because what was written before a crash or a power cut stays readable.
        mcap = rosbag2.StoragePlugin.MCAP
        self._writer = rosbag2.Writer(Path(folder).expanduser(), version=8, storage_plugin=mcap)
        try:
            self._writer.open()
        except OSError as error:
            raise InputError(f"cannot write {folder}: {error.strerror}") from error

        interface = self.robot.interface
        # Each node is discovered in its own time. These come from the base, the learner and the
        # follower even while the robot is idle, and so show that all three are heard.
        awaited = interface.odom_topic, topics.DECISION, topics.STATUS
        self._unheard = set(map(self.resolve_topic_name, awaited))
        self._recording = self.create_publisher(Empty, topics.RECORDING, topics.LATCHED)
        self._record(Odometry, interface.odom_topic)
        self._record(messages.command_type(interface.stamped_commands), interface.command_topic)
        self._record(LaserScan, interface.scan_topic)
        for sensor in self.robot.sensors.values():
            if sensor.type == CLOUD:
                self._record_cloud(sensor.topic)
            else:
                self._record(LaserScan, sensor.topic)
        self._record(Bool, interface.run_stop_topic)
        self._record(PathMessage, topics.RECEIVED_PLAN, topics.LATCHED_HISTORY)
        self._record(PoseStamped, "waypoint")
        self._record(DiagnosticStatus, topics.DECISION)
        self._record(String, topics.STATUS, topics.LATCHED)
        self._record(OccupancyGrid, topics.MAP, topics.LATCHED)
        self._record(String, topics.MISSION_PROGRESS, topics.LATCHED)
        self._record(DiagnosticStatus, topics.MISSION_VISITS, topics.LATCHED_HISTORY)
        self._record(DiagnosticArray, "/diagnostics")
        if topics.TFMessage is not None:
            self._record(topics.TFMessage, "/tf")
            self._record(topics.TFMessage, "/tf_static", topics.LATCHED_HISTORY)
        self.get_logger().info(f"Ready, recording to {folder}")

    def close(self) -> None:
        """Finish the bag."""
        self._writer.close()

    def _record(self, kind: Any, topic: str, qos: QoSProfile = STREAM) -> None:
        write = partial(self._write, self._connection(kind, topic, qos))
        self.create_subscription(kind, topic, write, qos, raw=True)

    def _record_cloud(self, topic: str) -> None:
        """Thinned, as a camera's whole stream would fill a disk within hours."""
        connection, last = self._connection(PointCloud2, topic, STREAM), -math.inf

        def write(message: PointCloud2) -> None:
            nonlocal last
            if abs(stamp_of(message) - last) < CLOUD_PERIOD:
                return
            with suppress(InputError):
                last, points, *_ = read_cloud(message)
                thinned = Cloud(last, points[:: len(points) // CLOUD_POINTS + 1])
                message = messages.cloud_message(thinned, message.header.frame_id)
                self._write(connection, serialize_message(message))

        self.create_subscription(PointCloud2, topic, write, topics.NEWEST)

    def _connection(self, kind: Any, topic: str, qos: QoSProfile) -> interfaces.Connection:
        return self._writer.add_connection(
            self.resolve_topic_name(topic),
            f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}",
            typestore=standard_types(),
            offered_qos_profiles=[] if qos is STREAM else [OFFERED_LATCHED],
        )

    def _write(self, connection: interfaces.Connection, data: bytes) -> None:
        self._writer.write(connection, self.get_clock().now().nanoseconds, data)
        if connection.topic in self._unheard:
            self._unheard.remove(connection.topic)
            if not self._unheard:
                self._recording.publish(Empty())
