"""Odometry that freezes beside the goal looks like rest, and is no arrival."""

import math

import pytest
from rig import Rig
from scene import Scene

from kernel_sarsa_nav.experiments.campaign.faults import Kind


def frozen_just_inside_the_yaw_tolerance(seconds):
    rig = Rig([(0, 0, 1.0)])
    rig.run_until(lambda: rig.state.yaw > 0.915)
    rig.inject(Kind.FREEZE_STILL, seconds=seconds)
    return rig


def test_a_final_turn_that_goes_on_unseen_is_no_arrival():
    rig = frozen_just_inside_the_yaw_tolerance(1000)
    assert all(command.status != "arrived" for command in rig.run(40))


def test_it_arrives_once_the_odometry_is_back():
    frozen_just_inside_the_yaw_tolerance(5).arrive_at((0, 0, 1.0))


def test_a_base_that_was_only_held_arrives_once_it_is_enabled():
    rig = Rig([(0, 0, 1.0)])
    rig.run_until(lambda: rig.state.yaw > 0.915)
    rig.inject(Kind.STALL, seconds=4)
    rig.run(6)
    rig.navigator.enable()
    rig.arrive_at((0, 0, 1.0), seconds=15)


@pytest.mark.parametrize("response", [{}, {"deadband": 0.05}, {"delay": 0.3, "lag": 0.2}])
@pytest.mark.parametrize("seed", range(3))
def test_sound_odometry_is_not_doubted(response, seed):
    rig = Rig([(0, 0), (1.5, 0)], seed=seed, **response)
    rig.arrive_at((1.5, 0))
    assert {command.cause for command in rig.commands} == {"none"}


def test_a_localiser_that_sets_the_pose_back_just_short_of_the_goal_is_no_freeze():
    scene = Scene([(0, 0), (1.5, 0)])
    scene.scan = lambda scan: None
    for x, setback in ((1.33, 0.04), (1.44, 0.08)):
        scene.run(10, lambda x=x: scene.state.x > x)
        scene.odometry = lambda sample, setback=setback: sample._replace(x=sample.x - setback)
    scene.arrives()
    assert math.isclose(scene.state.x, 1.58, abs_tol=0.1)
    assert not scene.stops
