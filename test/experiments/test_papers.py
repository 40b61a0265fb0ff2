"""The papers' main results on a seed or two, and the yardsticks that they are measured by."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import sem

from kernel_sarsa_nav.experiments.papers import methods, point_goals, svr_car, svr_runs
from kernel_sarsa_nav.experiments.papers.claims import clearly_above, final, spread, standard_error
from kernel_sarsa_nav.experiments.papers.optimum import optimal_values
from kernel_sarsa_nav.simulation.environments import tasks

KERNEL_CAR, _, TILES_CAR, KERNEL_POLE = methods.TABLE_1[:4]


def test_table_1_solves_the_car_with_under_150_samples():
    runs = methods.Runs.joined([methods.run(KERNEL_CAR, 100, seed) for seed in range(3)])
    assert runs.size.max() < 150
    assert final(runs.steps).mean() < 100


def test_table_1_balances_the_pole():
    assert sum(methods.run(KERNEL_POLE, 100, seed).frozen[0] >= 0.9 for seed in range(5)) >= 2


def test_a_run_that_diverges_is_scored_to_its_end():
    runs = methods.run(replace(KERNEL_CAR, trace_decay=1.0), 30, 0)
    assert (runs.diverged.all(), runs.steps.shape) == (True, (1, 30))


def test_retuning_finds_that_the_published_tiles_learn_too_slowly():
    assert methods.retune(TILES_CAR, 60, 2, thorough=False).learning_rate in (0.05, 0.1)


def test_the_repair_makes_the_svr_learner_as_good_as_tile_coding():
    printed, repaired, tiles = (
        np.median([svr_runs.car_from_valley(variant, 0.05, 40, s).steps.mean() for s in range(5)])
        for variant in (svr_runs.PRINTED, svr_runs.REPAIRED, svr_runs.TILES)
    )
    assert repaired < 1.1 * tiles < printed


def test_the_svr_learner_reaches_point_goals_only_once_trained():
    assert point_goals.score(point_goals.train(episodes=0)).reached < 0.3
    assert point_goals.score(point_goals.train(episodes=1000)).reached >= 0.7


def test_the_gridworlds_optimum_is_the_way_round_the_barrier():
    x, y = np.indices((21, 21))
    detour = 2 * np.maximum(y - 5, 0) * (x <= 10)
    expected = 1 - np.maximum(40 - x - y + detour, 1)  # the last step is free
    assert optimal_values(tasks.GRIDWORLD, 21) == pytest.approx(expected)


def test_the_cars_optimum_is_as_good_as_the_best_plan_of_two_reversals():
    def steps(right, left):
        state = svr_runs.VALLEY.copy()
        for step in range(1, 130):
            if tasks.advance(tasks.CAR, state, 0 if right < step <= right + left else 2, 0.5):
                return step
        return np.inf

    best = min(steps(right, left) for right in range(15, 35) for left in range(30, 45))
    assert svr_car.optimum()[1] == pytest.approx(best, abs=2)


def test_differences_are_judged_by_standard_errors():
    values = np.array([1.0, 2, 3, 6])
    assert standard_error(values) == pytest.approx(sem(values))
    assert (spread(values, ".1f"), spread([5.0])) == ("3.0 ± 1.1", "5")
    assert clearly_above(values + 3.1, values)
    assert not clearly_above(values + 3.0, values)
