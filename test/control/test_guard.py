"""The guard's rules, through the controller. test_field_cases.py has those for bad odometry."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import Rig

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.control.guard.odometry import OdometryWatch
from kernel_sarsa_nav.core.footprint import Footprint, scan_points, stopping_path
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.ticks import Ticker
from kernel_sarsa_nav.learning.expansion import KernelExpansion

LINE = [(0, 0), (4, 0)]
NOSE = 0.46  # m ahead of the PR2's centre
ANGLES = np.linspace(-2, 2, 201)


def guarded(**settings):
    rig = Rig(LINE)
    rig.navigator = Navigator(Policy.load(), Robot(guard=GuardSettings(**settings)))
    rig.navigator.follow(LINE)
    return rig


def run_seeing(rig, seconds, ranges_at):
    for _ in range(round(seconds / TICK)):
        scan = Scan(rig.seconds + 1e6, ranges_at(rig.state), -2, 0.02, 0.02, 10)  # another clock
        rig.navigator.controller.see(scan, Pose())
        rig.run(TICK)


def open_floor(_):
    return np.full(len(ANGLES), np.inf)


def wall_at_two_metres(state):
    closing = np.cos(ANGLES + state.yaw)
    return np.where(closing > 0.1, (2 - state.x) / closing, np.inf)


def test_it_stops_short_of_a_wall_waits_and_goes_on_when_it_is_gone():
    rig = guarded(require_scan=True)
    run_seeing(rig, 30, wall_at_two_metres)
    assert (rig.command.status, rig.command.cause) == ("stopped", "obstacle")
    assert 0.1 < 2 - NOSE - rig.state.x < 0.5
    run_seeing(rig, 12, open_floor)
    assert rig.command.status == "arrived"


def test_returns_from_its_own_body_and_walls_beside_it_do_not_stop_it():
    def corridor(state):
        ranges = 0.45 / np.maximum(np.abs(np.sin(ANGLES + state.yaw)), 1e-3)
        ranges[:10], ranges[50:60] = 0.3, np.nan
        return ranges

    rig = guarded(require_scan=True)
    run_seeing(rig, 12, corridor)
    assert {command.status for command in rig.commands} == {"following", "arrived"}


@pytest.mark.parametrize("blind", [None, np.nan, 0.0])
def test_a_silent_or_blind_laser_stops_it(blind):
    rig = guarded(require_scan=True)
    run_seeing(rig, 2, open_floor)
    if blind is None:
        rig.run(1.3)
    else:
        run_seeing(rig, 1.3, lambda _: np.full(len(ANGLES), blind))
    assert (rig.command.linear, rig.command.cause) == (0, "scan_silent")


def test_ranges_mean_what_rep_117_says():
    scan = Scan(0, np.array([np.inf, np.nan, -np.inf, 2.0, 11.0]), -math.pi, math.pi / 2, 0.1, 10)
    assert scan_points(scan, Pose(1, 0, 0)) == pytest.approx(np.array([(1.1, 0), (1, 2)]))
    assert scan_points(scan, Pose(1, 0, 0), upside_down=True)[1] == pytest.approx((1, -2))


@given(st.floats(0, 0.55), st.floats(-1, 1))
def test_the_stopping_path_ends_where_the_kinematics_say(v, omega):
    straight = stopping_path(v, 0, Limits(), reaction=0.4, gap=0)
    assert straight[-1, 0] == pytest.approx(0.4 * v + v**2 / 2, abs=1e-3)
    turning = stopping_path(v, omega, Limits(), reaction=0.4, gap=0)
    assert turning[-1, 2] == pytest.approx(0.4 * omega + omega * abs(omega) / 2, abs=1e-3)


def test_a_corner_that_would_swing_into_a_post_is_a_hit():
    square, post = Footprint((-1, -1, 1, -1, 1, 1, -1, 1)), np.array([(0, 1.2)])
    assert square.first_hit(post, stopping_path(0, 1, Limits(), 0.4, 0), 0.04) == pytest.approx(0.2)
    assert square.first_hit(post, stopping_path(0.5, 0, Limits(), 0.4, 0), 0.04) is None


@pytest.mark.parametrize(
    "outline", [(0, 0, 1, 1), (1, 1, 2, 1, 2, 2), (-1, -1, 1, 1, 1, -1, -1, 1), (0,) * 6]
)
def test_a_footprint_that_is_no_outline_of_the_base_is_refused(outline):
    with pytest.raises(ValueError, match="footprint"):
        GuardSettings(footprint=outline)


def test_the_run_stop_zeroes_the_command_and_releasing_it_does_not_enable():
    rig = guarded(require_run_stop=True, start_enabled=False)
    controller = rig.navigator.controller
    assert not controller.enable(True)
    controller.run_stop(False)
    assert controller.enable(True)
    assert rig.run(2)[-1].linear > 0.5
    controller.run_stop(True)
    rig.command = controller.command
    assert rig.command[:2] == (0, 0)
    controller.run_stop(False)
    assert {(command.linear, command.cause) for command in rig.run(20)} == {(0, "disabled")}
    controller.enable(True)
    rig.arrive_at(LINE[-1])


@pytest.mark.parametrize("cap", [0.05, 0.1, 0.25])
def test_the_speed_cap_changes_while_running(cap):
    plan = [(0, 0), (2, 0), (2, 1), (3, 1)]
    rig = Rig(plan)
    rig.run(2)
    rig.navigator.controller.speed_cap = cap
    rig.run(0.5)
    first = len(rig.commands)
    rig.arrive_at(plan[-1], seconds=120)
    assert max(command.linear for command in rig.commands[first:]) == pytest.approx(cap)
    assert rig.errors(plan).max() < 0.2


def test_leaving_the_corridor_fails_the_plan_until_it_is_sent_again():
    rig = Rig(LINE)
    rig.run(2)
    rig.base.reset(Pose(1, 1, 0))
    assert (rig.run(3)[-1].status, rig.command.cause) == ("failed", "off_plan")
    rig.navigator.follow(LINE)
    rig.run(TICK)
    rig.arrive_at(LINE[-1])


def test_it_does_not_move_where_the_samples_do_not_reach():
    shipped = Policy.load()
    known = shipped.expansion
    elsewhere = KernelExpansion(known.samples + 50, known.weights, known.widths)
    rig = Rig(LINE)
    rig.navigator = Navigator(Policy(elsewhere, shipped.task))
    rig.navigator.follow(LINE)
    assert {(command.linear, command.cause) for command in rig.run(2)} == {(0, "not_covered")}


@pytest.mark.parametrize("rate", [15, 20, 50])
def test_stepping_too_fast_stops_it_and_says_so(rate):
    navigator = Navigator.load()
    navigator.follow(LINE)
    commands = [navigator.step(i / rate, 0, 0, 0, 0, 0) for i in range(100)]
    assert {command[:3] for command in commands[10:]} == {(0, 0, "stopped")}
    assert "every 0.1 s" in commands[-1].reason


@given(st.floats(10, 200))
def test_odometry_of_any_rate_is_not_too_fast_once_thinned(rate):
    ticker, watch = Ticker(), OdometryWatch(GuardSettings())
    stamps = filter(ticker.is_tick, np.arange(0, 5, 1 / rate))
    assert {watch.check(Odometry(stamp, 0, 0, 0, 0, 0)) for stamp in stamps} == {None}


@pytest.mark.parametrize("replanning", [False, True])
def test_a_frozen_pose_with_live_speeds_stops_within_a_metre(replanning):
    rig = Rig([(0, 0), (20, 0)])
    rig.run(3)
    frozen = rig.state
    for tick in range(15):
        if replanning:
            rig.navigator.follow([(0, 0), (20 + tick, 0)])
        sample = frozen._replace(time=rig.state.time, v=rig.state.v)
        command = rig.navigator.step(*sample)
        if command.status == "stopped":
            break
        rig.base.command(*command[:2])
        rig.base.advance(TICK)
    assert "frozen pose" in command.reason
    assert rig.state.x - frozen.x < 0.5
