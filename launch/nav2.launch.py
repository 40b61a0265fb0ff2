"""Starts Nav2's planner and navigator, with the learner driving in place of its controller.

ros2 launch kernel_sarsa_nav nav2.launch.py map:=office.yaml amcl:=true
"""

import os

from kernel_sarsa_nav.nodes.bringup.launch_description import describe


def generate_launch_description():
    return describe(__file__, nav2=os.environ.get("ROS_DISTRO") or "jazzy", robot="pr2")
