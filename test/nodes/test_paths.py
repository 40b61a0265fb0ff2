"""Our own reading and writing of a serialised Path, against rclpy's."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message, serialize_message

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.nodes import messages, paths

FRAMES = st.sampled_from(["", "a", "map", "odom", "odom_combined", "étage/2"])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(FRAMES, st.lists(FRAMES, max_size=12))
def test_reads_what_rclpy_writes_whatever_each_poses_frame(frame, frames):
    stamped = [
        messages.pose_message(Pose(i, -2.0 * i, 0.5), messages.header(i, name))
        for i, name in enumerate(frames)
    ]
    path = Path(header=messages.header(3.5, frame), poses=stamped)
    poses, found = paths.read_path(serialize_message(path))
    assert paths.path_time(serialize_message(path)) == 3.5
    assert found == (frame or "".join(frames[:1]))
    assert poses.tolist() == [[i, -2 * i, pytest.approx(0.5)] for i in range(len(frames))]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(FRAMES, st.integers(0, 5))
def test_rclpy_reads_what_is_written(frame, count):
    poses = np.arange(3.0 * count).reshape(-1, 3) / 10
    path = deserialize_message(paths.path_bytes(poses, 12.25, frame), Path)
    assert [path.header, *(pose.header for pose in path.poses)] == [
        messages.header(12.25, frame)
    ] * (count + 1)
    parts = [(item.pose.position, item.pose.orientation) for item in path.poses]
    found = [(p.x, p.y, 2 * math.atan2(q.z, q.w)) for p, q in parts]
    assert np.reshape(found, (-1, 3)) == pytest.approx(poses)


@pytest.mark.parametrize("shape", [(1, 2), (1, 3), (2, 2), (2, 3), (10_000, 2)])
def test_a_final_yaw_of_zero_is_told_from_none(shape):
    poses = np.zeros(shape)
    poses[:, 0] = np.arange(len(poses))
    assert np.array_equal(paths.read_path(paths.path_bytes(poses, 0.0, "map"))[0], poses)
