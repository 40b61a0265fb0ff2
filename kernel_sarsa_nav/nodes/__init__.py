"""The ROS 2 nodes and their wiring. The only importer of rclpy."""

from importlib.util import find_spec

from kernel_sarsa_nav.errors import KsnavError


def require_ros() -> None:
    if find_spec("rclpy") is None:
        raise KsnavError(
            "this needs ROS 2: source its setup.bash, or use ./run in a checkout, "
            "which installs ROS 2 as wheels"
        )
