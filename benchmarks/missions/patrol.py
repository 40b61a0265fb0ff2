"""Hours of patrol between random places, with passing boxes, people and a localiser's error.

    ./run python benchmarks/missions/patrol.py --map MAP.yaml --hours 8
    ./run --gazebo python benchmarks/missions/patrol.py --map MAP.yaml --hours 0.167 --robot gazebo

The laser guard is on, and visits are judged from the true pose. Speed is by CPU time.
"""

import argparse
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import yaml

from benchmarks.tables import print_markdown
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.evaluation.comparison import unattended
from kernel_sarsa_nav.evaluation.drive import drive_mission
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.planning.mission import Mission, Waypoint
from kernel_sarsa_nav.simulation.floor import Floor
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.simulation.scene import Scene

PLACES = 8
ROOM = 0.8  # m round each place
APART = 3.0  # m between any two
DOOR = 0.9  # m; the places are joined by ways at least this wide
WAIT = 5.0  # s at each
BOX_LIFETIME = 120.0  # s
READINGS = 8  # of memory, evenly through the run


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


def patrol(args, grid, mission):
    """The loop, its run, the CPU seconds that it took, and readings of memory in MB."""
    robot, seconds = unattended(load_robot(args.robot)), 3600 * args.hours
    extras = SceneSettings(boxes=args.boxes, box_lifetime=BOX_LIFETIME, people=args.people)
    scene = Scene(robot, grid, mission.positions, seed=args.seed)
    memory = []

    def read_memory():
        if loop.time > (len(memory) + 1) * seconds / READINGS - TICK / 2:
            memory.append(psutil.Process().memory_info().rss / 1e6)

    with closing(open_base(robot, args.seed, laser=True, scene=scene.world(extras))) as base:
        navigator = Navigator(Policy.load(args.policy or robot.policy), robot, grid)
        loop = ClosedLoop(navigator, base, scene.start, Localiser(args.seed), keep=False)
        cpu = time.process_time()
        run = drive_mission(loop, mission, seconds=seconds, on_tick=read_memory)
        return loop, run, time.process_time() - cpu, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--map", default=OFFICE_MAP)
    parser.add_argument("--hours", type=float, default=1.0)
    parser.add_argument("--robot", default="builtin")
    parser.add_argument("--policy")
    parser.add_argument("--boxes", type=int, default=6)
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--seed", type=int, default=10_000, help="lower ones are for tuning")
    parser.add_argument("--write-mission", type=Path, help="only write the mission to this file")
    parser.add_argument("--smoke", action="store_true", help="half a minute, to see that it runs")
    args = parser.parse_args()
    if args.smoke:
        args.hours, args.boxes, args.people = 30 / 3600, 1, 1
    grid = read_map(args.map)
    mission = mission_on(grid, args.seed)
    if args.write_mission:
        places = [place._asdict() for place in mission.waypoints]
        args.write_mission.write_text(
            yaml.dump({"frame_id": "map", "laps": 0, "waypoints": places})
        )
        return

    loop, run, cpu, memory = patrol(args, grid, mission)
    arrivals = [visit.time for visit in run.visits if visit.status == "arrived"]
    figures = {
        "Hours": f"{loop.time / 3600:.2f}",
        "Driven km": f"{loop.distance / 1000:.2f}",
        "Visits made": f"{len(arrivals)}/{len(run.visits)}",
        "Longest between two s": f"{np.diff([0, *arrivals, loop.time]).max():.0f}",
        "Contacts": run.contacts,
        "At fault": run.contacts_at_fault,
        "× real time": f"{loop.time / cpu:.1f}",
    }
    print_markdown(list(figures), [figures.values()])
    print("Memory in MB:", *(f"{reading:.0f}" for reading in memory))
    print("Stops:", {str(cause): count for cause, count in loop.stop_counts.items()})
    for each in (*(visit for visit in run.visits if visit.status != "arrived"), *run.contact_log):
        print(each)


if __name__ == "__main__":
    main()
