"""Simulated runs as a standard ROS 2 bag."""

import math
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag2

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.records import TICK, Scan
from kernel_sarsa_nav.core.run import Run, Visit
from kernel_sarsa_nav.formats.bags.storage import TF, standard_types
from kernel_sarsa_nav.formats.bags.topics import (
    ODOMETRY,
    PATH,
    POINT_CLOUD,
    SAMPLED_RETURNS,
    SAMPLED_SCANS,
    SCAN,
    STATUS,
    STOPS,
    STRING,
    TWIST,
    TWIST_STAMPED,
    VISITS,
)

START = 1.0  # s; to ROS, a time of zero means "unset"
FRAME, LASER_FRAME = "odom", "laser"
RETURNS_HEIGHT = 0.5  # m, well clear of the floor
FLOAT32 = 7  # as a PointField's type
NO_COVARIANCE = np.zeros(36)


def write_messages(folder: Path, messages: Iterable[tuple[float, str, Any]]) -> None:
    """Write times in s, topics and messages to a new bag. Raises `InputError` if that fails."""
    types, connections = standard_types(), {}
    try:
        # SQLite, and version 8 of the metadata, which still has the QoS format of Humble.
        with rosbag2.Writer(folder, version=8) as writer:
            for time, topic, content in messages:
                kind = content.__msgtype__
                if topic not in connections:
                    name = "/" + topic.lstrip("/")
                    connections[topic] = writer.add_connection(name, kind, typestore=types)
                data = types.serialize_cdr(content, kind)
                writer.write(connections[topic], round(time * 1e9), data)
    except (OSError, sqlite3.Error) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(f"cannot write {folder}: {getattr(error, 'strerror', error)}") from error


def messages_of_runs(runs: Sequence[Run], interface: Interface) -> Iterator[tuple[float, str, Any]]:
    """Time, topic and message, in order of time."""
    start = START
    for run in runs:
        seen = run.states if run.odometry is None else run.odometry
        shift = start - seen[0, 0]
        messages = []
        # The routes of a planner are what the follower was given, in place of any plan.
        for time, poses in run.routes or ([] if run.plan is None else [(seen[0, 0], run.plan)]):
            messages.append((time + shift, "plan", path_message(time + shift, FRAME, poses)))
        for scan, points in zip(run.scans, run.other_returns, strict=False):
            returns = returns_message(scan.time + shift, interface.base_frame, points)
            messages.append((scan.time + shift, SAMPLED_RETURNS, returns))
        for scan in run.scans:
            scan = scan._replace(time=scan.time + shift)
            messages.append((scan.time, SAMPLED_SCANS, scan_message(scan, LASER_FRAME)))
        if run.scans:
            mount = transform_message(start, interface.base_frame, LASER_FRAME, run.laser_pose)
            messages.append((start, "tf_static", mount))
        for time, *state in seen.tolist():
            odometry = odometry_message(time + shift, FRAME, interface.base_frame, state)
            messages.append((time + shift, interface.odom_topic, odometry))
            transform = transform_message(time + shift, FRAME, interface.base_frame, state[:3])
            messages.append((time + shift, "tf", transform))
        for time, linear, angular in run.commands.tolist():
            command = twist_message(linear, angular)
            if interface.stamped_commands:
                command = _new(TWIST_STAMPED, _header(time + shift, interface.base_frame), command)
            messages.append((time + shift, interface.command_topic, command))
        for time, reason in ((seen[0, 0], ""), *run.stops):
            messages.append((time + shift, STOPS, _new(STRING, reason)))
        for visit in run.visits:
            visit = visit._replace(time=visit.time + shift)
            messages.append((visit.time, VISITS, visit_message(visit, FRAME)))
        yield from sorted(messages, key=lambda message: round(message[0], 6))
        start = seen[-1, 0] + shift + TICK


def odometry_message(time: float, frame: str, child_frame: str, state: Sequence[float]) -> Any:
    """`state` is x, y, yaw, v, ω."""
    pose = _new("geometry_msgs/msg/PoseWithCovariance", _pose(*state[:3]), NO_COVARIANCE)
    twist = _new("geometry_msgs/msg/TwistWithCovariance", twist_message(*state[3:]), NO_COVARIANCE)
    return _new(ODOMETRY, _header(time, frame), child_frame, pose, twist)


def twist_message(linear: float, angular: float) -> Any:
    """From m/s and rad/s."""
    return _new(TWIST, _vector(linear, 0.0, 0.0), _vector(0.0, 0.0, angular))


def transform_message(time: float, frame: str, child_frame: str, pose: Sequence[float]) -> Any:
    """A TFMessage that puts `child_frame` at x, y, yaw in `frame`."""
    x, y, yaw = pose
    transform = _new("geometry_msgs/msg/Transform", _vector(x, y, 0.0), _quaternion(yaw))
    header = _header(time, frame)
    return _new(TF, [_new("geometry_msgs/msg/TransformStamped", header, child_frame, transform)])


def path_message(time: float, frame: str, plan: Array) -> Any:
    """From (N, 2) x y or (N, 3) x y yaw, so that `poses_of_path` tells the two apart."""
    header = _header(time, frame)
    poses = [_pose(*pose) for pose in plan.tolist()]
    if plan.shape[1] == 3 and len(plan) > 1 and not plan[:, 2].any():
        poses[-1].orientation.w = -1.0  # the same turn, but not the default, which means "no yaw"
    if plan.shape == (1, 2):
        poses[-1].orientation.w = 0.0  # and a single pose says "no yaw" by all zeros
    return _new(PATH, header, [_new("geometry_msgs/msg/PoseStamped", header, p) for p in poses])


def scan_message(scan: Scan, frame: str) -> Any:
    """A LaserScan without intensities."""
    ranges, step = np.asarray(scan.ranges, np.float32), scan.angle_increment
    angles = scan.angle_min, scan.angle_min + step * (len(ranges) - 1), step
    span = scan.range_min, scan.range_max
    return _new(SCAN, _header(scan.time, frame), *angles, 0.0, 0.0, *span, ranges, ranges[:0])


def returns_message(time: float, frame: str, points: Points) -> Any:
    """A PointCloud2 of x + iy in m, all at one height."""
    rows = np.column_stack([points.real, points.imag, np.full(len(points), RETURNS_HEIGHT)])
    data = rows.astype("<f4").view(np.uint8).ravel()
    fields = [
        _new("sensor_msgs/msg/PointField", axis, 4 * i, FLOAT32, 1) for i, axis in enumerate("xyz")
    ]
    return _new(
        POINT_CLOUD, _header(time, frame), 1, len(rows), fields, False, 12, len(data), data, True
    )


def visit_message(visit: Visit, frame: str) -> Any:
    """As the planner node publishes it."""
    x, y = visit.position or (math.nan, math.nan)
    values = {"status": visit.status, "time": visit.time, "x": x, "y": y, "frame": frame}
    pairs = [_new("diagnostic_msgs/msg/KeyValue", key, str(value)) for key, value in values.items()]
    return _new(STATUS, int(bool(visit.reason)), visit.name, visit.reason, "", pairs)


def _new(kind: str, *fields: Any) -> Any:
    return standard_types().types[kind](*fields)


def _header(time: float, frame: str) -> Any:
    stamp = _new("builtin_interfaces/msg/Time", *divmod(round(time * 1e9), 10**9))
    return _new("std_msgs/msg/Header", stamp, frame)


def _vector(x: float, y: float, z: float) -> Any:
    return _new("geometry_msgs/msg/Vector3", x, y, z)


def _quaternion(yaw: float) -> Any:
    return _new("geometry_msgs/msg/Quaternion", 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))


def _pose(x: float, y: float, yaw: float = 0.0) -> Any:
    position = _new("geometry_msgs/msg/Point", x, y, 0.0)
    return _new("geometry_msgs/msg/Pose", position, _quaternion(yaw))
