import math

import numpy as np
import pytest

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.routes import mixed_routes
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.scene import start_pose

LIMITS = Limits()


def steady_command(plan):
    """What it asks of a robot held at the origin, once the ramp has run out."""
    pursuit = PurePursuit(LIMITS)
    pursuit.follow(plan)
    return [pursuit.step(0.1 * tick, 0, 0, 0, 0, 0) for tick in range(15)][-1][:2]


def left_arc(radius):
    angles = np.linspace(0, 2, 200)
    return radius * np.column_stack([np.sin(angles), 1 - np.cos(angles)])


def run_on(plan, response=None):
    base = BuiltinBase(response or BaseResponse(), 0)
    return drive(PurePursuit(LIMITS), base, np.array(plan, dtype=float), LIMITS)


@pytest.mark.parametrize(("radius", "speed"), [(2.0, 0.55), (0.6, 0.55 * 0.6 / 0.9)])
def test_it_steers_along_an_arc_and_slows_on_a_tight_one(radius, speed):
    assert steady_command(left_arc(radius)) == pytest.approx((speed, speed / radius), rel=1e-3)


def test_it_turns_on_the_spot_beyond_45_degrees():
    assert steady_command([(0, 0), (2, -2.1)]) == (0.0, -1.0)
    assert steady_command([(0, 0), (2, -1.9)])[0] >= 0.25


def test_it_slows_over_the_last_stretch():
    assert steady_command([(0, 0), (0.3, 0)]) == pytest.approx((0.275, 0.0))


def test_it_drives_a_whole_loop_and_turns_to_the_final_yaw():
    run = run_on([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 1.0)])
    assert run.status == "arrived"
    assert score(run, LIMITS).distance_m > 7
    assert abs(math.remainder(run.states[-1, 3] - 1.0, math.tau)) < 0.1


def test_the_baseline_is_as_good_as_published():
    scores = [score(run_on(plan), LIMITS) for plan in mixed_routes(6).values()]
    assert all(s.reached and s.limit_breaches == 0 for s in scores)
    assert np.mean([s.cross_track_rms_m for s in scores]) < 0.018


def test_a_run_that_gets_nowhere_is_bounded():
    run = run_on([(0, 0), (0.4, 0)], BaseResponse(deadband=0.5))
    assert run.status == "timeout"
    assert not score(run, LIMITS).reached


def test_the_start_faces_past_repeated_points():
    assert start_pose(np.array([(1, 1), (1, 1), (1, 3.0)])) == (1, 1, math.pi / 2)
