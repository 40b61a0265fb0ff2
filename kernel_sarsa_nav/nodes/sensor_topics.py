"""The follower's lasers and clouds."""

from contextlib import suppress
from functools import partial

from sensor_msgs.msg import LaserScan

from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.core.sensors import CLOUD
from kernel_sarsa_nav.formats.sensor_feed import SensorFeed
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.perception.perception import Perception


class SensorTopics:
    """Hands what they give to `perception`. Call `before_tick` once a tick."""

    def __init__(self, node: ConfiguredNode, tree: TransformTree, perception: Perception) -> None:
        self._robot, self._log = node.robot, node.get_logger()
        self._tree, self._perception = tree, perception
        self._feed = SensorFeed(node.robot.sensors, tree)
        self._warned: set[str] = set()
        topic = node.robot.interface.scan_topic
        node.create_subscription(LaserScan, topic, self._on_scan, topics.NEWEST)
        for name, sensor in node.robot.sensors.items():
            qos = topics.NEWEST if sensor.type == CLOUD else topics.SENSOR
            take = partial(self._feed.add, name)
            node.create_subscription(messages.sensor_type(sensor), sensor.topic, take, qos)

    def before_tick(self) -> None:
        """Hand over the listed sensors' readings. Say so, even at rest, if none looks ahead."""
        self._feed.hand_over(self._perception.sensors)
        for name in self._feed.without_tf.keys() - self._warned:
            self._warned.add(name)
            self._log.warning(
                f"Frame {self._feed.without_tf[name]!r} is not in TF yet; "
                f"until then sensor {name!r} is taken to be at its pose in the robot file"
            )
        if (fault := self._perception.sensor_fault) and fault.cause is Cause.UNSEEN:
            self._log.error(f"The robot cannot drive: {fault.reason}", once=True)

    def _on_scan(self, message: LaserScan) -> None:
        frame = message.header.frame_id
        try:
            mount = self._tree.mount(frame)
        except FrameError:
            mount = Pose(*self._robot.interface.laser_pose), False
            self._log.warning(
                f"Frame {frame!r} is not in /tf_static yet; "
                f"until then the laser is taken to be at laser_pose, {tuple(mount[0])}",
                once=True,
            )
        if self._robot.sensors:  # its height matters only beside other lasers
            with suppress(FrameError):
                height = float(self._tree.on_base(frame)[2, 3])
                self._perception.set_laser_height(round(height, 2))
        self._perception.see(messages.read_scan(message), *mount)
