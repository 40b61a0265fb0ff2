import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Odometry, Phase, TrackingState
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.presets import braking_in_sight, preset
from kernel_sarsa_nav.task.settings import TaskSettings

TASK = NavigationTask()
L = TASK.settings.lookahead
distances = st.just(L) | st.floats(0.6, 3)
bearings, speeds, turns = st.floats(-3, 3), st.floats(0, 0.55), st.floats(-1, 1)


@given(distances, bearings, speeds, turns)
def test_a_mirrored_state_has_the_same_points_for_the_mirrored_actions(d, theta, v, omega):
    mirrored = [TASK.actions.tolist().index([dv, -domega]) for dv, domega in TASK.actions]
    points = TASK.points(np.array([d, theta, v, omega]))
    assert TASK.points(np.array([d, -theta, v, -omega]))[mirrored] == pytest.approx(points)


@given(distances, st.floats(0.01, 3), speeds, turns)
def test_a_point_tells_the_state_that_it_stands_for(d, theta, v, omega):
    task, state = NavigationTask(settings=TaskSettings(goal_horizon=0)), (d, theta, v, omega)
    assert task.state_of(task.points(np.array(state)))[0] == pytest.approx(state, abs=1e-6)


@given(st.floats(-2.5, 2.5), speeds, turns)
def test_the_predicted_bearing_is_the_one_after_driving_on(theta, v, omega):
    pose, dt = Pose(), TASK.settings.foresight / 200
    for _ in range(200):
        pose = Pose(*pose.to_parent(v * dt, 0), pose.yaw + omega * dt)
    ahead, left = pose.to_local(L * math.cos(theta), L * math.sin(theta))
    assert TASK.pursuit.bearing(theta, v, omega) == pytest.approx(math.atan2(left, ahead), abs=1e-3)


@given(st.floats(0.5, 5), speeds)
def test_driving_along_a_circle_misses_nothing(radius, v):
    pursuit = NavigationTask(settings=TaskSettings(foresight=0, oversteer=1)).pursuit
    chord_bearing = math.asin(L / (2 * radius))
    assert pursuit.miss(chord_bearing, v, v / radius) == pytest.approx(0, abs=1e-12)


@given(st.floats(0.01, 0.55), turns)
def test_moving_towards_the_waypoint_always_pays_more_than_standing(v, omega):
    def reward(*velocities):
        guidance = TrackingState(0, 1, Phase.TRACK, L, 0)
        odometry = Odometry(0, 0, 0, 0, *velocities)
        return TASK.reward(np.array([L, 0, 0, 0]), guidance, guidance, odometry)

    assert reward(0, 0) < reward(v, omega) <= reward(v, 0) <= 1e-12


def test_the_lookahead_follows_the_top_speed_but_for_the_papers():
    def lookahead(name, speed):
        return preset(name, Limits(max_linear_velocity=speed)).task.lookahead

    assert [lookahead("default", speed) for speed in (0.1, 0.55, 1.1)] == [0.3, 0.5, 1.0]
    assert lookahead("paper", 0.1) == 1.0


@given(st.floats(0.05, 2), st.floats(0.1, 5), st.floats(0.25, 1))
def test_a_new_policy_can_stop_within_its_lookahead(speed, braking, slowness):
    robot = Limits(max_linear_velocity=speed, max_linear_acceleration=braking)
    lookahead = preset("default", robot, slowness).task.lookahead
    top = braking_in_sight(robot, lookahead, slowness).max_linear_velocity
    times = np.linspace(0, 25, 25_001)
    distance = np.clip(top - braking * (times - slowness), 0, top).sum() * times[1]
    assert distance < lookahead + 0.005
    assert top == speed or (top < speed and distance > lookahead - 0.06 > 1.2)


def test_a_sluggish_base_looks_further_ahead_and_a_quick_one_no_less_far():
    def ahead(slowness):
        task = preset("default", Limits(), slowness).task
        return task.lookahead, task.foresight

    assert ahead(0) == ahead(0.25) == (0.5, 0.11)
    assert ahead(0.45) == (0.6, 0.29)
    assert ahead(3) == ahead(1)
