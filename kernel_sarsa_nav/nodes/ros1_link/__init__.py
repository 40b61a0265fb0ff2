"""The link to a ROS 1 robot, such as a stock PR2, with nothing installed on the robot.

    ROS 2 ◄─► node.py ◄─ socket pair ─► rospy_side/ ◄─ TCPROS ─► the robot

The two ROS versions name their Python packages alike, so rospy runs in a child process. Whatever
goes wrong with the link has one remedy: the child is replaced. That discards every byte still
waiting to be sent, and gives the robot's nodes a new address to connect to.
"""

from kernel_sarsa_nav.nodes.ros1_link.node import Ros1LinkNode

__all__ = ["Ros1LinkNode"]
