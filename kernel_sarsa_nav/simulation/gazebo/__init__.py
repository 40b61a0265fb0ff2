"""A PR2 in Gazebo's physics. Gazebo itself is loaded only when a base is made."""

from kernel_sarsa_nav.simulation.gazebo.base import GazeboBase
from kernel_sarsa_nav.simulation.gazebo.bindings import GazeboError

__all__ = ["GazeboBase", "GazeboError"]
