import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.evaluation.routes import curve
from kernel_sarsa_nav.tracking import smoothing, speed_profile
from kernel_sarsa_nav.tracking.moving_goal import PIVOT_SPEED, arc_of, goal_for
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.reference import Reference


def reference_of(route, s=0.0, tolerance=0.0, limits=None):
    plan = Plan(route)
    return Reference(plan, s, plan.next_stop(s), limits or Limits(), tolerance)


def test_the_banded_solve_is_the_dense_least_squares_solution():
    random = np.random.default_rng(0)
    points = np.cumsum(random.normal(size=30) + 1j * random.normal(size=30))
    penalties, weights = random.uniform(1, 100, 27), np.r_[1e6, np.ones(28), 1e6]
    rows = np.vstack([np.diag(weights**0.5), penalties[:, None] ** 0.5 * np.diff(np.eye(30), 3, 0)])
    expected = np.linalg.lstsq(rows, np.r_[weights**0.5 * points, np.zeros(27)], rcond=None)[0]
    assert smoothing._least_squares(points, penalties) == pytest.approx(expected, abs=1e-6)


@settings(max_examples=25)
@given(st.floats(0.3, 2.0), st.floats(0.01, 0.08), st.sampled_from([0, 5e6]))
def test_a_corner_is_cut_by_no_more_than_the_tolerance(angle, tolerance, origin):
    along = np.linspace(0, 3, 76)
    points = np.r_[along - 3, along[1:] * np.exp(1j * angle)]
    smooth = smoothing.smooth(points + origin, 0.04, np.full(151, tolerance)) - origin
    xy = [np.column_stack([z.real, z.imag]) for z in (smooth, points)]
    assert 0 < distances_to_line(*xy).max() <= tolerance + 1e-6
    assert np.abs(smooth - points)[[0, -1]].max() < 1e-4


def test_a_circle_is_driven_as_fast_as_the_turning_limit_allows():
    squares = speed_profile.speed_profile(
        np.full(99, 0.04), np.full(100, 4), np.ones(100), Limits()
    )
    assert np.sqrt(squares) == pytest.approx(speed_profile.TURNING / 4)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([Limits(), Limits(1.5, 1.0, 0.8, 1.0)]))
def test_driving_the_profile_in_time_keeps_within_the_limits(seed, limits):
    reference, arc, headings, speeds = reference_of(curve(seed), limits=limits), 0.0, [], []
    while arc < min(reference.length - 0.05, 6.0):
        headings.append(reference.heading(arc))
        speeds.append(reference.speed(arc))
        arc += 0.002 * speeds[-1]
    turns = np.diff(headings[::150]) / 0.3
    assert max(speeds) <= limits.max_linear_velocity + 1e-9
    assert np.abs(turns).max() <= limits.max_angular_velocity
    # The points are 4 cm apart, so the way out of a sharp bend may ask for more for a moment.
    shares = np.sort(np.abs(np.diff(turns))) / 0.3 / limits.max_angular_acceleration
    assert shares[-3] <= 1
    assert shares[-1] < 1.5
    assert np.diff(speeds[::50]).min() / 0.1 >= -limits.max_linear_acceleration


def test_it_slows_before_a_speed_limit_and_stops_at_the_end():
    x = np.linspace(0, 6, 61)
    route = Route(
        np.column_stack([x, 0 * x]), speed_limits=np.where(abs(x - 3) < 0.55, 0.2, np.inf)
    )
    reference = reference_of(route)
    speeds = [reference.speed(arc) for arc in (1.0, 2.5, 3.5, 4.5, 6.0)]
    assert speeds == pytest.approx([0.55, 0.2, 0.2, 0.55, 0.0], abs=1e-3)


def test_the_foot_is_the_nearest_point_of_a_circle():
    angles = np.linspace(0, 3, 300)
    reference = reference_of(2 * np.column_stack([np.cos(angles), np.sin(angles)]))
    foot = reference.foot(1.9 * math.cos(1.5), 1.9 * math.sin(1.5), s=2.7)
    assert foot[:3] == pytest.approx((3.0, 0.1, 1.5 + math.pi / 2), abs=0.01)


def test_its_size_does_not_grow_with_the_plan():
    lengths = [reference_of([(0, 0), (end, 0)], s=20.0).length for end in (100, 1e6)]
    assert lengths[0] == pytest.approx(lengths[1])


@given(st.floats(0, 2), st.floats(-4, 4))
def test_a_moving_goal_tells_the_speeds_that_it_was_placed_for(speed, turn):
    x, y = goal_for(speed, turn)
    told, curvature = arc_of(math.hypot(x, y), math.atan2(y, x))
    assert (told, curvature * (told + PIVOT_SPEED)) == pytest.approx((speed, turn), abs=1e-9)
