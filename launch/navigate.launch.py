"""Starts the learner, the waypoint follower, the planner if asked for, and any simulator.

ros2 launch kernel_sarsa_nav navigate.launch.py --show-args
"""

from kernel_sarsa_nav.nodes.bringup.launch_description import describe


def generate_launch_description():
    return describe(__file__)
