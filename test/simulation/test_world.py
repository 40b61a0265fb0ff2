import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.people import Person
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

NOSE, SIDE = 0.46, 0.325  # m, of the default footprint


def base_in(*obstacles, segments=()):
    robot = replace(Robot(), laser=LaserModel(beams=721, range_noise=0))
    return WorldBase(robot, World(Walls(segments), obstacles))


def run(base, seconds, linear=0.0, angular=0.0):
    for _ in range(round(seconds / 0.1)):
        base.command(linear, angular)
        base.advance(0.1)
    return base.true_state()


def ahead(base):
    return base.scan().ranges[360] + 0.275


@given(st.integers(0, 10_000), st.sampled_from([1.0, 4.5, 6.2832]))
@settings(max_examples=15, deadline=None, derandomize=True)
def test_ranges_agree_with_marching_along_each_beam(seed, field_of_view):
    random = np.random.default_rng(seed)
    cells = np.where(random.random((30, 40)) < 0.04, 100, random.choice([0, -1], (30, 40)))
    cells[14:17, 19:22] = 0
    grid = OccupancyGrid(cells.astype(np.int8), 0.1, Pose(*random.uniform(-3, 3, 3)))
    pose = grid.origin.compose(Pose(2.05, 1.55, random.uniform(-3, 3)))
    disc = Disc(*pose.to_parent(-0.8, random.uniform(-1, 1)), 0.3)
    box = Box(*pose.to_parent(0.9, 0.2), 0.6, 0.3, random.uniform(-3, 3))
    model = LaserModel(beams=90, field_of_view=field_of_view, range_max=2.0, range_noise=0)
    scan = PlanarLaser(model).scan(World(Walls(grid=grid), [disc, box]), pose, 0.0)

    steps = np.arange(0, 2, 0.0005)
    angles = pose.yaw + scan.angle_min + scan.angle_increment * np.arange(90)[:, None]
    x, y = pose.x + steps * np.cos(angles), pose.y + steps * np.sin(angles)
    column, row = (np.floor(each / 0.1).astype(int) for each in grid.origin.to_local(x, y))
    solid = np.pad(cells == 100, 20)[row + 20, column + 20]
    solid |= np.hypot(x - disc.x, y - disc.y) < 0.3
    along, across = Pose(box.x, box.y, box.yaw).to_local(x, y)
    solid |= (abs(along) < 0.3) & (abs(across) < 0.15)
    marched = np.where(solid.any(axis=1), steps[solid.argmax(axis=1)], np.inf)
    assert np.isclose(scan.ranges, marched, atol=0.001).sum() >= 89  # a step may skip a corner


def test_a_wall_is_seen_from_both_sides_all_along_a_drive():
    base = base_in(segments=[(12, -1, 12, 1)])
    assert ahead(base) == math.inf
    for _ in range(8):
        state = run(base, 2, 0.5)
        assert state.x < 2 or ahead(base) == pytest.approx(12 - state.x)
    base.reset(Pose(15, 0, math.pi))
    assert ahead(base) == pytest.approx(3)


@pytest.mark.parametrize("speed", [0.02, 0.5, 2.0, -0.2])
def test_a_wall_stops_the_base_and_counts_once(speed):
    base = base_in(segments=[(0.5, -1, 0.5, 1), (-0.5, -1, -0.5, 1)])
    state = run(base, 5, speed)
    assert 0 <= (0.5 - NOSE - state.x if speed > 0 else 0.5 - SIDE + state.x) < 0.02
    assert [contact.at_fault for contact in base.contact_log] == [True]
    assert abs(run(base, 0.8, -math.copysign(0.05, speed)).x) < abs(state.x) or speed == 2.0


@pytest.mark.parametrize(("offset", "contacts"), [(0.002, 0), (-0.002, 1)])
def test_a_leg_is_touched_by_the_true_outline_only(offset, contacts):
    base = base_in(Disc(1, SIDE + 0.01 + offset, 0.01))
    run(base, 5, 0.5)
    assert base.contacts == contacts


def test_a_rear_corner_touches_in_a_turn_on_the_spot():
    base = base_in(Disc(-0.42, 0, 0.01))
    assert run(base, 3, angular=0.5).yaw < math.pi / 4
    assert base.contacts == 1


@pytest.mark.parametrize(("speed", "at_fault"), [(0.0, False), (-0.1, False), (0.2, True)])
def test_being_walked_into_is_a_fault_only_when_driving_at_the_walker(speed, at_fault):
    base = base_in(Disc(2, 0, 0.2, velocity=(-1, 0)))
    run(base, 1.8, speed)
    assert [contact.at_fault for contact in base.contact_log] == [at_fault]


def test_a_box_comes_and_goes():
    base, seen = base_in(Box(2, 0, since=1, until=2)), []
    for _ in range(3):
        seen.append(ahead(base))
        run(base, 1)
    assert seen == pytest.approx([math.inf, 1.75, math.inf])


def test_a_person_waits_for_the_robot_and_then_turns_back():
    person = Person([(3, 0), (-3, 0)])
    base = base_in(person)
    run(base, 4)
    assert NOSE + person.radius < person.x < 1
    run(base, 3)
    assert (person.x > 2, base.contacts) == (True, 0)


def test_a_person_at_a_kink_of_their_path_beside_the_robot_is_not_trapped_there():
    person = Person([(0.7, -3), (0.66, -0.1), (0.7, 0), (0.66, 0.1), (0.7, 3)])
    while person.y < -0.01:
        person.advance(0.02, 100j, 0.46)
    distances = []
    for _ in range(1000):
        person.advance(0.02, 0j, 0.46)
        distances.append(math.hypot(person.x, person.y))
    assert min(distances) > 0.68
    assert max(distances) > 2


def test_far_from_everything_it_moves_as_on_open_floor():
    on_open_floor = run(BuiltinBase(), 2, 0.5, 0.3)
    assert run(base_in(Box(9, 9)), 2, 0.5, 0.3) == pytest.approx(on_open_floor, abs=1e-12)


def test_the_turning_deadband_holds_on_the_spot_only():
    response = BaseResponse(turn_deadband=0.3)
    commands = [(0, 0.29), (0, 0.3), (0.3, 0.1)]
    turned = [run(BuiltinBase(response), 1, *command).yaw > 0 for command in commands]
    assert turned == [False, True, True]


def test_an_offset_pivot_stays_put_in_a_turn():
    state = run(BuiltinBase(BaseResponse(pivot_offset=0.1)), 5, angular=1)
    assert state.pose.to_parent(-0.1, 0) == pytest.approx((-0.1, 0))


def test_the_localisers_error_has_the_stated_size_and_holds_for_a_second():
    localiser = Localiser()
    errors = np.array(
        [localiser.map_to_odom(Odometry(k / 10, *[0] * 5), Pose()) for k in range(10_000)]
    )
    assert not np.ptp(errors.reshape(-1, 10, 3), axis=1).any()
    assert errors.std(axis=0) == pytest.approx([0.02, 0.02, math.radians(1)], rel=0.1)
