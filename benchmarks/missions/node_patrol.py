"""The patrol of patrol.py through the real nodes, in lockstep and as fast as they go.

The laser guard is on, boxes come and go, people walk, and the robot localises itself. An
arrival counts only if the true pose is then near the place. It keeps a journal, and has the
marathon's tilting laser, tables, battery and charger.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
import yaml
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from benchmarks.missions.marathon import SimulatedBattery, charger_for
from benchmarks.missions.patrol import (
    BOX_LIFETIME,
    FIRST_SEED,
    WILLOW,
    Outcome,
    duration,
    figures_of,
    write_mission,
)
from benchmarks.nodes.node_memory import own_megabytes
from benchmarks.publish import publish
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.nodes import messages, topics

sys.path.append(str(Path(__file__).resolve().parents[2] / "test"))

from nodes.interfaces import generate
from nodes.rig import Rig

NEAR = 0.1  # m: the goal tolerance
READINGS = 6  # of memory, evenly through the run


class Observer:
    """Follows the true pose and the visits."""

    def __init__(self, rig):
        self.now, self.distance, self.visits = None, 0.0, []
        self.memory = []  # MB of all the nodes together
        rig.node.create_subscription(Odometry, topics.GROUND_TRUTH, self._move, 100)
        rig.node.create_subscription(
            DiagnosticStatus, topics.MISSION_VISITS, self._visit, topics.LATCHED_HISTORY
        )

    def _move(self, message):
        before, self.now = self.now, messages.read_odometry(message)
        self.distance += math.dist((before or self.now)[1:3], self.now[1:3])

    def _visit(self, message):
        visit = messages.read_visit(message)
        # One that is heard of before any odometry cannot be checked, and does not count as made.
        miss = math.dist(visit.position, self.now[1:3]) if self.now else math.inf
        self.visits.append((visit, miss))


def add_battery(rig, mission_file, level):
    """Gives the mission a charger, and reports the battery once a simulated second."""
    charger = charger_for(read_mission(mission_file))
    content = yaml.safe_load(mission_file.read_text()) | {"charger": charger._asdict()}
    mission_file.write_text(yaml.dump(content))
    battery, last = SimulatedBattery(charger, level), 0.0
    publisher = rig.node.create_publisher(BatteryState, "battery_state", 1)
    progress = rig.listen(String, topics.MISSION_PROGRESS, topics.LATCHED)

    def report(message):
        nonlocal last
        if (now := messages.read_odometry(message)).time >= last + 1:
            del progress[:-1]
            docked = any(shown.data.startswith("charging") for shown in progress)
            battery.update(now.time - last, now, docked)
            publisher.publish(BatteryState(percentage=battery.level))
            last = now.time

    rig.node.create_subscription(Odometry, topics.GROUND_TRUTH, report, 1)


def patrol(rig, args, mission_file):
    observer = Observer(rig)
    add_battery(rig, mission_file, args.battery)
    rig.launch(
        lockstep=True,
        robot="builtin_tilt",
        tables=args.tables,
        map=str(args.map),
        mission=str(mission_file),
        journal=str(args.journal or mission_file.with_suffix(".jsonl")),
        boxes=args.boxes,
        box_lifetime=BOX_LIFETIME,
        people=args.people,
        localise=True,
        seed=args.seed,
    )
    nodes = {name: psutil.Process(process.pid) for name, process in rig.nodes.processes.items()}
    for end in np.linspace(0, 3600 * args.hours, READINGS + 1)[1:]:
        rig.wait_until(lambda end=end: observer.now and observer.now.time >= end, math.inf)
        observer.memory.append(sum(map(own_megabytes, nodes.values())))
        sizes = (f"{name} {own_megabytes(node):.1f} MB" for name, node in nodes.items())
        print(f"{end / 60:4.1f} min:", ", ".join(sizes), flush=True)
    return observer, {name: sum(node.cpu_times()[:2]) for name, node in nodes.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--map", default=WILLOW)
    parser.add_argument("--hours", type=float, default=1.0)
    parser.add_argument("--tables", type=int, default=4)
    parser.add_argument("--boxes", type=int, default=6)
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--journal", type=Path, help="a new file to keep it in")
    parser.add_argument("--battery", type=float, default=0.4, help="its level at the start")
    parser.add_argument("--smoke", action="store_true", help="five seconds, to see that it runs")
    args = parser.parse_args()
    if args.smoke:
        args.map, args.hours, args.tables, args.boxes, args.people = OFFICE_MAP, 5 / 3600, 0, 1, 1
    with tempfile.TemporaryDirectory() as folder, Rig(folder, generate.provide()) as rig:
        file = Path(folder) / "patrol.yaml"
        write_mission(file, read_map(args.map), args.seed)
        observer, cpu = patrol(rig, args, file)
        contacts = [line for line in rig.log("simulator").splitlines() if "Contact" in line]
        lost = rig.log("waypoint_follower").count("lost: it is searching")

    seconds, visits = observer.now.time, observer.visits
    made = [visit for visit, miss in visits if visit.status == "arrived" and miss < NEAR]
    gap = np.diff([0, *(visit.time for visit in made), seconds]).max()
    print("CPU ms a tick:", ", ".join(f"{k} {100 * used / seconds:.1f}" for k, used in cpu.items()))
    print(*(visit for visit in visits if visit[0] not in made), *contacts, sep="\n")
    counts = len(made), len(visits), len(contacts)
    outcome = Outcome(observer.distance, *counts, observer.memory, None, lost, gap)
    publish(figures_of(f"{duration(args.hours)} on seed {args.seed}, through the nodes", [outcome]))


if __name__ == "__main__":
    main()
