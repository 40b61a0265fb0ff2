"""From launch arguments to the list of nodes. The launch file and the demo both start it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import CONFIG, WORLDS, find_plan
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.evaluation.drive import start_pose
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes.bringup.params_file import check_params_file
from kernel_sarsa_nav.nodes.options import MODES, Ros1LinkOptions
from kernel_sarsa_nav.simulation.gazebo.world import world_path

PACKAGE = "kernel_sarsa_nav"


@dataclass(frozen=True)
class LaunchArguments(Settings):
    robot: str = setting("builtin", "builtin, gazebo, gazebo_classic, pr2, or a robot's YAML file")
    mode: str = setting("drive", "Drive frozen, learn, or only report", choices=MODES)
    policy: str = setting("", "Policy to drive with or learn on from; in training, may be new")
    plan: str = setting("", "A plan to follow: a file, or a bundled name such as corners")
    plan_frame: str = setting("", "Its frame; empty for the file's own, or else the odometry's")
    world: str = setting("", "A Gazebo world; empty for open floor")
    params_file: str = setting("", "ROS parameters for the nodes, which override all others")
    namespace: str = setting("", "Namespace of the nodes, their topics and TF")
    rviz: bool = setting(False, "Start RViz")
    gui: bool = setting(False, "Show Gazebo's window")
    record: str = setting("", "A new folder to record a bag in")
    out: str = setting("", "Where training saves; empty for policy-DATE-TIME.npz")
    steps: int = setting(0, "Training's whole budget; 0 for the recipe's", "", (0, 1e9))
    seed: int = setting(0, "Seed of training and simulation", "", (0, 2**31))
    learn_on_robot: bool = setting(False, "Allow mode:=train on a real robot")
    ros1_master: str = setting("", "For a ROS 1 robot, its master: a host, or http://HOST:PORT")

    @classmethod
    def from_text(cls, words: Mapping[str, str]) -> "LaunchArguments":
        """As `ros2 launch` gives them."""
        flags = [name for name, item in cls.declarations().items() if type(item.default) is bool]
        truth = {"true": True, "1": True, "false": False, "0": False}
        return cls().updated(
            {k: truth.get(text.lower(), text) if k in flags else text for k, text in words.items()}
        )


@dataclass(frozen=True)
class NodeSpec:
    executable: str
    parameters: dict[str, Any] = field(default_factory=dict)
    package: str = PACKAGE
    arguments: tuple[str, ...] = ()
    essential: bool = True  # when it ends, all end


@dataclass(frozen=True)
class Wiring:
    nodes: list[NodeSpec]
    namespace: str = ""
    params_file: str = ""
    classic_world: Path | None = None  # for gazebo_ros' own launch file

    @property
    def remappings(self) -> list[tuple[str, str]]:
        """TF goes into the namespace, as Nav2 has it; but Classic's plugins do not put it there."""
        moved = self.namespace and self.classic_world is None
        return [("/tf", "tf"), ("/tf_static", "tf_static")] if moved else []

    def ros_arguments(self, node: NodeSpec) -> list[str]:
        """What starts `node` without `ros2 launch`."""
        words = ["--ros-args"]
        for name, value in node.parameters.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        namespace = [("__ns", f"/{self.namespace}")] if self.namespace else []
        for old, new in namespace + self.remappings:
            words += ["-r", f"{old}:={new}"]
        return words + (["--params-file", self.params_file] if self.params_file else [])


def wire(arguments: LaunchArguments, lockstep: bool = False) -> Wiring:
    """`lockstep` asks it of a drive too; simulated training always has it, except in Classic."""
    robot = load_robot(arguments.robot)
    _check(arguments, robot)
    simulated, training = robot.simulator != "none", arguments.mode == "train"
    ours = robot.simulator in ("builtin", "gazebo")
    classic = robot.simulator == "gazebo_classic"
    recorded = bool(arguments.record)
    lockstep = ours and (lockstep or training)
    plan_file = str(find_plan(arguments.plan)) if arguments.plan else ""
    plan = read_plan(plan_file) if plan_file else None
    plan_frame = arguments.plan_frame or (plan.frame if plan else "")
    start = start_pose(plan.poses) if plan else Pose()

    policy, out = arguments.policy, arguments.out
    if training and simulated and policy and not out and not Path(policy).expanduser().exists():
        policy, out = "", policy
    common: dict[str, Any] = {"robot": arguments.robot}
    # In lockstep the two nodes have no use for a clock, and following one slows training.
    control = common | {"use_sim_time": simulated and not lockstep, "lockstep": lockstep}
    control |= {"mode": arguments.mode, "policy": policy, "seed": arguments.seed}
    learner = {"out": out, "steps": arguments.steps, "learn_on_robot": arguments.learn_on_robot}
    laser = robot.guard.require_scan and robot.simulator != "builtin" and not lockstep
    learner["require_scan"] = laser
    if arguments.mode == "shadow" or (training and simulated):
        learner["start_enabled"] = True
    follower = {"plan": plan_file, "plan_frame": plan_frame, "wait_for_recorder": recorded}
    nodes = [_node("learner", control | learner), _node("waypoint_follower", control | follower)]

    if arguments.ros1_master:
        master = Ros1LinkOptions(arguments.ros1_master).master_uri
        link = {"ros1_master": master, "listen_only": arguments.mode == "shadow"}
        nodes.append(_node("ros1_link", common | link))
    if recorded:
        recorder = {"use_sim_time": simulated, "folder": arguments.record}
        nodes.append(_node("recorder", common | recorder))
    local = ("", "odom", robot.interface.tf_odom_frame, robot.interface.base_frame, "base_link")
    map_frame = plan_frame if plan_frame not in local else "map" if ours and arguments.rviz else ""
    if ours:
        simulator = {
            "lockstep": lockstep,
            "real_time_factor": 0.0 if lockstep and not arguments.gui else 1.0,
            "start": list(start),
            "world": arguments.world,
            "gui": arguments.gui,
            "laser": laser,
            "vary": training,
            "seed": arguments.seed,
            "map_frame": map_frame,
        }
        nodes.append(_node("simulator", common | simulator))
    if arguments.rviz:
        nodes.append(_rviz(robot, map_frame or robot.interface.tf_odom_frame))

    namespace = arguments.namespace.strip("/")
    classic_world = None
    if classic:
        classic_world = world_path(arguments.world or None)
        nodes.append(_classic_spawner(start, namespace))
    params_file = str(Path(arguments.params_file).expanduser()) if arguments.params_file else ""
    if params_file:
        names = [node.executable for node in nodes if node.package == PACKAGE]
        check_params_file(Path(params_file), namespace, names)
    return Wiring(nodes, namespace, params_file, classic_world)


def _check(arguments: LaunchArguments, robot: Robot) -> None:
    """What can be refused before any process starts."""
    if not robot.simulator.startswith("gazebo") and (arguments.world or arguments.gui):
        raise InputError("world:= and gui:= need robot:=gazebo; to watch others, use rviz:=true")
    if arguments.ros1_master and robot.simulator != "none":
        raise InputError(f"ros1_master:= needs a real robot, such as robot:=pr2, not {robot.name}")
    if arguments.mode == "train" and robot.simulator == "none" and not arguments.learn_on_robot:
        raise InputError(
            f"{robot.name} is a real robot, and learning explores; train in simulation, "
            "or add learn_on_robot:=true"
        )


def _node(executable: str, parameters: dict[str, Any]) -> NodeSpec:
    return NodeSpec(executable, {name: value for name, value in parameters.items() if value != ""})


def _rviz(robot: Robot, fixed_frame: str) -> NodeSpec:
    words = ["-d", str(CONFIG / "navigate.rviz"), "-f", fixed_frame]
    if robot.interface.scan_topic not in ("scan", "base_scan"):  # the layout has these two
        words += ["--ros-args", "-r", f"scan:={robot.interface.scan_topic}", "--"]
    parameters = {"use_sim_time": robot.simulator != "none"}
    return NodeSpec("rviz2", parameters, "rviz2", tuple(words), essential=False)


def _classic_spawner(start: Pose, namespace: str) -> NodeSpec:
    words = ["-entity", "pr2", "-file", str(WORLDS / "pr2_classic.sdf")]
    words += ["-x", f"{start.x:.6f}", "-y", f"{start.y:.6f}", "-Y", f"{start.yaw:.6f}"]
    if namespace:
        words += ["-robot_namespace", f"/{namespace}"]
    return NodeSpec("spawn_entity.py", {}, "gazebo_ros", tuple(words), essential=False)
