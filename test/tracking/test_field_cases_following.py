"""`arrived` means that all of this plan was driven, and awkward bases and plans still arrive."""

import math

import numpy as np
import pytest
from rig import POLICY, Rig

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.experiments.campaign.faults import Kind

OPEN_LOOP = [(0, 0), (5, 0), (5, 2.5), (0, 2.5)]
SQUARE = [(0, 0), (1.5, 0), (1.5, 1.5), (0, 1.5), (0, 0)]
DELAYED = {"delay": 0.3, "lag": 0.2}


def publish(rig, plan, period, seconds):
    """The commands of that time."""
    commands = []
    for _ in range(round(seconds / period)):
        rig.navigator.follow(plan)
        commands += rig.run(period)
    return commands


def restart_follower(rig, plan):
    """The controller lives on, as the learner node does."""
    controller, rig.navigator = rig.navigator.controller, Navigator(POLICY)
    rig.navigator.controller = controller
    rig.navigator.follow(plan)


def left_out(rig, plan):
    return distances_to_line(np.array(plan, dtype=float), np.array(rig.positions)).max()


def u_turn(width, square):
    out = np.column_stack([np.arange(0, 1.5, 0.05), np.zeros(30)])
    back = np.column_stack([out[::-1, 0], np.full(30, width)])
    if square:
        bend = 1j * np.arange(0, width + 1e-9, 0.05)
    else:
        angles = np.linspace(0, math.pi, round(math.pi * width / 0.1) + 1)
        bend = 0.5j * width * (1 - np.exp(1j * angles))
    return np.vstack([out, np.column_stack([1.5 + bend.real, bend.imag]), back])


@pytest.mark.parametrize(("plan", "period"), [(OPEN_LOOP, 1.0), (SQUARE, 0.1), (SQUARE, 5.0)])
def test_a_plan_that_is_published_again_and_again_is_driven_once(plan, period):
    rig = Rig(plan)
    statuses = [command.status for command in publish(rig, plan, period, 40)]
    assert set(statuses[statuses.index("arrived") :]) == {"arrived"}
    assert rig.visits(plan)


def test_a_loop_is_driven_again_when_it_is_sent_after_the_repeats_have_ended():
    rig = Rig(SQUARE)
    assert publish(rig, SQUARE, 1.0, 25)[-1].status == "arrived"
    rig.run(3)
    rig.navigator.follow(SQUARE)
    rig.arrive_at(SQUARE[-1])
    assert rig.visits(SQUARE + SQUARE[1:])


@pytest.mark.parametrize("ending", ["arrived", "failed"])
def test_a_restarted_follower_drives_its_new_plan_and_reports_that_one(ending):
    rig = Rig([(0, 0), (1, 0)])
    if ending == "failed":
        rig.inject(Kind.PUSH, 0.9)
    assert rig.run(12)[-1].status == ending
    restart_follower(rig, [(rig.state.x, 0), (2.5, 0)])
    rig.arrive_at((2.5, 0))


def test_a_restarted_controller_does_not_drive_on_along_a_plan_that_has_failed():
    rig = Rig([(0, 0), (3, 0)])
    rig.inject(Kind.PUSH, 0.9)
    assert rig.run(12)[-1].status == "failed"
    rig.navigator.controller = Navigator(POLICY).controller
    assert {command[:2] for command in rig.run(2)} == {(0, 0)}
    assert rig.navigator.guide.plans.state.status == "failed"
    rig.navigator.follow([(0, 0), (3, 0)])
    rig.arrive_at((3, 0))


@pytest.mark.parametrize("x", [0.1, 3.5])
def test_an_open_plan_is_resumed_midway_by_a_restarted_follower(x):
    rig = Rig([(-1, 0), (5, 0)], start=(-1, 0, 0))
    rig.run_until(lambda: rig.state.x > x)
    restart_follower(rig, [(-1, 0), (5, 0)])
    rig.arrive_at((5, 0), seconds=13)


@pytest.mark.parametrize("start", [(2, 1, 0), (2.1, 0.5, 1.5)])
def test_an_open_plan_sent_to_a_robot_at_its_end_is_driven_whole(start):
    plan = [(0, 0), (2, 0), (2, 1)]
    rig = Rig(plan, start=start)
    rig.arrive_at(plan[-1])
    assert rig.visits(plan)


@pytest.mark.parametrize("period", [0.1, 60])
def test_it_goes_back_to_the_start_along_the_plan_and_cuts_no_corner(period):
    plan = [(0, 0), (2, 0), (2, 2)]
    rig = Rig(plan, start=(2, 2, 0))
    assert publish(rig, plan, period, 60)[-1].status == "arrived"
    assert rig.visits(plan)
    assert distances_to_line(np.array(rig.positions), np.array(plan, dtype=float)).max() < 0.15


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("radius", [0.12, 0.2, 0.33])
def test_a_small_circle_is_driven_round(radius, alone):
    angles = np.linspace(0, math.tau, 40)
    plan = radius * np.column_stack([np.sin(angles), 1 - np.cos(angles)])
    plan = plan if alone else np.vstack([(-1, 0), plan, (1, 0)])
    rig = Rig(plan, start=(*plan[0], 0))
    rig.arrive_at(plan[-1])
    assert left_out(rig, plan) < 0.11


@pytest.mark.parametrize("square", [False, True])
@pytest.mark.parametrize("width", [0.1, 0.2, 0.25, 0.35])
def test_a_narrow_u_turn_takes_one_half_turn(width, square):
    plan = u_turn(width, square)
    rig = Rig(plan)
    rig.arrive_at(plan[-1], seconds=20)
    assert np.ptp(np.unwrap(rig.yaws)) < 1.3 * math.pi
    assert left_out(rig, plan) < 0.15


@pytest.mark.parametrize("response", [{}, DELAYED], ids=["prompt", "delayed"])
@pytest.mark.parametrize("tolerance", [0.1, math.radians(2)])
@pytest.mark.parametrize("deadband", [0.0, 0.2, 0.3, 0.4])
def test_the_final_turn_gets_past_a_turning_deadband(deadband, tolerance, response):
    tracking = TrackingSettings(yaw_goal_tolerance=tolerance)
    for yaw in (0.12, -0.5, 3.0):
        rig = Rig([(0, 0, yaw)], tracking=tracking, turn_deadband=deadband, **response)
        rig.arrive_at((0, 0, yaw), seconds=14)
        rig.run(1)
        rig.arrive_at((0, 0, yaw), seconds=0.1)  # it has not coasted out again


def test_a_base_that_was_held_in_its_final_turn_still_ends_within_two_degrees():
    rig = Rig([(0, 0, 0.3)], tracking=TrackingSettings(yaw_goal_tolerance=math.radians(2)))
    rig.inject(Kind.STALL, seconds=4)
    rig.arrive_at((0, 0, 0.3), seconds=15)


@pytest.mark.parametrize("yaw", [-1.0, 1.57, 3.1])
@pytest.mark.parametrize("offset", [0.05, 0.1, -0.15])
def test_a_base_that_pivots_off_its_frame_ends_on_the_goal(offset, yaw):
    rig = Rig([(0, 0, 0), (1, 0, yaw)], pivot_offset=offset)
    rig.arrive_at((1, 0, yaw), seconds=20)
    assert rig.turned < abs(yaw) + 4.5


@pytest.mark.parametrize(
    "twist",
    [lambda o: (0.0, 0.0), lambda o: (o.v * math.cos(o.yaw), o.omega), lambda o: (o.v, 0.0)],
    ids=["zero", "in the odometry's frame", "no turning"],
)
def test_a_wrong_twist_is_driven_as_fast(twist):
    plan = [(0, 0, 0), (1.5, 0, 0), (1.5, 1.5, 0), (0, 1.5, 1)]
    sound, wrong = Rig(plan), Rig(plan)
    true = wrong.base.odometry
    wrong.base.odometry = lambda: Odometry(*true()[:4], *twist(true()))
    for rig in (sound, wrong):
        rig.arrive_at(plan[-1])
    assert wrong.seconds < 1.08 * sound.seconds
    assert wrong.navigator.guide.perception.estimator.gate.twist_missing


def test_a_sound_twist_is_believed_however_noisy_the_pose():
    rig = Rig(SQUARE)
    rig.inject(Kind.NOISE, 0.02, seconds=60)
    assert not any(
        rig.run(0.1) and rig.navigator.guide.perception.estimator.gate.twist_missing
        for _ in range(150)
    )


def test_a_wide_tolerance_accepts_a_robot_that_is_held_up_inside_it():
    rig = Rig([(0, 0), (2, 0)], tracking=TrackingSettings(xy_goal_tolerance=0.8))
    rig.run_until(lambda: rig.state.x > 1.3)
    rig.inject(Kind.STALL, seconds=60)
    rig.arrive_at((2, 0), seconds=3)


@pytest.mark.parametrize(
    "response",
    [{}, DELAYED, {"pivot_offset": 0.1, "turn_deadband": 0.2}],
    ids=["prompt", "delayed", "skid steering"],
)
@pytest.mark.parametrize(
    "plan", [[(0.08, 0, 1)], [(0, 0.08, 0)], [(-0.06, -0.05, 2)], [(0, 0, 0), (1, 0.3, -2)]]
)
def test_tolerances_of_two_centimetres_and_two_degrees_are_met(plan, response):
    tracking = TrackingSettings(xy_goal_tolerance=0.02, yaw_goal_tolerance=math.radians(2))
    rig = Rig(plan, tracking=tracking, **response)
    rig.arrive_at(plan[-1], seconds=25)
    rig.run(1)
    rig.arrive_at(plan[-1], seconds=0.1)  # it has not coasted out again
