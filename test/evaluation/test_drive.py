import gc
import math
import tracemalloc

import numpy as np
import pytest

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Command, Route, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.evaluation.drive import drive, drive_mission, drive_to
from kernel_sarsa_nav.missions.mission import Mission, Waypoint
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

LINE = np.array([(0.0, 0.0), (2.0, 0.0)])


class AlongX:
    """Drives blindly along the x axis, and claims to be there when `short` metres are left."""

    def __init__(self, short=0.0):
        self.short, self.route, self.goal_number, self.state = short, None, 0, State()

    def follow(self, poses):
        self.route, self.state = Route(np.array(poses)), State(Status.FOLLOWING)

    def go_to(self, x, y, yaw=None):
        self.follow([(x, y)])

    def cancel(self):
        self.route = None

    def step(self, time, x, y, yaw, v, omega, scan=None):
        left = self.route.poses[-1, 0] - self.short - x
        if abs(left) < 0.03:
            self.state = State(Status.ARRIVED)
            return Command(status=Status.ARRIVED)
        return Command(min(max(left, -0.5), 0.5), 0.0, Status.FOLLOWING)


def base_in(*obstacles, **walls):
    return WorldBase(Robot(), World(Walls(**walls), obstacles))


@pytest.mark.parametrize(
    ("short", "tolerance", "status"),
    [(0.0, 0.1, "arrived"), (0.2, 0.1, "missed"), (0.2, 0.3, "arrived")],
)
def test_an_arrival_is_judged_from_the_true_pose(short, tolerance, status):
    run = drive(AlongX(short), BuiltinBase(), LINE, Limits(), tolerance=tolerance)
    trip = drive_to(AlongX(short), BuiltinBase(), Pose(), (2, 0), tolerance=tolerance)
    assert run.status == trip.status == status
    assert (run.arrived_at is not None) == (status == "arrived")


def test_a_plan_through_a_wall_does_not_arrive():
    run = drive(AlongX(), base_in(segments=[(1, -1, 1, 1)]), LINE, Limits(), seconds=8)
    assert (run.status, run.contacts, run.contacts_at_fault) == ("timeout", 1, 1)


def test_nor_does_one_that_lies_inside_a_wall():
    solid = OccupancyGrid(np.full((10, 10), 100, np.int8), 1.0, Pose(-5, -5))
    run = drive(AlongX(), base_in(grid=solid), LINE, Limits(), seconds=8)
    assert (run.status, run.contacts, run.states[-1, 1]) == ("timeout", 1, 0.0)


def test_a_run_holds_what_a_report_plays_back_on_its_own_clock():
    base = base_in(Box(1, 2), Disc(-7, 0, 0.2, velocity=(1, 0)))
    base.advance(1.0)
    run = drive(AlongX(), base, LINE, Limits(), localiser=Localiser())
    assert [scan.time for scan in run.scans[:3]] == pytest.approx([0, 0.5, 1])
    assert [route.time for route in run.routes] == [0]
    box, disc = run.obstacles
    assert (len(box.track), abs(box.outline).max()) == (2, pytest.approx(0.25))
    assert disc.track[:, 1] == pytest.approx(disc.track[:, 0] - 6)
    assert 0.001 < abs(run.odometry - run.states)[:, 1].max() < 0.1


def test_being_walked_into_is_not_the_robots_fault():
    base = base_in(Disc(-2, 0, 0.2, velocity=(1, 0)))
    base.advance(1.0)
    run = drive(AlongX(), base, np.array([(0.0, 0.0)]), Limits())
    assert (run.contacts, run.contacts_at_fault) == (1, 0)
    assert run.contact_log[0].time == pytest.approx(0.5, abs=0.11)


@pytest.mark.parametrize(
    ("short", "visit", "status"), [(0, "arrived", "arrived"), (0.3, "missed", "failed")]
)
def test_a_missions_visits_are_judged_from_the_true_pose(short, visit, status):
    mission = Mission((Waypoint("a", 1, 0, wait=2), Waypoint("b", 0, 0)), laps=2)
    run = drive_mission(ClosedLoop(AlongX(short), BuiltinBase()), mission)
    assert [each[:2] for each in run.visits] == [("a", visit), ("b", visit)] * 2
    assert (run.status, len(run.routes)) == (status, 4)


def test_memory_is_flat_when_nothing_is_kept():
    driver = AlongX()
    driver.go_to(math.inf, 0)
    gc.collect()  # or objects would be taken from the free lists, and not be traced
    tracemalloc.start()
    loop, sizes = ClosedLoop(driver, base_in(Box(1, 2)), keep=False), []
    for _ in range(2):
        loop.run(70)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 20_000
    assert loop.distance == pytest.approx(70, rel=0.02)
