import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.estimation.base_model import BaseModel, speed_weights
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.response_fit import DELAYS, GAINS, LAGS
from kernel_sarsa_nav.simulation.builtin import BuiltinBase


def weaving(ticks):
    command = 0.0, 0.0
    for tick in range(ticks):
        wanted = 0.35 + 0.2 * math.sin(tick / 9), 0.8 * math.sin(tick / 6)
        yield (command := Limits().ramp(command, *wanted))


def driven(model, base, ticks=150, spoil=lambda sample: sample):
    for command in weaving(ticks):
        model.observe(spoil(base.true_state()))
        model.note_command(*command)
        base.command(*command)
        base.advance(TICK)
    return model.response


@pytest.mark.parametrize(("delay", "lag", "gain"), [(0.3, 0.0, 1), (0.14, 0.2, 0.8), (0.0, 0.3, 1)])
def test_the_predicted_heading_is_where_the_base_comes_to_rest(delay, lag, gain):
    response = BaseResponse(delay, lag, gain, gain, noise=0)
    model, base = LearnedBase(Robot(base=response), adaptive=False), BuiltinBase(response)
    driven(model, base, 30)
    model.observe(now := base.true_state())
    predicted = model.predict(now.pose)
    base.command(0, 0)
    base.advance(5)
    rest = base.true_state()
    assert predicted.yaw == pytest.approx(rest.yaw, abs=2e-3)
    assert math.dist(predicted[:2], rest[1:3]) < 0.15 * math.dist(now[1:3], rest[1:3])


@settings(max_examples=15)
@given(st.integers(0, 20), st.floats(0.05, 0.4), st.floats(0.7, 1.3), st.floats(0.7, 1.3))
def test_a_base_that_the_file_does_not_describe_is_found(steps, lag, linear, angular):
    true = BaseResponse(0.02 * steps, lag, linear, angular)
    found = driven(LearnedBase(Robot()), BuiltinBase(true))
    assert found.slowness == pytest.approx(true.slowness, abs=0.04)
    assert found.delay == pytest.approx(true.delay, abs=0.08)
    assert (found.linear_gain, found.angular_gain) == pytest.approx((linear, angular), abs=0.06)


def test_a_base_that_is_as_its_file_says_stays_so():
    assert driven(LearnedBase(Robot()), BuiltinBase()) == BaseResponse()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda sample: sample._replace(v=0.0, omega=0.0),
        lambda sample: sample._replace(v=0.3, omega=0.2),
        lambda sample: sample._replace(v=sample.v + 3),
        lambda sample: sample._replace(time=1.0),
        lambda sample: sample._replace(time=3 * sample.time),
    ],
    ids=["held", "frozen", "wild", "stale", "gaps"],
)
def test_bad_samples_change_nothing(spoil):
    found = driven(LearnedBase(Robot()), BuiltinBase(BaseResponse(delay=0.4)), spoil=spoil)
    assert found == BaseResponse()


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_nonsense_cannot_take_the_estimate_out_of_bounds(seed):
    random = Random(seed)
    found = driven(
        LearnedBase(Robot()),
        BuiltinBase(),
        spoil=lambda sample: sample._replace(v=random.uniform(0, 1), omega=random.uniform(-1, 1)),
    )
    assert found.delay <= DELAYS[-1] + 1e-9
    assert found.lag <= LAGS[-1]
    assert all(GAINS[0] <= gain <= GAINS[1] for gain in (found.linear_gain, found.angular_gain))


def test_a_command_that_is_ignored_widens_the_deadband_until_it_is_forgotten():
    model, base = LearnedBase(Robot()), BuiltinBase(replace(BaseResponse(), deadband=0.12))
    for _ in range(30):
        model.observe(base.odometry())
        speed = max(0.05, model.deadbands[0].least)
        model.note_command(speed, 0.0)
        base.command(speed, 0.0)
        base.advance(TICK)
    assert 0.12 <= model.deadbands[0].least < 0.16
    model.forget_deadbands()
    assert not model.stalled


responses = st.builds(
    BaseResponse,
    delay=st.floats(0, 0.5),
    lag=st.floats(0.03, 0.5),
    linear_gain=st.floats(0.7, 1.3),
    angular_gain=st.floats(0.7, 1.3),
    pivot_offset=st.floats(-0.2, 0.2),
)


@settings(max_examples=10)
@given(responses)
def test_the_model_agrees_with_its_differential_equation(response):
    commands, model, pose = np.array(list(weaving(20))), BaseModel(response), Pose()
    gains = np.array([response.linear_gain, response.angular_gain])

    def slopes(time, state):
        *_, yaw, v, omega = state
        acting = commands[min(int((time - response.delay) / TICK), 19)] * (time > response.delay)
        velocity = (v + 1j * response.pivot_offset * omega) * np.exp(1j * yaw)
        return velocity.real, velocity.imag, omega, *(gains * acting - (v, omega)) / response.lag

    for command in commands.tolist():
        model.command(*command)
        pose = model.moved(pose, *model.advance(TICK))
    solved = solve_ivp(slopes, (0, 2), np.zeros(5), max_step=0.002).y[:, -1]
    assert (*pose, *model.speeds) == pytest.approx(solved, abs=2e-3)
    weights = speed_weights(np.array([response.delay]), np.array([response.lag]), TICK, 21)
    past = np.vstack([commands[::-1], (0, 0)])
    assert gains * (weights[0] @ past) == pytest.approx(model.speeds, abs=1e-6)


@settings(max_examples=20)
@given(responses)
def test_coasting_is_what_the_model_does_when_told_to_stop(response):
    model = BaseModel(response)
    for command in weaving(12):
        model.command(*command)
        model.advance(TICK)
    coasting = model.coasting(model.speeds)
    model.command(0.0, 0.0)
    assert model.advance(30.0) == pytest.approx(coasting, abs=1e-6)


def test_a_command_times_out():
    model = BaseModel(BaseResponse())
    model.command(0.5, -1.0)
    assert model.advance(10.0) == pytest.approx((0.1, -0.2))
