"""ROS 1 and ROS 2 recordings, read and written without ROS."""

from kernel_sarsa_nav.formats.bags.writing import check_new, write_bag

__all__ = ["check_new", "write_bag"]
