"""What the follower learns of an odd base as it drives, and what it refuses to learn."""

import json
from pathlib import Path

import numpy as np
import pytest

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.routes import curve
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.localiser import Localiser

POLICY, FIRST, UNSEEN = Policy.load(), curve(2), curve(5)[:90]
SAMPLE = Path(__file__).parents[1] / "data" / "learned_base_v1.json"  # of a slow base on SLOPE
SLOPE = {"veer": 0.06, "slide": 0.04}
SKID = {"angular_gain": 0.85, "skid": 1.0}
LINE = np.array([(0.0, 0.0), (30.0, 0.0)])


def rms(navigator, plan=UNSEEN, localiser=None, **response):
    base = BuiltinBase(BaseResponse(**response))
    run = drive(navigator, base, plan, Limits(), localiser=localiser)
    assert run.status == "arrived"
    return score(run, Limits()).cross_track_rms_m


def straight_on(navigator):
    return navigator.guide.follower.base.near(0.55, 0.0)


@pytest.mark.parametrize(
    "fault",
    [
        SLOPE,
        {"wheel_limit": 0.55},
        SKID | {"pivot_offset": -0.15},
    ],
    ids=["slope", "saturation", "skid"],
)
def test_after_one_plan_an_odd_base_tracks_nearly_as_well_as_a_plain_one(fault):
    navigator = Navigator(POLICY)
    rms(navigator, FIRST, **fault)
    assert rms(navigator, **fault) < 0.017


def test_a_base_that_rings_arrives_and_its_swing_is_foreseen():
    navigator, base = Navigator(POLICY), BuiltinBase(BaseResponse(lag=0.0, ringing=4.0))
    for plan in (FIRST, curve(8)):
        assert drive(navigator, base, plan, Limits()).status == "arrived"
    learned = navigator.guide.follower.base
    for command in [(0.0, 0.0)] * 30 + [(0.0, 0.5)] * 9:
        learned.note_command(*command)
        base.command(*command)
        base.advance(TICK)
    predicted = learned.predict(base.true_state().pose)
    base.command(0.0, 0.0)
    base.advance(6.0)
    assert predicted.yaw == pytest.approx(base.true_state().yaw, abs=0.02)


def test_nothing_is_learned_of_a_plain_base_under_a_noisy_localiser():
    navigator = Navigator(POLICY)
    rms(navigator, FIRST, Localiser())
    assert navigator.guide.follower.base.revision > 40
    assert straight_on(navigator) == (1, 1, 0, 0, 0)


def test_a_slope_is_learned_from_a_noisy_localiser():
    navigator = Navigator(POLICY)
    rms(navigator, LINE, Localiser(), **SLOPE)
    assert straight_on(navigator)[2:4] == pytest.approx((0.06, 0.04), abs=0.015)
    assert rms(navigator, localiser=Localiser(1), **SLOPE) < 0.03


def test_it_is_unlearned_within_a_plan_when_the_base_changes():
    navigator = Navigator(POLICY)
    navigator.load_base(SAMPLE)
    rms(navigator)
    assert straight_on(navigator)[2:4] == pytest.approx((0, 0), abs=0.003)


def frozen(base, last, tick):
    return last._replace(time=base.true_state().time)


def frozen_heading(base, last, tick):
    return base.true_state()._replace(yaw=last.yaw)


def held(base, last, tick):
    base.reset(last.pose)
    return base.true_state()


def taken_over(base, last, tick):
    base.reset(last.pose.stepped(0.03, 0.0, 0.04))
    return base.true_state()._replace(v=0.3, omega=0.4)


def jumping(base, last, tick):
    return (state := base.true_state())._replace(y=state.y + 0.2 * (tick // 8 % 2))


def lost(base, last, tick):
    return Odometry(base.true_state().time, *[np.nan] * 5)


@pytest.mark.parametrize("spoil", [frozen, frozen_heading, held, taken_over, jumping, lost])
def test_bad_samples_teach_nothing(spoil):
    navigator, base = Navigator(POLICY), BuiltinBase()
    angles = np.linspace(0, 5, 100)
    navigator.follow(2 * np.column_stack([np.sin(angles), 1 - np.cos(angles)]))
    learned, sample = navigator.guide.follower.base, base.true_state()
    for tick in range(120):
        sample = spoil(base, sample, tick) if tick >= 60 else base.true_state()
        base.command(*navigator.step(*sample)[:2])
        base.advance(TICK)
        if tick == 68:  # what comes out until now was driven before the trouble began
            windows = learned.revision
    assert learned.revision == windows > 4


def test_it_outlasts_a_restart_and_the_guard_is_told_none_of_it(tmp_path):
    slow, before, after = SLOPE | {"delay": 0.3}, Navigator(POLICY), Navigator(POLICY)
    rms(before, FIRST, **slow)
    before.save_base(tmp_path / "base.json")
    after.load_base(tmp_path / "base.json")
    assert straight_on(after) == pytest.approx(straight_on(before), abs=0.005)
    guidance = after.sense(Odometry(-1, 0, 0, 0, 0, 0), None, None)
    assert (guidance.response, guidance.identified) == (BaseResponse(), False)
    assert rms(after, **slow) < 0.7 * rms(Navigator(POLICY), **slow)


def test_a_file_of_format_1_opens():
    navigator = Navigator(POLICY)
    navigator.load_base(SAMPLE)
    assert straight_on(navigator)[2:4] == pytest.approx((0.06, 0.04), abs=0.003)
    assert navigator.guide.follower.base_estimate.delay == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "delete it"),
        ({"response": {"delay": 0.1}}, "delete it"),
        ({"motion": [[1.0]]}, "wrong size"),
        ({"unseen": (-np.eye(6)).tolist()}, "does not add up"),
        ({"top_speeds": [2.0, 1.0]}, "top speeds"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(change, cause, tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    navigator = Navigator(POLICY, Robot())
    with pytest.raises(InputError, match=cause):
        navigator.load_base(tmp_path / "bad.json")
    assert straight_on(navigator) == (1, 1, 0, 0, 0)
