"""The geometry under the laser's rules, each by an independent route."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.control.guard.stopping import arc, stopping_path
from kernel_sarsa_nav.core.footprint import Footprint, scan_points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import PR2_FOOTPRINT
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.simulation.contacts import Body

place = st.floats(-1, 1)


def test_ranges_mean_what_rep_117_says():
    scan = Scan(0, np.array([np.inf, np.nan, -np.inf, 2.0, 11.0]), -math.pi, math.pi / 2, 0.1, 10)
    assert scan_points(scan, Pose(1, 0, 0)) == pytest.approx(np.array([(1.1, 0), (1, 2)]))
    assert scan_points(scan, Pose(1, 0, 0), upside_down=True)[1] == pytest.approx((1, -2))


@given(st.floats(-0.55, 0.55), st.floats(-1, 1))
def test_the_stopping_path_ends_where_the_kinematics_say(v, omega):
    origins, _ = stopping_path(v, 0, Limits(), reaction=0.4, radius=0.46)
    assert origins[-1] == pytest.approx(0.4 * v + v * abs(v) / 2, abs=3e-3)
    _, yaws = stopping_path(v, omega, Limits(), reaction=0.4, radius=0.46)
    assert yaws[-1] == pytest.approx(0.4 * omega + omega * abs(omega) / 2, abs=5e-3)


@given(st.floats(0.01, 0.55), st.floats(0, 0.5), st.sampled_from([-1, 1]))
def test_speed_that_is_still_being_gained_lengthens_the_stopping_path(v, rise, sign):
    origins, _ = stopping_path(sign * v, 0, Limits(), reaction=0.4, radius=0.46, rise=rise)
    way = 0.4 * (v + rise / 2) + (v + rise) ** 2 / 2
    assert origins[-1] == pytest.approx(sign * way, abs=4e-3)


@given(place, place)
def test_an_arc_is_the_sum_of_its_steps(v, omega):
    steps = v * np.exp(1j * omega * (np.arange(1000) + 0.5) / 500) / 500
    assert arc(v, omega, np.array([2.0]))[0][0] == pytest.approx(steps.sum(), abs=1e-5)


@given(place, place, place, place, st.floats(-4, 4))
def test_a_clearance_is_the_distance_or_up_to_8_percent_less(px, py, x, y, yaw):
    disc, faces = np.array([(px, py, 0.0)]), np.empty((2, 0))
    distance = Body(PR2_FOOTPRINT).gaps(np.array([(x, y, yaw)]), faces, disc).item()
    point, origin = np.array([complex(px, py)]), np.array([complex(x, y)])
    clearance = Footprint(PR2_FOOTPRINT).clearances(point, origin, np.array([yaw])).item()
    assert min(distance, 0.92 * distance) - 1e-9 <= clearance <= distance + 1e-9


@given(place, st.floats(-4, 4))
def test_the_box_round_a_path_holds_all_that_the_path_comes_near(v, omega):
    footprint, axis = Footprint(PR2_FOOTPRINT), np.linspace(-1.6, 1.6, 41)
    points = (axis[:, None] + 1j * axis).ravel()
    near = footprint.clearances(points, *arc(v, omega, np.linspace(0, 1, 20))).min(axis=0) < 0.04
    assert len(footprint.near_path(points[near], v, omega, 0.045)) == near.sum()
