"""A base that the test owns, joined to the two nodes over topics and stepped one tick at a time."""

import math
from typing import NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry as OdometryMessage
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.records import TICK, Command, Odometry, Status
from kernel_sarsa_nav.nodes import messages, paths, topics
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

UNGUARDED_ROBOT = """simulator: none
guard:
  start_enabled: true
  require_scan: false
  footprint: [[-0.3, -0.3], [0.3, -0.3], [0.3, 0.3], [-0.3, 0.3]]
"""
STRAIGHT = [(0.0, 0.0), (30.0, 0.0)]


def path(poses, frame="odom"):
    return deserialize_message(paths.path_bytes(np.array(poses, dtype=float), 0.0, frame), Path)


class Tick(NamedTuple):
    odometry: Odometry
    episode: int
    command: Command


class Bench:
    """No test through it depends on wall time: each tick waits for the learner's decision."""

    def __init__(
        self,
        rig,
        interface=None,
        odometry_qos=10,
        child_frame="base_footprint",
        plan_listeners=1,
        base=None,
    ):
        self.rig, self.base, self.child_frame = rig, base or BuiltinBase(), child_frame
        self.ticks, self.clock_offset, self.before_tick = [], 1000.0, lambda odometry: None
        self.decisions = rig.listen(DiagnosticStatus, topics.DECISION)
        topic = (interface or Interface()).odom_topic
        self._odometry = rig.publisher(OdometryMessage, topic, odometry_qos)
        self._plans = rig.publisher(Path, "plan", listeners=plan_listeners)
        self.tick()

    @property
    def command(self):
        return self.ticks[-1].command

    @property
    def pose(self):
        return self.base.true_state().pose

    def distance_to(self, point):
        return math.dist(self.pose[:2], point[:2])

    def sample(self):
        """The next odometry, which is exact."""
        odometry = self.base.true_state()
        return odometry._replace(time=odometry.time + self.clock_offset)

    def tick(self, **changes):
        """`changes` falsify the odometry."""
        odometry = self.sample()._replace(**changes)
        self.before_tick(odometry)
        self._sample = messages.odometry_message(odometry, "odom", self.child_frame)
        odometry = messages.read_odometry(self._sample)

        def answer():
            decisions = map(messages.read_decision, self.decisions)
            return next((d for d in decisions if d.time == odometry.time), None)

        def answered():
            self.repeat_odometry()
            return self.rig.spin(0.5, answer)

        self.decisions.clear()
        if not answered():
            self.rig.wait_until(lambda: answer() or answered())
        decision = answer()
        command = decision.command
        self.ticks.append(Tick(odometry, decision.episode, command))
        self.base.command(command.linear, command.angular)
        self.base.advance(TICK)
        return command

    def repeat_odometry(self):
        self._odometry.publish(self._sample)

    def run(self, ticks):
        return [self.tick() for _ in range(ticks)]

    def run_until(self, condition, ticks=1500):
        for _ in range(ticks):
            if condition():
                return
            self.tick()
        raise AssertionError(f"still {self.command}\n{self.rig.log('waypoint_follower')[-1000:]}")

    def send(self, poses, frame="odom"):
        self._plans.publish(path(poses, frame))

    def begin(self, send):
        """Call `send`, and tick until the plan that it sends is in force."""
        episode = self.ticks[-1].episode
        send()
        self.run_until(lambda: self.ticks[-1].episode != episode)

    def follow(self, poses, frame="odom"):
        self.begin(lambda: self.send(poses, frame))

    def reach_speed(self):
        self.follow(STRAIGHT)
        self.run_until(lambda: self.command.linear > 0.45)

    def arrive(self):
        self.run_until(lambda: self.command.status in (Status.ARRIVED, Status.FAILED))
        assert self.command.status is Status.ARRIVED, self.command.reason

    def reset(self, pose=None):
        """Idle and at rest at `pose`, with no fault held."""
        self._plans.publish(Path())
        self.run_until(lambda: self.command[:3] == (0.0, 0.0, Status.IDLE))
        self.base.reset(pose or Pose())
        self.tick()
        self.run_until(lambda: not self.command.reason)
        del self.ticks[:-1]
