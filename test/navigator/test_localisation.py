"""Where the robot is on the map: refined, found, lost and found again. Its wheels always drift."""

import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from floor_plans import CORRIDOR, PR2, drawn
from scene import shipped

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, UNKNOWN, OccupancyGrid
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

OFFICE, KITCHEN, HALL = read_map(OFFICE_MAP), Pose(7.0, -3.0, 0.5), (4.0, 0.0)
# Two rooms that are alike but for an alcove in the second, which a robot facing +x cannot see.
ROOM = [(1, 1, 5, 3.5), (4, 3.5, 5, 4.5)]
TWINS = [*ROOM, *((x0 + 6, y0, x1 + 6, y1) for x0, y0, x1, y1 in ROOM)]
ALCOVE = (6.1, 1.1, 7, 3.2)


class Outside:
    """A localiser whose pose is off by `error`, in the map frame."""

    def __init__(self, *error):
        self.error = np.array(error)

    def restart(self):
        pass

    def estimate(self, truth, wheels):
        return wheels._replace(**Pose(*(truth.pose + self.error).tolist())._asdict())


def robot_in(grid, start, outside=None, things=(), walls=None, robot=PR2):
    """Without an `outside` localiser, it has only its wheels and its laser."""
    base = WorldBase(robot, World(walls or Walls(grid=grid), things), seed=1)
    navigator = Navigator(shipped(), robot, grid, localise=outside is None)
    return ClosedLoop(navigator, base, Pose(*start), outside), navigator


def error_of(loop):
    """In m, for a robot at rest."""
    assert abs(wrap_angle(loop.driver.pose.yaw - loop.state.yaw)) < 0.02
    return math.dist(loop.driver.pose[:2], loop.state[1:3])


def miss_at(loop, goal):
    loop.driver.go_to(*goal)
    loop.run_to_end(60)
    assert (loop.command.status, loop.base.contacts) == ("arrived", 0), loop.command.reason
    return math.dist(loop.state[1:3], goal[:2])


def stays_lost(loop, seconds):
    first = len(loop.commands)
    loop.run(seconds)
    seen = {(c.status, c.cause, c.linear) for c in list(loop.commands)[first:]}
    return seen == {("stopped", "lost", 0.0)} and loop.driver.pose is None


def test_an_outside_pose_is_refined_unless_a_setting_says_that_it_is_exact():
    assert miss_at(robot_in(OFFICE, (0, 0, 0), Outside(0.09, -0.07, 0.03))[0], HALL) < 0.03
    trusting = replace(PR2, tracking=replace(PR2.tracking, refine_pose=False))
    loop, _ = robot_in(OFFICE, (0, 0, 0), Outside(0.09, -0.07, 0.0), robot=trusting)
    assert miss_at(loop, HALL) == pytest.approx(math.hypot(0.09, 0.07), abs=0.03)


def slanting_corridor(angle=0.3, width=2.0):
    """Straight walls, and their map: ragged stairs, with a surface in the middle of its cells."""
    along = np.exp(1j * angle)
    ends = [(side * width / 2 * 1j + np.array([-30, 30])) * along for side in (-1, 1)]
    rows, columns = np.indices((600, 1200))
    places = (columns + 1j * rows + 0.5 + 0.5j) * 0.05 - (30 + 15j)
    aside = np.abs((places / along).imag) - width / 2
    aside += np.random.default_rng(0).normal(0, 0.01, aside.shape)
    data = np.select([aside < -0.03, aside < 0.05], [FREE, OCCUPIED], UNKNOWN).astype(np.int8)
    segments = [(a.real, a.imag, b.real, b.imag) for a, b in ends]
    return OccupancyGrid(data, 0.05, Pose(-30, -15)), Walls(segments), along


def test_a_corridor_corrects_the_pose_across_itself_and_does_not_pull_it_along():
    grid, walls, along = slanting_corridor()
    error = 0.08j * along
    loop, navigator = robot_in(grid, (0, 0, 0.3), Outside(error.real, error.imag, 0), walls=walls)
    assert miss_at(loop, (6 * along.real, 6 * along.imag)) < 0.15
    off = (complex(*navigator.pose[:2]) - complex(*loop.state[1:3])) / along
    assert abs(off.imag) < 0.015
    assert abs(off.real) < 0.13  # its wheels alone would be off by 0.12 m
    before = navigator.pose
    loop.run(30)
    assert math.dist(navigator.pose[:2], before[:2]) < 0.005


def test_it_does_not_pick_a_place_along_a_corridor():
    grid, walls, _ = slanting_corridor()
    loop, navigator = robot_in(grid, (0, 0, 0.3), walls=walls)
    navigator.go_to(3, 1)
    assert stays_lost(loop, 8)


def test_an_outside_pose_in_the_wrong_room_is_lost_until_it_is_put_right():
    outside = Outside(-7, 3, -0.5)
    loop, navigator = robot_in(OFFICE, KITCHEN, outside)
    navigator.go_to(1.0, 0.0)
    assert stays_lost(loop, 70)
    assert "do not fit the map" in loop.command.reason
    outside.error *= 0
    assert miss_at(loop, (1.0, 0.0)) < 0.03


def test_an_outside_localiser_that_diverges_does_not_take_the_robot_along():
    loop, navigator = robot_in(OFFICE, (0, 0, 0), outside := Outside(0.0, 0.0, 0.0))
    navigator.go_to(*HALL)
    for _ in range(40):
        outside.error += (0.02, 0.03, 0.004)
        loop.tick()
    assert miss_at(loop, HALL) < 0.1
    assert error_of(loop) < 0.02


def test_a_crowd_and_moved_furniture_are_not_taken_for_being_lost():
    angles = np.linspace(0.7, math.tau - 0.7, 12)
    crowd = [Disc(1.3 * math.cos(a), 1.0 * math.sin(a), 0.2) for a in angles]
    mapped = drawn((0.5, 0.5, 11.5, 7.5))
    mapped.data[90:110, 80:120] = OCCUPIED  # a cupboard that has gone
    things = [*(replace(one, x=one.x + 3, y=one.y + 3) for one in crowd), Box(6, 5), Box(8, 2)]
    walls = Walls(grid=drawn((0.5, 0.5, 11.5, 7.5)))
    loop, navigator = robot_in(mapped, (3, 3, 0), things=things, walls=walls)
    navigator.set_pose(3, 3, 0)
    assert miss_at(loop, (9, 3.5)) < 0.03
    assert "lost" not in loop.stop_counts


@pytest.mark.parametrize("shift", [0.5, 0.6])
def test_furniture_that_has_been_pushed_along_a_wall_is_not_taken_for_a_carry(shift):
    def with_cupboards(x):
        grid = drawn((0.5, 0.5, 11.5, 3.5), (3, 0.2, 3.6, 0.5))
        for left in (x, x + 1.6):
            grid.data[50:64, round(20 * left) : round(20 * left) + 10] = OCCUPIED
        return grid

    walls = Walls(grid=with_cupboards(5.5 + shift))
    loop, navigator = robot_in(with_cupboards(5.5), (1.2, 1.5, math.pi), walls=walls)
    navigator.set_pose(1.2, 1.5, math.pi)
    for goal in [*[(3, 1.5), (1.2, 1.5)] * 2, (5, 1.5, 0.5)]:
        assert miss_at(loop, goal) < 0.05
    assert "lost" not in loop.stop_counts


@pytest.mark.parametrize(("door", "alone"), [(5.0, True), (5.0, False), (11.0, False)])
def test_a_closed_door_is_not_taken_for_the_end_of_the_corridor(door, alone):
    outside = None if alone else Outside(0.0, 0.0, 0.0)
    loop, navigator = robot_in(CORRIDOR, (door - 4, 1.3, 0), outside, [Box(door, 1.3, 0.1, 2)])
    if outside is None:
        navigator.set_pose(door - 4, 1.3, 0)
    assert miss_at(loop, (door - 1, 1.3)) < 0.1
    assert "lost" not in loop.stop_counts


def test_an_open_hall_is_crossed_on_the_wheels():
    data = np.pad(np.zeros((398, 398), np.int8), 1, constant_values=OCCUPIED)
    loop, navigator = robot_in(OccupancyGrid(data, 0.1), (16, 20, 0), things=[Box(19, 22)])
    navigator.set_pose(16, 20, 0)
    assert miss_at(loop, (22, 20)) < 0.5
    assert "lost" not in loop.stop_counts


@pytest.mark.parametrize("first", [None, (7.6, -2.5, 1.1), (0.0, 0.0, 0.0), (500.0, 0.0, 0.0)])
def test_it_finds_itself_from_no_pose_a_rough_one_or_a_wrong_one(first):
    loop, navigator = robot_in(OFFICE, KITCHEN)
    assert navigator.pose is None
    if first:
        navigator.set_pose(*first)
    loop.run(5)
    assert error_of(loop) < 0.02
    assert loop.distance == 0


def test_carried_on_its_way_it_is_lost_finds_itself_and_goes_on():
    loop, navigator = robot_in(OFFICE, (0, 0, 0))
    navigator.go_to(*HALL)
    loop.run(4)
    loop.base.carry(KITCHEN)
    assert loop.run(3, lambda: loop.command.cause == "lost")
    assert navigator.pose is None
    loop.run_to_end(60)
    assert (loop.command.status, loop.base.contacts) == ("arrived", 0)
    assert math.dist(loop.state[1:3], HALL) < 0.03


def test_set_down_a_little_askew_in_a_corridor_it_does_not_assume_how_far_along():
    grid, walls, along = slanting_corridor()
    loop, navigator = robot_in(grid, (0, 0, 0.3), walls=walls)
    navigator.set_pose(0, 0, 0.3)
    navigator.go_to(3 * along.real, 3 * along.imag)
    loop.run(2)
    place = along * (-4 + 0.3j)
    loop.base.carry(Pose(place.real, place.imag, 0.45))
    loop.run(2)
    assert stays_lost(loop, 1)


def test_carried_as_it_settles_at_its_goal_it_claims_no_arrival():
    loop, navigator = robot_in(OFFICE, (0, 0, 0))
    navigator.go_to(1.5, 0)
    assert loop.run(20, lambda: loop.state.x > 1.4 and loop.command.linear == 0)
    loop.base.carry(KITCHEN)
    loop.run_to_end(60)
    assert math.dist(loop.state[1:3], (1.5, 0)) < 0.03


def test_carried_off_after_it_has_arrived_it_no_longer_says_so():
    loop, _ = robot_in(OFFICE, (0, 0, 0))
    miss_at(loop, (1.0, 0))
    loop.base.carry(KITCHEN)
    loop.run(5)
    assert (loop.command.status, error_of(loop) < 0.02) == ("idle", True)


def test_between_two_rooms_that_are_alike_it_stays_lost_and_asks_for_a_pose():
    loop, navigator = robot_in(drawn(*TWINS), (8.5, 2.2, 0))
    navigator.go_to(10, 2)
    assert stays_lost(loop, 30)
    assert "several places fit what it sees; give it its pose" in loop.command.reason
    assert loop.command.angular == 0
    navigator.set_pose(8.3, 2, loop.state.yaw + 0.3)
    assert miss_at(loop, (10, 2)) < 0.03


def test_it_turns_to_tell_two_rooms_apart_but_only_with_a_goal_and_when_enabled():
    loop, navigator = robot_in(drawn(*TWINS, ALCOVE), (8.0, 2.2, 0))
    loop.run(3)
    assert (loop.command.status, loop.command.cause, navigator.pose) == ("idle", "lost", None)
    navigator.disable()
    navigator.go_to(10, 2)
    loop.run(3)
    assert loop.state.yaw == 0
    navigator.enable()
    assert miss_at(loop, (10, 2)) < 0.03


def test_it_does_not_turn_where_its_tail_might_meet_a_wall():
    loop, navigator = robot_in(drawn(*TWINS), (7.4, 2.2, 0))
    navigator.go_to(10, 2)
    assert stays_lost(loop, 5)
    assert loop.state.yaw == 0


def test_walls_that_the_map_has_left_grey_are_walls_all_the_same():
    grey = replace(OFFICE, data=np.where(OFFICE.free, FREE, UNKNOWN).astype(np.int8))
    loop, _ = robot_in(grey, KITCHEN, walls=Walls(grid=OFFICE))
    loop.run(3)
    assert error_of(loop) < 0.02


def test_what_cannot_be_localised_is_refused_or_lost_with_the_reason():
    with pytest.raises(InputError, match="needs a map"):
        Navigator.load(localise=True)
    with pytest.raises(InputError, match="localise=True"):
        Navigator.load(map=OFFICE).set_pose(0, 0, 0)
    navigator = Navigator.load(map=OFFICE, localise=True)
    for bad in (math.nan, math.inf, 1e300, "here"):
        with pytest.raises(InputError, match="finite"):
            navigator.set_pose(bad, 0, 0)
    navigator.set_pose(0, 0, 0)
    navigator.go_to(*HALL)
    command = [navigator.step(0.1 * tick, 0, 0, 0, 0, 0) for tick in range(30)][-1]
    assert command[:3] == (0, 0, "stopped")
    assert (command.cause, "no laser scan" in command.reason) == ("lost", True)


@pytest.mark.parametrize("value", [FREE, UNKNOWN, OCCUPIED])
def test_a_map_without_a_single_wall_does_no_harm(value):
    blank = OccupancyGrid(np.full((40, 40), value, np.int8), 0.1)
    loop, navigator = robot_in(blank, (0, 0, 0), walls=Walls(grid=OFFICE))
    loop.run(2)
    assert (navigator.pose, loop.command.cause) == (None, "lost")


def test_after_a_restart_it_knows_which_of_two_rooms_that_are_alike_it_is_in(tmp_path):
    file, twins = tmp_path / "pose.json", drawn(*TWINS)
    loop, navigator = robot_in(twins, (8, 2, 0))
    navigator.keep_pose(file)
    navigator.set_pose(8, 2, 0)
    miss_at(loop, (10, 2.5, 2.0))
    loop.run(3)  # in which the file is written
    loop.driver = Navigator(shipped(), PR2, twins, localise=True)
    loop.driver.keep_pose(file)
    loop.run(2)
    assert error_of(loop) < 0.03


def test_a_robot_that_was_moved_while_it_was_off_finds_itself(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "data" / "pose_v1.json", file := tmp_path / "pose.json")
    loop, navigator = robot_in(OFFICE, KITCHEN)
    navigator.keep_pose(file)
    assert miss_at(loop, HALL) < 0.03


def test_a_given_pose_wins_over_the_kept_one(tmp_path):
    text = (Path(__file__).parents[1] / "data" / "pose_v1.json").read_text()
    (file := tmp_path / "pose.json").write_text(text.replace("0.25", "2").replace("-0.125", "2"))
    loop, navigator = robot_in(drawn(*TWINS), (8, 2, 0))
    navigator.set_pose(8, 2, 0)
    navigator.keep_pose(file)
    loop.run(2)
    assert error_of(loop) < 0.03
