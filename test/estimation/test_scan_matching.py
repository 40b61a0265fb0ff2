"""Scans measure the motion, and keep what is out of view in its place when the odometry fails."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scene import LASER, ROOM, Scene, corridor

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.estimation.scan_matching import ScanMatcher
from kernel_sarsa_nav.perception.beams import Beams, scan_ranges
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

RADIUS, LEG = 0.5, 0.0125  # m


def matched(walls, pose, newcomers=(), guess=(0.0, 0.0, 0.0)):
    """Where a scan from `pose` is found to fit one from the origin, and the axes that it fixes."""
    laser, mount, matcher = PlanarLaser(), Pose(LASER, 0, 0), ScanMatcher()
    for place, obstacles, start in ((Pose(), (), Pose()), (pose, newcomers, Pose(*guess))):
        scan = laser.scan(World(Walls(segments=walls), obstacles), place.compose(mount), 0.0)
        points = Beams(scan, scan_ranges(scan), mount).patches(RADIUS)
        found = matcher.measure(points, start, np.full(3, 0.1**2), np.zeros(3))
    return *start.compose(Pose(*found.correction)), *found.measured


@settings(max_examples=25)
@given(st.floats(-0.12, 0.12), st.floats(-0.08, 0.08), st.floats(-0.12, 0.12))
def test_it_finds_the_simulator_s_own_motion(x, y, yaw):
    assert matched(ROOM, Pose(x, y, yaw)) == pytest.approx((x, y, yaw, 1, 1, 1), abs=0.005)


def test_something_that_has_come_into_view_does_not_move_the_robot():
    found = matched(ROOM, Pose(0.05, 0, 0.05), [Box(1.2, 1.05), Disc(1.0, -0.5, 0.25)])
    assert found == pytest.approx((0.05, 0, 0.05, 1, 1, 1), abs=0.005)


def test_a_corridor_corrects_the_heading_and_leaves_the_way_along_it_alone():
    endless = [(-50, y, 50, y) for y in (-0.7, 0.7)]
    found = matched(endless, Pose(0.3, 0.03, 0.08), guess=(0.2, 0.0, 0.0))
    assert found == pytest.approx((0.2, 0.03, 0.08, 0, 1, 1), abs=0.01)


def stood(odometry, held):
    return odometry._replace(x=held.x, y=held.y, yaw=held.yaw, v=0.0, omega=0.0)


FAULTS = {
    "frozen and still": stood,
    "frozen with its speeds": lambda odometry, held: held._replace(time=odometry.time),
    "silent": lambda odometry, held: held,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_leg_that_leaves_the_view_while_the_odometry_fails_is_remembered_where_it_is(fault):
    scene = Scene([(0, 0), (2.2, 0)], [Disc(1.0, 0.45, LEG)], ROOM)
    assert scene.run(5, lambda: scene.state.x > 0.7)
    held = scene.state
    scene.odometry = lambda odometry: FAULTS[fault](odometry, held)
    scene.run(2)
    scene.odometry = lambda odometry: odometry
    scene.arrives()
    known = scene.remembered()
    misses = np.abs(known - complex(*scene.state.pose.to_local(1.0, 0.45)))
    assert misses.min() < LEG + 0.01
    assert misses[misses < 0.4].max() < LEG + 0.02


@pytest.mark.parametrize("after", [0.3, 0.6, 0.9])
@pytest.mark.parametrize("fault", ["frozen and still", "frozen with its speeds"])
def test_a_turn_on_frozen_odometry_does_not_swing_a_corner_into_a_hidden_leg(fault, after):
    scene = Scene([(0, 0), (1.2, 0)], [Disc(1.15, 0.41, LEG)], ROOM)
    scene.run(6)
    scene.navigator.follow([(scene.state.x, scene.state.y, -2.5)])
    scene.run(0.5 + after)
    held = scene.state
    scene.odometry = lambda odometry: FAULTS[fault](odometry, held)
    scene.run(8)
    assert scene.base.contacts == 0


def test_a_pose_that_slides_sideways_while_the_robot_stands_does_not_move_its_marks():
    scene = Scene([(0, 0), (1.2, 0)], [Disc(1.0, 0.45, LEG)], ROOM)
    scene.arrives()
    scene.run(2)
    began = scene.time
    scene.odometry = lambda given: given._replace(y=given.y + 0.4 * min(given.time - began, 0.3))
    scene.run(2)
    misses = np.abs(scene.remembered() - complex(*scene.state.pose.to_local(1.0, 0.45)))
    assert misses.min() < LEG + 0.01


def test_a_localisers_corrections_teach_a_standing_robot_no_pivot():
    scene = Scene([(0, 0), (0.5, 0)], walls=ROOM)
    scene.arrives()

    def corrected(given):  # each second, to and fro about a point 0.4 m ahead
        turn = 0.04 * (int(given.time) % 2)
        return given._replace(y=given.y - 0.4 * turn, yaw=given.yaw + turn)

    scene.odometry = corrected
    scene.run(15)
    assert scene.navigator.guide.follower.base_estimate.pivot_offset == 0


def test_in_a_bare_corridor_nothing_tells_a_held_base_so_it_waits_to_be_enabled():
    scene = Scene([(0, 0), (3, 0)], walls=corridor(1.0))
    scene.run(2)
    scene.hold(4)
    assert (scene.stands(3), scene.command.cause) == (True, "odometry_frozen")
    scene.navigator.enable()
    scene.arrives()


@pytest.mark.parametrize("lost", [1, 5])
def test_a_cart_that_fills_the_view_does_not_carry_a_standing_robot_along(lost):
    cart = Box(2.4, 0, 0.6, 1.2)
    scene = Scene([(0, 0), (1.15, 0)], [Disc(1.0, 0.39, 0.02), cart], corridor(1.6))
    scene.arrives()
    scene.run(2)
    cart.velocity, held = (0.3, 0.0), scene.state
    scene.tick()
    scene.odometry = lambda _: held
    scene.run(lost / 10)
    scene.odometry = lambda odometry: odometry
    scene.run(2)
    scene.navigator.follow([(scene.state.x, 0, -1.5)])
    scene.run(12)
    assert (scene.command.cause, scene.base.contacts) == ("obstacle", 0)


@pytest.mark.parametrize("seed", range(3))
def test_scans_take_most_of_the_wheels_drift_out(seed):
    scene = Scene([(0, 0), (2, 0), (2, 0.6), (0, 0.6)], walls=ROOM, seed=seed)
    scene.step = lambda *_, scan: scene.navigator.step(*scene.base.odometry(), scan)
    scene.run(14)
    truth, wheels = scene.state, scene.base.odometry()
    estimate = scene.navigator.guide.perception.estimator.odometry
    assert math.dist(truth[1:3], estimate[1:3]) < max(math.dist(truth[1:3], wheels[1:3]) / 2, 0.02)
    assert abs(wrap_angle(truth.yaw - estimate.yaw)) < 0.02
