"""The geometry under the laser's rules, each by an independent route."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from kernel_sarsa_nav.control.guard.clearance import Obstacles
from kernel_sarsa_nav.control.guard.stopping import (
    BRAKING_SHARE,
    CRAWL,
    StoppingRule,
    stopping_path,
)
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.guard_settings import PR2_FOOTPRINT
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.estimation.base_model import BaseModel
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.contacts import Body

place = st.floats(-1, 1)
QUICK = Limits(max_linear_acceleration=5.0)  # its ramp reaches any speed at once


@given(st.floats(-0.55, 0.55), st.floats(-1, 1), st.floats(0, 0.5), st.floats(0, 0.4))
def test_the_stopping_path_ends_where_the_simulator_comes_to_rest(v, omega, delay, lag):
    response = BaseResponse(round(delay, 2), lag, noise=0, pivot_offset=0.1)
    base, model = BuiltinBase(response), BaseModel(response)
    for _ in range(4):
        for each in (base, model):
            each.command(v, omega)
            each.advance(TICK)
    start, path = base.true_state().pose, stopping_path(model, (v, omega), TICK, Limits(), 0.46)
    for tick in range(60):
        braked = BRAKING_SHARE * TICK * tick
        base.command(*(math.copysign(max(abs(each) - braked, 0), each) for each in (v, omega)))
        base.advance(TICK)
    x, y, yaw = start.inverse().compose(base.true_state().pose)
    assert (path.origins[-1], path.turn) == pytest.approx((complex(x, y), yaw), abs=3e-3)


@given(st.floats(0.1, 0.5), st.floats(0, 0.3))
def test_the_share_is_the_largest_from_which_the_base_stops_in_time(v, room):
    def distance(share):
        return stopping_path(BaseModel(BaseResponse()), (share * v, 0), 0.4, QUICK, 0.46).distance

    rule = StoppingRule(BaseModel(BaseResponse()), (0.0, 0.0), 0.4, QUICK, 0.46)
    share = rule.largest_share((v, 0.0), lambda path: path.distance <= room)
    fitting = [each for each in np.linspace(CRAWL / v, 1, 100) if distance(each) <= room]
    if fitting:
        assert fitting[-1] - 1 / 16 <= share <= fitting[-1] + 0.01
    else:
        assert share is None


@given(place, place, place, place, st.floats(-4, 4))
def test_a_clearance_is_the_distance_or_up_to_8_percent_less(px, py, x, y, yaw):
    disc, faces = np.array([(px, py, 0.0)]), np.empty((2, 0))
    distance = Body(PR2_FOOTPRINT).gaps(np.array([(x, y, yaw)]), faces, disc).item()
    point, origin = np.array([complex(px, py)]), np.array([complex(x, y)])
    clearance = Footprint(PR2_FOOTPRINT).clearances(point, origin, np.array([yaw])).item()
    assert min(distance, 0.92 * distance) - 1e-9 <= clearance <= distance + 1e-9


@given(st.floats(0, 0.55), st.floats(-1, 1), place, place, st.floats(0, 0.1))
def test_a_path_is_clear_of_a_mark_only_if_the_true_outline_misses_it(v, omega, x, y, radius):
    footprint, faces = Footprint(PR2_FOOTPRINT), np.empty((2, 0))
    path = stopping_path(BaseModel(BaseResponse()), (v, omega), 0.6, Limits(), 0.46, gap=0.15)
    poses = np.column_stack([path.origins.real, path.origins.imag, path.yaws])
    gaps = Body(PR2_FOOTPRINT).gaps(
        np.vstack([np.zeros(3), poses]), faces, np.array([(x, y, radius)])
    )
    clear = Obstacles(footprint, np.array([(x, y, radius, 0.0)]), 0.04, 0.0).are_clear_of(path)
    assume(gaps[0] > 0.06)
    assert not clear if gaps.min() < 0.02 else clear or gaps.min() < 0.06
