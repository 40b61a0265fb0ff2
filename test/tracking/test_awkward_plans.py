"""Starts, shapes and replanning that no tidy test route has."""

import math

import numpy as np
import pytest
from rig import Rig

from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.experiments.campaign.faults import Kind

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0)]


@pytest.mark.parametrize("seed", range(30))
def test_it_arrives_from_any_pose_near_the_start(seed):
    start = np.random.default_rng(seed).uniform((-1, -1, -math.pi), (1, 1, math.pi))
    Rig([(0, 0), (4, 0)], start=start).arrive_at((4, 0), seconds=25)


def test_it_does_not_overshoot_the_tip_of_a_reversal():
    rig = Rig([(0, 0), (2, 0), (0.5, 0)])
    rig.arrive_at((0.5, 0))
    assert max(x for x, _ in rig.positions) < 2.1


@pytest.mark.parametrize("cap", [0.1, 0.3])
def test_under_a_speed_cap_it_turns_round_without_a_false_failure(cap):
    rig = Rig([(0, 0), (2, 0)], start=(0, 0, 3.1))
    rig.navigator.controller.speed_cap = cap
    rig.arrive_at((2, 0))


def test_a_loop_is_driven_whole_by_a_robot_parked_beside_its_last_leg():
    rig = Rig(SQUARE, start=(-0.2, 1.05, 0))
    rig.arrive_at((0, 0))
    assert rig.visits(SQUARE[1:])


PATROL = [(1.5, 0), (5, 0), (5, 3), (0, 3), (0, 0)]


def test_a_patrol_that_ends_at_the_robot_is_driven_each_time_it_is_sent():
    rig = Rig(PATROL)
    rig.arrive_at((0, 0))
    rig.navigator.follow(PATROL)
    rig.arrive_at((0, 0))
    assert rig.visits(PATROL + PATROL)


def test_a_patrol_is_driven_whole_when_it_replaces_the_way_to_its_end():
    rig = Rig([(0, 2), (0, 0)], start=(0, 2, -1.57))
    rig.run(3)
    rig.navigator.follow(PATROL)
    rig.arrive_at((0, 0))
    assert rig.visits(PATROL)


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_patrol_sent_again_on_its_last_leg_is_finished_and_not_begun_anew(cancelled):
    rig = Rig(PATROL, start=(1.5, 0, 0))
    rig.run_until(lambda: rig.state.x < 0.1 and rig.state.y < 2)
    if cancelled:
        rig.navigator.cancel()
        rig.run(2)
    rig.navigator.follow([*PATROL[:-1], (0, 1), (0, 0)])
    rig.arrive_at((0, 0), seconds=8)


def test_a_new_plan_at_every_tick_is_not_taken_for_a_stall():
    rig = Rig([(0, 0), (9, 0)])
    for _ in range(140):
        rig.navigator.follow([rig.state[1:3], (9, 0)])
        assert rig.run(TICK)[0].status == "following"


@pytest.mark.parametrize(
    ("plan", "seconds"), [([(2, 0, 3)], 12), (SQUARE, 36), ([(0, 0), (2, 0), (0.5, 0)], 14)]
)
def test_a_plan_sent_again_and_again_with_jitter_arrives_in_its_usual_time(plan, seconds):
    rig, random = Rig(plan), np.random.default_rng(0)

    def arrived_or_sent_again():
        if rig.command.status != "arrived":
            rig.navigator.follow(plan + random.normal(0, 0.002, np.shape(plan)))
        return rig.command.status == "arrived"

    rig.run_until(arrived_or_sent_again, seconds)
    assert math.dist(rig.state[1:3], plan[-1][:2]) < 0.11


def test_the_jitter_of_a_taught_route_is_not_driven_as_reversals():
    line = np.column_stack([np.linspace(0, 7, 700), np.zeros(700)])
    plan = line + np.random.default_rng(0).normal(0, 0.03, line.shape)
    Rig(plan).arrive_at(plan[-1], seconds=30)


def test_a_final_turn_that_stalls_inside_the_tolerance_has_arrived():
    rig = Rig([(0, 0, 1.5)])
    command = rig.base.command
    rig.base.command = lambda v, omega: command(v, omega if abs(omega) >= 0.11 else 0.0)
    rig.arrive_at((0, 0, 1.5), seconds=10)


@pytest.mark.parametrize("yaw", [0.4, -1.1, 1.8, 2.7])
def test_a_wide_turning_deadband_is_found_before_the_guard_takes_the_base_for_held(yaw):
    Rig([(0, 0, yaw)], turn_deadband=0.44).arrive_at((0, 0, yaw), seconds=15)


def test_a_base_that_was_held_in_a_final_turn_is_not_left_with_a_deadband():
    rig = Rig([(0, 0, 1.5)])
    rig.inject(Kind.STALL, seconds=2)
    rig.arrive_at((0, 0, 1.5))
    rig.navigator.follow([(0, 0, 1.3)])
    turned = rig.turned
    rig.arrive_at((0, 0, 1.3))
    assert rig.turned - turned < 0.25
