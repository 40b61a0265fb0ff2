"""nav_msgs/Path, read and written in its serialised form.

rclpy builds six objects for each pose, which for a Nav2 path of 100 m takes a whole tick.
"""

import struct
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import yaw_of_quaternion

PREFIX = 4  # bytes before the first field; CDR aligns each number to its size, counted from here
STAMP = 8  # bytes
POSE = 7  # doubles: x, y, z, and the quaternion's x, y, z, w
RUN = 4096  # poses read at once


def read_path(data: bytes) -> tuple[Array, str]:
    """A serialised path's poses, as `plan_poses` gives them, and its frame."""
    order, body = _byte_order(data), memoryview(data)[PREFIX:]

    def header_at(start: int) -> tuple[str, int]:
        (size,) = struct.unpack_from(f"{order}I", body, start + STAMP)
        text = body[start + STAMP + 4 :][:size]
        return bytes(text[:-1]).decode(errors="replace"), start + STAMP + 4 + size

    frame, end = header_at(0)
    (left,) = struct.unpack_from(f"{order}I", body, _aligned(end, 4))
    start, runs = _aligned(end, 4) + 4, [np.empty((0, POSE))]
    if left:
        frame = frame or header_at(start)[0]
    while left:  # poses whose frames have names of one length lie at even steps
        numbers = _aligned(header_at(start)[1], 8)
        step = numbers + 8 * POSE - start
        count = min(left, RUN, (len(body) - start) // step) if start % 8 == 0 else 1
        sizes = np.ndarray(count, f"{order}u4", body, start + STAMP, (step,))
        count = int(np.argmax(sizes != sizes[0])) or count
        runs.append(np.ndarray((count, POSE), f"{order}f8", body, numbers, (step, 8)))
        start, left = start + count * step, left - count
    return plan_poses(np.concatenate(runs), always_turn=False), frame


def path_time(data: bytes) -> float:
    """A serialised path's stamp, in s."""
    seconds, nanoseconds = struct.unpack_from(f"{_byte_order(data)}iI", data, PREFIX)
    return seconds + nanoseconds * 1e-9


def path_bytes(poses: Array, time: float, frame: str) -> bytes:
    """(N, 2) or (N, 3) poses, serialised so that `read_path` finds the same final yaw, or none."""
    numbers = np.zeros((len(poses), POSE), "<f8")
    yaws = poses[:, 2] if poses.shape[1] == 3 else np.zeros(len(poses))
    numbers[:, :2], numbers[:, 5], numbers[:, 6] = poses[:, :2], np.sin(yaws / 2), np.cos(yaws / 2)
    if poses.shape == (1, 2):
        numbers[0, 6] = 0.0
    elif poses.shape[1] == 3 and len(poses) > 1 and not yaws.any():
        numbers[-1, 6] = -1.0  # also yaw 0, but not the default
    name = frame.encode() + b"\0"
    header = struct.pack("<iII", *divmod(round(time * 1e9), 10**9), len(name)) + name
    body = _padded(header, 4) + struct.pack("<I", len(poses))
    if len(poses):
        later = np.frombuffer(_padded(header, 8), np.uint8)
        rows = np.hstack([np.tile(later, (len(poses) - 1, 1)), numbers[1:].view(np.uint8)])
        body = _padded(body + header, 8) + numbers[0].tobytes() + rows.tobytes()
    return b"\0\1\0\0" + body


def path_frame(path: Path) -> str:
    """The frame of a path that rclpy has built: its own, or else its first pose's."""
    return path.header.frame_id or (path.poses[0].header.frame_id if path.poses else "")


def read_poses(stamped: Sequence[PoseStamped], always_turn: bool) -> Array:
    """Poses that rclpy has built, as `plan_poses` gives them."""
    parts = ((item.pose.position, item.pose.orientation) for item in stamped)
    numbers = np.array([(p.x, p.y, p.z, q.x, q.y, q.z, q.w) for p, q in parts])
    return plan_poses(numbers.reshape(-1, POSE), always_turn)


def plan_poses(numbers: Array, always_turn: bool) -> Array:
    """From (N, 7) poses, (N, 3) x y yaw if the last orientation is to be turned to, else (N, 2).

    Programs that know only positions leave every orientation at its default. Unless
    `always_turn`, such a path does not ask for a turn to yaw 0.
    """
    points = numbers[:, :2].astype(float)
    last = numbers[-1:, 3:].ravel().tolist()
    unset = len(numbers) > 1 and (numbers[:, 5:] == (0, 1)).all()
    if not any(last) or (unset and not always_turn):
        return points
    return np.column_stack([points, np.full(len(points), yaw_of_quaternion(*last))])


def _byte_order(data: bytes) -> str:
    return "<" if data[1] & 1 else ">"


def _aligned(offset: int, size: int) -> int:
    return offset + -offset % size


def _padded(data: bytes, size: int) -> bytes:
    return data.ljust(_aligned(len(data), size), b"\0")
