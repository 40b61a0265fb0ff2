"""A node that listens to the others, and makes a `Run` of what it hears."""

import math
import time
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry as OdometryMessage
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64MultiArray, Int32

from kernel_sarsa_nav.core.arrays import Points
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import TICK, Command, Odometry, Phase, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import SCAN_PERIOD, PlannedRoute, Run, Stop, Visit
from kernel_sarsa_nav.evaluation.plan_view import plan_view
from kernel_sarsa_nav.formats.sensor_feed import SensorFeed
from kernel_sarsa_nav.nodes import link_messages, messages, topics
from kernel_sarsa_nav.nodes.paths import path_time, read_path

QUEUE = 1000


class Watcher(Node):
    """Collects each tick's true state, guidance and command, and a mission's routes and visits.

    Attributes:
        commands: By the stamps of their ticks.
        distance: Driven so far, in m.
        heard_at: When the last command came, in s of `time.monotonic`.
        visits: Those that have ended.
    """

    def __init__(self, namespace: str, robot: Robot, mission: bool) -> None:
        super().__init__("watcher", namespace=namespace)
        self._robot = robot
        self._states: dict[float, Odometry] = {}
        self._phases: dict[float, Phase] = {}
        self._people: dict[float, People] = {}  # in the base frame
        self._latest: Odometry | None = None
        self._routes: list[PlannedRoute] = []
        self._scans: list[Scan] = []
        self._other_returns: list[Points] = []
        self._contacts = 0
        self.commands: dict[float, Command] = {}
        self.visits: list[Visit] = []
        self.distance, self.heard_at = 0.0, time.monotonic()
        listen = self.create_subscription
        self._awaited = [
            listen(Float64MultiArray, topics.GUIDANCE, self._on_guidance, QUEUE),
            listen(DiagnosticStatus, topics.DECISION, self._on_decision, QUEUE),
        ]
        listen(OdometryMessage, topics.GROUND_TRUTH, self._on_truth, topics.TRUTH)
        listen(Int32, topics.CONTACTS, self._on_contacts, topics.LATCHED)
        listen(LaserScan, robot.interface.scan_topic, self._on_scan, topics.RELIABLE)
        tree = TransformTree(robot.interface.base_frame)
        self._feed = SensorFeed(robot.sensors, tree)
        topics.listen_to_tf(self, tree.add, static=False)
        for name, sensor in robot.sensors.items():
            take = partial(self._feed.add, name)
            listen(messages.sensor_type(sensor), sensor.topic, take, topics.SENSOR)
        if mission:
            history = topics.LATCHED_HISTORY
            self._awaited += [
                listen(Path, topics.RECEIVED_PLAN, self._on_route, history, raw=True),
                listen(DiagnosticStatus, topics.MISSION_VISITS, self._on_visit, history),
            ]

    def connected(self) -> bool:
        """Whether every node but the simulator has appeared."""
        return all(self.count_publishers(each.topic_name) for each in self._awaited)

    def caught_up(self) -> bool:
        """Whether it has the true state for the latest command."""
        return next(reversed(self.commands), None) in self._states

    def result(self, name: str, status: str, **fields: Any) -> Run:
        """What it has heard, with the true states, and further `fields`."""
        ticks = [
            (self._states[t], self._phases.get(t), c)
            for t, c in self.commands.items()
            if t in self._states
        ]
        stops, before = [], Command()
        for odometry, _, command in ticks:
            if command.reason and command.cause is not before.cause:
                stops.append(Stop(odometry.time, command.reason))
            before = command
        learned = [command.learned for _, phase, command in ticks if phase is Phase.TRACK]
        seen = [(t, people) for t, people in self._people.items() if t in self._states]
        tracks = [row for t, people in seen for row in people.moved(self._states[t].pose).logged(t)]
        return Run(
            name,
            "kernel_sarsa",
            status,
            states=np.array([odometry for odometry, _, _ in ticks]),
            commands=np.array([(odometry.time, *command[:2]) for odometry, _, command in ticks]),
            stops=tuple(stops),
            contacts=self._contacts,
            learned_share=float(np.mean(learned)) if learned else None,
            routes=tuple(self._routes),
            visits=tuple(self.visits),
            tracks=np.reshape(tracks, (-1, 5)),
            scans=tuple(self._scans),
            other_returns=tuple(self._other_returns),
            laser_pose=self._robot.interface.laser_pose,
            footprint=self._robot.guard.footprint,
            **fields,
        )

    def _on_guidance(self, message: Float64MultiArray) -> None:
        guidance = link_messages.read_guidance(message)
        self._phases[guidance.odometry.time] = guidance.tracking.phase
        if guidance.age % round(SCAN_PERIOD / TICK) == 0 and len(guidance.people.positions):
            self._people[guidance.odometry.time] = guidance.people

    def _on_truth(self, message: OdometryMessage) -> None:
        odometry = messages.read_odometry(message)
        self._states[odometry.time] = odometry
        self.distance += math.dist(odometry[1:3], (self._latest or odometry)[1:3])
        self._latest = odometry

    def _on_decision(self, message: DiagnosticStatus) -> None:
        decision = messages.read_decision(message)
        self.commands[decision.time], self.heard_at = decision.command, time.monotonic()

    def _on_contacts(self, message: Int32) -> None:
        self._contacts = message.data

    def _on_scan(self, message: LaserScan) -> None:
        scan = messages.read_scan(message)
        if not self._scans or scan.time > self._scans[-1].time + SCAN_PERIOD - 1e-6:
            self._scans.append(scan)
            self._feed.place()
            recent = (each for each in self._feed.readings if each.time > scan.time - 2 * TICK)
            self._other_returns.append(plan_view(recent, self._robot))

    def _on_route(self, data: bytes) -> None:
        self._routes.append(PlannedRoute(path_time(data), read_path(data)[0]))

    def _on_visit(self, message: DiagnosticStatus) -> None:
        self.visits.append(messages.read_visit(message))
