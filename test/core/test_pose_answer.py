"""Only motion answers a command: noise and a localiser's corrections do not."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.pose_answer import PoseAnswer
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.simulation.localiser import Localiser


def drive(speed, ticks, reported):
    """The position's account after each tick at `speed`, of a pose at x = reported(tick)."""
    answer = PoseAnswer(GuardSettings())
    for tick in range(ticks):
        x = reported(tick)
        sample = None if x is None else Odometry(tick * TICK, x, 0.0, 0.0, 0.0, 0.0)
        answer.update(sample, (speed, 0.0))
        yield answer.position


@settings(max_examples=40)
@given(st.integers(0, 999), st.floats(0.1, 0.55), st.integers(15, 30), st.sampled_from([0, 0.005]))
def test_the_unanswered_way_covers_all_that_was_driven_on_a_frozen_pose(seed, speed, last, noise):
    random, localiser = Random(seed), Localiser(seed)

    def reported(tick):
        state = Odometry(tick * TICK, speed * TICK * min(tick, last), 0.0, 0.0, 0.0, 0.0)
        return random.gauss(localiser.estimate(state).x, noise * (tick > last))

    *_, position = drive(speed, last + 31, reported)
    assert position.unanswered >= 30 * speed * TICK - 0.02


@settings(max_examples=40)
@given(st.integers(0, 999), st.floats(0.06, 0.55), st.sampled_from([0, 0.005, 0.02]))
def test_a_live_pose_keeps_answering_through_its_noise(seed, speed, noise):
    random = Random(seed)
    accounts = drive(speed, 150, lambda tick: random.gauss(speed * TICK * tick, noise))
    assert max(position.unanswered - position.due for position in accounts) < 0.33


def test_a_pose_that_is_seldom_renewed_answers_and_is_not_taken_to_have_halted():
    for position in drive(0.5, 60, lambda tick: 0.05 * (tick - tick % 5)):
        assert position.unanswered - position.due < 0.33
        assert not position.motion.halted


@pytest.mark.parametrize(("correction", "found_at"), [(0.0, 23), (0.04, 24)])
def test_a_brisk_motion_that_ends_at_once_is_found_within_four_ticks(correction, found_at):
    accounts = drive(0.5, 30, lambda tick: 0.05 * min(tick, 20) - correction * (tick > 21))
    assert [position.motion.halted for position in accounts].index(True) == found_at


def test_an_answer_after_a_gap_says_how_much_was_driven_unwatched():
    *_, position = drive(0.3, 31, lambda tick: None if 20 < tick < 30 else 0.03 * tick)
    assert position.answered
    assert position.unwatched >= 0.3
