import math
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.tracking.base_estimator import DELAYS, GAINS, LAGS
from kernel_sarsa_nav.tracking.base_model import BaseModel


def weaving(ticks):
    command = 0.0, 0.0
    for tick in range(ticks):
        wanted = 0.35 + 0.2 * math.sin(tick / 9), 0.8 * math.sin(tick / 6)
        yield (command := Limits().ramp(command, *wanted))


def driven(model, base, ticks=150, spoil=lambda sample: sample):
    for command in weaving(ticks):
        model.predict(spoil(base.odometry()))
        model.note_command(*command)
        base.command(*command)
        base.advance(TICK)
    return model.response


@pytest.mark.parametrize(("delay", "lag", "gain"), [(0.3, 0.0, 1), (0.14, 0.2, 0.8), (0.0, 0.3, 1)])
def test_the_predicted_heading_is_where_the_base_comes_to_rest(delay, lag, gain):
    response = BaseResponse(delay, lag, gain, gain, noise=0)
    model, base = BaseModel(Robot(base=response), adaptive=False), BuiltinBase(response)
    driven(model, base, 30)
    now, predicted = base.odometry(), model.predict(base.odometry())
    base.command(0, 0)
    base.advance(5)
    rest = base.odometry()
    assert predicted.yaw == pytest.approx(rest.yaw, abs=2e-3)
    assert math.dist(predicted[:2], rest[1:3]) < 0.15 * math.dist(now[1:3], rest[1:3])


@settings(max_examples=15)
@given(st.integers(0, 20), st.floats(0.05, 0.4), st.floats(0.7, 1.3), st.floats(0.7, 1.3))
def test_a_base_that_the_file_does_not_describe_is_found(steps, lag, linear, angular):
    true = BaseResponse(0.02 * steps, lag, linear, angular)
    found = driven(BaseModel(Robot()), BuiltinBase(true))
    assert found.slowness == pytest.approx(true.slowness, abs=0.04)
    assert found.delay == pytest.approx(true.delay, abs=0.08)
    assert (found.linear_gain, found.angular_gain) == pytest.approx((linear, angular), abs=0.05)


def test_a_base_that_is_as_its_file_says_stays_so():
    assert driven(BaseModel(Robot()), BuiltinBase()) == BaseResponse()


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
    found = driven(BaseModel(Robot()), BuiltinBase(BaseResponse(delay=0.4)), spoil=spoil)
    assert found == BaseResponse()


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_nonsense_cannot_take_the_estimate_out_of_bounds(seed):
    random = Random(seed)
    found = driven(
        BaseModel(Robot()),
        BuiltinBase(),
        spoil=lambda sample: sample._replace(v=random.uniform(0, 1), omega=random.uniform(-1, 1)),
    )
    assert found.delay <= DELAYS[-1] + 1e-9
    assert found.lag <= LAGS[-1]
    assert all(GAINS[0] <= gain <= GAINS[1] for gain in (found.linear_gain, found.angular_gain))


def test_a_command_that_is_ignored_widens_the_deadband_until_it_is_forgotten():
    model, base = BaseModel(Robot()), BuiltinBase(replace(BaseResponse(), deadband=0.12))
    for _ in range(30):
        model.predict(base.odometry())
        speed = max(0.05, model.deadbands[0])
        model.note_command(speed, 0.0)
        base.command(speed, 0.0)
        base.advance(TICK)
    assert 0.12 <= model.deadbands[0] < 0.16
    model.forget_deadbands()
    assert model.deadbands == (0, 0)
