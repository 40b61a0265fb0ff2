import numpy as np
import pytest

from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.least_squares import LeastSquaresFinish

STATES = np.arange(5.0)[:, None]
DISCOUNT = 0.9


def learner_with(weights, trace_decay=0.0, width=1.0):
    expansion = KernelExpansion(STATES, np.reshape(weights, (5, 1)), np.array([width]))
    return KernelSarsa.resume(expansion, SarsaSettings(discount=DISCOUNT, trace_decay=trace_decay))


@pytest.mark.parametrize("trace_decay", [0.0, 0.6, 1.0])
def test_it_finds_the_values_of_a_random_walk_that_bellmans_equation_gives(trace_decay):
    """A step costs 1, and the walk ends off either side."""
    learner, random = learner_with(np.zeros(5), trace_decay), np.random.default_rng(0)
    finish = LeastSquaresFinish(learner, memory=1.0, anchor=0.1)
    for episode in range(4000):
        state = episode % 5
        while state in range(5):
            following = state + random.choice((-1, 1))
            finish.add(STATES[state], -1.0, STATES[following] if following in range(5) else None)
            state = following
        finish.end_episode()
    for _ in range(15):
        finish.solve()
    moves = (np.eye(5, k=1) + np.eye(5, k=-1)) / 2
    exact = np.linalg.solve(np.eye(5) - DISCOUNT * moves, -np.ones(5))
    assert learner.values(STATES).ravel() == pytest.approx(exact, rel=0.04)


def test_values_move_half_way_where_there_are_data_and_stay_elsewhere():
    learner = learner_with([1.0, 2, 3, 4, 5], width=0.1)
    finish = LeastSquaresFinish(learner, memory=1.0, anchor=1e-3)
    for _ in range(300):
        finish.add(STATES[0], 11.0, None)
    finish.solve()
    assert learner.values(STATES).ravel() == pytest.approx([6, 2, 3, 4, 5], abs=1e-3)
