"""What the planner knows in one tick."""

from typing import NamedTuple

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.planning.costmap import Costmap


class Situation(NamedTuple):
    """Everything is in the map frame."""

    time: float  # s, on a clock that never jumps
    pose: Pose
    speed: float  # m/s, forward
    costmap: Costmap
    turn_rate: float = 0.0  # rad/s
    people: People = People()
    followed: bool = False  # someone may be close behind the robot
