"""A slice of benchmarks/safety/fault_campaign.py, and proof that its checks can fail."""

import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Command, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.experiments.campaign.faults import Kind
from kernel_sarsa_nav.experiments.campaign.judge import Judge, Violation
from kernel_sarsa_nav.experiments.campaign.old_faults import OLD_FAULTS, first_finding
from kernel_sarsa_nav.experiments.campaign.scenario import scenario
from kernel_sarsa_nav.experiments.campaign.trial import run_trial

POLICY = Policy.load()


def at(x, time=0.0):
    return Odometry(time, x, 0.0, 0.0, 0.0, 0.0)


def test_no_fault_breaks_a_rule():
    trials = [run_trial(POLICY, scenario(seed)) for seed in range(40)]
    assert {trial.scenario.seed: trial.violations for trial in trials if trial.violations} == {}
    assert sum(trial.state.status == "arrived" for trial in trials) > 25


HARD_RUNS = {
    "a turning deadband on an arc": (38, 72, 398),
    "pushed inside a bend": (119, 447, 840, 1035),
    "a glitch that seems to pass the goal": (602, 941),
    "a glitch that comes with a jump of the clock": (2005757,),
    "a pose that freezes in the turn that is to test it": (2001195,),
    "an offset pivot with a tight tolerance": (406, 1844, 2290, 4079),
    "a freeze that ends while it coasts": (1666, 3346, 211557),
    "a pose that freezes inside the goal tolerance": (7643,),
    "a pose that freezes in a turn beside a hidden leg": (9076,),
    "a freeze that outlasts a stop or a restart": (1790, 7842, 8051, 10059, 11879),
    "a freeze that outlasts a restart of each node in turn": (1386594,),
    "a freeze that outlasts a restart of both nodes at once": (407205,),
    "a twist that goes missing at the goal": (5292, 18184),
    "a frozen pose that catches up": (14170,),
    "held for long": (1397, 2277, 2797, 97540, 102067, 201663, 233030, 1040068),
    "a late base that speeds out of a turn beside a leg": (2407320,),
    "a way back to the plan from inside a small circle": (2311829,),
    "noise on a frozen pose that makes four steps one way": (2604453,),
    "held by a leg in the final turn": (2017188,),
    "held again as it sets off": (107915, 218272, 1070957),
    "a turn beside a leg that all but touches": (3072, 3112, 4448, 228304, 1392044),
    "a deadband in a tight bend": (4077, 1064409),
    "arrived before the plan's second copy": (1940,),
    "a stuck speed that comes back": (20841, 24182, 28481, 61970),
    "a pose that catches up where the twist is missing": (2079, 26030),
    "a localiser's jitter on a frozen pose": (15358, 16090, 45047, 1200253),
    "a freeze that follows another fault at once": (32936, 65274, 76280, 79176, 2009200),
    "a freeze beside the goal": (3431, 15307, 22088, 27591, 30289, 36634, 220777),
    "a freeze that follows a shove at the goal": (243434, 300411),
    "noise that agrees with the speeds taken from it": (1362435,),
    "odometry that fails beside a hidden leg": (7456, 11828, 12020, 14124, 59656, 222356),
    "a restart with a leg inside the outline": (24656, 68992),
    "a leg that has gone, remembered beside the tail": (79112, 85688, 91612, 204772),
    "an offset pivot that swings it towards a leg": (74580, 1343456),
    "two strays that coincide beside the laser": (222384, 1346652),
    "a stall just after a gap in the odometry": (72446, 72857, 204741),
    "a restart at the end of a bend, with a leg inside it": (208136, 211544),
    "pushed far outside a tight bend": (27041,),
    "a point goal to one side, among walls": (40396, 61184, 64184),
}


@pytest.mark.parametrize("name", HARD_RUNS)
def test_a_hard_run_breaks_no_rule(name):
    broken = {seed: run_trial(POLICY, scenario(seed)).violations for seed in HARD_RUNS[name]}
    assert not any(broken.values()), broken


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
