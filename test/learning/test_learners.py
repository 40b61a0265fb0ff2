"""What every learner promises."""

import numpy as np
import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.learner import DivergenceError, TraceSettings
from kernel_sarsa_nav.learning.linear_sarsa import LinearSarsa, LinearSettings
from kernel_sarsa_nav.learning.sparse_svr import SvrSarsa, SvrSarsaSettings
from kernel_sarsa_nav.learning.store_everything import StoreEverything

LEARNERS = {
    "kernel": lambda: KernelSarsa([0.2], 1, SarsaSettings(0.9, tolerance=0.01)),
    "deferred": lambda: KernelSarsa([0.2], 1, SarsaSettings(0.9, projection_interval=4)),
    "store everything": lambda: StoreEverything([0.2], 1, TraceSettings(0.9)),
    "tiles": lambda: LinearSarsa(1, 1, LinearSettings(0.9, learning_rate=0.02)),
    "rbf": lambda: LinearSarsa(1, 1, LinearSettings(0.9, basis="rbf")),
    "svr": lambda: SvrSarsa([0.2], SvrSarsaSettings(tube=0.001, discount=0.9)),
}
CHAIN = np.linspace(0, 1, 5)[:, None]


@pytest.fixture(params=LEARNERS.values(), ids=LEARNERS)
def make(request):
    return request.param


def walk_the_chain(learner, episodes):
    """Each step to the right pays −1, and the step off the end is the last."""
    for _ in range(episodes):
        for i, point in enumerate(CHAIN):
            later = learner.values(CHAIN[i + 1 : i + 2]).sum()
            learner.update(point, 0, -1 + learner.discount * later)
        learner.end_episode()
    return learner.values(CHAIN)[:, 0]


def test_it_starts_empty_at_zero(make):
    learner = make()
    assert learner.size == 0
    assert not learner.values(CHAIN).any()


def test_it_finds_the_true_values_of_a_chain(make):
    true_values = -(1 - 0.9 ** np.arange(5, 0, -1)) / (1 - 0.9)
    assert walk_the_chain(make(), 80) == pytest.approx(true_values, abs=0.02)


def test_equal_experience_gives_equal_values(make):
    assert np.array_equal(walk_the_chain(make(), 5), walk_the_chain(make(), 5))


def test_an_update_returns_the_error_that_it_found(make):
    learner = make()
    before = walk_the_chain(learner, 3)
    assert learner.update(CHAIN[2], 0, 1.5) == pytest.approx(before[2] - 1.5)


def test_nothing_is_passed_back_across_the_end_of_an_episode(make):
    learner = make()
    learner.update([0.0], 0, 0.0)
    learner.end_episode()
    learner.update([1.0], 0, 5.0)
    first, last = learner.values([[0.0], [1.0]])[:, 0]
    assert abs(first) < 0.01 < last


@pytest.mark.parametrize(
    ("point", "column", "target", "error"),
    [
        ([np.nan], 0, 1.0, InputError),
        ([np.inf], 0, 1.0, InputError),
        ([0.5, 0.5], 0, 1.0, InputError),
        ([0.5], 1, 1.0, InputError),
        ([0.5], -1, 1.0, InputError),
        ([0.5], 0, np.nan, DivergenceError),
        ([0.5], 0, 1e13, DivergenceError),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_bad_update_is_refused_and_changes_nothing(make, point, column, target, error):
    learner = make()
    before, size = walk_the_chain(learner, 2), learner.size
    with pytest.raises(error):
        learner.update(point, column, target)
    assert np.array_equal(learner.values(CHAIN)[:, 0], before)
    assert learner.size == size


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "svr"])  # C bounds the SVR
def test_too_large_a_step_is_reported_while_the_values_are_still_finite(name):
    learner = LEARNERS[name]()
    learner.learning_rate = 8.0
    with pytest.raises(DivergenceError, match="lower learning_rate"):
        walk_the_chain(learner, 100)
    assert np.isfinite(learner.values(CHAIN)).all()
