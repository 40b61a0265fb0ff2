"""How a robot appears in ROS: plain names, so that bag replay can read them too."""

import re
from dataclasses import dataclass

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import Settings, setting

ROS_NAME = re.compile(r"(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


@dataclass(frozen=True)
class Interface(Settings):
    """The interface section of a robot file: the robot's topics, frames and laser mount."""

    odom_topic: str = setting("odom", "nav_msgs/Odometry from the base")
    command_topic: str = setting("cmd_vel", "Velocity commands to the base")
    stamped_commands: bool = setting(False, "Commands are TwistStamped, not Twist")
    scan_topic: str = setting("scan", "sensor_msgs/LaserScan for the obstacle check")
    run_stop_topic: str = setting("run_stop", "std_msgs/Bool, true while the motors are halted")
    battery_topic: str = setting("battery_state", "sensor_msgs/BatteryState, for the charger")
    mains_cable: bool = setting(False, "It charges by a cable, so stands while that is in")
    base_frame: str = setting("base_footprint", "The frame that turns on the spot")
    laser_pose: tuple[float, ...] = setting(
        (0.275, 0.0, 0.0), "The laser's x, y and yaw, where TF lacks it", "m, rad", (-6.3, 6.3)
    )
    odom_rate: float = setting(50.0, "Rate of simulated odometry", "Hz", (10.0, 100.0))
    tf_odom_frame: str = setting("odom", "The base frame's parent in TF")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.laser_pose) != 3:
            raise InputError(f"laser_pose must be x, y and yaw, not {list(self.laser_pose)}")
        for name, topic in self.as_dict().items():
            if name.endswith("_topic") and not ROS_NAME.fullmatch(topic):
                raise InputError(f"{name} must be a topic's name, such as base/odom, not {topic!r}")
