import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.metrics import breaches, distances_to_line, score, steering_change

NO_COMMANDS = np.empty((0, 3))


def score_of(plan, positions, speeds=0.0):
    """One position a second."""
    states = np.zeros((len(positions), 6))
    states[:, 0], states[:, 1:3], states[:, 4] = np.arange(len(positions)), positions, speeds
    plan = None if plan is None else np.array(plan, dtype=float)
    return score(Run("plan", "recorded", "arrived", plan, states, NO_COMMANDS), Limits())


@given(st.integers(0, 10_000))
def test_distances_match_a_search_of_finely_sampled_points(seed):
    random = np.random.default_rng(seed)
    line, points = random.uniform(-2, 2, (6, 2)), random.uniform(-3, 3, (20, 2))
    line[2] = line[1]
    fine = np.linspace(line[:-1], line[1:], 3000).reshape(-1, 2)
    expected = np.linalg.norm(points[:, None] - fine, axis=2).min(axis=1)
    assert distances_to_line(points, line) == pytest.approx(expected, abs=2e-3)


def test_a_plan_of_no_length_is_a_point():
    assert distances_to_line(np.array([[3.0, 4.0]]), np.zeros((2, 2))) == pytest.approx([5.0])


def test_errors_are_taken_until_arrival_and_the_goal_error_at_the_end():
    result = score_of([(0, 0), (2, 0)], [(0, 0), (1, 0.3), (2, 0), (2, 0.04)])
    assert result.time_s == 2.0
    assert result.cross_track_max_m == pytest.approx(0.3)
    assert result.cross_track_rms_m == pytest.approx(0.3 / 3**0.5)
    assert result.goal_error_m == pytest.approx(0.04)


def test_passing_through_the_goal_at_speed_is_no_arrival():
    assert not score_of([(0, 0), (2, 0)], [(0, 0), (2, 0), (3, 0)], speeds=0.5).reached


def test_a_loop_is_not_timed_at_its_start():
    loop = [(0, 0), (1, 0), (1, 1), (0, 0)]
    assert score_of(loop, loop).time_s == 3.0


def test_a_run_without_a_plan_or_commands_has_the_other_figures():
    result = score_of(None, [(0, 0), (3, 4)])
    assert (result.distance_m, result.time_s, result.limit_breaches) == (5.0, 1.0, 0)
    assert result.cross_track_rms_m is result.steering_change_rad_s2 is None


def test_repeating_commands_changes_neither_steering_nor_breaches():
    decided = np.array([(0.1 * i, 0.1 * i, 0.1 * (i % 2)) for i in range(5)])
    repeated = np.repeat(decided, 2, axis=0)[:-1]
    repeated[1::2, 0] += 0.05
    assert steering_change(decided) == steering_change(repeated) == pytest.approx(1.0)
    assert not np.any(list(breaches(repeated, Limits()).values()))


@pytest.mark.parametrize(
    ("before", "after", "limit"),
    [
        ((0.55, 0), (0.56, 0), "max_linear_velocity"),
        ((0, -1.0), (0, -1.01), "max_angular_velocity"),
        ((0.3, 0), (0.19, 0), "max_linear_acceleration"),
        ((0, 0), (0, 0.11), "max_angular_acceleration"),
    ],
)
def test_each_limit_is_watched(before, after, limit):
    found = breaches(np.array([(0.0, *before), (0.1, *after)]), Limits())
    assert {name: list(past) for name, past in found.items() if past.any()} == {
        limit: [False, True]
    }
