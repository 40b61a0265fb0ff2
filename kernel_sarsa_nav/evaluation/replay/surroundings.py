"""Transforms, scans and the run-stop, streamed beside the ticks so that none is kept."""

from collections.abc import Mapping
from typing import NamedTuple

from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.formats.bags.recording import Recording
from kernel_sarsa_nav.formats.bags.storage import TF, Bag, Topic
from kernel_sarsa_nav.formats.bags.topics import SCAN
from kernel_sarsa_nav.formats.messages import read_scan
from kernel_sarsa_nav.formats.sensor_feed import SensorFeed


class MountedScan(NamedTuple):
    """A scan, and how its laser is mounted: the arguments of `Perception.see`."""

    scan: Scan
    laser: Pose  # in the base frame
    upside_down: bool


class Surroundings:
    """Reads `topics`, which are of TF, one laser and one run-stop, as far as it is asked to.

    `listed` gives the topics of the robot's listed sensors, each with its sensor's name.

    Attributes:
        feed: Holds those sensors' messages.
        tree: The transforms so far.
        halts: The run-stop's messages that the last `catch_up` took in.
    """

    def __init__(
        self,
        bag: Bag,
        topics: list[Topic],
        recording: Recording,
        robot: Robot,
        listed: Mapping[Topic, str],
    ) -> None:
        interface, self._listed = robot.interface, listed
        self.tree = TransformTree(interface.base_frame)
        self.tree.name_odometry(*recording.frames)
        self.halts: list[bool] = []
        self.feed = SensorFeed(robot.sensors, self.tree)
        self._bag, self._laser = bag, Pose(*interface.laser_pose)
        self._epoch = recording.epoch * 10**9
        self._stream = bag.messages([*topics, *listed])
        self._next = next(self._stream, None)
        self._scan: tuple[Topic, bytes] | None = None

    def catch_up(self, received: float) -> None:
        """Take in all that had come by then, in s on the recorder's clock."""
        until = self._epoch + round(received * 1e9)
        self._scan, self.halts = None, []
        while self._next is not None and self._next[1] <= until:
            (topic, _, data), self._next = self._next, next(self._stream, None)
            if topic.type == SCAN and topic not in self._listed:
                self._scan = topic, data
            elif (message := self._bag.decode(topic, data)) is None:
                continue
            elif topic in self._listed:
                self.feed.add(self._listed[topic], message)
            elif topic.type == TF:
                for transform in message.transforms:
                    self.tree.add(transform, static=topic.name.endswith("tf_static"))
            else:
                self.halts.append(message.data)

    def scan(self) -> MountedScan | None:
        """The newest scan that the last `catch_up` took in, if any."""
        if not (self._scan and (message := self._bag.decode(*self._scan))):
            return None
        try:
            return MountedScan(read_scan(message), *self.tree.mount(message.header.frame_id))
        except FrameError:
            return MountedScan(read_scan(message), self._laser, False)
