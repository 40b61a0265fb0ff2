"""Hours of patrol between random places, with passing boxes, people and moved furniture.

The robot localises itself, and visits are judged from the true pose. Speed is by CPU time.
"""

import argparse
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import yaml

from benchmarks.localisation.changed_world import changed
from benchmarks.missions.witness import Witness
from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.publish import DATA, publish
from benchmarks.tables import span
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Cause
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.evaluation.comparison import unattended
from kernel_sarsa_nav.evaluation.drive import drive_mission
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.missions.mission import Mission, Waypoint
from kernel_sarsa_nav.simulation.floor import Floor
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.simulation.scene import Scene
from kernel_sarsa_nav.simulation.walls import Walls

PLACES = 8
ROOM = 0.8  # m round each place
APART = 3.0  # m between any two
DOOR = 0.9  # m; the places are joined by ways at least this wide
WAIT = 5.0  # s at each
BOX_LIFETIME = 120.0  # s
READINGS = 8  # of memory, evenly through the run
WILLOW = DATA / "maps" / "willow-2010-02-18-0.10.yaml"
FIRST_ERROR = Pose(0.2, -0.2, 0.2)
FIRST_SEED = 11_500  # lower ones are for tuning


class Outcome(NamedTuple):
    metres: float
    made: int
    visits: int
    contacts: int
    memory: list[float]  # MB
    speed: float | None = None  # simulated s a CPU s
    lost: int = 0  # times
    longest_gap: float = 0.0  # s between two visits
    at_fault: int = 0  # of the contacts
    blocked: int = 0  # of the visits, those that had no way
    standstill: float = 0.0  # s, the longest while there was a way


def duration(hours):
    return f"{hours:g} h" if hours >= 1 else f"{60 * hours:.3g} min"


def figures_of(title, outcomes):
    """Of those patrols together. The manual joins the tables of several benchmarks."""
    metres, made, visits, contacts, memory, speeds, lost, gaps, *_ = zip(*outcomes, strict=True)
    row = {
        "Run": title,
        "Driven": f"{sum(metres) / 1000:.1f} km",
        "Visits made": f"{sum(made):,} of {sum(visits):,}",
        "Contacts": sum(contacts),
        "Memory": f"{span(np.concatenate(memory), '.0f')} MB",
        "Simulated s a CPU s": ""
        if None in speeds
        else span(speeds, ".1f" if min(speeds) < 10 else ".0f"),
    }
    return {
        "table": [list(row), list(row.values())],
        "visits": row["Visits made"],
        "contacts": row["Contacts"],
        "lost": sum(lost),
        "longest_gap": f"{max(gaps):.0f}",
    }


def mission_on(grid, seed):
    """An endless round of random places, each with a yaw, in order of their bearing."""
    random = np.random.default_rng(seed)
    spots, places = Floor(grid, DOOR / 2).places(ROOM), np.empty((0, 2))
    while len(spots) and len(places) < PLACES:
        places = np.vstack([places, random.choice(spots)])
        spots = spots[np.hypot(*(spots - places[-1]).T) > APART]
    places = places[np.argsort(np.arctan2(*(places - places.mean(axis=0)).T))].round(2).tolist()
    yaws = random.uniform(-np.pi, np.pi, len(places)).round(2).tolist()
    waypoints = (Waypoint("", *xy, yaw, WAIT) for xy, yaw in zip(places, yaws, strict=True))
    return Mission(tuple(waypoints), laps=0, frame="map")


def write_mission(file, grid, seed):
    places = [place._asdict() for place in mission_on(grid, seed).waypoints]
    file.write_text(yaml.dump({"frame_id": "map", "laps": 0, "waypoints": places}))


def patrol(args, seed):
    """Drives one, and prints what went wrong in it."""
    grid = read_map(args.map)
    mission = mission_on(grid, seed)
    robot, seconds = unattended(load_robot(args.robot), sees=True), 3600 * args.hours
    counts = {name: getattr(args, name) for name in ("tables", "boxes", "people")}
    extras = SceneSettings(box_lifetime=BOX_LIFETIME, **counts)
    scene = Scene(robot, grid, mission.positions, seed=seed)
    memory = []

    def watch(progress, visit):
        witness.tick(mission.positions[progress.place], visit)
        if loop.time > (len(memory) + 1) * seconds / READINGS - TICK / 2:
            memory.append(psutil.Process().memory_info().rss / 1e6)

    world = scene.world(extras)
    if robot.simulator == "builtin":
        world.walls = Walls(grid=changed(grid, seed, [scene.start[:2], *mission.positions]))
    with closing(open_base(robot, seed, laser=True, scene=world)) as base:
        navigator = Navigator(Policy.load(args.policy or robot.policy), robot, grid, localise=True)
        navigator.set_pose(*scene.start.compose(FIRST_ERROR))
        loop = ClosedLoop(navigator, base, scene.start, keep=False)
        witness, cpu = Witness(loop, world, grid, robot), time.process_time()
        run = drive_mission(loop, mission, seconds=seconds, on_tick=watch)
        speed = loop.time / (time.process_time() - cpu)
        contacts = list(base.contact_log)
    arrivals = [visit.time for visit in run.visits if visit.status == "arrived"]
    gap, lost = np.diff([0, *arrivals, loop.time]).max(), loop.stop_counts[Cause.LOST]
    print(
        f"Seed {seed}: {len(arrivals)} of {len(run.visits)} visits",
        f"Blocked: {witness.blocked}",
        f"Longest between two: {gap:.0f} s; standstill with a way: {witness.standstill:.0f} s",
        f"Contacts: {run.contacts}, at fault in {run.contacts_at_fault}",
        f"Memory in MB: {[round(reading) for reading in memory]}",
        f"Stops: { {str(cause): count for cause, count in loop.stop_counts.items()} }",
        *(visit for visit in run.visits if visit.status != "arrived"),
        *contacts,
        sep="\n  ",
        flush=True,
    )
    made = len(arrivals), len(run.visits), run.contacts
    judged = run.contacts_at_fault, witness.blocked, witness.standstill
    return Outcome(loop.distance, *made, memory, speed, lost, gap, *judged)


def main(robot="builtin", hours=8.0, seeds=3, tables=0, verdicts=True):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--map", default=WILLOW)
    parser.add_argument("--hours", type=float, default=hours, help="of each patrol")
    parser.add_argument("--robot", default=robot)
    parser.add_argument("--policy")
    parser.add_argument("--tables", type=int, default=tables)
    parser.add_argument("--boxes", type=int, default=6)
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="of the first patrol")
    parser.add_argument("--seeds", type=int, default=seeds, help="how many patrols")
    parser.add_argument("--write-mission", type=Path, help="only write the mission to this file")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true", help="ten seconds, to see that it runs")
    args = parser.parse_args()
    if args.smoke:
        args.map, args.hours, args.seeds, args.boxes, args.people = OFFICE_MAP, 10 / 3600, 1, 1, 1
        args.tables = 0
    if args.write_mission:
        write_mission(args.write_mission, read_map(args.map), args.seed)
        return
    chosen = range(args.seed, args.seed + args.seeds)
    outcomes = list(in_parallel(patrol, [(args, seed) for seed in chosen], args.jobs))
    each = "each of seeds" if args.seeds > 1 else "seed"
    title = f"{duration(args.hours)} on {each} {span(chosen, 'd')}, `{args.robot}` robot"
    judged = {
        "at_fault": sum(each.at_fault for each in outcomes),
        "blocked": sum(each.blocked for each in outcomes),
        "standstill": f"{max(each.standstill for each in outcomes):.0f}",
    }
    figures = figures_of(title, outcomes)
    publish(figures | judged if verdicts else figures)


if __name__ == "__main__":
    main()
