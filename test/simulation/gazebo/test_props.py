"""A map's walls, boxes and people in Gazebo."""

import numpy as np
import pytest

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.furniture import stairwell
from kernel_sarsa_nav.simulation.gazebo.bindings import GazeboError
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.people import Person
from kernel_sarsa_nav.simulation.sensors import SimulatedSensors
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World


def office(*obstacles):
    return World(Walls(grid=read_map(OFFICE_MAP)), obstacles)


def test_gazebos_laser_sees_what_the_built_in_one_does(make_base):
    world = office(Box(3, 0.5, yaw=0.4, until=0.5), Person([(4, -0.5), (1, -0.5)]))
    base = make_base(scene=world, laser=True)
    base.reset(Pose(0.5, 0.2, 0.3))
    flat = PlanarLaser(LaserModel(beams=640, range_noise=0))
    for _ in range(2):  # before and after the box has gone and the person has walked
        base.advance(0.4)
        expected = flat.scan(world, base.true_state().pose.compose(Pose(0.275)), 0.0).ranges
        agree = np.isclose(base.scan().ranges, expected, atol=0.03, rtol=0.02)
        assert agree.mean() > 0.97
    assert world.obstacles[1].x == pytest.approx(3.2)


def test_the_maps_walls_stop_the_pr2(make_base):
    base = make_base(scene=office())
    base.reset(Pose(3.0, 0.0, np.pi / 2))
    for _ in range(40):
        base.command(0.3, 0.0)
        base.advance(0.1)
    assert base.true_state().y == pytest.approx(1.2 - 0.445, abs=0.05)
    assert base.contacts >= 1


def test_the_pr2_falls_down_a_stairwell_and_not_beside_it(make_base):
    base = make_base(scene=World(Walls(), stairwell(1.5, 0, 0.3)))

    def drive_from(y):
        base.reset(Pose(0, y, 0))
        for _ in range(60):
            base.command(0.5, 0.0)
            base.advance(0.1)

    drive_from(1.1)
    assert base.true_state()[1:3] == pytest.approx((2.95, 1.1), abs=0.05)
    assert base.contacts == 0
    with pytest.raises(GazeboError, match="down a stairwell"):
        drive_from(0.0)


def test_the_tilting_laser_stops_the_pr2_short_of_a_stairwell(make_base):
    robot, world = load_robot("gazebo"), office(*stairwell(2.4, 0))
    base = make_base(robot.base, scene=world, laser=True, sensors=SimulatedSensors(robot, world))
    loop = ClosedLoop(Navigator.load(robot="gazebo"), base, Pose())
    loop.driver.run_stop(False)
    loop.driver.follow([(0, 0), (4, 0)])
    assert loop.run(10, lambda: loop.command.cause == "obstacle" and loop.state.v < 0.01)
    assert 0.5 < loop.state.x < 1.8 - 0.445
    assert base.contacts == 0


def test_a_second_stairwell_is_refused(make_base):
    with pytest.raises(InputError, match="one stairwell"):
        make_base(scene=office(*stairwell(2, 0), *stairwell(6, 0)))
