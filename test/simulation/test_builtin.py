import math

import numpy as np
import pytest

from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.builtin import BuiltinBase


def after(seconds, command, base):
    for _ in range(round(seconds / 0.1)):
        base.command(*command)
        base.advance(0.1)
    return base.true_state()


def quiet(**response):
    return BuiltinBase(BaseResponse(noise=0, **response))


@pytest.mark.parametrize("seconds", [0.2, 0.3, 1.0])
def test_a_step_follows_the_closed_form_of_delay_and_lag(seconds):
    state = after(seconds, (0.5, 0), quiet(delay=0.2, lag=0.3, linear_gain=0.8))
    risen = 1 - math.exp(-(seconds - 0.2) / 0.3)
    assert (state.v, state.x) == pytest.approx((0.4 * risen, 0.4 * (seconds - 0.2 - 0.3 * risen)))


def test_steady_speeds_drive_a_circle():
    state = after(2, (0.5, 1), quiet(delay=0, lag=0))
    circle = (0.5 * math.sin(2), 0.5 * (1 - math.cos(2)), 2)
    assert tuple(state.pose) == pytest.approx(circle, abs=1e-5)


def test_it_stops_two_tenths_of_a_second_after_the_last_command():
    base = quiet(delay=0, lag=0)
    base.command(0.5, 0)
    base.advance(1)
    assert (base.true_state().x, base.true_state().v) == pytest.approx((0.1, 0))


def test_noise_has_the_stated_size():
    base = BuiltinBase(BaseResponse(delay=0, lag=0, noise=0.05))
    assert np.std([after(0.1, (1, 0), base).v for _ in range(2000)]) == pytest.approx(0.05, rel=0.1)


def test_episodes_vary_round_the_configured_response_without_drifting():
    base, delays = BuiltinBase(), []
    for _ in range(500):
        base.vary()
        delays.append(base.response.delay)
    assert 0.03 < min(delays) < 0.06 < 0.14 < max(delays) < 0.19


def test_the_wheels_show_neither_a_veer_nor_a_slide():
    base = quiet(delay=0, lag=0, veer=0.1, slide=0.05, scale_drift=0, heading_drift=0)
    for _ in range(40):
        true, wheels = after(0.1, (0.5, 0), base), base.odometry()
    end = (1 + 0.05j) * (np.exp(0.2j) - 1) / 0.1j  # the integral of the velocity, over 2 m
    assert true[1:4] == pytest.approx((end.real, end.imag, 0.2), abs=1e-3)
    assert (*wheels[1:4], wheels.omega) == pytest.approx((2, 0, 0, 0), abs=2e-3)


@pytest.mark.parametrize(
    ("fault", "speeds"), [({"wheel_limit": 0.5}, (0.4, 0.4)), ({"skid": 2.0}, (0.5, 0.4))]
)
def test_a_fast_turn_is_cut_short(fault, speeds):
    assert after(3, (0.5, 0.8), quiet(**fault))[4:] == pytest.approx(speeds)


def test_ringing_overshoots_as_a_second_order_system_does():
    base = quiet(delay=0, lag=0, ringing=4.0, damping=0.3)
    peak = max(after(0.1, (0.5, 0), base).v for _ in range(20))
    assert peak / 0.5 - 1 == pytest.approx(math.exp(-math.pi * 0.3 / math.sqrt(0.91)), abs=0.01)


def test_casters_cost_some_of_a_turn_as_they_swing_round():
    lost = after(2, (0, 1), quiet()).yaw - after(2, (0, 1), quiet(caster_drag=0.03)).yaw
    assert lost == pytest.approx(0.03 * math.pi / 2, abs=1e-3)
