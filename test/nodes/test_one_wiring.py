"""The three nodes and `Navigator` are one program: the same input gives the same commands."""

import math

import numpy as np
import pytest
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from kernel_sarsa_nav import MissionExecutor, Navigator, read_mission
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

from nodes.bench import Bench
from nodes.rig import Rig

MISSION = """waypoints:
  - {name: hall, x: 4.0, y: 0.0, yaw: 2.0, wait: 1}
  - {name: home, x: 0.5, y: 0.0}
"""
POST = (2.0, 0.1, 0.15)  # on the way, and not on the map


@pytest.fixture
def rig(tmp_path, interfaces):
    with Rig(tmp_path, interfaces) as rig:
        yield rig


class SensingBench(Bench):
    """Its wheels drift, its laser sees the office, and a localiser corrects it once a second."""

    def __init__(self, rig):
        self.inputs, self._localiser = [], Localiser(seed=1)
        from tf2_msgs.msg import TFMessage

        self._tf = rig.publisher(TFMessage, "/tf", 100)
        self._scans = rig.publisher(LaserScan, "scan", 10)
        walls = Walls(posts=np.array([POST]), grid=read_map(OFFICE_MAP))
        super().__init__(rig, base=WorldBase(Robot(), World(walls), seed=1))

    def sample(self):
        odometry, truth = self.base.odometry(), self.base.true_state()
        correction = self._localiser.map_to_odom(truth, odometry.pose)
        link = messages.transform_message(correction, messages.header(truth.time, "map"), "odom")
        scan = messages.scan_message(self.base.scan(), "base_laser_link")
        self._tf.publish(self._tf.msg_type(transforms=[link]))
        self._scans.publish(scan)
        while not self.ticks and "/tf_static" not in self.rig.log("waypoint_follower"):
            self.rig.spin(0.2)  # until it remarks on the scan's frame, it has not heard this one
            self._scans.publish(scan)
        self.rig.spin(0.02)  # so that both are there before the odometry
        self.inputs.append((messages.read_scan(scan), correction))
        # In its first tick the planner node has yet to ask for the pose, so let that one be void.
        return odometry if self.ticks else odometry._replace(x=math.nan)


def test_mission_gets_the_same_commands_from_the_nodes_as_from_navigator(rig, tmp_path):
    (mission := tmp_path / "mission.yaml").write_text(MISSION)
    progress = rig.listen(String, topics.MISSION_PROGRESS, topics.LATCHED_HISTORY)
    rig.launch(without=["simulator"], lockstep=True, map=str(OFFICE_MAP), mission=str(mission))
    bench = SensingBench(rig)
    bench.run_until(lambda: progress and progress[-1].data == "complete")

    navigator = Navigator.load(map=OFFICE_MAP)
    executor, commands = MissionExecutor(navigator), []
    executor.start(read_mission(mission))
    for tick, (scan, correction) in zip(bench.ticks, bench.inputs, strict=True):
        commands.append(navigator.step(*tick.odometry, scan, map_to_odom=correction))
        executor.update(tick.odometry.time, commands[-1])

    sent = [tick.command[:2] for tick in bench.ticks]
    np.testing.assert_allclose([command[:2] for command in commands], sent, atol=1e-4)
    assert [visit.status for visit in executor.visits] == ["arrived", "arrived"]
    assert bench.base.contacts == 0
    assert len({correction for _, correction in bench.inputs} - {Pose()}) > 10


def test_plan_without_a_laser_gets_the_same_commands_too(rig):
    plan = [(0.0, 0.0, 0.0), (1.5, 0.0, 0.0), (1.5, 1.5, 0.0), (2.5, 2.0, 2.0)]
    rig.launch(without=["simulator"], lockstep=True)
    bench = Bench(rig)
    bench.follow(plan)
    taken_up = len(bench.ticks) - 1
    bench.run(20)
    bench.tick(x=math.nan)
    bench.arrive()

    navigator, commands = Navigator.load(), []
    for number, tick in enumerate(bench.ticks):
        if number == taken_up:
            navigator.follow(plan)
        commands.append(navigator.step(*tick.odometry))
    assert [command[2:] for command in commands] == [tick.command[2:] for tick in bench.ticks]
    sent = [tick.command[:2] for tick in bench.ticks]
    np.testing.assert_allclose([command[:2] for command in commands], sent, atol=1e-12)
