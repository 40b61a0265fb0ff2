"""One drive among people, with default settings and the robot's own localisation, and its judge."""

import math
import time
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav import Navigator, Policy, Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, OccupancyGrid
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.contacts import Body
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

ROBOT = Robot()
BODY = Body(ROBOT.guard.footprint)
FAST, CLOSE = 0.3, 0.25  # m/s, and m from the footprint to a body
RESOLUTION = 0.05  # m
SETTLING = 1.0  # s in the empty building before the goal is given, to find its pose
TIME_LIMIT = 120.0  # s


class Passage(NamedTuple):
    seconds: float  # inf unless it truly arrived
    hindered: int  # people who had to stand or to dodge
    fast_and_close: float  # s
    contacts: int  # of the robot's making
    bumps: int  # by people who walked into it
    step_seconds: list[float]  # CPU time of each step


class Timed(Navigator):
    def __init__(self, grid):
        super().__init__(Policy.load(), ROBOT, grid, localise=True)
        self.seconds = []

    def step(self, *odometry, scan):
        started = time.process_time()
        command = super().step(*odometry, scan)
        self.seconds.append(time.process_time() - started)
        return command


def floor_plan(floors, blocks=()):
    """Rectangles x0, y0, x1, y1 of floor in solid rock, and of rock on that floor."""
    low, high = np.min(floors, axis=0)[:2] - 0.5, np.max(floors, axis=0)[2:] + 0.5
    cells = np.full(np.rint((high - low) / RESOLUTION).astype(int)[::-1], OCCUPIED, np.int8)
    for rectangles, value in ((floors, FREE), (blocks, OCCUPIED)):
        corners = (np.reshape(rectangles, (-1, 4)) - np.tile(low, 2)) / RESOLUTION
        for x0, y0, x1, y1 in np.rint(corners).astype(int):
            cells[y0:y1, x0:x1] = value
    return OccupancyGrid(cells, RESOLUTION, Pose(*low))


def drive_among(grid, start, goal, people, seed, watch=lambda loop: None):
    """The people's clock starts as the goal is given."""
    navigator, world = Timed(grid), World(Walls(grid=grid))
    navigator.set_pose(*start)
    loop = ClosedLoop(navigator, WorldBase(ROBOT, world, seed), start)
    loop.run(SETTLING)
    world.time, world.obstacles, navigator.seconds, close = 0.0, people, [], []

    def ended():
        state, bodies = loop.state, [(each.x, each.y, each.radius) for each in world.present()]
        if bodies and abs(state.v) > FAST:
            gaps = BODY.gaps(np.array([state.pose]), np.empty((2, 0)), np.array(bodies))
            close.append(gaps.min() < CLOSE)
        watch(loop)
        return loop.command.status in (Status.ARRIVED, Status.FAILED)

    navigator.go_to(*goal)
    loop.run(TIME_LIMIT, ended)
    there = math.dist(loop.state[1:3], goal) <= ROBOT.tracking.xy_goal_tolerance
    faults = sum(contact.at_fault for contact in loop.base.contact_log)
    return Passage(
        world.time if there and loop.command.status is Status.ARRIVED else math.inf,
        sum(each.hindered > 0 for each in people),
        TICK * sum(close),
        faults,
        loop.base.contacts - faults,
        navigator.seconds,
    )


HEADERS = ("Arrived", "Time over an empty floor", "People hindered", "Fast and close", "Contacts")


def cells(pairs):
    """For HEADERS, from each passage and the seconds that it takes with nobody about."""
    ratios = [passage.seconds / alone for passage, alone in pairs if passage.seconds < math.inf]
    _, hindered, close, contacts, _ = np.sum([passage[:5] for passage, _ in pairs], axis=0)
    ratio = f"{np.mean(ratios):.2f}" if ratios else ""
    return f"{len(ratios)}/{len(pairs)}", ratio, int(hindered), f"{close:.1f} s", int(contacts)
