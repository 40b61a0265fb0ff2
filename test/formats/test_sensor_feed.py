"""Clouds as drivers lay them out, and sensors placed by TF at their own stamps."""

from types import SimpleNamespace as Message

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.sensors import Sensor, mount_matrix, mount_pose
from kernel_sarsa_nav.formats.messages import read_cloud
from kernel_sarsa_nav.formats.sensor_feed import SensorFeed

POINTS = np.arange(18.0).reshape(2, 3, 3)


def header(time, frame):
    return Message(stamp=Message(sec=int(time), nanosec=round(time % 1 * 1e9)), frame_id=frame)


def cloud(time=1.0, frame="head", kind="<f4", **changes):
    """Two rows of three points, with colour before z, y and x, and padding after each row."""
    size = np.dtype(kind).itemsize
    rows = np.zeros((2, 3 * 4 + 1), kind)
    rows[:, :12] = np.insert(POINTS[..., ::-1], 0, 0, axis=2).reshape(2, 12)
    fields = [
        Message(name=name, offset=i * size, datatype=7 if size == 4 else 8)
        for i, name in enumerate(["rgb", "z", "y", "x"])
    ]
    layout = {"height": 2, "width": 3, "point_step": 4 * size, "row_step": 13 * size}
    content = {"fields": fields, "is_bigendian": kind[0] == ">", "data": rows.tobytes()}
    return Message(header=header(time, frame), **(layout | content | changes))


@pytest.mark.parametrize("kind", ["<f4", ">f4", "<f8"])
def test_points_are_read_whatever_their_layout(kind):
    np.testing.assert_array_equal(read_cloud(cloud(kind=kind)).points, POINTS.reshape(-1, 3))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"data": b"\0" * 20}, "too short"),
        ({"fields": []}, "fields x, y and z"),
        ({"width": 10**9}, "the limit is"),
    ],
)
def test_a_malformed_cloud_is_refused_with_the_reason(changes, reason):
    with pytest.raises(InputError, match=reason):
        read_cloud(cloud(**changes))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.tuples(*[st.floats(-3, 3) | st.just(np.pi / 2)] * 6))
def test_a_mount_turns_as_scipys_fixed_axes_do_and_back(pose):
    matrix = mount_matrix(pose)
    expected = Rotation.from_euler("xyz", pose[3:]).as_matrix()
    np.testing.assert_allclose(matrix[:3, :3], expected, atol=1e-12)
    np.testing.assert_allclose(mount_matrix(mount_pose(matrix)), matrix, atol=1e-7)


class Head:
    """A camera that turns at 1 rad/s, and what the feed has handed over."""

    def __init__(self, pose=()):
        self.tree, self.taken = TransformTree(), []
        self.feed, self.take = (
            SensorFeed({"eye": Sensor("cloud", "points", pose)}, self.tree),
            self.taken.append,
        )

    def turn(self, *times):
        for time in times:
            x, y, z, w = Rotation.from_euler("z", time).as_quat() * (-1) ** round(10 * time)
            place = Message(
                translation=Message(x=0, y=0, z=1.5), rotation=Message(x=x, y=y, z=z, w=w)
            )
            self.tree.add(
                Message(
                    header=header(time, "base_footprint"), child_frame_id="head", transform=place
                )
            )

    def hand_over(self, *clouds):
        for each in clouds:
            self.feed.add("eye", each)
        self.taken.clear()
        self.feed.hand_over({"eye": self})
        return self.taken


def test_a_cloud_waits_for_tf_and_is_placed_where_the_head_was_at_its_stamp():
    head = Head()
    head.turn(0.9, 1.0)
    assert head.hand_over(cloud(1.03)) == []
    head.turn(1.1, 1.2)
    assert head.hand_over(cloud(1.25))[0].pose == pytest.approx((0, 0, 1.5, 0, 0, 1.03), abs=1e-4)
    assert "behind it" in head.hand_over(cloud(2.0), cloud(2.1))[0]


def test_the_files_pose_serves_where_tf_lacks_the_frame_but_not_for_optical_axes():
    pose = (0.1, 0.0, 1.3, 0.0, 0.6, 0.0)
    assert Head(pose).hand_over(cloud())[0].pose == pose
    assert "'depth_optical_frame'" in Head(pose).hand_over(cloud(frame="depth_optical_frame"))[0]
    assert "'head'" in Head().hand_over(cloud())[0]
