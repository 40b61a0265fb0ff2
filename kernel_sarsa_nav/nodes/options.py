"""The nodes' own parameters. Each node also takes the robot's settings that concern it."""

import re
from dataclasses import dataclass

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.missions.executor import MissionSettings

MODES = ("drive", "train", "shadow")


@dataclass(frozen=True)
class RobotOption(Settings):
    """Which robot file gives the defaults of the other parameters."""

    robot: str = setting("builtin", "A bundled robot's name, or a robot's YAML file")
    use_sensors: bool = setting(True, "False leaves out its sensors section, as for open floor")


@dataclass(frozen=True)
class ControlOptions(Settings):
    """What the learner and the waypoint follower have to agree on."""

    mode: str = setting("drive", "Drive frozen, learn, or only report", choices=MODES)
    policy: str = setting("", "Policy file; empty for the shipped one, or to learn from nothing")
    preset: str = setting("default", "The preset for learning from nothing")
    seed: int = setting(0, "Seed of exploration and practice goals", "", (0, 2**31))
    lockstep: bool = setting(False, "Simulated time waits for each decision")

    def practises(self, robot: Robot, sim_time: bool) -> bool:
        """Random goals and a trusting guard are only for a base that is known to be simulated."""
        return self.mode == "train" and robot.simulator != "none" and (self.lockstep or sim_time)


@dataclass(frozen=True)
class LearnerOptions(Settings):
    """Training in the learner node."""

    out: str = setting("", "Where training saves; empty for policy-DATE-TIME.npz")
    steps: int = setting(0, "Training's whole budget; 0 for the preset's", "", (0, 1e9))
    learn_on_robot: bool = setting(False, "Allow mode train on a real robot")
    learning_speed_cap: float = setting(0.25, "Top speed while it does so", "m/s", (0.05, 0.5))


@dataclass(frozen=True)
class FollowerOptions(Settings):
    """Where the waypoint follower takes its plans from, and its pose."""

    plan: str = setting("", "A plan file to follow from the start")
    plan_frame: str = setting("", "Its frame; empty for the file's own, or else the default")
    listen_to_topics: bool = setting(True, "Follow what comes on plan and goal_pose")
    wait_for_recorder: bool = setting(False, "Hold the plan file until the recorder hears the base")
    planner: bool = setting(False, "Follow the planner node's routes, and leave it goal_pose")
    action_name: str = setting("follow_path", "Name of the Nav2 FollowPath action")
    under_nav2: bool = setting(False, "Answer for the servers that nav2.launch.py leaves out")
    patience: float = setting(10.0, "A stop this long aborts a follow_path goal", "s", (0.5, 1e6))
    base_file: str = setting("", "Keeps the learned base; empty for a real robot's usual, or none")
    map: str = setting("", "A map_server YAML file to fit scans to; it also takes the map topic")
    map_frame: str = setting("map", "The frame of that file")
    localise: bool = setting(False, "Find the robot on the map, and publish its place as AMCL does")
    start: tuple[float, ...] = setting(
        (), "For that, a rough x, y and yaw; empty for the last, or to search", "m, rad"
    )
    pose_file: str = setting("", "Keeps that pose; empty for a real robot's usual, or none")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.start) not in (0, 3):
            raise InputError(f"start must be x, y and yaw, not {list(self.start)}")


@dataclass(frozen=True)
class PlannerOptions(Settings):
    """The planner node's maps, and what it is to do from the start."""

    map: str = setting("", "A map_server YAML file; empty to take the map topic, if there is one")
    keepout: str = setting("", "A keep-out mask; empty to take keepout_filter_mask")
    speed_mask: str = setting("", "A speed mask; empty to take speed_filter_mask")
    map_frame: str = setting("map", "The frame of those files")
    publish_map: bool = setting(True, "Publish the map file on map")
    wait_for_map: bool = setting(False, "Hold every goal until there is a map")
    replace_nav2: bool = setting(True, "Offer Nav2's actions and services; false beside Nav2")
    mission: str = setting("", "A mission file; setting it while running replaces the mission")
    first_place: str = setting("", "The name of its place to begin at; may be set while running")
    journal: str = setting("", "The journal's file; empty for a real robot's usual, or none")
    avoid: bool = setting(False, "Take plan, and leave each plan for what is in its way")
    plan: str = setting("", "A plan file to follow from the start")
    plan_frame: str = setting("", "Its frame; empty for the file's own, or else the default")
    wait_for_recorder: bool = setting(False, "Hold the file until the recorder hears the base")


@dataclass(frozen=True)
class SimulatorOptions(Settings):
    """The simulator node's own parameters."""

    lockstep: bool = setting(False, "Advance one tick for each of the learner's decisions")
    real_time_factor: float = setting(1.0, "Pace; in lockstep, 0 is unlimited", "", (0.0, 100.0))
    start: tuple[float, ...] = setting((), "x, y and yaw; empty for a free spot", "m, rad")
    map: str = setting("", "A map_server YAML file, whose walls are solid")
    mission: str = setting("", "A mission file; boxes and people are put between its places")
    plan: str = setting("", "A plan file, along which they are put instead")
    world: str = setting("", "A Gazebo world's file or bundled name; empty for open floor")
    gui: bool = setting(False, "Show Gazebo's window")
    laser: bool = setting(True, "Simulate the laser")
    physics_step: float = setting(0.01, "Gazebo's time step", "s", (0.0005, 0.01))
    vary: bool = setting(False, "In lockstep, change the base's response with each episode")
    seed: int = setting(0, "Seed of the base's noise", "", (0, 2**31))
    map_frame: str = setting("", "Publish this frame in TF, as a localiser would")


@dataclass(frozen=True)
class RecorderOptions(Settings):
    """Where the recorder writes."""

    folder: str = setting("", "The bag to write; it must not exist yet")


@dataclass(frozen=True)
class Ros1LinkOptions(Settings):
    """The link to a ROS 1 robot, whose topics are those of the `interface` section."""

    ros1_master: str = setting("", "The robot's ROS 1 master: a host, or http://HOST:PORT")
    ros1_mux_topic: str = setting("navigation/cmd_vel", "Commands go here if a mux listens to it")
    ros1_plan_topic: str = setting("move_base_node/NavfnROS/plan", "Relayed to plan if listening")
    ros1_python: str = setting("/usr/bin/python3", "An interpreter that has rospy")
    listen_only: bool = setting(False, "Send nothing; relay the present controller's commands")

    @property
    def master_uri(self) -> str:
        """In full. Raises InputError if `ros1_master` is no such address."""
        match = re.fullmatch(r"(?:http://)?([\w.-]+)(?::(\d{1,5}))?/?", self.ros1_master, re.ASCII)
        if match is None or not 0 < (port := int(match[2] or 11311)) < 2**16:
            raise InputError(
                f"ros1_master must be a host or a URI such as http://pr2:11311, "
                f"not {self.ros1_master!r}"
            )
        return f"http://{match[1]}:{port}"


ALL = (
    RobotOption,
    ControlOptions,
    LearnerOptions,
    FollowerOptions,
    PlannerOptions,
    MissionSettings,
    SimulatorOptions,
    SceneSettings,
    RecorderOptions,
    Ros1LinkOptions,
)
