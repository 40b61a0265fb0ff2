"""Sets the PR2's tilting laser sweeping. It stands still until it is told to."""

from typing import Any

import rospy
from genpy.dynamic import generate_dynamic

TOPIC = "/laser_tilt_controller/set_traj_cmd"  # the controller takes a topic as well as a service
TYPE = "pr2_msgs/LaserTrajCmd"
# Its fields, so that this computer needs no pr2_msgs.
DEFINITION = f"""Header header
string profile
float64[] position
duration[] time_from_start
float64 max_velocity
float64 max_acceleration
{"=" * 80}
MSG: std_msgs/Header
uint32 seq
time stamp
string frame_id
"""


def start_sweep(pitches: list[float], times: list[float]) -> Any:
    """Command those rad at those s, latched for a controller that restarts. Keep the result."""
    kind = generate_dynamic(TYPE, DEFINITION)[TYPE]
    publisher = rospy.Publisher(TOPIC, kind, latch=True, queue_size=1)
    durations = [rospy.Duration.from_sec(time) for time in times]
    limits = {"max_velocity": 10.0, "max_acceleration": 30.0}  # as the PR2's own navigation has
    publisher.publish(
        kind(profile="blended_linear", position=pitches, time_from_start=durations, **limits)
    )
    return publisher
