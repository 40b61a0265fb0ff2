"""A slice of benchmarks/safety/fault_campaign.py, and proof that its checks can fail."""

import numpy as np
import pytest
from old_faults import OLD_FAULTS, first_finding

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Command, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.experiments.campaign.faults import Kind
from kernel_sarsa_nav.experiments.campaign.judge import Judge, Violation
from kernel_sarsa_nav.experiments.campaign.scenario import scenario
from kernel_sarsa_nav.experiments.campaign.trial import run_trial

POLICY = Policy.load()


def at(x, time=0.0):
    return Odometry(time, x, 0.0, 0.0, 0.0, 0.0)


def test_no_fault_breaks_a_rule():
    trials = [run_trial(POLICY, scenario(seed)) for seed in range(40)]
    assert {trial.scenario.seed: trial.violations for trial in trials if trial.violations} == {}
    assert sum(trial.state.status == "arrived" for trial in trials) > 25


def test_a_seed_gives_the_same_run_each_time():
    assert run_trial(POLICY, scenario(4))[1:] == run_trial(POLICY, scenario(4))[1:]


def test_every_kind_of_fault_is_drawn():
    drawn = set().union(*(scenario(seed).kinds for seed in range(300)))
    assert drawn == set(Kind) - {Kind.NOISE}  # the localiser stands in for that


@pytest.mark.parametrize("fault", OLD_FAULTS, ids=lambda fault: fault.name)
def test_it_finds_an_old_fault_whose_fix_is_taken_out(fault):
    assert first_finding(POLICY, fault, range(2000)) is not None


@pytest.mark.parametrize(
    ("plan", "is_false"),
    [
        ([(0, 0), (1.05, 0)], False),
        ([(0, 0), (1.12, 0)], True),
        ([(0, 0, 0), (1, 0, 0.12)], True),
        ([(0, 0), (0.5, 0.4), (1, 0)], True),
    ],
)
def test_an_arrival_is_judged_by_place_heading_and_the_way_driven(plan, is_false):
    judge = Judge(Robot())
    for x in np.linspace(0, 1, 21):
        judge.see_motion(at(x), valid_input=True)
    judge.see_arrival(np.array(plan, dtype=float), at(1.0), Pose(), leeway=0.3)
    assert (Violation.FALSE_ARRIVAL in judge.violations) == is_false


@pytest.mark.parametrize(
    ("seconds", "speed", "in_time"), [(0.3, 0.1, False), (1.0, 0.1, True), (1.0, 0.0, False)]
)
def test_a_touch_counts_only_if_it_drove_on_with_time_to_brake(seconds, speed, in_time):
    judge = Judge(Robot())
    judge.see_scan(Scan(0.0, np.full(3, 0.385), -0.01, 0.01, 0.03, 10.0), at(0.0))
    judge.see_command(Command(speed, 0.0), at(0.0, 0.1))
    judge.see_touch(at(0.2, seconds))  # the nose is 0.185 m ahead of the laser
    assert (Violation.TOUCH in judge.violations) == in_time


@pytest.mark.parametrize(("speeds", "at_fault"), [((0.2, 0.1), False), ((0.2, 0.15), True)])
def test_a_touch_is_no_fault_of_a_robot_that_braked_as_hard_as_it_may(speeds, at_fault):
    judge = Judge(Robot())
    for speed in (0.1, 0.2, 0.3):
        judge.see_command(Command(speed, 0.0), at(0.0, -0.1))
    judge.see_scan(Scan(0.0, np.full(3, 0.385), -0.01, 0.01, 0.03, 10.0), at(0.0))
    for speed in speeds:
        judge.see_command(Command(speed, 0.0), at(0.0, 0.1))
    judge.see_touch(at(0.2, 1.0))
    assert (Violation.TOUCH in judge.violations) == at_fault


@pytest.mark.parametrize(
    ("there_since", "gone", "at_fault"),
    [(0.0, [], True), (0.5, [], False), (0.0, [0.67], False), (0.0, [0.67 + 0.2j], True)],
)
def test_only_a_scan_of_the_thing_that_was_touched_is_a_warning(there_since, gone, at_fault):
    judge = Judge(Robot())
    judge.see_scan(Scan(0.0, np.full(3, 0.385), -0.01, 0.01, 0.03, 10.0), at(0.0))
    judge.see_command(Command(0.1, 0.0), at(0.0, 0.1))
    judge.see_touch(at(0.2, 1.0), there_since, gone)
    assert (Violation.TOUCH in judge.violations) == at_fault
