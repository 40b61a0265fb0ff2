"""ROS messages as our own records. They may come from rclpy or from a bag: both have one shape."""

from typing import Any

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose, yaw_of_quaternion
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.records import Cloud, Scan
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.perception.rays import MAX_POINTS, sample_of

POINT_TYPES = {7: "f4", 8: "f8"}  # by the datatype of a PointField


def stamp_of(message: Any) -> float:
    """Its header's, in s."""
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec * 1e-9)


def read_cloud(message: Any) -> Cloud:
    """From a sensor_msgs/PointCloud2, as many points as are used. InputError if it is malformed."""
    fields, (height, width) = (
        {each.name: each for each in message.fields},
        (message.height, message.width),
    )
    if height * width > MAX_POINTS:
        raise InputError(f"it has {height * width:,} points, and the limit is {MAX_POINTS:,}")
    if any(axis not in fields or fields[axis].datatype not in POINT_TYPES for axis in "xyz"):
        raise InputError("it needs fields x, y and z of floating-point numbers")
    order, steps = ">" if message.is_bigendian else "<", (message.row_step, message.point_step)
    chosen, axes = np.divmod(sample_of(height * width), max(width, 1)), []
    for field in (fields[axis] for axis in "xyz"):
        kind = order + POINT_TYPES[field.datatype]
        try:
            axes.append(
                np.ndarray((height, width), kind, message.data, field.offset, steps)[chosen]
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"its data is too short for {width:,} × {height:,} points") from error
    return Cloud(stamp_of(message), np.column_stack(axes))


def read_scan(message: Any) -> Scan:
    """From a sensor_msgs/LaserScan."""
    ranges = np.asarray(message.ranges, dtype=float)
    angles, span = (
        (message.angle_min, message.angle_increment),
        (message.range_min, message.range_max),
    )
    return Scan(stamp_of(message), ranges, *angles, *span)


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
