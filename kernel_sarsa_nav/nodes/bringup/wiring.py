"""From launch arguments to the list of nodes. The launch files and the demo all start it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import WORLDS, find_plan
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.formats.maps import image_of_map
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import simulated_topic
from kernel_sarsa_nav.nodes.bringup import nav2_nodes
from kernel_sarsa_nav.nodes.bringup.arguments import MAP_TOPIC, OUR_SIMULATORS, LaunchArguments
from kernel_sarsa_nav.nodes.bringup.params_file import check_params_file
from kernel_sarsa_nav.nodes.bringup.rviz import rviz
from kernel_sarsa_nav.nodes.bringup.specs import PACKAGE, NodeSpec, Wiring, scratch_folder
from kernel_sarsa_nav.nodes.options import Ros1LinkOptions
from kernel_sarsa_nav.simulation.gazebo.world import world_path
from kernel_sarsa_nav.simulation.scene import start_pose

MAP_FRAME = "map"


def wire(arguments: LaunchArguments, lockstep: bool = False, nav2: str = "") -> Wiring:
    """The processes that `arguments` ask for.

    Args:
        lockstep: Simulated time waits for each decision. Simulated training always has it, except
            in Gazebo Classic.
        nav2: The ROS distribution whose Nav2 is to do the planning; empty for none.

    Raises:
        InputError: The arguments do not go together, or a file cannot be used.
    """
    robot = load_robot(arguments.robot)
    arguments.check(robot)
    if nav2:
        nav2_nodes.check(arguments)
    launch = _Launch(arguments, robot, lockstep, nav2)
    nodes = launch.nodes()
    namespace, classic_world = arguments.namespace.strip("/"), None
    if robot.simulator == "gazebo_classic":
        classic_world = world_path(arguments.world or None)
        nodes.append(_classic_spawner(robot, Pose(*launch.start), namespace))
    params_file = str(Path(arguments.params_file).expanduser()) if arguments.params_file else ""
    if params_file:
        configurable = [node for node in nodes if node.package.startswith((PACKAGE, "nav2"))]
        names = [node.name or node.executable for node in configurable]
        names += ["global_costmap/global_costmap"] if nav2 else []
        check_params_file(Path(params_file), namespace, names)
    return Wiring(nodes, namespace, params_file, classic_world, robot.simulator != "none")


class _Launch:
    """What follows from the arguments, and each node's parameters."""

    def __init__(self, arguments: LaunchArguments, robot: Robot, lockstep: bool, nav2: str) -> None:
        self._arguments, self._robot, self._nav2 = arguments, robot, nav2
        self._simulated, self._training = robot.simulator != "none", arguments.mode == "train"
        self._ours = robot.simulator in OUR_SIMULATORS
        self._lockstep = self._ours and (lockstep or self._training)
        self._planned = arguments.plans_routes and not nav2
        # Among things that stand in the world, drifting wheels need a localiser.
        self._placed = bool(arguments.world or arguments.has_obstacles or arguments.localiser_error)
        if arguments.map_file:
            image_of_map(Path(arguments.map_file).expanduser())  # refuses what is no map

        self._plan_file = str(find_plan(arguments.plan)) if arguments.plan else ""
        plan = read_plan(self._plan_file) if self._plan_file else None
        self._plan_frame = arguments.plan_frame or (plan.frame if plan else "")
        self.start = list(arguments.start or (start_pose(plan.poses) if plan else ()))
        mission = read_mission(arguments.mission) if arguments.mission else None
        if mission and arguments.first_place:
            mission.index_of(arguments.first_place)  # refuses a name that it lacks
        mission_frame = mission.frame if mission else ""
        self._map_frame = self._choose_map_frame(mission_frame or self._plan_frame)
        if plan and (arguments.map or (self._ours and self._placed)):
            self._plan_frame = self._plan_frame or self._map_frame

        sees = robot.guard.require_scan and robot.simulator != "builtin" and not self._lockstep
        scenery = arguments.plans_routes or arguments.has_obstacles or bool(nav2)
        self._laser = sees or (self._ours and scenery)

    def nodes(self) -> list[NodeSpec]:
        """Ours first, and of those the simulator last."""
        arguments, robot = self._arguments, self._robot
        nodes = [self._learner(), self._follower()]
        if self._planned:
            nodes.append(self._planner())
        if arguments.ros1_master:
            master = Ros1LinkOptions(arguments.ros1_master).master_uri
            nodes.append(
                self._node("ros1_link", ros1_master=master, listen_only=arguments.mode == "shadow")
            )
        if arguments.record:
            nodes.append(
                self._node("recorder", use_sim_time=self._simulated, folder=arguments.record)
            )
        if self._ours:
            nodes.append(self._simulator())
        served_map = arguments.map_file if self._nav2 else ""  # otherwise our planner publishes it
        if arguments.amcl or served_map:
            nodes += nav2_nodes.localisation(robot, served_map, arguments.amcl)
        if self._nav2:
            nodes += nav2_nodes.navigation(robot, self._nav2)
        if arguments.rviz:
            nodes.append(rviz(robot, self._map_frame or robot.interface.tf_odom_frame))
        return nodes

    def _choose_map_frame(self, named: str) -> str:
        """The frame above the odometry's, if any. A simulator makes up one that a file names."""
        arguments, interface = self._arguments, self._robot.interface
        local = ("", "odom", interface.tf_odom_frame, interface.base_frame, "base_link")
        if arguments.amcl or self._nav2 or (arguments.map and not self._ours):
            return MAP_FRAME
        if named not in local:
            return named
        wanted = arguments.map or arguments.rviz or self._placed
        return MAP_FRAME if self._ours and (wanted or (self._planned and not named)) else ""

    def _node(self, executable: str, **parameters: Any) -> NodeSpec:
        given = {name: value for name, value in parameters.items() if value not in ("", [])}
        if self._robot.sensors and self._simulated and not self._laser:
            given["use_sensors"] = False
        return NodeSpec(executable, {"robot": self._arguments.robot} | given)

    def _files(self) -> tuple[str, str]:
        """The policy to start from, and where training saves. A new policy:= means the latter."""
        policy, out = self._arguments.policy, self._arguments.out
        new = policy and not out and not Path(policy).expanduser().exists()
        return ("", policy) if self._training and self._simulated and new else (policy, out)

    def _control(self) -> dict[str, Any]:
        return {
            # In lockstep the two nodes have no use for a clock, and following one slows training.
            "use_sim_time": self._simulated and not self._lockstep,
            "lockstep": self._lockstep,
            "mode": self._arguments.mode,
            "policy": self._files()[0],
            "seed": self._arguments.seed,
            "require_scan": self._laser,
        }

    def _plan(self) -> dict[str, Any]:
        return {"plan": self._plan_file, "plan_frame": self._plan_frame}

    def _learner(self) -> NodeSpec:
        arguments = self._arguments
        harmless = arguments.mode == "shadow" or (self._training and self._simulated)
        return self._node(
            "learner",
            **self._control(),
            out=self._files()[1],
            steps=arguments.steps,
            learn_on_robot=arguments.learn_on_robot,
            **({"start_enabled": True} if harmless else {}),
            # The simulator repeats the run-stop by the wall clock, which lockstep may outrun.
            **({"run_stop_timeout": 0.0} if self._lockstep else {}),
        )

    def _follower(self) -> NodeSpec:
        arguments = self._arguments
        node = self._node(
            "waypoint_follower",
            **self._control(),
            **({"listen_to_topics": False} if arguments.avoid else self._plan()),
            planner=self._planned,
            map=arguments.map_file,
            map_frame=self._map_frame,
            **({"localise": True, "start": list(arguments.start)} if arguments.localise else {}),
            wait_for_recorder=bool(arguments.record),
        )
        if not self._nav2:
            return node
        parameters = node.parameters | nav2_nodes.FOLLOWER_PARAMETERS
        return replace(node, name=nav2_nodes.FOLLOWER_NAME, parameters=parameters)

    def _planner(self) -> NodeSpec:
        arguments = self._arguments
        return self._node(
            "planner",
            map=arguments.map_file,
            keepout=arguments.keepout,
            speed_mask=arguments.speed_mask,
            map_frame=self._map_frame,
            wait_for_map=arguments.map == MAP_TOPIC,
            mission=arguments.mission,
            first_place=arguments.first_place,
            journal=arguments.journal,
            avoid=arguments.avoid,
            **(self._plan() if arguments.avoid else {}),
            wait_for_recorder=bool(arguments.record),
        )

    def _simulator(self) -> NodeSpec:
        arguments = self._arguments
        scene = {name: arguments.as_dict()[name] for name in SceneSettings.declarations()}
        if self._training:  # a practice goal lies in the wheels' frame, where drift teaches nothing
            scene |= {"scale_drift": 0.0, "heading_drift": 0.0}
        return self._node(
            "simulator",
            lockstep=self._lockstep,
            real_time_factor=0.0 if self._lockstep and not arguments.gui else 1.0,
            start=self.start,
            map=arguments.map_file,
            mission=arguments.mission,
            plan=self._plan_file,
            world=arguments.world,
            gui=arguments.gui,
            laser=self._laser,
            vary=self._training,
            seed=arguments.seed,
            map_frame="" if arguments.amcl or arguments.localise else self._map_frame,
            **scene,
        )


def _classic_spawner(robot: Robot, start: Pose, namespace: str) -> NodeSpec:
    model, topic = scratch_folder() / "pr2.sdf", simulated_topic(robot.interface.command_topic)
    text = (WORLDS / "pr2_classic.sdf").read_text(encoding="utf-8")
    model.write_text(re.sub("(?<=cmd_vel:=)[^<]+", topic, text), encoding="utf-8")
    words = ["-entity", "pr2", "-file", str(model)]
    words += ["-x", f"{start.x:.6f}", "-y", f"{start.y:.6f}", "-Y", f"{start.yaw:.6f}"]
    if namespace:
        words += ["-robot_namespace", f"/{namespace}"]
    return NodeSpec("spawn_entity.py", {}, "gazebo_ros", tuple(words), essential=False)
