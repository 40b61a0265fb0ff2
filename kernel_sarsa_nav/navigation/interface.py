"""How a robot appears in ROS: plain names, so that bag replay can read them too."""

from dataclasses import dataclass

from kernel_sarsa_nav.settings import Settings, setting


@dataclass(frozen=True)
class Interface(Settings):
    odom_topic: str = setting("odom", "nav_msgs/Odometry from the base")
    command_topic: str = setting("cmd_vel", "Velocity commands to the base")
    scan_topic: str = setting("scan", "sensor_msgs/LaserScan for the obstacle check")
    base_frame: str = setting("base_footprint", "The frame that turns on the spot")
