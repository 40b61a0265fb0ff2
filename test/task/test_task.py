import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Odometry, Phase, TrackingState
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.observation import Observation, Transition
from kernel_sarsa_nav.task.presets import braking_in_sight, preset
from kernel_sarsa_nav.task.settings import TaskSettings
from kernel_sarsa_nav.tracking.moving_goal import goal_for

TASK = NavigationTask()
DEFAULT = NavigationTask(settings=preset("default").task)
L = TASK.settings.lookahead
distances = st.just(L) | st.floats(0.6, 3)
bearings, speeds, turns = st.floats(-3, 3), st.floats(0, 0.55), st.floats(-1, 1)


@pytest.mark.parametrize("task", [TASK, DEFAULT])
@given(distances, bearings, speeds, turns, st.booleans())
def test_a_mirrored_state_has_the_same_points_for_the_mirrored_actions(
    task, d, theta, v, omega, moving
):
    mirrored = [TASK.actions.tolist().index([dv, -domega]) for dv, domega in TASK.actions]
    points = task.points(Observation(d, theta, v, omega, moving))
    assert task.points(Observation(d, -theta, v, -omega, moving))[mirrored] == pytest.approx(points)


@given(distances, st.floats(0.01, 3), speeds, turns)
def test_a_point_tells_the_state_that_it_stands_for(d, theta, v, omega):
    task, state = (
        NavigationTask(settings=TaskSettings(goal_horizon=0)),
        (d, theta, v, omega, float(d == L)),
    )
    assert task.state_of(task.points(Observation(*state)))[0] == pytest.approx(state, abs=1e-6)


@given(st.floats(-2.5, 2.5), speeds, turns)
def test_the_predicted_bearing_is_the_one_after_driving_on(theta, v, omega):
    pose, dt = Pose(), TASK.settings.foresight / 200
    for _ in range(200):
        pose = Pose(*pose.to_parent(v * dt, 0), pose.yaw + omega * dt)
    ahead, left = pose.to_local(L * math.cos(theta), L * math.sin(theta))
    _, bearing = TASK.following.observe(L, theta, Odometry(0, 0, 0, 0, v, omega))
    assert bearing == pytest.approx(math.atan2(left, ahead), abs=1e-3)


@given(st.floats(0.5, 5), speeds)
def test_driving_along_a_circle_misses_nothing(radius, v):
    pursuit = NavigationTask(settings=TaskSettings(foresight=0, oversteer=1)).following
    chord_bearing = math.asin(L / (2 * radius))
    assert pursuit.miss(chord_bearing, v, v / radius) == pytest.approx(0, abs=1e-12)


@given(st.floats(0.01, 0.55), turns)
def test_moving_towards_the_waypoint_always_pays_more_than_standing(v, omega):
    def reward(*velocities):
        state = TrackingState(0, 1, Phase.TRACK, L, 0)
        odometry = Odometry(0, 0, 0, 0, *velocities)
        return TASK.reward(
            Transition(Observation(L, 0, 0, 0, True), TASK.top, velocities, state, state, odometry)
        )

    assert reward(0, 0) < reward(v, omega) <= reward(v, 0) <= 1e-12


def asking_for(speed, turn, v, omega):
    x, y = goal_for(speed, turn)
    return Observation(math.hypot(x, y), math.atan2(y, x), v, omega, True)


@given(speeds, st.floats(-0.9, 0.9), st.floats(-0.1, 0.1), st.floats(-0.1, 0.1))
def test_the_command_that_a_reference_asks_for_earns_the_most(speed, turn, dv, domega):
    def reward(*command):
        state = TrackingState(0, 1, Phase.TRACK)
        observation = asking_for(speed, turn, speed, turn)
        transition = Transition(
            observation, DEFAULT.top_speeds(observation), command, state, state, None
        )
        return DEFAULT.reward(transition)

    assert reward(speed, turn) == pytest.approx(1)
    assert 0 < reward(max(speed - abs(dv), 0), turn + domega) <= 1 + 1e-9


@given(speeds, turns, speeds, turns)
def test_no_action_passes_the_speed_that_is_asked_for_unless_it_brakes(speed, turn, v, omega):
    top = DEFAULT.top_speeds(asking_for(speed, turn, v, omega))
    commands = np.array([DEFAULT.apply((v, omega), action, top) for action in range(27)])
    assert commands[:, 0].max() <= max(speed, v - 0.1) + 1e-9
    assert commands[:, 0].min() >= v - 0.1 - 1e-9


def test_a_nimble_base_gets_finer_turning_actions_and_a_fast_one_sees_further():
    task = preset("default", Limits(2.0, 4.0, 0.5, 10.0)).task
    assert sorted(task.angular_actions)[5:] == pytest.approx([0.025, 0.11, 0.38, 1], abs=0.005)
    assert task.max_distance == 12
    assert preset("default", Limits()) == preset("default")


@given(st.floats(0.05, 2), st.floats(0.1, 5), st.floats(0.25, 1))
def test_a_policy_with_a_fixed_lookahead_can_stop_within_it(speed, braking, slowness):
    robot = Limits(max_linear_velocity=speed, max_linear_acceleration=braking)
    top = braking_in_sight(robot, 1.0, slowness).max_linear_velocity
    times = np.linspace(0, 25, 25_001)
    distance = np.clip(top - braking * (times - slowness), 0, top).sum() * times[1]
    assert distance < 1.005
    assert top == speed or (top < speed and distance > 0.94)
