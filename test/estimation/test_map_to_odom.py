"""The motion estimator and the filter behind it, against the simulator's true pose."""

import itertools
import math

import numpy as np
import pytest

from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.map_to_odom import MapToOdom
from kernel_sarsa_nav.estimation.motion_estimator import MotionEstimator
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.localiser import Localiser


def weave(ticks, error=0.0, spoil=lambda tick, sample: sample, seed=0, **response):
    """Each tick's true state, the localiser's, the estimate in odom, and the smoothed pose."""
    base, localiser = BuiltinBase(BaseResponse(**response), seed), Localiser(seed, error)
    estimator, blend = MotionEstimator(LearnedBase(Robot()), Robot().guard), MapToOdom()
    for tick in range(ticks):
        seen = spoil(tick, localiser.estimate(base.true_state(), base.odometry()))
        estimator.update(seen)
        yield base.true_state(), seen, estimator.odometry, blend.update(seen.pose, estimator.motion)
        command = min(0.1 * tick, 0.5), 0.7 * math.sin(tick / 10)
        estimator.note_command(*command)
        base.command(*command)
        base.advance(TICK)


@pytest.mark.parametrize("response", [{}, {"delay": 0.3}, {"angular_gain": 0.7}])
def test_an_exact_pose_passes_unchanged(response):
    assert all(smoothed == seen.pose for _, seen, _, smoothed in weave(300, **response))


def test_a_base_that_pivots_off_its_frame_is_followed_within_a_centimetre():
    ticks = list(weave(200, pivot_offset=0.1))
    assert max(math.dist(truth[1:3], smoothed[:2]) for truth, *_, smoothed in ticks) < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_on_drifting_wheels_a_localisers_error_is_halved_in_variance(seed):
    errors = [
        [math.dist(truth[1:3], pose) ** 2 for pose in (seen[1:3], smoothed[:2])]
        for truth, seen, _, smoothed in weave(1200, error=1.0, seed=seed)
    ]
    raw, filtered = np.mean(errors, axis=0)
    assert filtered < 0.5 * raw


def test_a_localisers_corrections_do_not_move_odom():
    ticks = list(weave(300, error=1.0))
    for (truth, _, odom, _), (later, _, odom_later, _) in itertools.pairwise(ticks):
        step = odom.pose.step_to(odom_later.pose)
        assert step == pytest.approx(truth.pose.step_to(later.pose), abs=0.012)


@pytest.mark.parametrize(("shift", "at_once"), [(0.05, False), (0.3, True)])
def test_a_small_correction_fades_in_and_a_large_one_counts_at_once(shift, at_once):
    ticks = weave(200, spoil=lambda tick, seen: seen._replace(y=seen.y + shift * (tick >= 20)))
    held_back = [seen.y - smoothed.y for _, seen, _, smoothed in ticks]
    assert held_back[20] == 0 if at_once else held_back[20] > shift / 2
    assert abs(held_back[-1]) < 0.005


def test_a_missing_twist_is_taken_from_the_poses():
    ticks = list(weave(100, spoil=lambda _, seen: seen._replace(v=0.0, omega=0.0)))[15:]
    assert max(abs(truth.v - odom.v) for truth, _, odom, _ in ticks) < 0.06
    assert max(abs(truth.omega - odom.omega) for truth, _, odom, _ in ticks) < 0.1


def test_a_pose_that_catches_up_gives_no_speed_where_the_twist_is_missing():
    def spoil(tick, seen):
        return seen._replace(v=0.0, omega=0.0, yaw=seen.yaw + 0.4 * (tick > 30))

    assert max(abs(odom.omega) for _, _, odom, _ in weave(40, spoil=spoil)) < 0.8
