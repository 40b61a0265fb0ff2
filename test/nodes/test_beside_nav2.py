"""Maps, masks and names that Nav2's own servers have. The test publishes in their place."""

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from nav_msgs.msg import OccupancyGrid as GridMessage
from PIL import Image
from rclpy.action import ActionClient

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.resources import CONFIG, OFFICE_MAP
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.wiring import wire

from nodes.office import Office, stamped


@pytest.fixture
def rig(rig, interfaces):
    rig.nodes.environment.update(interfaces)
    return rig


def offered(rig):
    """The services of our nodes, which include those that make up their actions."""
    names = rig.node.get_node_names_and_namespaces()
    return {
        name for node in names for name, _ in rig.node.get_service_names_and_types_by_node(*node)
    }


@pytest.mark.parametrize(("kind", "multiplier"), [(1, 1.0), (2, 0.0055)], ids=["percent", "m/s"])
def test_zone_of_20_percent_is_driven_at_20_percent(rig, kind, multiplier):
    from nav2_msgs.msg import CostmapFilterInfo

    office = Office(rig)
    info = CostmapFilterInfo(type=kind, filter_mask_topic="slow zones", multiplier=multiplier)
    infos = rig.publisher(CostmapFilterInfo, "costmap_filter_info", topics.LATCHED)
    infos.publish(info)
    rig.wait_for_log("planner", "'slow zones', is no topic's name")
    info.filter_mask_topic = "/filter_mask"
    infos.publish(info)
    mask = OccupancyGrid(np.full((10, 10), 20, np.int8), 1.0, Pose(-5, -5))
    masks = rig.publisher(GridMessage, "filter_mask", topics.LATCHED)
    masks.publish(messages.grid_message(mask, "map"))
    rig.wait_for_log("planner", "Using the grid on /filter_mask")
    office.go_to(1.5, 0.0)
    office.wait_for_status("arrived")
    cruising = [state.v for state in office.track if 0.4 < state.x < 1.0]
    assert np.mean(cruising) == pytest.approx(0.2 * 0.55, rel=0.25)


def test_map_servers_map_keeps_its_unknown_grey_and_lies_where_amcl_has_it(rig, tmp_path):
    from nav2_msgs.srv import GetCostmap

    Image.fromarray(np.uint8([[0, 205, 254]])).save(tmp_path / "lab.pgm")
    text = "image: lab.pgm\nresolution: 1\norigin: [0, 0, 0.3]\nfree_thresh: 0.25"
    (tmp_path / "lab.yaml").write_text(text)
    rig.start("planner")
    rig.wait_until(lambda: "/map_server/load_map" in offered(rig))
    rig.add_node("amcl")
    rig.add_node("map_server").declare_parameter("yaml_filename", str(tmp_path / "lab.yaml"))
    rig.wait_until(lambda: "/map_server/load_map" not in offered(rig))
    as_nav2_reads_it = OccupancyGrid(np.int8([[100, 0, 0]]), 1.0, Pose(0, 0, 0.3))
    maps = rig.publisher(GridMessage, topics.MAP, topics.LATCHED)
    maps.publish(messages.grid_message(as_nav2_reads_it, "map"))
    rig.wait_for_log("planner", "is unknown space")
    assert list(rig.call(GetCostmap, "global_costmap/get_costmap").map.data) == [254, 255, 0]


def test_beside_the_users_nav2_none_of_its_names_is_offered(rig):
    file = str(CONFIG / "params" / "nav2.yaml")
    rig.launch(robot="pr2", map=str(OFFICE_MAP), params_file=file, without=["learner"])
    rig.wait_until(
        lambda: {"/planner/pause", "/learned_follow_path/_action/send_goal"} <= offered(rig)
    )
    rig.wait_for_log("planner", "Ready")
    rig.spin(2.0)
    owners = {name.split("/")[1] for name in offered(rig) if not name.startswith("/_")}
    assert owners == {"probe", "planner", "waypoint_follower", "learned_follow_path"}


def test_under_nav2_the_follower_answers_only_for_the_servers_that_do_not_run(rig):
    rig.nodes.start(wire(LaunchArguments(robot="pr2"), nav2="jazzy").nodes[1])
    expected = {"follow_path", "learned_follow_path", "spin", "local_costmap", "learned_follower"}
    rig.wait_until(lambda: {name.split("/")[1] for name in offered(rig)} >= expected)
    nav2s = {"global_costmap", "compute_path_to_pose", "navigate_to_pose", "follow_gps_waypoints"}
    assert not {name.split("/")[1] for name in offered(rig)} & nav2s


def test_result_can_be_asked_for_after_its_lifetime(rig, tmp_path):
    """Humble counts that from the goal's start, so a long goal's result expires as it ends."""
    from nav2_msgs.action import NavigateToPose

    short = (
        "from kernel_sarsa_nav.nodes import action_servers\naction_servers.RESULT_LIFETIME = 0\n"
    )
    (tmp_path / "sitecustomize.py").write_text(short)
    rig.nodes.environment["PYTHONPATH"] += f":{tmp_path}"
    rig.start("planner")
    client = ActionClient(rig.node, NavigateToPose, "navigate_to_pose")
    rig.wait_until(client.server_is_ready)
    rig.spin(1.0)
    sent = client.send_goal_async(NavigateToPose.Goal(pose=stamped(np.nan, 0.0)))
    rig.wait_until(sent.done)
    rig.spin(3.0)
    answer = sent.result().get_result_async()
    rig.wait_until(answer.done)
    client.destroy()
    assert answer.result().status == GoalStatus.STATUS_ABORTED
