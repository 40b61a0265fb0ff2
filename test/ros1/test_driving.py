"""All that `robot:=pr2 ros1_master:=…` starts, with a simulated PR2 behind the real master."""

import math

import numpy as np
import pytest
from sensor_msgs.msg import BatteryState
from std_srvs.srv import SetBool

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.formats.maps import write_map
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.wiring import wire


def enable(rig):
    rig.wait_until(lambda: rig.call(SetBool, "learner/enable", data=True).success or rig.spin(0.2))


def test_a_plan_in_map_is_driven_through_the_master_and_its_mux(rig, robot, tmp_path):
    plan = tmp_path / "plan.csv"
    plan.write_text("x,y\n10,-4\n12,-4\n13,-3\n")
    robot.start()
    robot.start_mux()
    rig.launch(robot="pr2", ros1_master=robot.uri, plan=str(plan), plan_frame="map")
    rig.wait_for_log("ros1_link", "Linked to the robot")
    rig.wait_for_log("waypoint_follower", "driving is disabled")  # discovery can take seconds
    rig.spin(4.0)  # in which the run-stop shows that it repeats itself
    assert not robot.commands
    enable(rig)
    rig.wait_until(lambda: robot.state["v"] > 0.3)

    robot.do("mute", "pr2_ethercat/motors_halted")
    robot.do("cut", True)
    rig.wait_until(lambda: robot.state["v"] == 0)
    rig.wait_until(lambda: not rig.call(SetBool, "learner/enable", data=True).success)
    robot.do("cut", False)
    rig.wait_for_log("ros1_link", "Linked to the robot", count=2)
    enable(rig)

    rig.wait_for_log("waypoint_follower", "Arrived at the goal")
    assert math.dist((robot.state["x"], robot.state["y"]), (13, -3)) < 0.1
    assert {command["sender"] for command in robot.commands} == {"/cmd_vel_mux"}
    assert robot.events["sweep"][0]["type"] == "pr2_msgs/LaserTrajCmd"
    assert (
        robot.events["sweep"][0]["md5"] == "68a1665e9079049dce55a0384cb2e9b5"
    )  # as pr2_msgs has it
    assert "laser_pose" not in rig.log("learner").partition("Driving is enabled")[2]


def test_with_localise_the_robot_needs_no_localiser_of_its_own(rig, robot, tmp_path):
    cells = np.pad(np.zeros((60, 100), np.int8), 2, constant_values=100)
    room = write_map(OccupancyGrid(cells, 0.05, Pose(8.4, -5.6)), tmp_path)
    (mission := tmp_path / "mission.yaml").write_text("waypoints: [{x: 12, y: -3.5}]")
    robot.start()
    robot.do("stand_in_room", 8.5, -5.5, 13.5, -2.5)
    files = {"map": str(room), "mission": str(mission)}
    rig.launch(robot="pr2", ros1_master=robot.uri, localise=True, start=(10.3, -4.3, 0.2), **files)
    rig.wait_for_log("ros1_link", "Linked to the robot")
    enable(rig)
    rig.wait_for_log("waypoint_follower", "Arrived at the goal")
    assert math.dist((robot.state["x"], robot.state["y"]), (12, -3.5)) < 0.1
    log = rig.log("waypoint_follower")
    assert "Another node" not in log
    assert "Cannot publish" not in log


def test_it_stands_until_power_state_says_that_it_is_unplugged(rig, robot):
    def report(percent, packs_on_mains):
        robot.do("power", percent, packs_on_mains)
        return rig.spin(0.5, lambda: heard and heard[-1].percentage == pytest.approx(percent / 100))

    heard = rig.listen(BatteryState, "battery_state")
    robot.start()
    robot.do("power")
    plan = {"plan": "corners", "plan_frame": "odom_combined"}
    older_file = {"learner": {"mains_cable": False}}
    rig.launch(robot="pr2", ros1_master=robot.uri, parameters=older_file, **plan)
    enable(rig)
    rig.wait_for_log("waypoint_follower", "the mains cable is plugged in")
    rig.wait_until(lambda: report(97, 16))
    rig.spin(1.0)
    assert not robot.commands
    rig.wait_until(lambda: report(96, 0))
    rig.wait_until(lambda: robot.state["v"] > 0.2)
    rig.wait_until(lambda: report(95, 1))
    rig.wait_for_log("waypoint_follower", "the mains cable is plugged in", count=2)
    rig.wait_until(lambda: robot.state["v"] == 0)


def link_parameters(**arguments):
    nodes = wire(LaunchArguments(**{"robot": "pr2"} | arguments)).nodes
    return next((node.parameters for node in nodes if node.executable == "ros1_link"), None)


@pytest.mark.parametrize("master", ["c1", "c1:11311", "http://c1", "http://c1:11311/"])
def test_the_master_may_be_named_in_short(master):
    assert link_parameters(ros1_master=master)["ros1_master"] == "http://c1:11311"


def test_the_link_is_started_only_when_asked_for_and_sends_nothing_in_shadow_mode():
    assert link_parameters() is None
    assert not link_parameters(ros1_master="c1")["listen_only"]
    assert link_parameters(ros1_master="c1", mode="shadow")["listen_only"]


@pytest.mark.parametrize(
    ("robot_name", "master"), [("pr2", "ftp://c1"), ("pr2", "c1:99999"), ("builtin", "c1")]
)
def test_a_bad_master_or_a_simulated_robot_is_refused_before_anything_starts(robot_name, master):
    with pytest.raises(InputError, match="ros1_master"):
        link_parameters(robot=robot_name, ros1_master=master)
