"""One drive along a plan file through the real nodes, watched from outside over their topics."""

import os
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Float64MultiArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.records import TICK, Command, Odometry, Phase, Status, TrackingState
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.run import Run, Stop
from kernel_sarsa_nav.evaluation.drive import TIMEOUT, start_pose, time_limit
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.bringup.processes import NodeProcesses, private_network
from kernel_sarsa_nav.nodes.bringup.wiring import LaunchArguments, wire

SILENCE_LIMIT = 120.0  # s of wall time; Gazebo can be slow to start
QUEUE = 1000


class Watcher(Node):
    """Collects each tick's odometry, guidance and command."""

    def __init__(self, namespace: str) -> None:
        super().__init__("watcher", namespace=namespace)
        self.records: dict[float, tuple[Odometry, TrackingState]] = {}
        self.commands: dict[float, Command] = {}
        self.heard_at = time.monotonic()
        self.create_subscription(Float64MultiArray, topics.GUIDANCE, self._on_guidance, QUEUE)
        self.create_subscription(DiagnosticStatus, topics.DECISION, self._on_decision, QUEUE)

    def connected(self) -> bool:
        names = map(self.resolve_topic_name, (topics.GUIDANCE, topics.DECISION))
        return all(map(self.count_publishers, names))

    def ending(self, max_ticks: float) -> str | None:
        last = next(reversed(self.commands.values()), Command())
        if last.status in (Status.ARRIVED, Status.FAILED):
            return str(last.status)
        return TIMEOUT if len(self.commands) > max_ticks else None

    def _on_guidance(self, message: Float64MultiArray) -> None:
        odometry, guidance = messages.read_guidance(message)
        self.records[odometry.time] = odometry, guidance

    def _on_decision(self, message: DiagnosticStatus) -> None:
        decision = messages.read_decision(message)
        self.commands[decision.time], self.heard_at = decision.command, time.monotonic()


def drive_through_nodes(arguments: LaunchArguments, progress: Callable[[float], None]) -> Run:
    """In lockstep, on a network of its own. `progress` takes the metres driven."""
    plan = read_plan(arguments.plan).poses
    max_ticks = time_limit(plan, start_pose(plan), load_robot(arguments.robot).limits) / TICK
    wiring = wire(replace(arguments, namespace=f"demo_{uuid.uuid4().hex[:8]}"), lockstep=True)
    with TemporaryDirectory() as logs:
        os.environ.update(private_network(), ROS_LOG_DIR=logs)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            watcher = Watcher(wiring.namespace)
            with NodeProcesses(wiring, Path(logs)) as nodes:
                status = _watch(watcher, nodes, max_ticks, progress)
        finally:
            rclpy.shutdown()
    return _as_run(watcher, Path(arguments.plan).stem, status, plan)


def _watch(
    watcher: Watcher, nodes: NodeProcesses, max_ticks: float, progress: Callable[[float], None]
) -> str:
    executor = SingleThreadedExecutor()
    executor.add_node(watcher)
    *others, simulator = nodes.wiring.nodes
    for node in others:
        nodes.start(node)
    while (ending := watcher.ending(max_ticks)) is None:
        executor.spin_once(timeout_sec=0.1)
        nodes.check()
        # Time starts with the simulator, so it comes last and no tick goes unseen.
        if simulator.executable not in nodes.processes and watcher.connected():
            nodes.start(simulator)
        if time.monotonic() - watcher.heard_at > SILENCE_LIMIT:
            raise KsnavError(
                "the nodes do not hear each other; allow UDP on the loopback interface"
            )
        if watcher.records:
            progress(next(reversed(watcher.records.values()))[1].progress)
    return ending


def _as_run(watcher: Watcher, name: str, status: str, plan: Array) -> Run:
    ticks = [(*watcher.records[t], c) for t, c in watcher.commands.items() if t in watcher.records]
    stops, before = [], Command()
    for odometry, _, command in ticks:
        if command.reason and command.cause is not before.cause:
            stops.append(Stop(odometry.time, command.reason))
        before = command
    tracking = [command.learned for _, guidance, command in ticks if guidance.phase is Phase.TRACK]
    return Run(
        name,
        "kernel_sarsa",
        status,
        plan,
        states=np.array([odometry for odometry, _, _ in ticks]),
        commands=np.array([(odometry.time, *command[:2]) for odometry, _, command in ticks]),
        stops=tuple(stops),
        learned_share=float(np.mean(tracking)) if tracking else None,
    )
