"""How a robot appears in ROS: plain names, so that bag replay can read them too."""

from dataclasses import dataclass

from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.settings import Settings, setting


@dataclass(frozen=True)
class Interface(Settings):
    odom_topic: str = setting("odom", "nav_msgs/Odometry from the base")
    command_topic: str = setting("cmd_vel", "Velocity commands to the base")
    stamped_commands: bool = setting(False, "Commands are TwistStamped, not Twist")
    scan_topic: str = setting("scan", "sensor_msgs/LaserScan for the obstacle check")
    run_stop_topic: str = setting("run_stop", "std_msgs/Bool, true while the motors are halted")
    base_frame: str = setting("base_footprint", "The frame that turns on the spot")
    laser_pose: tuple[float, ...] = setting(
        (0.275, 0.0, 0.0), "The laser's x, y and yaw on the base, where TF lacks it", "m, rad"
    )
    odom_rate: float = setting(50.0, "Rate of simulated odometry", "Hz", (10.0, 100.0))
    tf_odom_frame: str = setting("odom", "The base frame's parent in simulated TF")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.laser_pose) != 3:
            raise InputError(f"laser_pose must be x, y and yaw, not {list(self.laser_pose)}")
