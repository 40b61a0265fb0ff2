"""From odometry to command, in wall time: ./run python benchmarks/node_latency.py

This process plays a PR2: odometry at 100 Hz, TF at 33 Hz, scans of 1,040 beams at 20 Hz, and a
plan in `map`. Timed from publishing a sample to hearing the record that follows its command.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from nodes.bench import path
from nodes.interfaces import generate
from nodes.rig import Rig

TICKS, PERIOD = 1000, 0.01
ANGLES = np.linspace(-2.2689, 2.2689, 1040)
CORRIDOR = np.minimum(0.8 / np.maximum(np.abs(np.sin(ANGLES)), 1e-3), 9.0)  # walls 0.8 m off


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
        state = self._base.odometry()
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


def main(rig):
    rig.launch(robot="pr2")
    pr2 = Pr2(rig)
    rig.publisher(Bool, "pr2_ethercat/motors_halted").publish(Bool(data=False))
    rig.wait_until(lambda: rig.call(SetBool, "learner/enable", data=True).success)
    rig.publisher(PathMessage, "plan").publish(path([(0, 0), (200, 0)], "map"))
    nodes = {name: psutil.Process(process.pid) for name, process in rig.nodes.processes.items()}
    for node in nodes.values():
        node.cpu_percent()
    rig.wait_until(lambda: len(pr2.latencies) >= TICKS, timeout=TICKS)
    median, p99, worst = 1000 * np.percentile(pr2.latencies, [50, 99, 100])
    print(f"{TICKS} ticks: median {median:.1f} ms, 99th percentile {p99:.1f}, worst {worst:.1f}")
    print("Share of a core:", ", ".join(f"{k} {v.cpu_percent():.0f}%" for k, v in nodes.items()))
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as logs, Rig(logs, generate.provide()) as rig:
        main(rig)
