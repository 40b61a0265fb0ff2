"""The guard's rules about the operator, the plan and the policy, through the controller."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import Rig

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, Odometry, Route
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.ticks import Ticker
from kernel_sarsa_nav.estimation.odometry_check import OdometryCheck
from kernel_sarsa_nav.experiments.campaign.faults import Kind
from kernel_sarsa_nav.learning.expansion import KernelExpansion

LINE = [(0, 0), (4, 0)]


def guarded(**settings):
    rig = Rig(LINE)
    rig.navigator = Navigator(Policy.load(), Robot(guard=GuardSettings(**settings)))
    rig.navigator.follow(LINE)
    return rig


@pytest.mark.parametrize(
    "outline", [(0, 0, 1, 1), (1, 1, 2, 1, 2, 2), (-1, -1, 1, 1, 1, -1, -1, 1), (0,) * 6]
)
def test_a_footprint_that_is_no_outline_of_the_base_is_refused(outline):
    with pytest.raises(ValueError, match="footprint"):
        GuardSettings(footprint=outline)


def test_the_run_stop_zeroes_the_command_and_releasing_it_does_not_enable():
    rig = guarded(require_run_stop=True, start_enabled=False)
    navigator = rig.navigator
    assert not navigator.enable()
    navigator.run_stop(False)
    assert navigator.enable()
    assert rig.run(2)[-1].linear > 0.5
    navigator.run_stop(True)
    rig.command = navigator.controller.command
    assert rig.command[:2] == (0, 0)
    navigator.run_stop(False)
    assert {(command.linear, command.cause) for command in rig.run(20)} == {(0, "disabled")}
    navigator.enable()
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
    ticker, watch = Ticker(), OdometryCheck(GuardSettings())
    stamps = filter(ticker.is_tick, np.arange(0, 5, 1 / rate))
    assert {watch.check(Odometry(stamp, 0, 0, 0, 0, 0)) for stamp in stamps} == {None}


@pytest.mark.parametrize(("reports", "cause"), [(1, "none"), (6, "run_stop")])
def test_only_a_run_stop_that_repeats_itself_is_missed(reports, cause):
    rig = guarded(require_run_stop=True)
    rig.navigator.follow([(0, 0), (20, 0)])
    controller = rig.navigator.controller
    for _ in range(reports):
        controller.run_stop(False)
        assert rig.run(1)[-1].status == "following"
    assert rig.run(2.2)[-1].cause == cause
    controller.run_stop(False)
    assert controller.enabled == (cause == "none")


def test_the_lowest_of_the_speed_limits_holds():
    rig = Rig(LINE)
    route = Route(np.array([(0.0, 0), (20, 0)]), speed_limits=np.array([0.4, 0.4]))
    rig.navigator.guide.follow(route)
    controller = rig.navigator.controller
    for cap, limit, lowest in [(2, math.inf, 0.4), (0.3, 0.35, 0.3), (0.3, 0.2, 0.2), (2, 0, 0)]:
        controller.speed_cap = cap
        controller.limit_speed(limit)
        assert max(c.linear for c in rig.run(3)[10:]) == pytest.approx(lowest, abs=0.01)


@pytest.mark.parametrize(
    ("limit", "status"), [({}, "failed"), ({"max_goal_distance": 2e4}, "following")]
)
def test_a_point_goal_ten_kilometres_away_is_refused_unless_allowed(limit, status):
    rig = guarded(**limit)
    rig.navigator.follow([(1e4, 0)])
    command = rig.run(2)[-1]
    assert (command.status, "max_goal_distance" in command.reason) == (status, not limit)
    assert (rig.state.x > 0) == bool(limit)


def test_the_operator_hears_of_the_run_stop_while_a_jump_is_waited_out():
    rig = Rig(LINE)
    rig.run(1)
    rig.inject(Kind.TIME_JUMP, 50.0)
    assert rig.run(0.7)[-1].cause == "time_jump"
    rig.navigator.run_stop(True)
    assert rig.run(TICK)[-1].cause == "run_stop"
