"""Gazebo logs its contacts, and blames them as the built-in simulator does."""

import math
from copy import deepcopy
from dataclasses import replace

import pytest

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import BaseResponse, load_robot
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.people import Manner, Person
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase


def walker(x, y):
    return Person([(x, y), (0, 0)], manner=Manner.BUMPS)


CASES = {  # the obstacle, the robot's command, and whether the robot is at fault
    "drives into a box": (Box(1.0, 0), (0.3, 0), True),
    "creeps into a box": (Box(-0.579, 0), (-0.005, 0), True),
    "backs into a box": (Box(-0.8, 0), (-0.2, 0), True),
    "swings a corner into a post": (Disc(-0.42, 0, 0.03), (0, 0.5), True),
    "drives at a walker": (walker(2, 0), (0.2, 0), True),
    "stands and is walked into": (walker(2, 0), (0, 0), False),
    "stands and is walked into from the side": (walker(0, 2), (0, 0), False),
    "backs away from a walker": (walker(2, 0), (-0.1, 0), False),
    "is caught up by a walker": (walker(-2, 0), (0.1, 0), False),
}


def drive(base, command, seconds):
    for _ in range(round(seconds / 0.1)):
        base.command(*command)
        base.advance(0.1)


@pytest.mark.parametrize(("obstacle", "command", "at_fault"), CASES.values(), ids=CASES)
def test_both_simulators_log_the_same_contact(make_base, obstacle, command, at_fault):
    response = BaseResponse(noise=0.0)
    robot = replace(load_robot("gazebo"), base=response)
    flat = WorldBase(robot, World(obstacles=[deepcopy(obstacle)]))
    gazebo = make_base(response, scene=World(obstacles=[deepcopy(obstacle)]))
    drive(flat, command, 1.8)
    drive(gazebo, command, 1.8)
    gazebo.close()  # so that the last messages are in
    (expected,), (contact,) = flat.contact_log, gazebo.contact_log
    assert contact.at_fault == expected.at_fault == at_fault
    assert contact.time == pytest.approx(expected.time, abs=0.15)
    assert (contact.x, contact.y) == pytest.approx((expected.x, expected.y), abs=0.05)
    assert contact.speed == pytest.approx(command[0], abs=0.02)
    assert contact.touched == f"ksnav_{type(obstacle).__name__.lower()}_0"


def test_pushing_at_someone_who_walked_into_it_becomes_its_fault(make_base):
    base = make_base(
        scene=World(obstacles=[Person([(3, 7), (3, 5.6)], manner=Manner.BUMPS, rest=9)])
    )
    base.reset(Pose(3, 5, math.pi / 2))
    drive(base, (0, 0), 2.5)
    assert [contact.at_fault for contact in base.contact_log] == [False]
    drive(base, (0.1, 0), 1.0)
    assert [contact.at_fault for contact in base.contact_log] == [True]
    assert base.contact_log[0][1:3] == pytest.approx((3, 5), abs=0.01)
