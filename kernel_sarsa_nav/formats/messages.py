"""ROS messages as our own records. They may come from rclpy or from a bag: both have one shape."""

from typing import Any

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose, yaw_of_quaternion
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.run import Visit


def read_scan(message: Any) -> Scan:
    """From a sensor_msgs/LaserScan."""
    stamp, ranges = message.header.stamp, np.asarray(message.ranges, dtype=float)
    angles, span = (
        (message.angle_min, message.angle_increment),
        (message.range_min, message.range_max),
    )
    return Scan(stamp.sec + stamp.nanosec * 1e-9, ranges, *angles, *span)


def read_visit(message: Any) -> Visit:
    """From a diagnostic_msgs/DiagnosticStatus on `mission/visits`.

    Raises:
        KeyError, ValueError: It is some other status.
    """
    values = {pair.key: pair.value for pair in message.values}
    point = float(values["x"]), float(values["y"])
    position = point if np.isfinite(point).all() else None
    return Visit(message.name, values["status"], float(values["time"]), message.message, position)


def read_grid(message: Any) -> OccupancyGrid:
    """From a nav_msgs/OccupancyGrid. Raises `InputError` for what cannot be a map."""
    info, cells = message.info, np.frombuffer(message.data, np.int8)
    if len(cells) != info.width * info.height:
        raise InputError(f"it has {len(cells):,} cells, not {info.width:,} × {info.height:,}")
    corner, q = info.origin.position, info.origin.orientation
    yaw = yaw_of_quaternion(q.x, q.y, q.z, q.w) if q.z else 0.0  # it is often left all zeros
    origin = Pose(corner.x, corner.y, yaw)
    return OccupancyGrid(cells.reshape(info.height, info.width), info.resolution, origin)
