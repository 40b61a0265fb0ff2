"""The simulated people: what a laser sees of them, and what each kind does about the robot."""

import numpy as np
import pytest

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.people import Manner, Person, RecordedPerson
from kernel_sarsa_nav.simulation.world import World


def walk(person, seconds, robot=0j):
    world, places = World(obstacles=[person]), []
    for _ in range(round(10 * seconds)):
        world.advance(0.1, robot, 0.46)
        places.append(complex(person.x, person.y))
    return np.array(places)


@pytest.mark.parametrize(("height", "things", "nearest"), [(0.3, 2, 1.94), (1.2, 1, 1.8)])
def test_a_low_laser_sees_two_legs_and_a_high_one_the_body(height, things, nearest):
    world = World(obstacles=[Person([(2, 0), (-2, 0)])])
    ranges = PlanarLaser(LaserModel(range_noise=0)).scan(world, Pose(), 0.0, height).ranges
    assert np.count_nonzero(np.diff(np.isfinite(ranges))) == 2 * things
    assert ranges.min() == pytest.approx(nearest, abs=0.01)


def test_each_leg_all_but_rests_once_in_a_stride_and_swings_at_twice_the_bodys_speed():
    person, places = Person([(0, 5), (20, 5)], speed=1.2), []
    for _ in range(50):
        walk(person, 0.1)
        places.append([leg.x for leg in person.legs])
    speeds = np.diff(places[20:], axis=0) / 0.1
    assert speeds.min(axis=0) == pytest.approx([0, 0], abs=0.1)
    assert speeds.max(axis=0) == pytest.approx([2.4, 2.4], abs=0.1)


def test_someone_who_waits_stands_until_the_robot_has_made_way():
    person = Person([(3, 0), (-3, 0)], manner=Manner.WAITS)
    assert walk(person, 20)[30:] == pytest.approx(0.9, abs=0.1)
    assert person.hindered > 15
    assert walk(person, 3, robot=0.9j)[-1].real < -2


@pytest.mark.parametrize(
    "person",
    [Person([(3, 0), (-9, 0)], manner=Manner.HEEDLESS), RecordedPerson([0, 12], [(3, 0), (-9, 0)])],
)
def test_someone_who_does_not_look_steps_round_at_the_last_moment_and_keeps_their_time(person):
    places = walk(person, 10)
    assert (places[places.real > 1.4].imag == 0).all()
    assert np.abs(places).min() > 0.46 + 0.2
    assert places[-1] == pytest.approx(-7, abs=0.05)
    assert person.hindered > 0
