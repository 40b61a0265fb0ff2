"""The ROS 1 link's delay, in wall time.

A simulated PR2 behind the real rosmaster sends odometry at 100 Hz, 45 joints' transforms at 50 Hz,
two more at 33 Hz and scans of 1,040 beams at 20 Hz, and is sent commands at 30 Hz, all on loopback.
Each message is timed from before it is serialised on one side to its callback on the other. That
includes the hop which a direct connection would have too, so the link adds less than this.
On a busy computer put `chrt --rr 1` in front, or it is the wait for a core that is measured.
"""

import argparse
import os
import struct
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from benchmarks.publish import publish
from benchmarks.tables import print_markdown
from kernel_sarsa_nav.nodes import topics

sys.path.append(str(Path(__file__).resolve().parents[2] / "test"))

from nodes.interfaces import generate
from nodes.rig import Rig
from ros1.robot import Ros1Robot

STAMP = struct.Struct("<iI")
TITLES = {
    "base_odometry/odom": "Odometry at 100 Hz",
    "base_scan": "Scans of 1,040 beams at 20 Hz",
    "tf": "TF at 83 Hz, with 45 joints",
    "base_controller/command": "Commands at 30 Hz",
}


def note_delay(delays, offset, data):
    """From the bytes, so that building Python's message objects is not counted."""
    seconds, nanoseconds = STAMP.unpack_from(data, offset)
    delays.append(time.time() - seconds - 1e-9 * nanoseconds)


def cpu_time(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def measure(rig, robot, seconds):
    """Each topic's delays in s, and the share of a core that the link's processes took."""
    from tf2_msgs.msg import TFMessage

    robot.start()
    rig.start("ros1_link", robot="pr2", ros1_master=robot.uri)
    streams = {
        "base_odometry/odom": (Odometry, 4),
        "base_scan": (LaserScan, 4),
        "tf": (TFMessage, 8),
    }
    delays = {topic: [] for topic in streams}
    for topic, (kind, offset) in streams.items():
        callback = partial(note_delay, delays[topic], offset)
        rig.node.create_subscription(kind, topic, callback, topics.TF, raw=True)
    commands = rig.publisher(Twist, "base_controller/command")
    rig.node.create_timer(1 / 30, lambda: commands.publish(Twist(linear=Vector3(z=time.time()))))
    rig.wait_until(lambda: all(delays.values()) and robot.commands)
    rig.spin(1.0)

    node = psutil.Process(rig.process("ros1_link").pid)
    link = [node, *node.children()]
    for warm_up in (*delays.values(), robot.commands):
        warm_up.clear()
    before = cpu_time(link)
    rig.spin(seconds)
    delays["base_controller/command"] = [c["time"] - c["sent"] for c in robot.commands if c["sent"]]
    return delays, (cpu_time(link) - before) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60.0)
    parser.add_argument("--smoke", action="store_true", help="for one second only")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as logs,
        Rig(logs, generate.provide()) as rig,
        Ros1Robot(logs, rig.wait_until) as robot,
    ):
        delays, share = measure(rig, robot, 1.0 if arguments.smoke else arguments.seconds)
    rows = [("Messages", "Median, ms", "99th percentile, ms", "Worst, ms", "Count")]
    for topic, times in delays.items():
        cells = (f"{1e3 * t:.1f}" for t in np.percentile(times, (50, 99, 100)))
        rows.append((TITLES[topic], *cells, len(times)))
    print_markdown(rows[0], rows[1:])
    load = f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
    priority = "ordinary" if os.sched_getscheduler(0) == os.SCHED_OTHER else "real-time"
    print(f"Measured with {load}, at {priority} priority")
    publish({"core_percent": f"{100 * share:.0f}", "table": [row[:3] for row in rows]})


if __name__ == "__main__":
    main()
