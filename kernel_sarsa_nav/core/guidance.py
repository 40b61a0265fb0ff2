"""All that the controller is told in one tick."""

import math
from typing import NamedTuple

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import Cause, Fault, Odometry, TrackingState
from kernel_sarsa_nav.core.robot import BaseResponse

FROZEN = Fault(
    Cause.ODOMETRY_FROZEN, "the odometry is frozen, or the base is held; enable driving to go on"
)


class Guidance(NamedTuple):
    """The follower's record of a tick. The defaults are those of a sound base on open floor."""

    odometry: Odometry  # the estimated pose in odom, and the speeds to believe
    tracking: TrackingState
    fault: Fault | None = None  # of the odometry
    sensor_fault: Fault | None = None
    # (n, 4) marks within the guard's reach: x and y in the base frame and a radius, all in m, and
    # the m/s at which each may come closer.
    obstacles: Array | None = None
    response: BaseResponse = BaseResponse()  # of the base, as estimated so far
    identified: bool = True  # that estimate rests on the base's own motion
    unconfirmed: tuple[float, float] = (0.0, 0.0)  # m and rad commanded that nothing has shown
    confirmed: bool = True  # this estimator has seen the base move at some time
    age: int = 0  # its ticks so far
    lost: Fault | None = None  # the scans do not fit the map
    sight: tuple[float, float] = (math.inf, 0.0)  # m ahead and behind that the sensors cover
    people: People = People()  # in the base frame
    followed: bool = False  # someone may be close behind the robot
