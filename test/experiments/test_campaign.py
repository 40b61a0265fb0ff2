"""A slice of benchmarks/fault_campaign.py, and proof that its checks can fail."""

import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.records import Command, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.comparison import policy_runs
from kernel_sarsa_nav.evaluation.routes import mixed_routes
from kernel_sarsa_nav.experiments.campaign.trial import run_trial, violations
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

ARRIVED = Command(status=Status.ARRIVED)


def test_no_fault_breaks_a_rule():
    policy = Policy.load()
    trials = [run_trial(policy, seed) for seed in range(40)]
    assert [trial for trial in trials if trial.violations] == []
    assert {trial.last.status for trial in trials} >= {Status.ARRIVED, Status.FAILED}


def test_without_a_fault_nothing_stops():
    runs = policy_runs(Policy.load(), Robot(), BuiltinBase(), mixed_routes(6))
    assert [(run.status, run.stops) for run in runs] == [("arrived", ())] * 6


@pytest.mark.parametrize(
    ("plan", "last", "violation"),
    [
        ([(0, 0), (1.2, 0)], ARRIVED, "false arrival at tick 1"),
        ([(0, 0, 0), (1, 0, 0.2)], ARRIVED, "false arrival at tick 1"),
        ([(0, 0), (0, 2), (1, 0)], ARRIVED, "left out a part of the plan"),
        ([(0, 0), (2, 0)], Command(status=Status.FOLLOWING), "ended as following with no reason"),
        ([(0, 0), (1, 0)], ARRIVED._replace(linear=0.2), "past max_linear_acceleration"),
    ],
)
def test_each_broken_rule_is_noticed(plan, last, violation):
    states = np.array([(0.0, 0, 0, 0, 0, 0), (0.1, 1, 0, 0, 0, 0)])
    velocities = np.array([(0.0, 0, 0), (0.1, *last[:2])])
    run = Run("plan", "kernel_sarsa", "", np.array(plan, dtype=float), states, velocities)
    assert violation in violations(run, [Command(), last], [])
