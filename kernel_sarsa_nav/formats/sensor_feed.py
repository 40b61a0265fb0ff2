"""Places the listed sensors' messages by TF at their stamps, for the follower and for replay."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import FrameError, TransformPendingError, TransformTree
from kernel_sarsa_nav.core.records import Cloud, Scan
from kernel_sarsa_nav.core.sensors import CLOUD, TILTING_LASER, Sensor, mount_pose
from kernel_sarsa_nav.formats.messages import read_cloud, read_scan, stamp_of
from kernel_sarsa_nav.perception.listed_sensor import MOST_SCANS, ListedSensor

WAITING_CLOUDS = 3  # kept while TF catches up with them


class SensorFeed:
    """Call `add` with each message, and `hand_over` or `placed` before each tick.

    Attributes:
        readings: Those that were last placed.
    """

    def __init__(self, sensors: Mapping[str, Sensor], tree: TransformTree) -> None:
        self._sensors, self._tree = sensors, tree
        self.readings: list[Scan | Cloud] = []
        self._messages: dict[str, deque[Any]] = {
            name: deque(maxlen=WAITING_CLOUDS if sensor.type == CLOUD else 2 * MOST_SCANS)
            for name, sensor in sensors.items()
        }

    def add(self, name: str, message: Any) -> None:
        """Take a LaserScan or a PointCloud2 of that sensor. Nothing is worked out yet."""
        self._messages[name].append(message)

    def hand_over(self, takers: Mapping[str, ListedSensor]) -> None:
        """Give each sensor its share of `placed`."""
        for name, reading in self.placed():
            takers[name].take(reading)

    def placed(self) -> list[tuple[str, Scan | Cloud | str]]:
        """The new readings that can be placed by now, or why not, each with its sensor's name."""
        found: list[tuple[str, Scan | Cloud | str]] = []
        for name, messages in self._messages.items():
            sensor, placed = self._sensors[name], []
            try:
                while messages:
                    placed.append((messages[0], self._pose(sensor, messages[0])))
                    messages.popleft()
            except TransformPendingError as error:
                if not placed and len(messages) == messages.maxlen:
                    found.append((name, str(error)))
            except FrameError as error:
                messages.clear()
                found.append((name, str(error)))
            for message, pose in placed[-1:] if sensor.type == CLOUD else placed:
                found.append((name, _reading(name, sensor, message, pose)))
        self.readings = [reading for _, reading in found if not isinstance(reading, str)]
        return found

    def _pose(self, sensor: Sensor, message: Any) -> tuple[float, ...]:
        frame = message.header.frame_id
        # The file's pose is neither that of a laser that tilts, nor of axes with z ahead.
        fits = sensor.pose and sensor.type != TILTING_LASER and "optical" not in frame
        if fits and not self._tree.reaches(frame):
            return sensor.pose
        return mount_pose(self._tree.on_base(frame, _time_of(message)))


def _time_of(message: Any) -> float:
    """A scan is stamped with its first beam, and its middle beam is the one that looks ahead."""
    sweep = getattr(message, "time_increment", 0.0) * len(getattr(message, "ranges", ()))
    return stamp_of(message) + (sweep / 2 if 0 < sweep < 1 else 0.0)


def _reading(
    name: str, sensor: Sensor, message: Any, pose: tuple[float, ...]
) -> Scan | Cloud | str:
    if sensor.type != CLOUD:
        return read_scan(message)._replace(source=name, pose=pose)
    try:
        return read_cloud(message)._replace(source=name, pose=pose)
    except InputError as error:
        return str(error)
