"""The ROS 2 nodes and their wiring. The only importer of rclpy."""

import os
from importlib.util import find_spec

from kernel_sarsa_nav.core.errors import KsnavError

LAUNCHER = "KSNAV_LAUNCHER"  # the variable that names the process which a node must not outlive
FOLLOWER_READY = "Ready for plans"  # in the log, where a launch waits for it


def node_environment() -> dict[str, str]:
    """For nodes that this process starts."""
    # The matrices are small, and idle BLAS threads spin on cores that the other nodes need.
    return {LAUNCHER: str(os.getpid()), "OPENBLAS_NUM_THREADS": "1"}


def local_network() -> dict[str, str]:
    """Variables that keep a process's ROS traffic on this computer."""
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    } | ({"ROS_LOCALHOST_ONLY": "1"} if os.environ.get("ROS_DISTRO") == "humble" else {})


def simulated_topic(command_topic: str) -> str:
    """Where a simulated base takes its commands, whatever its robot file calls the topic."""
    return f"sim/{command_topic.lstrip('~/')}"


def require_ros() -> None:
    """Raise `KsnavError`, with the remedy, if rclpy is missing."""
    if find_spec("rclpy") is None:
        raise KsnavError(
            "this needs ROS 2: source its setup.bash, or use ./run in a checkout, "
            "which installs ROS 2 as wheels"
        )
