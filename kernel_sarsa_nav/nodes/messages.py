"""Between ROS messages and the control path's records."""

import math
from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import (
    PoseStamped,
    PoseWithCovarianceStamped,
    TransformStamped,
    Twist,
    TwistStamped,
)
from nav_msgs.msg import OccupancyGrid as GridMessage
from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from std_msgs.msg import Header

from kernel_sarsa_nav.core.geometry import Pose, yaw_of_quaternion
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.records import (
    Cause,
    Cloud,
    Command,
    Decision,
    Odometry,
    Scan,
    Status,
)
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.core.sensors import CLOUD, Sensor
from kernel_sarsa_nav.formats.messages import read_grid as read_grid
from kernel_sarsa_nav.formats.messages import read_scan as read_scan
from kernel_sarsa_nav.formats.messages import read_visit as read_visit

LEVELS = {Status.STOPPED: DiagnosticStatus.WARN, Status.FAILED: DiagnosticStatus.ERROR}


def seconds(stamp: Time) -> float:
    """A stamp as seconds."""
    return stamp.sec + stamp.nanosec * 1e-9


def header(time: float, frame: str) -> Header:
    """A header stamped `time`, in s."""
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame)


def yaw_of(q: Any) -> float:
    """The heading of a geometry_msgs/Quaternion in rad; NaN for all zeros."""
    return yaw_of_quaternion(q.x, q.y, q.z, q.w)


def _fill(position: Any, orientation: Any, pose: Pose) -> None:
    position.x, position.y = float(pose.x), float(pose.y)
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def read_odometry(message: OdometryMessage) -> Odometry:
    """The planar part of a sample. Its yaw is NaN if the orientation is all zeros."""
    pose, twist = message.pose.pose, message.twist.twist
    place = pose.position.x, pose.position.y, yaw_of(pose.orientation)
    return Odometry(seconds(message.header.stamp), *place, twist.linear.x, twist.angular.z)


def odometry_message(odometry: Odometry, frame: str, child_frame: str) -> OdometryMessage:
    """A sample of `child_frame`'s pose in `frame`."""
    message = OdometryMessage(header=header(odometry.time, frame), child_frame_id=child_frame)
    _fill(message.pose.pose.position, message.pose.pose.orientation, odometry.pose)
    twist = message.twist.twist
    twist.linear.x, twist.angular.z = float(odometry.v), float(odometry.omega)
    return message


def pose_message(pose: Pose, head: Header) -> PoseStamped:
    """A planar pose in the frame of `head`."""
    message = PoseStamped(header=head)
    _fill(message.pose.position, message.pose.orientation, pose)
    return message


def estimate_message(pose: Pose, head: Header) -> PoseWithCovarianceStamped:
    """A localiser's pose in the frame of `head`, with no covariance yet."""
    message = PoseWithCovarianceStamped(header=head)
    _fill(message.pose.pose.position, message.pose.pose.orientation, pose)
    return message


def read_estimate(message: PoseWithCovarianceStamped) -> Pose:
    """Its planar pose. The yaw is NaN if the orientation is all zeros."""
    pose = message.pose.pose
    return Pose(pose.position.x, pose.position.y, yaw_of(pose.orientation))


def transform_message(pose: Pose, head: Header, child_frame: str) -> TransformStamped:
    """`child_frame` at `pose` within the frame of `head`."""
    message = TransformStamped(header=head, child_frame_id=child_frame)
    _fill(message.transform.translation, message.transform.rotation, pose)
    return message


def scan_message(scan: Scan, frame: str) -> LaserScan:
    """A sweep of the laser whose frame is `frame`."""
    return LaserScan(
        header=header(scan.time, frame),
        angle_min=float(scan.angle_min),
        angle_max=float(scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)),
        angle_increment=float(scan.angle_increment),
        range_min=float(scan.range_min),
        range_max=float(scan.range_max),
        ranges=array("f", scan.ranges.astype(np.float32).tobytes()),
    )


def cloud_message(cloud: Cloud, frame: str) -> PointCloud2:
    """A reading of the sensor whose frame is `frame`, as one row of points."""
    fields = [
        PointField(name=axis, offset=4 * i, datatype=PointField.FLOAT32, count=1)
        for i, axis in enumerate("xyz")
    ]
    data = array("B", cloud.points.astype("<f4").tobytes())
    shape = {"height": 1, "width": len(cloud.points), "point_step": 12, "row_step": len(data)}
    return PointCloud2(header=header(cloud.time, frame), fields=fields, data=data, **shape)


def mount_message(pose: tuple[float, ...], head: Header, child_frame: str) -> TransformStamped:
    """`child_frame` at x, y, z, roll, pitch and yaw within the frame of `head`."""
    message = TransformStamped(header=head, child_frame_id=child_frame)
    shift, q = message.transform.translation, message.transform.rotation
    (cr, cp, cy), (sr, sp, sy) = (
        [f(angle / 2) for angle in pose[3:]] for f in (math.cos, math.sin)
    )
    shift.x, shift.y, shift.z = map(float, pose[:3])
    q.x, q.y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
    q.z, q.w = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy
    return message


def sensor_type(sensor: Sensor) -> Any:
    """The message class of a listed sensor."""
    return PointCloud2 if sensor.type == CLOUD else LaserScan


def command_type(stamped: bool) -> Any:
    """The message class of the base's commands."""
    return TwistStamped if stamped else Twist


def read_velocities(message: Twist | TwistStamped) -> tuple[float, float]:
    """Forward speed in m/s and turning speed in rad/s."""
    twist = getattr(message, "twist", message)
    return twist.linear.x, twist.angular.z


def read_speed_limit(message: Any, top_speed: float) -> float:
    """A nav2_msgs/SpeedLimit in m/s. A percentage is of `top_speed`, and 0 means no limit."""
    return message.speed_limit * (top_speed / 100 if message.percentage else 1.0) or math.inf


def key_values(values: dict[str, Any]) -> list[KeyValue]:
    """Each value as text."""
    return [KeyValue(key=key, value=str(value)) for key, value in values.items()]


def decision_message(decision: Decision) -> DiagnosticStatus:
    """The status as its name, the reason as its message, and the rest as key-value pairs."""
    command = decision.command
    values = {"time": decision.time, "episode": decision.episode, "cause": command.cause}
    values |= {"linear": command.linear, "angular": command.angular, "learned": command.learned}
    values |= {"enablings": decision.enablings}
    return DiagnosticStatus(
        level=LEVELS.get(command.status, DiagnosticStatus.OK),
        name=str(command.status),
        message=command.reason,
        values=key_values(values),
    )


def read_decision(message: DiagnosticStatus) -> Decision:
    """The inverse of `decision_message`."""
    values = {pair.key: pair.value for pair in message.values}
    velocities = float(values["linear"]), float(values["angular"])
    why = message.message, Cause(values["cause"])
    command = Command(*velocities, Status(message.name), *why, values["learned"] == "True")
    return Decision(
        float(values["time"]),
        int(values["episode"]),
        command,
        int(values["enablings"]),
    )


def visit_message(visit: Visit, frame: str) -> DiagnosticStatus:
    """The place as its name, the reason as its message, and the rest as key-value pairs."""
    x, y = visit.position or (math.nan, math.nan)
    values = {"status": visit.status, "time": visit.time, "x": x, "y": y, "frame": frame}
    return DiagnosticStatus(
        level=DiagnosticStatus.WARN if visit.reason else DiagnosticStatus.OK,
        name=visit.name,
        message=visit.reason,
        values=key_values(values),
    )


def grid_message(grid: OccupancyGrid, frame: str) -> GridMessage:
    """A map or a mask that lies in `frame`."""
    message = GridMessage(header=Header(frame_id=frame), data=array("b", grid.data.tobytes()))
    info = message.info
    info.resolution, (info.height, info.width) = float(grid.resolution), grid.data.shape
    _fill(info.origin.position, info.origin.orientation, grid.origin)
    return message
