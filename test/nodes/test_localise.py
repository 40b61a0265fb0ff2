"""`localise:=true`, as RViz, Nav2's clients and another localiser meet it."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.formats.pose_file import PoseFile
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.wiring import wire

from nodes.office import KITCHEN, Office
from nodes.rig import Rig


def test_it_stands_in_for_amcl_and_gives_way_to_another_localiser(tmp_path, interfaces):
    with Rig(tmp_path, interfaces) as rig:
        from tf2_msgs.msg import TFMessage

        tf, wheels = rig.listen(TFMessage, "/tf"), rig.listen(Odometry, "odom")
        poses = rig.listen(PoseWithCovarianceStamped, "amcl_pose", topics.LATCHED)
        office = Office(rig, localise=True)

        def corrections():
            return [t for each in tf for t in each.transforms if t.header.frame_id == "map"]

        office.go_to(*KITCHEN)
        office.wait_for_status("arrived")
        office.let_pass(1.0)
        assert office.distance_to(KITCHEN) < 0.04
        assert office.distance_to(messages.read_estimate(poses[-1])) < 0.02
        deviations = np.sqrt(np.reshape(poses[-1].pose.covariance, (6, 6)).diagonal()[[0, 1, 5]])
        assert ((deviations > 0.001) & (deviations < 0.05)).all()
        link, counted = corrections()[-1], messages.read_odometry(wheels[-1]).pose
        shift, turn = link.transform.translation, messages.yaw_of(link.transform.rotation)
        correction = Pose(shift.x, shift.y, turn)
        assert link.child_frame_id == "odom"
        assert office.distance_to(correction.compose(counted)) < 0.02 < office.distance_to(counted)

        given = rig.publisher(PoseWithCovarianceStamped, "initialpose")
        given.publish(messages.estimate_message(Pose(), messages.header(0.0, "odom")))
        rig.wait_for_log("waypoint_follower", "Ignoring an initial pose: it must be in 'map'")
        given.publish(messages.estimate_message(Pose(), messages.header(0.0, "map")))
        rig.wait_until(lambda: any("lost" in status for status in office.statuses[-9:]))
        rig.wait_until(lambda: office.statuses[-1] == "idle")  # being lost ends an arrival
        office.let_pass(1.0)
        assert office.distance_to(messages.read_estimate(poses[-1])) < 0.02

        rival = messages.transform_message(correction, messages.header(0.0, "map"), "odom")
        static = rig.publisher(TFMessage, "/tf_static", topics.LATCHED)
        static.publish(TFMessage(transforms=[rival]))
        rig.wait_for_log("waypoint_follower", "Another node publishes the transform from 'map'")
        office.let_pass(2.0)
        tf.clear()
        office.go_to(4.0, 0.0)
        office.wait_for_speed()
        office.wait_for_status("arrived")
        assert office.distance_to((4.0, 0.0)) < 0.04
        assert tf
        assert not corrections()


def test_a_real_robot_keeps_its_pose_unless_that_file_is_another(rig):
    file = Path(rig.variables["ROS_HOME"], "pose", "pr2.json")
    file.parent.mkdir()
    file.write_text("my notes")
    rig.start("waypoint_follower", robot="pr2", localise=True, map=str(OFFICE_MAP))
    assert rig.process("waypoint_follower").wait(60) != 0
    assert f"{file} is damaged" in rig.log("waypoint_follower")


def test_it_begins_from_the_kept_pose_and_keeps_the_new_one(tmp_path, interfaces):
    shutil.copy(Path(__file__).parents[1] / "data" / "pose_v1.json", file := tmp_path / "pose.json")
    with Rig(tmp_path, interfaces) as rig:
        office = Office(rig, {"waypoint_follower": {"pose_file": str(file)}}, localise=True)
        office.go_to(2.0, 0.0)
        office.wait_for_status("arrived")
        rig.wait_until(lambda: office.distance_to(PoseFile(file).pose) < 0.55)


def test_a_real_robot_may_be_given_its_first_pose():
    arguments = LaunchArguments(robot="pr2", map=str(OFFICE_MAP), localise=True, start=(1, 2, 3))
    follower = wire(arguments).nodes[1].parameters
    assert (follower["localise"], follower["start"]) == (True, [1, 2, 3])


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ({}, "needs map:="),
        ({"map": str(OFFICE_MAP), "amcl": True}, "give one of"),
        ({"map": str(OFFICE_MAP), "localiser_error": 1.0}, "give one of"),
        ({"map": str(OFFICE_MAP), "start": (1.0, math.pi)}, "x,y,yaw"),
    ],
)
def test_what_does_not_go_with_it_is_refused(arguments, remedy):
    with pytest.raises(InputError, match=remedy):
        wire(LaunchArguments(localise=True, **arguments))
