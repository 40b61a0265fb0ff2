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
    """Call `add` with each message, and `hand_over` or `place` before each tick.

    Attributes:
        readings: Those that were last placed.
        problems: Why others could not be placed then, each after its sensor's name.
        without_tf: The frame of each sensor that has been placed by the robot file instead.
    """

    def __init__(self, sensors: Mapping[str, Sensor], tree: TransformTree) -> None:
        self._sensors, self._tree = sensors, tree
        self.readings: list[Scan | Cloud] = []
        self.problems: list[tuple[str, str]] = []
        self.without_tf: dict[str, str] = {}
        self._messages: dict[str, deque[Any]] = {
            name: deque(maxlen=WAITING_CLOUDS if sensor.type == CLOUD else 2 * MOST_SCANS)
            for name, sensor in sensors.items()
        }

    def add(self, name: str, message: Any) -> None:
        """Take a LaserScan or a PointCloud2 of that sensor. Nothing is worked out yet."""
        self._messages[name].append(message)

    def hand_over(self, takers: Mapping[str, ListedSensor]) -> None:
        """Place the new messages, and give each sensor its problems and readings."""
        self.place()
        for name, problem in self.problems:
            takers[name].take(problem)
        for reading in self.readings:
            takers[reading.source].take(reading)

    def place(self) -> None:
        """Renew `readings` and `problems`, from the messages that TF has caught up with."""
        self.readings, self.problems = [], []
        for name, messages in self._messages.items():
            sensor, placed = self._sensors[name], []
            try:
                while messages:
                    placed.append((messages[0], self._pose(name, messages[0])))
                    messages.popleft()
            except TransformPendingError as error:
                if not placed and len(messages) == messages.maxlen:
                    self.problems.append((name, str(error)))
            except FrameError as error:
                messages.clear()
                self.problems.append((name, str(error)))
            for message, pose in placed[-1:] if sensor.type == CLOUD else placed:
                try:
                    reading = read_cloud(message) if sensor.type == CLOUD else read_scan(message)
                    self.readings.append(reading._replace(source=name, pose=pose))
                except InputError as error:
                    self.problems.append((name, str(error)))

    def _pose(self, name: str, message: Any) -> tuple[float, ...]:
        sensor, frame = self._sensors[name], message.header.frame_id
        # The file's pose is neither that of a laser that tilts, nor of axes with z ahead.
        fits = sensor.pose and sensor.type != TILTING_LASER and "optical" not in frame
        if fits and not self._tree.reaches(frame):
            self.without_tf[name] = frame
            return sensor.pose
        return mount_pose(self._tree.on_base(frame, _time_of(message)))


def _time_of(message: Any) -> float:
    """A scan is stamped with its first beam, and its middle beam is the one that looks ahead."""
    sweep = getattr(message, "time_increment", 0.0) * len(getattr(message, "ranges", ()))
    return stamp_of(message) + (sweep / 2 if 0 < sweep < 1 else 0.0)
