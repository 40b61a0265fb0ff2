"""How well the shipped policy drives when the base, the pose or the user's wishes differ."""

from dataclasses import replace

import numpy as np
import pytest

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import BaseResponse, Robot, load_robot
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.routes import curve
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.localiser import Localiser

PLAN, POLICY = curve(20_000), Policy.load()


def scored(driver, response=None, plan=PLAN, limits=None, **options):
    run = drive(driver, BuiltinBase(response), plan, limits or Limits(), **options)
    assert run.status == "arrived"
    return score(run, limits or Limits())


def test_a_slow_base_is_adapted_to_and_saved_as_a_robot_file(tmp_path):
    slow, navigator = BaseResponse(delay=0.3, lag=0.2), Navigator(POLICY)
    scored(navigator, slow, curve(20_001))
    ours, theirs = scored(navigator, slow), scored(PurePursuit(Limits()))
    assert ours.cross_track_rms_m < 0.75 * theirs.cross_track_rms_m
    navigator.save_robot(tmp_path / "mine.yaml")
    saved = load_robot(tmp_path / "mine.yaml")
    assert (saved.base.delay, saved.base.lag) == pytest.approx((0.3, 0.2), abs=0.03)


def test_a_localisers_corrections_do_not_jerk_the_wheel():
    ours = scored(Navigator(POLICY), localiser=Localiser())
    exact = scored(Navigator(POLICY))
    assert ours.steering_change_rad_s2 < 1.2 * exact.steering_change_rad_s2  # drift included


def test_a_path_tolerance_is_kept_at_the_price_of_time():
    robot = Robot(tracking=TrackingSettings(path_tolerance=0.04))
    tight, usual = scored(Navigator(POLICY, robot)), scored(Navigator(POLICY))
    assert tight.cross_track_max_m <= 0.04 < usual.cross_track_max_m
    assert usual.time_s < tight.time_s < 1.35 * usual.time_s


@pytest.mark.parametrize("cap", [0.1, 0.3])
def test_a_speed_cap_keeps_the_arc(cap):
    robot = Robot(guard=replace(Robot().guard, speed_cap=cap))
    capped = scored(Navigator(POLICY, robot), plan=PLAN[:60], limits=Limits(cap))
    assert capped.cross_track_max_m < 0.075


def test_turning_round_under_a_low_speed_cap_is_progress():
    robot = Robot(guard=replace(Robot().guard, speed_cap=0.06))
    scored(Navigator(POLICY, robot), plan=np.array([(0, 0), (0.5, 0)]), start=(0, 0, 3.1))


def test_a_spur_of_sharp_corners_is_driven_to_a_tight_tolerance():
    plan = np.array([(0.5, -0.8), (0.95, -1.59), (1.03, -1.46), (0.92, -2.46)])
    robot = Robot(tracking=TrackingSettings(path_tolerance=0.04))
    assert scored(Navigator(POLICY, robot), plan=plan).cross_track_max_m <= 0.04


def test_the_jackal_brings_its_own_policy_and_uses_its_top_speed():
    robot = load_robot("jackal")
    robot = replace(robot, guard=replace(robot.guard, require_scan=False))
    navigator = Navigator(Policy.load(robot.policy), robot)
    run = drive(navigator, BuiltinBase(robot.base), PLAN, robot.limits)
    assert (run.status, run.commands[:, 1].max()) == ("arrived", pytest.approx(2.0))
    assert score(run, robot.limits).cross_track_rms_m < 0.03


@pytest.mark.parametrize("deadband", [0.05, 0.12])
@pytest.mark.parametrize("plan", [[(0.3, 0.2)], [(0, 0), (1, 0), (1, 1)]])
def test_a_base_that_ignores_slow_commands_arrives(deadband, plan):
    result = scored(Navigator(POLICY), BaseResponse(deadband=deadband), np.array(plan, dtype=float))
    assert result.time_s < 15
