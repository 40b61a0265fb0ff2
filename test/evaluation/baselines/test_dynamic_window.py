import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.evaluation.baselines import BASELINES, DynamicWindowPursuit
from kernel_sarsa_nav.evaluation.baselines.dynamic_window import nearest_to_arc
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.routes import curve
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

LIMITS = Limits()


def scores(name, limits, plans):
    runs = [drive(BASELINES[name](limits), BuiltinBase(), plan, limits) for plan in plans]
    assert [run.status for run in runs] == ["arrived"] * len(plans)
    return [score(run, limits) for run in runs]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.floats(0, 0.55), st.floats(-1, 1), st.floats(0.05, 0.55), st.floats(-8, 8))
def test_no_command_in_the_window_is_nearer_to_the_arc_or_faster_on_it(v, omega, speed, curvature):
    slowest = max(v - 0.1, 0)
    linear, angular = np.meshgrid(
        np.linspace(slowest, max(min(v + 0.1, speed), slowest), 41),
        np.linspace(max(omega - 0.1, -1), min(omega + 0.1, 1), 41),
    )
    misses = np.abs(curvature * linear - angular)

    chosen = nearest_to_arc(LIMITS, (v, omega), speed, curvature)

    assert linear.min() - 1e-9 <= chosen[0] <= linear.max() + 1e-9
    assert angular.min() - 1e-9 <= chosen[1] <= angular.max() + 1e-9
    assert abs(curvature * chosen[0] - chosen[1]) <= misses.min() + 1e-3
    on_the_arc = (angular.min() < curvature * linear) & (curvature * linear < angular.max())
    assert chosen[0] >= linear[on_the_arc].max(initial=0) - 1e-9


def test_the_lookahead_is_measured_along_the_plan():
    pursuit = DynamicWindowPursuit(LIMITS)
    pursuit.follow([(0, 0), (0.4, 0), (0.4, 3)])
    for tick in range(20):
        command = pursuit.step(0.1 * tick, 0, 0, 0, 0, 0)
    assert command.angular / command.linear == pytest.approx(2 * 0.2 / (0.4**2 + 0.2**2))


def test_the_baselines_rank_as_nav2s_own_do():
    plans = [curve(seed) for seed in range(4)]
    errors = [
        np.mean([run.cross_track_rms_m for run in scores(name, LIMITS, plans)])
        for name in ("dwpp_tuned", "dwpp", "pure_pursuit")
    ]
    assert errors[0] < errors[1] < errors[2] < 0.025


@pytest.mark.parametrize("name", BASELINES)
def test_point_goals_ahead_and_behind_are_reached(name):
    plans = [np.array([goal]) for goal in ((1.0, 0.5), (-2.0, 0.0), (0.0, 0.3))]
    assert all(run.goal_error_m < 0.1 for run in scores(name, LIMITS, plans))


@pytest.mark.parametrize("limits", [Limits(1.5, 1.0, 0.8, 1.0), Limits(2.0, 2.0, 1.0, 2.0)])
@pytest.mark.parametrize("name", BASELINES)
def test_a_fast_robot_uses_its_speed_and_stops_at_the_end(name, limits):
    line, winding = scores(name, limits, [np.array([(0.0, 0.0), (30.0, 0.0)]), curve(0)])
    assert line.time_s < 30 / limits.max_linear_velocity + 7
    assert line.distance_m < 30.1
    assert winding.cross_track_rms_m < 0.2
    assert winding.limit_breaches == 0
