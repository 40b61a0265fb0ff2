"""The CPU time of `Navigator.step`, and the memory that it needs, in very large warehouses.

Each case runs in a process of its own under a 2 GB cap on its address space, from reading the
map's file onwards. The simulator is in that process too. At full speed, the robot is given ever
farther goals and at last the opposite corner. It meets a box, and then finds its aisle closed. A
`go_to` counts towards the step that follows it.
"""

import argparse
import math
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.publish import publish
from kernel_sarsa_nav import Navigator, Policy, Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

CAP = 2 * 10**9  # bytes
RACK_LENGTH, RACK_DEPTH, AISLE, CROSS_AISLE = 22.0, 1.2, 2.4, 3.0  # m
WALL = 0.2  # m
STILL = 0.05  # m/s and rad/s, below which a base that is told to stand is at rest
HEADERS = (
    *("Warehouse", "Robot", "Driven", "Loading", "Usual step", "Longest step in motion"),
    *("Longest at rest", "Peak memory"),
)


class Case(NamedTuple):
    side: float  # m
    resolution: float  # m
    degrees: float  # by which the map is turned
    robot: str
    to_the_end: bool  # or else only until it has left the closed aisle


CASES = (
    Case(200, 0.05, 0, "builtin", True),
    Case(400, 0.04, 0, "builtin", False),  # the most cells, and the largest floor
    Case(400, 0.04, 45, "jackal", False),
    Case(400, 0.04, 45, "turtlebot", False),
)


class Timed:
    """A navigator whose calls are timed."""

    def __init__(self, navigator):
        self.navigator, self.moving, self.at_rest = navigator, [], []
        self._pending, self._driven = 0.0, False

    def go_to(self, x, y):
        began = time.process_time()
        self.navigator.go_to(x, y)
        self._pending += time.process_time() - began

    def step(self, stamp, x, y, yaw, v, omega, scan=None):
        began = time.process_time()
        command = self.navigator.step(stamp, x, y, yaw, v, omega, scan)
        moving = max(abs(v), abs(omega)) > STILL or self._driven
        times = self.moving if moving else self.at_rest
        times.append(time.process_time() - began + self._pending)
        self._pending, self._driven = 0.0, max(map(abs, command[:2])) > STILL
        return command


def racks(side):
    """Rectangles x0, y0, x1, y1 in m, in the map's own frame."""
    xs = np.arange(CROSS_AISLE, side - RACK_LENGTH - 2, RACK_LENGTH + CROSS_AISLE)
    ys = np.arange(CROSS_AISLE, side - RACK_DEPTH - AISLE, RACK_DEPTH + AISLE)
    return [(x, y, x + RACK_LENGTH, y + RACK_DEPTH) for x in xs for y in ys]


def write_map(case, folder):
    cells, wall = round(case.side / case.resolution), round(WALL / case.resolution)
    image = np.pad(np.full((cells - 2 * wall,) * 2, 254, dtype=np.uint8), wall)
    for x0, y0, x1, y1 in np.rint(np.array(racks(case.side)) / case.resolution).astype(int):
        image[y0:y1, x0:x1] = 0
    Image.fromarray(image[::-1]).save(folder / "map.pgm")
    origin = f"[0, 0, {math.radians(case.degrees)}]"
    file = folder / "map.yaml"
    file.write_text(f"image: map.pgm\nresolution: {case.resolution}\norigin: {origin}\n")
    return file


def world_of(case, origin):
    segments, far = [], case.side - WALL
    for x0, y0, x1, y1 in [(WALL, WALL, far, far), *racks(case.side)]:
        corners = [origin.to_parent(*xy) for xy in ((x0, y0), (x1, y0), (x1, y1), (x0, y1))]
        segments += [(*corners[i - 1], *corners[i]) for i in range(4)]
    return World(Walls(segments))


def robot_of(case):
    """The TurtleBot comes with no policy, so the built-in robot takes on its shape."""
    robot = load_robot(case.robot)
    if case.robot != "turtlebot":
        return robot
    builtin = load_robot("builtin")
    guard = replace(builtin.guard, footprint=robot.guard.footprint)
    interface = replace(builtin.interface, laser_pose=robot.interface.laser_pose)
    return replace(builtin, guard=guard, interface=interface)


def drive(case, file):
    """One row of the table, after the case's name."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    robot, began = robot_of(case), time.process_time()
    driver = Timed(Navigator(Policy.load(robot.policy), robot, file))
    loading = time.process_time() - began
    origin, far = Pose(0, 0, math.radians(case.degrees)), case.side - 1.5
    world, aisle = world_of(case, origin), CROSS_AISLE + RACK_DEPTH + AISLE / 2
    start = origin.compose(Pose(CROSS_AISLE + 1, aisle, 0))
    loop = ClosedLoop(driver, WorldBase(robot, world), start, keep=False)

    def drive_until(has_got_there):
        def has_ended():
            return has_got_there() or loop.command.status is Status.FAILED

        if not loop.run(20 * case.side, has_ended) or not has_got_there():
            raise SystemExit(f"{case} did not get there: {loop.command}")

    def put_box(x, y, width):
        world.obstacles.append(Box(*origin.to_parent(x, y), 0.5, width, origin.yaw))

    driver.go_to(*origin.to_parent(far, aisle))
    drive_until(lambda: loop.distance > 1)
    for x in range(10, 50, 3):  # one of these takes all the planning that a moving robot may do
        driver.go_to(*origin.to_parent(x, aisle))
        loop.tick()
    driver.go_to(*origin.to_parent(far, far))
    put_box(CROSS_AISLE + 10, aisle + 0.3, 0.5)
    drive_until(lambda: loop.distance > 10)
    put_box(CROSS_AISLE + 19, aisle, AISLE)
    drive_until(lambda: origin.to_local(*loop.state[1:3])[1] > aisle + AISLE)
    if case.to_the_end:
        drive_until(lambda: loop.command.status is Status.ARRIVED)
    if loop.base.contacts:
        raise SystemExit(f"{case} touched something")
    # The kernel's ru_maxrss would include the parent's peak.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    usual, longest = np.median(driver.moving), max(driver.moving)
    return (
        *(f"{loop.distance:.0f} m", f"{loading:.1f} s", f"{1000 * usual:.1f} ms"),
        f"{1000 * longest:.0f} ms ({longest / usual:.0f} usual steps)",
        f"{max(driver.at_rest):.2f} s",
        f"{int(status['VmHWM'].split()[0]) * 1024 / 1e6:.0f} MB",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", type=int, choices=range(len(CASES)), help="only this one")
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    cases = CASES if args.case is None else [CASES[args.case]]
    rows = [HEADERS]
    for case in [Case(55, 0.05, 0, "builtin", False)] if args.smoke else cases:
        name = f"{case.side:.0f} m square at {100 * case.resolution:.0f} cm"
        name += f", turned by {case.degrees:.0f}°" if case.degrees else ""
        context = multiprocessing.get_context("spawn")
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context) as pool:
            figures = pool.submit(drive, case, write_map(case, Path(folder))).result()
        rows.append((name, f"`{case.robot}`", *figures))
    publish({"warehouses": rows})


if __name__ == "__main__":
    main()
