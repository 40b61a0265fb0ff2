"""Transforms, scans and the run-stop, streamed beside the ticks so that none is kept."""

from typing import Any

import numpy as np

from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.evaluation.replay.shadow import Shadow
from kernel_sarsa_nav.formats.bags.recording import Recording
from kernel_sarsa_nav.formats.bags.storage import TF, Bag, Topic
from kernel_sarsa_nav.formats.bags.topics import SCAN


class Surroundings:
    def __init__(
        self, bag: Bag, topics: list[Topic], recording: Recording, interface: Interface
    ) -> None:
        self.tree = TransformTree(interface.base_frame)
        self.tree.name_odometry(*recording.frames)
        self._bag, self._laser = bag, Pose(*interface.laser_pose)
        self._epoch = recording.epoch * 10**9
        self._stream = bag.messages(topics)
        self._next = next(self._stream, None)

    def catch_up(self, received: float, shadow: Shadow | None) -> None:
        """Take in all that had come by then, on the recorder's clock."""
        until, latest_scan = self._epoch + round(received * 1e9), None
        while self._next is not None and self._next[1] <= until:
            (topic, _, data), self._next = self._next, next(self._stream, None)
            if topic.type == SCAN:
                latest_scan = topic, data
            elif (message := self._bag.decode(topic, data)) is None:
                continue
            elif topic.type == TF:
                for transform in message.transforms:
                    self.tree.add(transform, static=topic.name.endswith("tf_static"))
            elif shadow is not None:
                shadow.run_stop(message.data)
        if shadow and latest_scan and (scan := self._bag.decode(*latest_scan)):
            self._show(scan, shadow)

    def _show(self, message: Any, shadow: Shadow) -> None:
        try:
            laser, upside_down = self.tree.mount(message.header.frame_id)
        except FrameError:
            laser, upside_down = self._laser, False
        stamp = message.header.stamp
        scan = Scan(
            stamp.sec + stamp.nanosec * 1e-9,
            np.asarray(message.ranges, dtype=float),
            message.angle_min,
            message.angle_increment,
            message.range_min,
            message.range_max,
        )
        shadow.see(scan, laser, upside_down)
