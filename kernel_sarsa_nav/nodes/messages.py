"""Between ROS messages and the control path's records."""

import math
from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped, TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry as OdometryMessage
from nav_msgs.msg import Path
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64MultiArray, Header

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import (
    Cause,
    Command,
    Decision,
    Odometry,
    Scan,
    Status,
    TrackingState,
)

LEVELS = {Status.STOPPED: DiagnosticStatus.WARN, Status.FAILED: DiagnosticStatus.ERROR}


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def header(time: float, frame: str) -> Header:
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame)


def yaw_of(q: Any) -> float | None:
    """None for the all-zero quaternion, which is no orientation."""
    if q.x == q.y == q.z == q.w == 0:
        return None
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


def _fill(position: Any, orientation: Any, pose: Pose) -> None:
    position.x, position.y = float(pose.x), float(pose.y)
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def read_odometry(message: OdometryMessage) -> Odometry:
    pose, twist = message.pose.pose, message.twist.twist
    yaw = yaw_of(pose.orientation)
    place = pose.position.x, pose.position.y, math.nan if yaw is None else yaw
    return Odometry(seconds(message.header.stamp), *place, twist.linear.x, twist.angular.z)


def odometry_message(odometry: Odometry, frame: str, child_frame: str) -> OdometryMessage:
    message = OdometryMessage(header=header(odometry.time, frame), child_frame_id=child_frame)
    _fill(message.pose.pose.position, message.pose.pose.orientation, odometry.pose)
    twist = message.twist.twist
    twist.linear.x, twist.angular.z = float(odometry.v), float(odometry.omega)
    return message


def pose_message(pose: Pose, head: Header) -> PoseStamped:
    message = PoseStamped(header=head)
    _fill(message.pose.position, message.pose.orientation, pose)
    return message


def transform_message(pose: Pose, head: Header, child_frame: str) -> TransformStamped:
    message = TransformStamped(header=head, child_frame_id=child_frame)
    _fill(message.transform.translation, message.transform.rotation, pose)
    return message


def read_poses(stamped: list[PoseStamped], always_turn: bool) -> Array:
    """(N, 3) if the last orientation is to be turned to, else (N, 2).

    Programs that know only positions leave every orientation at its default. Unless
    `always_turn`, such a path does not ask for a turn to yaw 0.
    """
    points = np.array([(item.pose.position.x, item.pose.position.y) for item in stamped])
    orientations = [item.pose.orientation for item in stamped]
    yaw = yaw_of(orientations[-1]) if stamped else None
    unset = len(stamped) > 1 and all(q.z == 0 and q.w == 1 for q in orientations)
    if yaw is None or (unset and not always_turn):
        return points.reshape(-1, 2)
    return np.column_stack([points, np.full(len(points), yaw)])


def path_frame(path: Path) -> str:
    return path.header.frame_id or (path.poses[0].header.frame_id if path.poses else "")


def path_message(poses: Array, head: Header) -> Path:
    """(N, 2) or (N, 3) poses, written so that `read_poses` finds the same final yaw, or none."""
    stamped = [pose_message(Pose(*row), head) for row in poses.tolist()]
    if poses.shape == (1, 2):
        stamped[0].pose.orientation.w = 0.0
    elif poses.shape[1] == 3 and len(poses) > 1 and not poses[:, 2].any():
        stamped[-1].pose.orientation.w = -1.0  # also yaw 0, but not the default
    return Path(header=head, poses=stamped)


def read_scan(scan: LaserScan) -> Scan:
    ranges = np.asarray(scan.ranges, dtype=float)
    angles, span = (scan.angle_min, scan.angle_increment), (scan.range_min, scan.range_max)
    return Scan(seconds(scan.header.stamp), ranges, *angles, *span)


def scan_message(scan: Scan, frame: str) -> LaserScan:
    return LaserScan(
        header=header(scan.time, frame),
        angle_min=float(scan.angle_min),
        angle_max=float(scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)),
        angle_increment=float(scan.angle_increment),
        range_min=float(scan.range_min),
        range_max=float(scan.range_max),
        ranges=array("f", scan.ranges.astype(np.float32).tobytes()),
    )


def command_type(stamped: bool) -> Any:
    return TwistStamped if stamped else Twist


def read_velocities(message: Twist | TwistStamped) -> tuple[float, float]:
    twist = getattr(message, "twist", message)
    return twist.linear.x, twist.angular.z


def guidance_message(odometry: Odometry, guidance: TrackingState) -> Float64MultiArray:
    """The odometry travels with its guidance, so that the learner never has to pair them."""
    return Float64MultiArray(data=array("d", (*odometry, *guidance)))


def read_guidance(message: Float64MultiArray) -> tuple[Odometry, TrackingState]:
    """Raises ValueError, TypeError or OverflowError for an array that is no such record."""
    values, split = message.data.tolist(), len(Odometry._fields)
    if len(values) != split + len(TrackingState._fields):
        raise ValueError(f"{len(values)} numbers")
    kinds = TrackingState.__annotations__.values()
    fields = (kind(value) for kind, value in zip(kinds, values[split:], strict=True))
    return Odometry(*values[:split]), TrackingState(*fields)


def key_values(values: dict[str, Any]) -> list[KeyValue]:
    return [KeyValue(key=key, value=str(value)) for key, value in values.items()]


def decision_message(decision: Decision) -> DiagnosticStatus:
    command = decision.command
    values = {"time": decision.time, "episode": decision.episode, "cause": command.cause}
    values |= {"linear": command.linear, "angular": command.angular, "learned": command.learned}
    return DiagnosticStatus(
        level=LEVELS.get(command.status, DiagnosticStatus.OK),
        name=str(command.status),
        message=command.reason,
        values=key_values(values),
    )


def read_decision(message: DiagnosticStatus) -> Decision:
    values = {pair.key: pair.value for pair in message.values}
    velocities = float(values["linear"]), float(values["angular"])
    why = message.message, Cause(values["cause"])
    command = Command(*velocities, Status(message.name), *why, values["learned"] == "True")
    return Decision(float(values["time"]), int(values["episode"]), command)
