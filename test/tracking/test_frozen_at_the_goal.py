"""Odometry that freezes beside the goal looks like rest, and is no arrival."""

import math

import pytest
from rig import Rig

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.experiments.campaign.faults import Kind
from kernel_sarsa_nav.tracking.twist import TwistRepair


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


def test_a_base_that_was_only_held_proves_its_odometry_and_arrives():
    rig = Rig([(0, 0, 1.0)])
    rig.run_until(lambda: rig.state.yaw > 0.915)
    rig.inject(Kind.STALL, seconds=4)
    rig.arrive_at((0, 0, 1.0), seconds=15)


@pytest.mark.parametrize("response", [{}, {"deadband": 0.05}, {"delay": 0.3, "lag": 0.2}])
@pytest.mark.parametrize("seed", range(3))
def test_sound_odometry_is_not_put_to_the_proof(response, seed):
    rig = Rig([(0, 0), (1.5, 0)], seed=seed, **response)
    rig.arrive_at((1.5, 0))
    assert rig.turned < 0.05


def test_a_pose_that_catches_up_gives_no_speed_where_the_twist_is_missing():
    repair, speeds = TwistRepair(Limits()), []
    yaws = [0.03 * tick for tick in range(12)] + [0.33, 0.35, 0.32, 1.3, 1.3, 1.3]
    for tick, yaw in enumerate(yaws):
        speeds.append(repair.repair(Odometry(tick / 10, 0, 0, yaw, 0, 0)).omega)
    assert math.isclose(speeds[11], 0.3)
    assert max(map(abs, speeds)) < 0.31
