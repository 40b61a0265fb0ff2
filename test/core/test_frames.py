import math
from types import SimpleNamespace as Message

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry

poses = st.builds(Pose, st.floats(-50, 50), st.floats(-50, 50), st.floats(-3, 3))
AT_REST = Odometry(10.0, 1.0, 2.0, math.pi / 2, 0.0, 0.0)


def link(parent, child, pose, time=10.0, roll=0.0):
    x, y, z, w = Rotation.from_euler("xz", [roll, pose[2]]).as_quat()
    stamp = Message(sec=int(time), nanosec=round(time % 1 * 1e9))
    return Message(
        header=Message(frame_id=parent, stamp=stamp),
        child_frame_id=child,
        transform=Message(
            translation=Message(x=pose[0], y=pose[1], z=0.3), rotation=Message(x=x, y=y, z=z, w=w)
        ),
    )


def tree_of(*links, static=(), child_frame=""):
    tree = TransformTree()
    tree.name_odometry("odom", child_frame)
    for message in links:
        tree.add(message)
    for message in static:
        tree.add(message, static=True)
    return tree


def assert_same_pose(actual, expected):
    assert expected.inverse().compose(actual) == pytest.approx((0, 0, 0), abs=1e-6)


@given(poses, poses)
def test_pr2_pose_comes_from_tf_though_its_odometry_frame_is_not_there(correction, filtered):
    tree = tree_of(
        link("/map", "/odom_combined", correction),
        link("odom_combined", "base_footprint", filtered),
    )
    assert_same_pose(tree.locate("map", AT_REST).pose, correction.compose(filtered))


@given(poses, poses)
def test_frame_on_a_side_branch_with_only_the_odometry_frame_in_tf(correction, dock):
    tree = tree_of(link("map", "odom", correction), static=[link("map", "dock", dock)])
    expected = dock.inverse().compose(correction).compose(AT_REST.pose)
    assert_same_pose(tree.locate("dock", AT_REST).pose, expected)


def test_odometry_child_frame_stands_in_for_an_absent_base_frame():
    tree = tree_of(link("map", "chassis", (5, 6, 0)), child_frame="chassis")
    assert_same_pose(tree.locate("map", AT_REST).pose, Pose(5, 6, 0))


@pytest.mark.parametrize(("stamp", "x"), [(9.9, 0.05), (3610.0, 0.0)])
def test_pose_is_brought_up_to_the_odometry_unless_the_clocks_differ(stamp, x):
    tree = tree_of(link("map", "base_footprint", Pose(), stamp))
    assert_same_pose(tree.locate("map", AT_REST._replace(v=0.5)).pose, Pose(x, 0, 0))


@pytest.mark.parametrize(("silent", "ticks"), [("odom", 50), ("base_footprint", 5)])
def test_transform_that_repeats_one_stamp_goes_stale(silent, ticks):
    tree = tree_of()

    def step(tick):
        for parent, child in (("map", "odom"), ("odom", "base_footprint")):
            tree.add(link(parent, child, Pose(), 500.0 + (child != silent) * tick / 10))
        tree.locate("map", AT_REST._replace(time=tick / 10))

    for tick in range(ticks + 1):
        step(tick)
    with pytest.raises(FrameError, match=f"{silent}' is no longer published"):
        step(ticks + 1)


def test_plan_on_the_robot_is_fixed_to_the_ground_and_plan_in_map_is_not():
    tree = tree_of(
        link("map", "base_footprint", (7, 7, 0)),
        static=[link("base_footprint", "base_link", (0.1, 0, 0))],
    )
    goal = np.array([[1.0, 0.0, 0.5]])
    fixed, frame = tree.anchor(goal, "base_link", AT_REST)
    assert frame == "odom"
    assert fixed[0] == pytest.approx((1.0, 3.1, math.pi / 2 + 0.5))
    assert tree.anchor(goal, "map", AT_REST) == (goal, "map")


def test_laser_mounted_upside_down():
    tree = tree_of(static=[link("base_footprint", "laser", (0.2, 0.1, 0.5), roll=math.pi)])
    pose, upside_down = tree.mount("laser")
    assert_same_pose(pose, Pose(0.2, 0.1, 0.5))
    assert upside_down


@pytest.mark.parametrize(
    "links",
    [
        [],
        [link("map", "a", Pose()), link("a", "map", Pose())],
        [link("map", "base_footprint", (math.nan, 0, 0))],
    ],
    ids=["unknown", "loop", "not a number"],
)
def test_unusable_frame_is_refused_by_name(links):
    with pytest.raises(FrameError, match="'map'"):
        tree_of(*links).locate("map", AT_REST)
