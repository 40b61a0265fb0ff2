"""From odometry to command, in wall time.

This process plays a PR2: odometry at 100 Hz, TF at 33 Hz, scans of 1,040 beams at 20 Hz, and a
plan in `map`. Timed from publishing a sample to hearing the record that follows its command.
The same is then timed while a long plan is sent again and again, and while the planner searches.
"""

import argparse
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionClient
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from benchmarks.publish import publish
from benchmarks.tables import print_markdown
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.nodes import messages, paths, topics
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

sys.path.append(str(Path(__file__).resolve().parents[2] / "test"))

from nodes.bench import path
from nodes.interfaces import generate
from nodes.rig import Rig

PERIOD = 0.01  # s between odometry samples
LENGTH = 1000.0  # m of plan, which at 5 cm is 20,000 poses
ANGLES = np.linspace(-2.2689, 2.2689, 1040)
CORRIDOR = np.minimum(0.8 / np.maximum(np.abs(np.sin(ANGLES)), 1e-3), 10.0)  # walls 0.8 m off


class Pr2:
    def __init__(self, rig):
        from tf2_msgs.msg import TFMessage

        self._kind, self._base, self._sent_at = TFMessage, BuiltinBase(), {}
        self.latencies = []
        self._odometry = rig.publisher(Odometry, "base_odometry/odom", listeners=2)
        self._scans, self._tf = (
            rig.publisher(LaserScan, "base_scan"),
            rig.publisher(TFMessage, "tf"),
        )
        rig.node.create_subscription(Twist, "base_controller/command", self._obey, 1)
        rig.node.create_subscription(DiagnosticStatus, topics.DECISION, self._time, 10)
        rig.node.create_timer(PERIOD, self._report)

    def _obey(self, twist):
        self._base.command(*messages.read_velocities(twist))

    def _time(self, message):
        now, decision = time.perf_counter(), messages.read_decision(message)
        if decision.command.linear and decision.time in self._sent_at:
            self.latencies.append(now - self._sent_at.pop(decision.time))

    def _report(self):
        self._base.advance(PERIOD)
        state = self._base.true_state()
        if round(state.time / PERIOD) % 3 == 0:
            links = [(Pose(), "map", "odom_combined")]
            links.append((state.pose, "odom_combined", "base_footprint"))
            transforms = [
                messages.transform_message(pose, messages.header(state.time, parent), child)
                for pose, parent, child in links
            ]
            self._tf.publish(self._kind(transforms=transforms))
        if round(state.time / PERIOD) % 5 == 0:
            scan = Scan(state.time, CORRIDOR, ANGLES[0], ANGLES[1] - ANGLES[0], 0.05, 10.0)
            self._scans.publish(messages.scan_message(scan, "base_laser_link"))
        sample = messages.odometry_message(state, "odom", "")
        self._sent_at[messages.seconds(sample.header.stamp)] = time.perf_counter()
        self._odometry.publish(sample)


def line(length, shift=0.0):
    x = np.arange(0.0, length, 0.05)
    return np.column_stack([x, np.full(len(x), shift)])


def loads(rig):
    """For each: its name, the seconds between sendings, and what sends it."""
    from nav2_msgs.action import FollowPath

    plans, goals = rig.publisher(PathMessage, "plan"), rig.publisher(PoseStamped, "goal_pose")
    client = ActionClient(rig.node, FollowPath, "follow_path")
    rig.wait_until(client.server_is_ready)
    short = path([(0, 0), (LENGTH, 0)], "map")
    shifted = itertools.cycle([paths.path_bytes(line(LENGTH, y), 0, "map") for y in (0, 0.001)])
    goal = FollowPath.Goal(path=path(line(LENGTH / 5), "map"))
    ends = itertools.cycle([Pose(0.19 * LENGTH, y, 0.0) for y in (0.0, 0.01)])
    head = messages.header(0.0, "map")
    yield "It follows one plan", 3600.0, lambda: plans.publish(short)
    yield "A plan of 20,000 poses comes at 10 Hz", 0.1, lambda: plans.publish(next(shifted))
    yield (
        "A `follow_path` goal of 4,000 poses comes each second",
        1.0,
        lambda: client.send_goal_async(goal),
    )
    yield (
        "The planner gets a new goal each second",
        1.0,
        lambda: goals.publish(messages.pose_message(next(ends), head)),
    )
    client.destroy()


def main(rig, ticks):
    follower = {"planner": True, "use_sensors": False}  # this PR2 sends only its base laser
    rig.launch(robot="pr2", parameters={"waypoint_follower": follower})
    rig.start("planner", robot="pr2")
    pr2 = Pr2(rig)
    rig.publisher(Bool, "pr2_ethercat/motors_halted").publish(Bool(data=False))
    rig.wait_until(lambda: rig.call(SetBool, "learner/enable", data=True).success)
    nodes = {name: psutil.Process(process.pid) for name, process in rig.nodes.processes.items()}
    rows = []
    for name, period, send in loads(rig):
        timer = rig.node.create_timer(period, send)
        send()
        pr2.latencies.clear()
        for node in nodes.values():
            node.cpu_percent()
        rig.wait_until(lambda: len(pr2.latencies) >= ticks, timeout=180 + ticks)
        rig.node.destroy_timer(timer)
        times = (f"{ms:.1f}" for ms in 1000 * np.percentile(pr2.latencies, [50, 99, 100]))
        rows.append([name, *times, *(f"{node.cpu_percent():.0f}" for node in nodes.values())])
    headers = [
        "While",
        "Median, ms",
        "99th percentile, ms",
        "Worst, ms",
        *(f"{name} %" for name in nodes),
    ]
    print_markdown(headers, rows)
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    first = dict(zip(headers, rows[0], strict=True))
    publish(
        {
            "learner_percent": first["learner %"],
            "follower_percent": first["waypoint_follower %"],
            "table": [row[:3] for row in (headers, *rows)],
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ticks", type=int, default=500, help="of each load")
    parser.add_argument("--smoke", action="store_true", help="a few ticks, to see that it runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as logs, Rig(logs, generate.provide()) as rig:
        main(rig, 5 if args.smoke else args.ticks)
