"""Publishes the simulated robot's listed sensors, each in a frame named after it."""

import math
from typing import Any

from geometry_msgs.msg import TransformStamped

from kernel_sarsa_nav.core.records import TICK, Cloud, Odometry
from kernel_sarsa_nav.core.sensors import TILTING_LASER
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.simulation.sensors import SimulatedSensors


class SimulatedSensorTopics:
    """`tf` publishes a tilting laser's pose. It is None without tf2_msgs."""

    def __init__(self, node: ConfiguredNode, sensors: SimulatedSensors, tf: Any) -> None:
        self._robot, self._sensors, self._tf, self._due = node.robot, sensors, tf, -math.inf
        self._mounts: Any = tf or node.create_publisher(TransformStamped, topics.MOUNTS, 100)
        self._publishers = {
            name: node.create_publisher(messages.sensor_type(sensor), sensor.topic, 10)
            for name, sensor in node.robot.sensors.items()
        }

    def mounts(self) -> list[Any]:
        """The transforms of the sensors that do not move."""
        fixed = (item for item in self._robot.sensors.items() if item[1].type != TILTING_LASER)
        return [self._mount(name, sensor.pose, 0.0) for name, sensor in fixed]

    def publish(self, state: Odometry) -> None:
        """Once a tick, what they see with the base in its true `state`."""
        if state.time < self._due:
            return
        self._due = state.time + TICK - 1e-6
        for reading in self._sensors.read(state):
            name = reading.source
            if reading.time < 0:
                continue
            if reading.pose and self._robot.sensors[name].type == TILTING_LASER:
                mount = self._mount(name, reading.pose, reading.time)
                self._mounts.publish(topics.TFMessage(transforms=[mount]) if self._tf else mount)
            if isinstance(reading, Cloud):
                self._publishers[name].publish(messages.cloud_message(reading, f"{name}_link"))
            else:
                self._publishers[name].publish(messages.scan_message(reading, f"{name}_link"))

    def _mount(self, name: str, pose: tuple[float, ...], time: float) -> Any:
        head = messages.header(time, self._robot.interface.base_frame)
        return messages.mount_message(pose, head, f"{name}_link")
