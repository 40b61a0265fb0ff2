import math

import numpy as np
import pytest

from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.tracking.pose_filter import BLEND_TIME, PoseFilter


def true_states(ticks, **response):
    base = BuiltinBase(BaseResponse(**response))
    for tick in range(ticks):
        yield base.odometry()
        base.command(min(0.1 * tick, 0.5), 0.7 * math.sin(tick / 10))
        base.advance(TICK)


@pytest.mark.parametrize("response", [{}, {"pivot_offset": 0.1}, {"delay": 0.3}])
def test_an_exact_pose_passes_unchanged(response):
    pose_filter = PoseFilter()
    assert all(pose_filter.update(state) == state for state in true_states(300, **response))


def test_a_localisers_error_is_more_than_halved_in_variance():
    pose_filter, localiser, raw, filtered = PoseFilter(), Localiser(), [], []
    for state in true_states(2000):
        seen = localiser.estimate(state)
        raw.append(math.dist(seen[1:3], state[1:3]))
        filtered.append(math.dist(pose_filter.update(seen)[1:3], state[1:3]))
    assert np.mean(np.square(filtered)) < 0.3 * np.mean(np.square(raw))


@pytest.mark.parametrize(("shift", "left"), [(0.05, math.exp(-1)), (0.3, 0.0)])
def test_a_small_correction_fades_in_and_a_large_one_counts_at_once(shift, left):
    pose_filter = PoseFilter()
    for tick, state in enumerate(true_states(20 + round(BLEND_TIME / TICK), noise=0)):
        seen = state._replace(y=state.y + shift * (tick >= 20))
        held_back = seen.y - pose_filter.update(seen).y
    assert held_back == pytest.approx(left * shift, abs=1e-3)
