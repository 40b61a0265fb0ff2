"""The parts of Nav2 that our launch files start. None of them commands the base."""

import json
from typing import Any

import numpy as np
import yaml

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.resources import CONFIG
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.formats.maps import read_map, upright, write_map
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.specs import NodeSpec, scratch_folder

FILES = CONFIG / "nav2"
FOLLOWER_NAME = "learned_follower"  # Nav2 has a node named waypoint_follower too
# Nav2 publishes every computed path on plan, even those that are not to be driven.
FOLLOWER_PARAMETERS = {
    "listen_to_topics": False,
    "action_name": "learned_follow_path",
    "under_nav2": True,
}


def check(arguments: LaunchArguments) -> None:
    """Raise `InputError` for arguments that have no meaning where Nav2 plans."""
    for name in ("plan", "mission", "avoid", "keepout", "speed_mask"):
        if getattr(arguments, name):
            raise InputError(f"{name}:= is for navigate.launch.py; here Nav2 does the planning")
    if arguments.namespace.strip("/"):
        raise InputError("our Nav2 parameters name absolute topics, and take no namespace:=")
    if arguments.mode == "shadow" or (arguments.mode == "train" and not arguments.learn_on_robot):
        raise InputError(f"in mode:={arguments.mode} there is no follow_path action for Nav2")


def localisation(robot: Robot, map_file: str, amcl: bool) -> list[NodeSpec]:
    """A map server for any `map_file`, AMCL if asked for, and their lifecycle manager."""
    clock, interface, nodes = _clock(robot), robot.interface, []
    if map_file:  # a copy, since Nav2 would read the file itself in another way than we do
        copy = write_map(upright(read_map(map_file)), scratch_folder())
        nodes.append(
            NodeSpec("map_server", clock | {"yaml_filename": str(copy)}, "nav2_map_server")
        )
    if amcl:
        names = {
            "base_frame_id": interface.base_frame,
            "odom_frame_id": interface.tf_odom_frame,
            "scan_topic": interface.scan_topic,
        }
        parameters = _parameters("amcl.yaml", "/**/amcl") | clock | names
        nodes.append(NodeSpec("amcl", parameters, "nav2_amcl"))
    return [*nodes, _lifecycle_manager(robot, "localization", nodes, after_follower=False)]


def navigation(robot: Robot, distribution: str) -> list[NodeSpec]:
    """Nav2's planner, navigator and waypoint follower, with the trees for `distribution`.

    The navigator gives up if an action server is not there when it is activated. So they are
    activated in this order, and only once our follower is ready.
    """
    clock, interface = _clock(robot), robot.interface
    trees = FILES / ("humble" if distribution == "humble" else "jazzy")
    common: dict[str, Any] = clock | {"robot_base_frame": interface.base_frame}
    # The costmap is a node within the planner server's process, and takes the same parameters.
    planner = _parameters("pr2.yaml", "global_costmap", "global_costmap") | common
    planner |= _parameters("pr2.yaml", "planner_server")
    planner["footprint"] = json.dumps(np.reshape(robot.guard.footprint, (-1, 2)).tolist())
    planner["obstacle_layer"]["scan"]["topic"] = "/" + interface.scan_topic.lstrip("/")
    navigator = _parameters("pr2.yaml", "bt_navigator") | common
    navigator |= {
        "odom_topic": interface.odom_topic,
        "default_nav_to_pose_bt_xml": str(trees / "navigate_to_pose.xml"),
        "default_nav_through_poses_bt_xml": str(trees / "navigate_through_poses.xml"),
    }
    follower = _parameters("pr2.yaml", "waypoint_follower") | clock
    nodes = [
        NodeSpec("planner_server", planner, "nav2_planner"),
        NodeSpec("bt_navigator", navigator, "nav2_bt_navigator"),
        NodeSpec("waypoint_follower", follower, "nav2_waypoint_follower"),
    ]
    return [*nodes, _lifecycle_manager(robot, "navigation", nodes, after_follower=True)]


def _parameters(file: str, *node: str) -> dict[str, Any]:
    content = yaml.safe_load((FILES / file).read_text(encoding="utf-8"))
    for key in (*node, "ros__parameters"):
        content = content[key]
    return dict(content)


def _clock(robot: Robot) -> dict[str, bool]:
    return {"use_sim_time": robot.simulator != "none"}


def _lifecycle_manager(
    robot: Robot, job: str, nodes: list[NodeSpec], after_follower: bool
) -> NodeSpec:
    managed = {"autostart": True, "node_names": [node.executable for node in nodes]}
    return NodeSpec(
        "lifecycle_manager",
        _clock(robot) | managed,
        "nav2_lifecycle_manager",
        name=f"lifecycle_manager_{job}",  # RViz's Nav2 panel and the commander look for these
        after_follower=after_follower,
    )
