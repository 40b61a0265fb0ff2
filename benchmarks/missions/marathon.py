"""A marathon on the Willow Garage map, shared among seeds, with everything on. Help is counted.

It is patrol.py's patrol, by the PR2 with its tilting laser, and with tables too.
The battery drains, and is charged at the first place. Each hour the program is killed, wherever
the robot is. The new one has only what a real robot keeps: the journal, its pose and its base.
"""

import argparse
import gc
import math
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

import psutil

from benchmarks.localisation.changed_world import changed
from benchmarks.missions.patrol import BOX_LIFETIME, FIRST_ERROR, WILLOW, mission_on
from benchmarks.missions.witness import Witness
from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import publish
from benchmarks.tables import span
from kernel_sarsa_nav import Command, MissionExecutor, Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.evaluation.comparison import unattended
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.missions.journal import Journal, local_time
from kernel_sarsa_nav.missions.mission import Charger
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.simulation.scene import Scene
from kernel_sarsa_nav.simulation.walls import Walls

HOURS = 15.0  # on each seed, in which three drive over 42.2 km between them
FIRST_SEED = 12_700  # lower ones are for tuning and for patrol.py
RUNNING_TIME = 7200.0  # s on a full battery
CHARGING_TIME = 300.0  # s from empty to full; far less than a real one's, as it only stands
REACH = 0.3  # m from the charger, within which the cable can be plugged in
DOWNTIME = 10.0  # s between a kill and the next start
STRANDED = 1800.0  # s without a visit or a charge, after which it needs help


class SimulatedBattery:
    """Drains with time. A robot that asks for it at the charger is plugged in until it is full."""

    def __init__(self, charger, level=1.0):
        self.charger, self.level, self.plugged_in = charger, level, False

    def update(self, seconds, state, asks):
        near = math.dist(state[1:3], self.charger[:2]) < REACH
        asks &= self.level < self.charger.until
        self.plugged_in = near and (asks or self.plugged_in) and self.level < 1
        rate = 1 / CHARGING_TIME if self.plugged_in else -1 / RUNNING_TIME
        self.level = min(max(self.level + rate * seconds, 0.0), 1.0)


def charger_for(mission):
    place = mission.waypoints[0]
    return Charger(place.x, place.y, place.yaw)


class SwitchedOff:
    """The driver between a kill and the next start."""

    def step(self, *odometry, scan=None):
        return Command()


@dataclass
class Tally:
    """What the true state shows of one marathon."""

    seed: int
    metres: float = 0.0
    seconds: float = 0.0
    visits: Counter = field(default_factory=Counter)  # by status
    contacts: list = field(default_factory=list)
    standstill: float = 0.0  # s, the longest while there was a way
    blocked: int = 0  # of the visits, those that had no way
    helps: int = 0
    charges: int = 0
    restarts: int = 0
    memory: list = field(default_factory=list)  # MB, at the end of each run of the program


class Marathon:
    def __init__(self, args, seed, folder):
        self.args, self.tally, self.grid = args, Tally(seed), read_map(args.map)
        mission = mission_on(self.grid, seed)
        self.mission = replace(mission, charger=charger_for(mission))
        self.robot = unattended(load_robot(args.robot), sees=True)
        self.battery = SimulatedBattery(self.mission.charger, args.battery)
        self.began = local_time()
        self.journal, self.base_file = folder / f"{seed}.jsonl", folder / f"{seed}.base.json"
        self.pose_file = folder / f"{seed}.pose.json"
        for old in folder.glob(f"{seed}.*"):
            old.unlink()
        scene = Scene(self.robot, self.grid, mission.positions, seed=seed)
        extras = {name: getattr(args, name) for name in ("tables", "boxes", "people")}
        world = scene.world(SceneSettings(box_lifetime=BOX_LIFETIME, **extras))
        world.walls = Walls(grid=changed(self.grid, seed, [scene.start[:2], *mission.positions]))
        base = open_base(self.robot, seed, laser=True, scene=world)
        self.loop = ClosedLoop(SwitchedOff(), base, scene.start, keep=False)
        self.told_pose = scene.start.compose(FIRST_ERROR)  # for the next start
        self.witness = Witness(self.loop, world, self.grid, self.robot)
        self.useful_at = 0.0

    @property
    def over(self):
        return self.loop.time >= 3600 * self.args.hours

    def run(self):
        loop, tally = self.loop, self.tally
        with closing(loop.base):
            self.run_program()
            while not self.over:
                loop.run(DOWNTIME)
                tally.restarts += 1
                self.run_program()
            tally.contacts = list(loop.base.contact_log)
        tally.metres, tally.seconds = loop.distance, loop.time
        tally.standstill, tally.blocked = self.witness.standstill, self.witness.blocked
        return tally

    def run_program(self):
        """From its start to the kill."""
        loop, tally = self.loop, self.tally
        policy = Policy.load(self.args.policy or self.robot.policy)
        loop.driver = navigator = Navigator(policy, self.robot, self.grid, localise=True)
        navigator.keep_pose(self.pose_file)
        if tally.restarts:
            navigator.load_base(self.base_file)
        if self.told_pose:
            navigator.set_pose(*self.told_pose)
            self.told_pose = None
        journal = Journal(self.journal, lambda: self.began + timedelta(seconds=loop.time))
        executor = MissionExecutor(navigator, journal=journal)
        executor.start(self.mission)
        loop.run(60 * self.args.restart_minutes, lambda: self.tick(executor))
        navigator.save_base(self.base_file)  # the nodes do so every 10 s
        gc.collect()
        tally.memory.append(psutil.Process().memory_info().rss / 1e6)
        self.say(f"{loop.distance / 1000:.2f} km, {dict(tally.visits)}, {tally.memory[-1]:.0f} MB")
        loop.driver = SwitchedOff()

    def tick(self, executor):
        loop, battery, tally = self.loop, self.battery, self.tally
        was_plugged_in = battery.plugged_in
        battery.update(TICK, loop.state, executor.at_charger)
        tally.charges += battery.plugged_in and not was_plugged_in
        if visit := executor.update(loop.time, loop.command, battery.level, battery.plugged_in):
            self.judge(visit)
        place = self.mission.charger if executor.going_to_charger else executor.patrol.place
        self.witness.tick((place.x, place.y), visit, excused=executor.at_charger)
        self.useful_at = loop.time if battery.plugged_in else self.useful_at
        if executor.paused:
            self.help("the mission paused, and is resumed")
            executor.resume()
        if battery.level == 0 or loop.time - self.useful_at > STRANDED:
            self.help(f"stranded with the battery at {battery.level:.0%}: {loop.command.reason}")
            self.rescue()
            return True
        return self.over

    def rescue(self):
        """Someone takes it to the charger, charges it and starts it again."""
        self.told_pose = Pose(*self.mission.charger[:2], 0.0)
        self.loop.base.carry(self.told_pose)
        self.battery.level, self.useful_at = 1.0, self.loop.time

    def judge(self, visit):
        away = math.dist(self.loop.state[1:3], visit.position)
        status = "missed" if visit.status == "arrived" and away > GOAL_TOLERANCE else visit.status
        self.tally.visits[status] += 1
        if status == "arrived":
            self.useful_at = self.loop.time
        else:
            self.say(f"place {visit.name} {status}, {away:.2f} m away. {visit.reason}")

    def help(self, why):
        self.tally.helps += 1
        self.say(f"needs help: {why}")

    def say(self, text):
        where = "({:.1f}, {:.1f})".format(*self.loop.state[1:3])
        print(f"Seed {self.tally.seed}, {self.loop.time:.0f} s, at {where}: {text}", flush=True)


def marathon(args, seed):
    with tempfile.TemporaryDirectory() as scratch:
        tally = Marathon(args, seed, args.journals or Path(scratch)).run()
    print(*(f"Seed {seed}: {contact}" for contact in tally.contacts), sep="\n", flush=True)
    return tally


def row_of(name, tallies):
    visits = sum((tally.visits for tally in tallies), Counter())
    contacts = [contact for tally in tallies for contact in tally.contacts]
    return {
        "Seed": name,
        "Driven": f"{sum(tally.metres for tally in tallies) / 1000:.1f} km",
        "Time": f"{sum(tally.seconds for tally in tallies) / 3600:.1f} h",
        "Visits made": f"{visits['arrived']:,} of {visits.total():,}",
        "Blocked": sum(tally.blocked for tally in tallies),
        "Contacts": len(contacts),
        "Of its making": sum(contact.at_fault for contact in contacts),
        "Longest standstill": f"{max(tally.standstill for tally in tallies):.0f} s",
        "Help": sum(tally.helps for tally in tallies),
        "Charges": sum(tally.charges for tally in tallies),
        "Restarts": sum(tally.restarts for tally in tallies),
        "Memory": f"{span([size for tally in tallies for size in tally.memory], '.0f')} MB",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--map", default=WILLOW)
    parser.add_argument("--hours", type=float, default=HOURS, help="on each seed")
    parser.add_argument("--robot", default="builtin_tilt", help="one on the built-in base")
    parser.add_argument("--policy")
    parser.add_argument("--tables", type=int, default=4)
    parser.add_argument("--boxes", type=int, default=6)
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--battery", type=float, default=1.0, help="its level at the start")
    parser.add_argument("--restart-minutes", type=float, default=60.0)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="of the first marathon")
    parser.add_argument("--seeds", type=int, default=3, help="how many marathons")
    parser.add_argument("--journals", type=Path, help="a folder to keep them in, by seed")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true", help="half a minute, to see that it runs")
    args = parser.parse_args()
    if args.smoke:
        args.map, args.hours, args.seed, args.seeds = OFFICE_MAP, 0.008, 1, 1
        args.tables, args.boxes, args.people, args.restart_minutes = 0, 1, 1, 0.2
    cases = [(args, seed) for seed in range(args.seed, args.seed + args.seeds)]
    tallies = list(in_parallel(marathon, cases, args.jobs))
    rows, total = [row_of(tally.seed, [tally]) for tally in tallies], row_of("All", tallies)
    table = [list(total), *(list(row.values()) for row in (*rows, total))]
    headline = {"driven": "Driven", "visits": "Visits made", "at_fault": "Of its making"}
    headline |= {"time": "Time", "blocked": "Blocked", "help": "Help"}
    publish({"table": table} | {name: total[column] for name, column in headline.items()})


if __name__ == "__main__":
    main()
