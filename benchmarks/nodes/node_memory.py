"""The nodes' memory over an hour of simulated driving.

In lockstep, round a circle in `map`, with a new follow_path goal every 5 s.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient

from benchmarks.publish import publish
from kernel_sarsa_nav.nodes import messages, topics

sys.path.append(str(Path(__file__).resolve().parents[2] / "test"))

from nodes.bench import path
from nodes.interfaces import generate
from nodes.rig import Rig

RADIUS, REPLAN, REPORT, HOUR = 5.0, 5, 600, 3600  # m, s, s, s


def way_ahead(odometry):
    angles = np.arctan2(odometry.x, RADIUS - odometry.y) + np.linspace(0.0, 3.0, 100)
    return path(RADIUS * np.column_stack([np.sin(angles), 1 - np.cos(angles)]), "map")


def own_megabytes(process):
    """Resident, less the pages of files, which come and go with the machine's cache."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


def main(rig, duration):
    from nav2_msgs.action import FollowPath

    client = ActionClient(rig.node, FollowPath, "follow_path")
    heard = rig.listen(Odometry, "odom", topics.NEWEST)
    rig.launch(lockstep=True, plan_frame="map")
    rig.wait_until(lambda: heard and client.server_is_ready())
    nodes = {name: psutil.Process(process.pid) for name, process in rig.nodes.processes.items()}
    start, metres, readings = heard[-1].header.stamp.sec, 0.0, []
    for seconds in range(0, duration + 1, REPLAN):
        rig.wait_until(lambda seconds=seconds: heard[-1].header.stamp.sec >= start + seconds)
        metres += 0.1 * sum(message.twist.twist.linear.x for message in heard[1:])
        del heard[:-1]
        client.send_goal_async(FollowPath.Goal(path=way_ahead(messages.read_odometry(heard[0]))))
        if seconds % REPORT == 0:
            readings.append([own_megabytes(node) for node in nodes.values()])
            sizes = (f"{name} {own_megabytes(p):.1f} MB" for name, p in nodes.items())
            print(f"{seconds // 60:2} min, over {metres:4.0f} m:", ", ".join(sizes), flush=True)
    client.destroy()
    settled = np.array(readings[1:] or readings)
    publish({"growth_below_mb": math.floor((settled - settled[0]).max()) + 1})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--smoke", action="store_true", help="five seconds, to see that it runs")
    duration = REPLAN if parser.parse_args().smoke else HOUR
    with tempfile.TemporaryDirectory() as logs, Rig(logs, generate.provide()) as rig:
        main(rig, duration)
