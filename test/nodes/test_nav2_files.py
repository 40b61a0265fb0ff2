"""What nav2.launch.py and amcl:=true start, and the files that they give Nav2."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import Image

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT
from kernel_sarsa_nav.core.resources import CONFIG, OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.wiring import wire

PR2 = load_robot("pr2")
PARAMETERS = yaml.safe_load((CONFIG / "nav2" / "pr2.yaml").read_text())


def wired(nav2="jazzy", **arguments):
    arguments = LaunchArguments(
        **{"robot": "pr2", "map": str(OFFICE_MAP), "amcl": True} | arguments
    )
    nodes = wire(arguments, nav2=nav2).nodes
    named = {node.name or node.executable: node for node in nodes}
    assert len(named) == len(nodes), "two nodes have one name"
    return named


@pytest.mark.parametrize("distribution", ["humble", "jazzy"])
@pytest.mark.parametrize("tree", ["to_pose", "through_poses"])
def test_tree_calls_our_action_and_never_moves_the_base_itself(distribution, tree):
    nodes = wired(distribution)
    root = ElementTree.parse(
        nodes["bt_navigator"].parameters[f"default_nav_{tree}_bt_xml"]
    ).getroot()
    [follow] = root.iter("FollowPath")
    assert follow.get("server_name") == nodes["learned_follower"].parameters["action_name"]
    assert not {"Spin", "BackUp", "DriveOnHeading"} & {element.tag for element in root.iter()}
    jazzy = distribution == "jazzy"  # Humble refuses a port that it does not know
    assert follow.get("error_code_id") == ("{follow_path_error_code}" if jazzy else None)
    assert root.get("BTCPP_format") == ("4" if jazzy else None)


def test_navigator_is_activated_after_the_servers_that_it_calls():
    nodes = wired()
    manager = nodes["lifecycle_manager_navigation"]
    assert manager.after_follower
    assert manager.parameters["node_names"][:2] == ["planner_server", "bt_navigator"]
    assert nodes["waypoint_follower"].package == "nav2_waypoint_follower"
    assert "planner" not in nodes


def test_amcl_takes_the_robots_names_and_the_map_that_our_planner_publishes():
    nodes = wired(nav2="")
    amcl = nodes["amcl"].parameters
    assert (amcl["odom_frame_id"], amcl["scan_topic"]) == ("odom_combined", "base_scan")
    assert nodes["lifecycle_manager_localization"].parameters["node_names"] == ["amcl"]
    assert "map_server" not in nodes
    assert nodes["waypoint_follower"].name == ""


def test_map_server_gets_every_key_no_yaw_and_no_floor_where_the_saver_drew_grey(tmp_path):
    Image.fromarray(np.uint8([[0, 205, 254]])).save(tmp_path / "lab.pgm")
    text = "image: lab.pgm\nresolution: 1\norigin: [0, 0, 1.5707963]\nfree_thresh: 0.25"
    (tmp_path / "lab.yaml").write_text(text)
    file = Path(wired(map=str(tmp_path / "lab.yaml"))["map_server"].parameters["yaml_filename"])
    content = yaml.safe_load(file.read_text())
    assert content.keys() >= {"negate", "free_thresh", "occupied_thresh"}
    assert (content["mode"], content["origin"]) == ("raw", pytest.approx([-1, 0, 0]))
    assert np.asarray(Image.open(file.parent / content["image"])).tolist() == [[0], [255], [100]]


def test_nav2_plans_for_the_robot_that_is_launched():
    nodes, robot = wired(robot="turtlebot"), load_robot("turtlebot")
    costmap = nodes["planner_server"].parameters
    assert tuple(np.ravel(yaml.safe_load(costmap["footprint"]))) == robot.guard.footprint
    assert costmap["obstacle_layer"]["scan"]["topic"] == "/scan"
    assert nodes["bt_navigator"].parameters["odom_topic"] == "odom"


def test_nav2s_parameters_describe_the_same_pr2_as_the_robot_file():
    costmap = PARAMETERS["global_costmap"]["global_costmap"]["ros__parameters"]
    navigator = PARAMETERS["bt_navigator"]["ros__parameters"]
    assert tuple(np.ravel(yaml.safe_load(costmap["footprint"]))) == PR2.guard.footprint
    assert costmap["footprint_padding"] > PR2.guard.obstacle_margin
    assert costmap["obstacle_layer"]["scan"]["topic"] == f"/{PR2.interface.scan_topic}"
    assert navigator["odom_topic"] == f"/{PR2.interface.odom_topic}"
    assert navigator["robot_base_frame"] == costmap["robot_base_frame"] == PR2.interface.base_frame


def test_smoother_reaches_zero_within_the_bases_timeout():
    smoother = PARAMETERS["velocity_smoother"]["ros__parameters"]
    speeds, braking = smoother["max_velocity"][::2], smoother["max_decel"][::2]
    ramp = max(speed / -rate for speed, rate in zip(speeds, braking, strict=True))
    assert (
        smoother["velocity_timeout"] + 1 / smoother["smoothing_frequency"] + ramp < COMMAND_TIMEOUT
    )


@pytest.mark.parametrize("words", [{"avoid": True}, {"namespace": "left"}, {"plan": "corners"}])
def test_what_has_no_meaning_under_nav2_is_refused(words):
    with pytest.raises(InputError, match=f"{next(iter(words))}:="):
        wired(**words)
