import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.core.ticks import Ticker


def ticks_of(stamps):
    return list(filter(Ticker().is_tick, stamps))


@given(st.floats(10, 100), st.sampled_from([0.0, 1.8e9]), st.floats(0, 0.1))
def test_any_rate_and_clock_gives_ten_ticks_a_second(rate, offset, jitter):
    count = round(30 * rate)
    stamps = offset + (np.arange(count) + np.random.default_rng(0).uniform(0, jitter, count)) / rate
    gaps = np.diff(ticks_of(stamps))
    assert gaps.mean() == pytest.approx(0.1, rel=0.11 if rate < 13 else 0.01)
    assert gaps.max() < 0.2


def test_repeated_stamp_is_no_tick_and_a_jump_back_is_one():
    assert ticks_of([100.0, 100.1, 100.1, 100.1, 0.0, 0.01, 0.1]) == [100.0, 100.1, 0.0, 0.1]
