import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.tracking.plan import MAX_POSES, Plan

coordinates = st.floats(-5, 5)
polylines = st.lists(st.tuples(coordinates, coordinates), min_size=2, max_size=6)


def densely(plan):
    return np.array([plan.point_at(s) for s in np.linspace(0, plan.length, 4001)])


@given(polylines, coordinates, coordinates)
def test_the_nearest_point_is_the_one_that_a_dense_search_finds(points, x, y):
    plan = Plan(points)
    s, distance = plan.nearest(x, y, 0.0, plan.length)
    searched = np.hypot(*(densely(plan) - (x, y)).T).min()
    assert distance == pytest.approx(searched, abs=plan.length / 4000 + 1e-9)
    assert distance == pytest.approx(math.dist(plan.point_at(s), (x, y)), abs=1e-9)
    assert distance == pytest.approx(plan.project(x, y)[1].min(), abs=1e-9)


@given(polylines, st.integers(1, 4))
def test_repeating_points_changes_nothing(points, times):
    assert np.array_equal(Plan(np.repeat(points, times, axis=0)).points, Plan(points).points)


def test_a_line_leaves_a_circle_where_pythagoras_says():
    assert Plan([(0, 0), (9, 0)]).leaves_circle(1, 0.3, 0.5, 1, 9) == pytest.approx(1.4)


def test_a_reversal_is_a_stop_and_a_right_angle_is_not():
    plan = Plan([(0, 0), (2, 0), (2, 3), (2.1, 1)])
    assert (plan.next_stop(0), plan.next_stop(5)) == (5, plan.length)


def test_only_the_last_yaw_counts():
    assert Plan([(0, 0, 1), (1, 0, 2)]).final_yaw == 2
    assert Plan([(0, 0), (1, 0)]).final_yaw is None


@pytest.mark.parametrize(
    ("poses", "cause"),
    [
        ([], "shape"),
        ([1, 2], "shape"),
        ([(1, 2, 3, 4)], "shape"),
        ([(0, 0), (1,)], "not a table"),
        ("route.csv", "not a table"),
        ([(0, 0), (math.inf, 0)], "pose 1"),
        (np.zeros((MAX_POSES + 1, 2)), "limit"),
    ],
)
def test_a_bad_plan_is_a_value_error_that_names_the_cause(poses, cause):
    with pytest.raises(ValueError, match=cause):
        Plan(poses)
