"""Small buildings for the planner's tests, and a robot to drive in them."""

from dataclasses import replace

import numpy as np

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, OccupancyGrid
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

RESOLUTION = 0.05
PR2 = replace(Robot(), guard=replace(Robot().guard, require_scan=True))
REVERSING_PR2 = replace(PR2, guard=replace(PR2.guard, max_reverse_velocity=0.15))


def drawn(*rectangles, value=FREE, background=OCCUPIED):
    """A grid of 12 × 8 m with rectangles x0, y0, x1, y1 in it: by default, floor in solid rock."""
    cells = np.full((160, 240), background, dtype=np.int8)
    for x0, y0, x1, y1 in np.rint(np.array(rectangles) / RESOLUTION).astype(int):
        cells[y0:y1, x0:x1] = value
    return OccupancyGrid(cells, RESOLUTION)


HALL = drawn((0.5, 0.5, 11.5, 7.5))
CORRIDOR = drawn((0.5, 0.5, 11.5, 2.1))
RING = drawn((0.5, 0.5, 9.5, 2.1), (0.5, 4.4, 9.5, 6), (0.5, 0.5, 2.1, 6), (7.9, 0.5, 9.5, 6))
DOOR = drawn((0.5, 0.5, 9.5, 1.9), (4.55, 1.9, 5.45, 2.1), (3, 2.1, 7, 5.5))


def dead_end(width):
    """A corridor along y = 1.2, and a blind branch of it along x = 5."""
    return drawn((0.5, 0.5, 9.5, 1.9), (5 - width / 2, 1.9, 5 + width / 2, 4.5))


def loop_in(grid, start, obstacles=(), robot=PR2, segments=(), localiser=None, **masks):
    """A closed loop whose navigator knows the grid, but not the obstacles and segments."""
    base = WorldBase(robot, World(Walls(segments, grid=grid), obstacles))
    navigator = Navigator(Policy.load(None), robot, grid, **masks)
    return ClosedLoop(navigator, base, Pose(*start), localiser)


def track(loop):
    """(n, 6) true time, x, y, yaw, v and ω so far."""
    return loop.result("", "", "").states
