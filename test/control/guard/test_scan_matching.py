"""While the odometry is in doubt, the laser keeps what is out of view in its place."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scene import LASER, Scene, corridor, pr2

from kernel_sarsa_nav.control.guard.dead_reckoning import Placement
from kernel_sarsa_nav.control.guard.scan_matching import match, patches_of, surfaces_of
from kernel_sarsa_nav.control.guard.sweep import Sweep
from kernel_sarsa_nav.core.footprint import scan_ranges
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

ROOM = [(-1.5, -1, 3, -1), (3, -1, 3, 1.4), (3, 1.4, -1.5, 1.4), (-1.5, 1.4, -1.5, -1)]
RADIUS, LEG = 0.5, 0.0125  # m


def matched(walls, pose, newcomers=(), guess=(0j, 0.0)):
    """Where a sweep from `pose` is found to fit one from the origin."""
    laser, mount, sweeps = PlanarLaser(), Pose(LASER, 0, 0), []
    for place, obstacles in ((Pose(), ()), (pose, newcomers)):
        scan = laser.scan(World(Walls(segments=walls), obstacles), place.compose(mount), 0.0)
        sweeps.append(Sweep(scan, scan_ranges(scan), mount, False, Placement()))
    patches = patches_of(sweeps[1], RADIUS)
    base, _ = match(patches[~np.isnan(patches)], surfaces_of(sweeps[0], RADIUS), Placement(*guess))
    return base.origin.real, base.origin.imag, base.yaw


@settings(max_examples=25)
@given(st.floats(-0.12, 0.12), st.floats(-0.08, 0.08), st.floats(-0.12, 0.12))
def test_it_finds_the_simulator_s_own_motion(x, y, yaw):
    assert matched(ROOM, Pose(x, y, yaw)) == pytest.approx((x, y, yaw), abs=0.005)


def test_something_that_has_come_into_view_does_not_move_the_robot():
    found = matched(ROOM, Pose(0.05, 0, 0.05), [Box(1.2, 1.05), Disc(1.0, -0.5, 0.25)])
    assert found == pytest.approx((0.05, 0, 0.05), abs=0.005)


def test_a_corridor_corrects_the_heading_and_leaves_the_way_along_it_alone():
    endless = [(-50, y, 50, y) for y in (-0.7, 0.7)]
    found = matched(endless, Pose(0.3, 0.03, 0.08), guess=(0.2 + 0j, 0.0))
    assert found == pytest.approx((0.2, 0.03, 0.08), abs=0.01)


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
    known = scene.navigator.controller.guard.laser.obstacles()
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


def test_a_held_robot_in_a_bare_corridor_drives_on_when_it_is_let_go():
    scene = Scene([(0, 0), (3, 0)], walls=corridor(1.0))
    scene.run(2)
    scene.base.command, obey = lambda *_: None, scene.base.command
    scene.run(4)
    scene.base.command = obey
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


@pytest.mark.parametrize("base", [{}, {"delay": 0.3, "lag": 0.2}, {"linear_gain": 0.6}])
def test_sound_odometry_is_not_doubted_for_a_lost_message_or_a_slow_base(base):
    scene = Scene([(0, 0), (2, 0), (2, 0.6)], walls=ROOM, robot=pr2(base=base))
    samples, reckoning = [], scene.navigator.controller.guard._reckoning
    scene.odometry = lambda given: samples.append(given) or samples[-1 - (len(samples) % 10 == 0)]
    assert not scene.run(12, lambda: bool(reckoning.doubt))
