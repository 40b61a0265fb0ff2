"""One plan or mission driven through the real nodes, and watched from outside."""

import os
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Command, Status
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.run import ObstacleTrack, Run
from kernel_sarsa_nav.evaluation.drive import TIMEOUT, mission_status, time_limit
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.processes import NodeProcesses, private_network
from kernel_sarsa_nav.nodes.bringup.watcher import Watcher
from kernel_sarsa_nav.nodes.bringup.wiring import wire
from kernel_sarsa_nav.simulation.furniture import table
from kernel_sarsa_nav.simulation.obstacles import Box, Obstacle
from kernel_sarsa_nav.simulation.scene import start_pose

SILENCE_LIMIT = 120.0  # s of wall time; Gazebo can be slow to start


def drive_through_nodes(arguments: LaunchArguments, progress: Callable[[float], None]) -> Run:
    """Drive the mission that `arguments` name, or else their plan. An endless one ends after a lap.

    The nodes run in lockstep, on a network of their own. `progress` takes the metres driven.

    Raises:
        KsnavError: A node fails, or they do not hear each other.
    """
    robot, plan, visits = load_robot(arguments.robot), None, 0
    if arguments.mission:
        mission = read_mission(arguments.mission)
        places = mission.waypoints * max(mission.laps, 1)
        seconds = time_limit(np.array([(p.x, p.y) for p in places]), Pose(), robot.limits)
        seconds, visits = seconds + sum(place.wait for place in places), len(places)
    else:
        plan = read_plan(arguments.plan).poses
        seconds = time_limit(plan, start_pose(plan), robot.limits)

    wiring = wire(replace(arguments, namespace=f"demo_{uuid.uuid4().hex[:8]}"), lockstep=True)
    with TemporaryDirectory() as logs:
        os.environ.update(private_network(), ROS_LOG_DIR=logs)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            watcher = Watcher(wiring.namespace, robot, mission=plan is None)
            with NodeProcesses(wiring, Path(logs)) as nodes:
                status = _watch(watcher, nodes, visits, seconds, progress)
        finally:
            rclpy.shutdown()

    run = watcher.result(Path(arguments.mission or arguments.plan).stem, status, plan=plan)
    things: list[Obstacle] = [Box(x, y) for x, y in np.reshape(arguments.box_at, (-1, 2))]
    things += [part for x, y in np.reshape(arguments.table_at, (-1, 2)) for part in table(x, y)]
    times = run.states[[0, -1], 0]
    tracks = (ObstacleTrack(o.outline(), np.array([(t, o.x, o.y) for t in times])) for o in things)
    return replace(run, obstacles=tuple(tracks))


def _watch(
    watcher: Watcher,
    nodes: NodeProcesses,
    visits: int,
    seconds: float,
    progress: Callable[[float], None],
) -> str:
    executor = SingleThreadedExecutor()
    executor.add_node(watcher)
    *others, simulator = nodes.wiring.nodes
    for node in others:
        nodes.start(node)
    while (ending := _ending(watcher, visits, seconds)) is None:
        executor.spin_once(timeout_sec=0.1)
        nodes.check()
        # Time starts with the simulator, so it comes last and no tick goes unseen.
        if simulator.executable not in nodes.processes and watcher.connected():
            nodes.start(simulator)
        if time.monotonic() - watcher.heard_at > SILENCE_LIMIT:
            raise KsnavError(
                "the nodes do not hear each other; allow UDP on the loopback interface"
            )
        progress(watcher.distance)
    return ending


def _ending(watcher: Watcher, visits: int, seconds: float) -> str | None:
    """The run's status once it is over: after so many visits or, if none, with its plan."""
    last = next(reversed(watcher.commands.values()), Command())
    if not watcher.caught_up():
        return None
    if 0 < visits <= len(watcher.visits):
        return mission_status(watcher.visits)
    if not visits and last.status in (Status.ARRIVED, Status.FAILED):
        return str(last.status)
    return TIMEOUT if len(watcher.commands) * TICK > seconds else None
