"""The parts of Nav2 that our launch files start. None of them commands the base."""

from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.resources import CONFIG
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.specs import NodeSpec

FILES = CONFIG / "nav2"
FOLLOWER_NAME = "learned_follower"  # Nav2 has a node named waypoint_follower too
# Nav2 publishes every computed path on plan, even those that are not to be driven.
FOLLOWER_PARAMETERS = {"listen_to_topics": False, "action_name": "learned_follow_path"}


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
    """The map server, AMCL if asked for, and the lifecycle manager that activates them."""
    clock, interface = _clock(robot), robot.interface
    map_server = clock | {"yaml_filename": str(Path(map_file).expanduser().absolute())}
    nodes = [NodeSpec("map_server", map_server, "nav2_map_server")]
    if amcl:
        names = {
            "base_frame_id": interface.base_frame,
            "odom_frame_id": interface.tf_odom_frame,
            "scan_topic": interface.scan_topic,
        }
        file = FILES / "amcl.yaml"
        nodes.append(NodeSpec("amcl", clock | names, "nav2_amcl", defaults_file=file))
    return [*nodes, _lifecycle_manager(robot, "localization", nodes, after_follower=False)]


def navigation(robot: Robot, distribution: str) -> list[NodeSpec]:
    """Nav2's planner, navigator and waypoint follower, with the trees for `distribution`.

    The navigator gives up if an action server is not there when it is activated. So they are
    activated in this order, and only once our follower is ready.
    """
    clock, file = _clock(robot), FILES / "pr2.yaml"
    trees = FILES / ("humble" if distribution == "humble" else "jazzy")
    navigator = clock | {
        "default_nav_to_pose_bt_xml": str(trees / "navigate_to_pose.xml"),
        "default_nav_through_poses_bt_xml": str(trees / "navigate_through_poses.xml"),
    }
    nodes = [
        NodeSpec("planner_server", clock, "nav2_planner", defaults_file=file),
        NodeSpec("bt_navigator", navigator, "nav2_bt_navigator", defaults_file=file),
        NodeSpec("waypoint_follower", clock, "nav2_waypoint_follower", defaults_file=file),
    ]
    return [*nodes, _lifecycle_manager(robot, "navigation", nodes, after_follower=True)]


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
