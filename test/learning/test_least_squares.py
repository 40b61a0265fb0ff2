from itertools import zip_longest

import numpy as np
import pytest

from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.least_squares import LstdRefinement

STATES = np.arange(5.0)[:, None]
DISCOUNT = 0.9


def learner_with(weights, trace_decay=0.0, width=1.0):
    expansion = KernelExpansion(STATES, np.reshape(weights, (5, 1)), np.array([width]))
    return KernelSarsa.resume(expansion, SarsaSettings(discount=DISCOUNT, trace_decay=trace_decay))


def random_walks():
    """Each step costs 1, and a walk ends off either side."""
    random = np.random.default_rng(0)
    for episode in range(100):
        walk = [episode % 5]
        while (following := walk[-1] + random.choice((-1, 1))) in range(5):
            walk.append(following)
        yield walk


def solved_values(trace_decay):
    learner = learner_with(np.zeros(5), trace_decay)
    finish = LstdRefinement(learner, memory=1.0, anchor=0.1)
    for walk in random_walks():
        for state, following in zip_longest(STATES[walk], STATES[walk[1:]]):
            finish.add(state, -1.0, following)
        finish.end_episode()
    for _ in range(40):
        finish.solve()
    return learner.values(STATES).ravel()


def test_without_a_trace_it_solves_bellmans_equation_for_the_moves_seen():
    moves, visits = np.zeros((5, 5)), np.zeros(5)
    for walk in random_walks():
        np.add.at(moves, (walk[:-1], walk[1:]), 1)
        np.add.at(visits, walk, 1)
    values = np.linalg.solve(np.eye(5) - DISCOUNT * moves / visits[:, None], -np.ones(5))
    assert solved_values(trace_decay=0) == pytest.approx(values)


def test_with_a_whole_trace_it_gives_the_mean_returns():
    returns = [[] for _ in STATES]
    for walk in random_walks():
        for steps_left, state in enumerate(reversed(walk), 1):
            returns[state].append(-(1 - DISCOUNT**steps_left) / (1 - DISCOUNT))
    assert solved_values(trace_decay=1) == pytest.approx([np.mean(each) for each in returns])


def test_values_move_half_way_where_there_are_data_and_stay_elsewhere():
    learner = learner_with([1.0, 2, 3, 4, 5], width=0.1)
    finish = LstdRefinement(learner, memory=1.0, anchor=1e-3)
    for _ in range(300):
        finish.add(STATES[0], 11.0, None)
    finish.solve()
    assert learner.values(STATES).ravel() == pytest.approx([6, 2, 3, 4, 5], abs=1e-3)
