"""The installed package under the real `ros2 launch`. Runs under `colcon test`."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rosbags.highlevel import AnyReader

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.nodes import messages, topics

from nodes.office import KITCHEN, stamped

pytest.importorskip("launch_ros", reason="ros2 launch comes only with an installed ROS 2")

SLOW = 300.0  # s
NEEDS_GAZEBO = pytest.mark.skipif(not find_spec("gz"), reason="Gazebo is not installed")
ROBOTS = ["builtin", pytest.param("gazebo", marks=NEEDS_GAZEBO)]

# In place of a Nav2 program, it only shows which parameters ROS gives such a node.
PARAMETER_HOLDER = f"""#!{sys.executable}
import pathlib, sys, rclpy
rclpy.init()
name = pathlib.Path(sys.argv[0]).name
rclpy.spin(rclpy.create_node(name, automatically_declare_parameters_from_overrides=True))
"""
NAV2_PROGRAMS = {
    "nav2_amcl": "amcl",
    "nav2_bt_navigator": "bt_navigator",
    "nav2_lifecycle_manager": "lifecycle_manager",
    "nav2_map_server": "map_server",
    "nav2_planner": "planner_server",
    "nav2_waypoint_follower": "waypoint_follower",
}


@contextmanager
def launched(rig, folder, file="navigate.launch.py", **arguments):
    """Yields the process and a function that reads its output."""
    words = [f"{name}:={value}" for name, value in arguments.items()]
    log = folder / "launch.txt"
    with log.open("w") as stream:
        process = subprocess.Popen(
            ["ros2", "launch", "kernel_sarsa_nav", file, *words],
            env=rig.nodes.environment | {"PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process, log.read_text
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
        process.wait(60)
        print(log.read_text())


@pytest.mark.parametrize("robot", ROBOTS)
def test_drives_a_plan_and_records_it(rig, tmp_path, robot):
    plan, bag = tmp_path / "plan.csv", tmp_path / "bag"
    plan.write_text("x,y\n0,0\n1,0\n1,1\n")
    with launched(rig, tmp_path, robot=robot, plan=plan, record=bag) as (process, output):
        rig.wait_until(lambda: "Arrived at the goal" in output() or process.poll(), SLOW)
    assert process.returncode == 0
    assert "Traceback" not in output()
    with AnyReader([bag]) as reader:
        assert reader.topics["/received_plan"].msgcount == 1


def test_takes_a_goal_in_another_room_round_a_box_that_the_map_lacks(rig, tmp_path):
    with launched(rig, tmp_path, map=OFFICE_MAP, box_at="3,0.1", localise="true") as (
        process,
        output,
    ):
        rig.publisher(PoseStamped, "goal_pose").publish(stamped(*KITCHEN))
        rig.wait_until(lambda: "Arrived at the goal" in output() or process.poll(), SLOW)
    assert process.returncode == 0
    assert "Contact" not in output()
    assert "Traceback" not in output()


@pytest.mark.parametrize("robot", ROBOTS)
def test_trains_saves_and_ends(rig, tmp_path, robot):
    out = tmp_path / "new.npz"
    with launched(rig, tmp_path, robot=robot, mode="train", out=out, steps=300) as (process, _):
        assert process.wait(SLOW) == 0
    assert Policy.load(out).training["steps"] == 300


@pytest.mark.parametrize("robot", ROBOTS)
def test_simulator_that_dies_ends_the_launch_with_a_saved_policy(rig, tmp_path, robot):
    out, decisions = tmp_path / "new.npz", rig.listen(DiagnosticStatus, topics.DECISION)
    with launched(rig, tmp_path, robot=robot, mode="train", out=out) as (process, output):
        rig.wait_until(lambda: decisions and messages.read_decision(decisions[-1]).time > 10, SLOW)
        for child in psutil.Process(process.pid).children():
            if child.cmdline()[1].endswith("simulator"):
                child.kill()
        assert process.wait(60) == 1
    assert "died: Killed" in output()
    assert Policy.load(out).training["steps"] > 30


def test_pr2_starts_disabled_and_takes_a_params_file_in_a_namespace(rig, tmp_path):
    file = tmp_path / "slow.yaml"
    file.write_text("/**/learner:\n  ros__parameters:\n    speed_cap: 0.2\n")
    with launched(rig, tmp_path, robot="pr2", namespace="left", params_file=file) as (_, output):
        rig.wait_until(lambda: "no fresh odometry on /left/base_odometry/odom" in output())
    assert "at up to 0.2 m/s; disabled until /left/learner/enable is called" in output()


def test_simulation_keeps_to_this_computer_whatever_the_shell_says(rig, tmp_path):
    rig.nodes.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "OFF"
    with launched(rig, tmp_path) as (process, output):
        rig.wait_until(lambda: output().count("Ready") == 3)
        nodes = psutil.Process(process.pid).children()
        ranges = [node.environ()["ROS_AUTOMATIC_DISCOVERY_RANGE"] for node in nodes]
    assert ranges == ["LOCALHOST"] * 3


def test_params_file_overrides_what_we_set_for_nav2s_nodes(rig, tmp_path):
    index = tmp_path / "share/ament_index/resource_index/packages"
    for package, name in NAV2_PROGRAMS.items():
        for folder in (index, tmp_path / "share" / package, tmp_path / "lib" / package):
            folder.mkdir(parents=True, exist_ok=True)
        (index / package).touch()
        (tmp_path / "lib" / package / name).write_text(PARAMETER_HOLDER)
        (tmp_path / "lib" / package / name).chmod(0o755)
    rig.nodes.environment["AMENT_PREFIX_PATH"] = f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}"
    (file := tmp_path / "mine.yaml").write_text(
        "/**/amcl: {ros__parameters: {scan_topic: filtered}}\n"
        "/**: {ros__parameters: {max_beams: 30}}\n"
        "bt_navigator: {ros__parameters: {default_nav_to_pose_bt_xml: mine.xml}}\n"
    )

    def values(node, *names):
        answer = rig.call(GetParameters, f"{node}/get_parameters", names=names)
        return [parameter_value_to_python(value) for value in answer.values]

    with launched(rig, tmp_path, "nav2.launch.py", map=OFFICE_MAP, amcl=True, params_file=file):
        amcl = values("amcl", "scan_topic", "max_beams", "odom_frame_id", "min_particles")
        tree = values("bt_navigator", "default_nav_to_pose_bt_xml")
        footprint, topic = values("planner_server", "footprint", "obstacle_layer.scan.topic")
    assert (amcl, tree) == (["filtered", 30, "odom_combined", 500], ["mine.xml"])
    assert (footprint[:9], topic) == ("[[-0.325,", "/base_scan")
