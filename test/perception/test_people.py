"""Tracking people by their legs, from a robot that drives on drifting wheels."""

import math

import numpy as np
import pytest
from floor_plans import HALL, PR2, loop_in

from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.people import Manner, Person


def watching(*things):
    """From the hall's west end, looking east."""
    return loop_in(HALL, (1.5, 4, 0), things)


def tracked(loop):
    return loop.driver.people.moved(loop.state.pose)


@pytest.mark.parametrize("speed", [0.3, 1.0, 2.2])
@pytest.mark.parametrize("way", [1, -1, 1j, (1 - 1j) / math.sqrt(2)])
def test_swinging_legs_give_one_track_with_the_bodys_velocity(speed, way):
    ends = 6 + 4j + np.array([-1.2, 1.4]) * way * speed
    person = Person(np.column_stack([ends.real, ends.imag]), speed)
    loop = watching(person)
    loop.run(1.5)
    for _ in range(8):
        was = complex(person.x, person.y)
        loop.tick()
        (position,), (velocity,) = tracked(loop)
        assert abs(position - was) < 0.15
        assert abs(velocity - speed * way) < 0.25


def test_a_track_is_carried_behind_a_box_and_taken_up_again():
    person = Person([(6, 1), (6, 7)], 1.0)
    loop = watching(person, Box(4, 4))
    loop.run(1.5)
    (number,) = loop.driver.guide.perception.memory.people.walkers
    for _ in range(30):
        loop.tick()
        assert abs(tracked(loop).positions[0] - complex(person.x, person.y)) < 0.5
    assert loop.driver.guide.perception.memory.people.walkers == [number]


def test_someone_who_walks_at_the_laser_and_out_of_its_view_leaves_no_marks():
    loop = watching(Person([(7, 4), (3, 4), (0.8, 4.9), (0.8, 4.2)], 1.0, Manner.BUMPS, rest=99))
    loop.run(1.0)
    for _ in range(70):
        loop.tick()
        marks = loop.driver.guide.perception.marks()
        points = loop.state.pose.points_to_parent(marks.base.points_to_local(marks.points))
        assert not ((np.abs(points.real - 6) < 5.3) & (np.abs(points.imag - 4) < 3.3)).any()


def test_two_legs_that_stand_are_a_person_and_a_box_or_the_legs_of_a_chair_are_not():
    chair = [Disc(4 + dx, 6 + dy, 0.015) for dx in (0, 0.4) for dy in (0, 0.4)]
    loop = watching(Person([(4, 3), (0, 3)], delay=99), Box(4, 4.5), *chair)
    loop.run(1.0)
    assert tracked(loop).rows() == pytest.approx(np.array([[4, 3, 0, 0]]), abs=0.05)


def test_nothing_in_an_empty_office_is_ever_a_person():
    loop = loop_in(read_map(OFFICE_MAP), (0, 0, 0))
    loop.driver.go_to(7, -3)
    loop.run_to_end(60)
    assert loop.command.status == "arrived"
    assert len(loop.result("", "", "").tracks) == 0


@pytest.mark.parametrize("seen_from", [(3.7, 4, 0), (3.9, 3.6, 0)])
def test_someone_who_steps_out_of_furniture_and_stops_beside_it_is_a_person(seen_from):
    person = Person([(5, 4), (4.53, 3.9)], 0.9, Manner.BUMPS, rest=math.inf, delay=2)
    loop = loop_in(HALL, seen_from, [person, Box(5.05, 4, 0.6, 0.6, 0.3)])
    loop.run(6)
    (position,), (velocity,) = tracked(loop)
    assert abs(position - complex(person.x, person.y)) < 0.12  # one leg may merge with the box
    assert velocity == 0


def test_someone_who_stands_stays_in_place_while_one_leg_hides_the_other():
    loop = watching(Person([(3.5, 4.8), (9, 4.8)], delay=math.inf))
    loop.driver.follow([(1.5, 4), (3.5 - PR2.interface.laser_pose[0], 4)])
    loop.run(10)
    assert abs(tracked(loop).positions[0] - (3.5 + 4.8j)) < 0.05


def test_the_side_of_a_box_is_not_taken_for_a_leg_of_someone_who_stops_by_it():
    person = Person([(5, 3), (5, 4.47)], 0.8, rest=math.inf)
    loop = loop_in(HALL, (5.27, 5.25, -1.29), [person, Box(4.53, 4.26, yaw=0.55)])
    loop.run(4)
    assert abs(tracked(loop).positions[0] - complex(person.x, person.y)) < 0.05
