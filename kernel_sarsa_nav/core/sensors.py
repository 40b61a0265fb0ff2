"""The sensors section of a robot file: what the robot has besides the laser of `interface`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import ROS_NAME
from kernel_sarsa_nav.core.settings import Settings, setting

LASER, TILTING_LASER, CLOUD = "laser", "tilting_laser", "cloud"
MAX_SENSORS = 16
LASER_HEIGHT = 0.3  # m; that of the laser of `interface`, where TF does not say
# The sweep of the PR2's own navigation: pitches in rad, downwards, and the seconds to each.
SWEEP = (1.05, -0.7, 1.05), (0.0, 1.8, 2.3125)


@dataclass(frozen=True)
class Sensor(Settings):
    """One of them. InputError for a value that cannot be used."""

    type: str = setting(LASER, "What it is", choices=(LASER, TILTING_LASER, CLOUD))
    topic: str = setting("", "Of its sensor_msgs/LaserScan, or PointCloud2 for a cloud")
    pose: tuple[float, ...] = setting(
        (), "x, y, z, roll, pitch and yaw on the base, where TF lacks it", "m, rad", (-6.3, 6.3)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not ROS_NAME.fullmatch(self.topic):
            raise InputError(f"topic must be a topic's name, such as scan_rear, not {self.topic!r}")
        if len(self.pose) not in (0, 6):
            raise InputError(f"pose must be x, y, z, roll, pitch and yaw, not {list(self.pose)}")


def updated_sensors(sensors: Mapping[str, Sensor], changes: Any) -> dict[str, Sensor]:
    """`sensors` with a file's section laid over them. `false` for a name removes that sensor."""
    if not isinstance(changes, Mapping | None):
        raise InputError(f"sensors must be 'name: {{type: …, topic: …}}' lines, not {changes!r}")
    result = dict(sensors)
    for key, values in (changes or {}).items():
        name = str(key)
        try:
            if values is False:
                result.pop(name, None)
            elif name in result:
                result[name] = result[name].updated(values)
            elif not (name and isinstance(values, Mapping) and {"type", "topic"} <= set(values)):
                raise InputError("it needs a name, a type and a topic")
            else:
                result[name] = Sensor(topic="unset").updated(values)
        except InputError as error:
            raise InputError(f"sensor {name!r}: {error}") from error
    if len(result) > MAX_SENSORS:
        raise InputError(f"there are {len(result)} sensors, and the limit is {MAX_SENSORS}")
    return result


def mount_matrix(pose: Sequence[float]) -> Array:
    """The (4, 4) transform for x, y, z, roll, pitch and yaw, which turn about fixed axes."""
    x, y, z, *angles = pose
    (cr, cp, cy), (sr, sp, sy) = map(math.cos, angles), map(math.sin, angles)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
            [-sp, cp * sr, cp * cr, z],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def mount_pose(matrix: Array) -> tuple[float, ...]:
    """The inverse of `mount_matrix`, also for a sensor that looks straight down."""
    pitch = math.atan2(-matrix[2, 0], math.hypot(matrix[0, 0], matrix[1, 0]))
    yaw = math.atan2(matrix[1, 0], matrix[0, 0])
    rest = mount_matrix((0, 0, 0, 0, pitch, yaw))[:3, :3].T @ matrix[:3, :3]
    return (*matrix[:3, 3].tolist(), math.atan2(rest[2, 1], rest[1, 1]), pitch, yaw)
