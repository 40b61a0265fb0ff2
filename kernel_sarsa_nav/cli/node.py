"""ksnav node: run one ROS 2 node."""

import argparse
import importlib

from kernel_sarsa_nav.nodes import require_ros

CLASSES = {
    "learner": "LearnerNode",
    "waypoint_follower": "WaypointFollowerNode",
    "planner": "PlannerNode",
    "simulator": "Simulator",
    "recorder": "Recorder",
    "ros1_link": "Ros1LinkNode",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("name", type=str.lower, choices=CLASSES)
    parser.add_argument(
        "ros_arguments", nargs=argparse.REMAINDER, help="such as --ros-args -p robot:=pr2"
    )


def run(args: argparse.Namespace) -> int:
    """Run the node until it is signalled or has finished."""
    require_ros()
    from kernel_sarsa_nav.nodes import process

    module = importlib.import_module(f"kernel_sarsa_nav.nodes.{args.name}")
    process.run(getattr(module, CLASSES[args.name]), args.ros_arguments)
    return 0
