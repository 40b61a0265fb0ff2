"""Failures that users of other path followers report, each driven through `Navigator`."""

import math
from dataclasses import replace

import numpy as np
import pytest
from rig import Rig
from scene import ROOM, Scene, pr2

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.experiments.campaign.faults import Kind

STRAIGHT = [(0, 0), (8, 0)]
SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2), (0, 0)]


def cruising(plan=STRAIGHT, **response):
    rig = Rig(plan, **response)
    rig.run(3)
    assert rig.command.linear > 0.5
    return rig


def test_a_path_that_crosses_itself_is_driven_whole():
    plan = [(0, 0), (3, 0), (3, 1), (2, 1), (2, -2)]
    rig = Rig(plan)
    rig.arrive_at(plan[-1])
    assert rig.visits(plan)


@pytest.mark.parametrize("laps", [1, 3])
def test_a_path_that_ends_where_it_starts_arrives_only_after_all_of_it(laps):
    plan = SQUARE[:1] + SQUARE[1:] * laps
    rig = Rig(plan)
    rig.arrive_at(plan[-1], seconds=40 * laps)
    assert rig.visits(plan)


def test_a_loop_smaller_than_the_lookahead_is_driven_too():
    plan = 0.15 * np.array(SQUARE)
    rig = Rig(plan)
    rig.arrive_at(plan[-1])
    assert rig.visits(plan[2:3], within=0.25)


@pytest.mark.parametrize("goal", [(1, 2), (1, 2, 0.5), (1.05, 2.05)])
def test_already_there_arrives_without_moving(goal):
    rig = Rig([goal], start=(1, 2, 0.5))
    rig.arrive_at(goal, seconds=1)
    assert {command[:2] for command in rig.commands} == {(0, 0)}


@pytest.mark.parametrize("plan", [STRAIGHT, SQUARE], ids=["straight", "closed loop"])
def test_the_same_plan_sent_every_second_changes_nothing(plan):
    once, again = Rig(plan), Rig(plan)
    once.arrive_at(plan[-1])
    while again.command.status != "arrived" and again.seconds < once.seconds:
        again.navigator.follow(plan)
        again.run(1)
    assert again.commands[: len(once.commands)] == once.commands


def test_a_loop_sent_again_with_rounding_errors_keeps_its_progress():
    rig = Rig(SQUARE)
    while "arrived" not in {command.status for command in rig.run(1)}:
        assert rig.seconds < 30
        rig.navigator.follow(np.array(SQUARE) + 1e-6 * rig.seconds)
    assert rig.visits(SQUARE)


@pytest.mark.parametrize("behind", [0.0, 0.3, 1.5])
def test_a_new_plan_from_midway_is_taken_up_without_slowing(behind):
    rig = cruising()
    for _ in range(6):
        rig.navigator.follow([(rig.state.x - behind, 0), (8, 0)])
        assert min(command.linear for command in rig.run(1)) > 0.5
    rig.arrive_at((8, 0))


def test_a_plan_sent_after_arrival_is_driven_again():
    rig = Rig(SQUARE)
    for _ in range(2):
        rig.navigator.follow(SQUARE)
        rig.arrive_at(SQUARE[-1])
    assert rig.visits(SQUARE + SQUARE[1:])


@pytest.mark.parametrize("side", [0.3, -0.3])
def test_a_goal_beside_a_robot_at_full_speed_is_not_orbited(side):
    rig = cruising()
    goal = rig.state.pose.to_parent(0, side)
    rig.navigator.follow([goal])
    rig.arrive_at(goal, seconds=12)
    assert abs(sum(command.angular for command in rig.commands)) * 0.1 < math.tau


@pytest.mark.parametrize("short_of_goal", [0.6, 0.3, 0.15, 0.09])
def test_pushed_wide_before_the_goal_it_comes_back(short_of_goal):
    rig = Rig([(0, 0), (3, 0)])
    rig.run_until(lambda: rig.state.x > 3 - short_of_goal)
    rig.inject(Kind.PUSH, 0.3)
    rig.arrive_at((3, 0), seconds=15)


def test_pushed_wide_after_arrival_it_stays_arrived():
    rig = Rig([(1, 0)])
    rig.arrive_at((1, 0))
    rig.inject(Kind.PUSH, 0.3)
    assert {command[:3] for command in rig.run(3)} == {(0, 0, "arrived")}


@pytest.mark.parametrize("seed", range(10))
def test_the_final_turn_does_not_chatter_under_pose_noise(seed):
    rig = Rig([(0, 0, 0), (2, 0, math.pi)], seed=seed)
    rig.inject(Kind.NOISE, 0.02, seconds=60)
    rig.run_until(lambda: abs(rig.state.yaw) > 1)
    turn_began = len(rig.commands)
    rig.run_until(lambda: rig.command.status == "arrived", seconds=10)
    turn = rig.commands[turn_began:]
    assert {command.linear for command in turn} == {0}
    assert len({np.sign(command.angular) for command in turn} - {0}) == 1
    assert math.pi - abs(rig.state.yaw) < 0.1


def test_a_cusp_with_a_repeated_point_is_driven_to_its_tip():
    rig = Rig([(0, 0), (2, 0), (2, 0), (0.5, 0)])
    rig.arrive_at((0.5, 0))
    assert rig.visits([(2, 0)], within=0.1)


def test_sparse_and_far_plans_are_followed_as_accurately():
    sparse = np.array([(0.0, 0), (50, 0), (50, 3)])
    dense = np.concatenate(np.linspace(sparse[:-1], sparse[1:], 501, axis=1))
    worst = []
    for plan in (dense, sparse, sparse + np.array([4e5, 5e6])):
        rig = Rig(plan, start=(*plan[0], 0))
        rig.arrive_at(plan[-1], seconds=120)
        worst.append(rig.errors(plan).max())
    assert worst == pytest.approx([worst[0]] * 3, abs=0.02)


@pytest.mark.parametrize("field", ["time", "x", "y", "yaw", "v", "omega"])
@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_not_a_number_in_odometry_brakes_and_says_why(field, value):
    rig = cruising()
    before = rig.command
    rig.command = rig.navigator.step(*rig.state._replace(**{field: value}))
    assert rig.command.linear < before.linear
    assert rig.command.status == "stopped"
    assert "not finite" in rig.command.reason
    rig.arrive_at((8, 0))


def test_not_a_number_in_a_plan_is_refused_and_the_old_plan_goes_on():
    rig = cruising()
    with pytest.raises(ValueError, match="not finite"):
        rig.navigator.follow([(0, 0), (math.nan, 1)])
    rig.arrive_at((8, 0))


@pytest.mark.parametrize(("part", "value"), [("weights", math.nan), ("widths", 0.0)])
def test_not_a_number_in_the_weights_or_a_zero_width_is_refused(part, value):
    policy = Policy.load()
    damaged = getattr(policy.expansion, part).copy()
    damaged[0] = value
    with pytest.raises(ValueError, match=part[:-1]):
        Navigator(replace(policy, expansion=replace(policy.expansion, **{part: damaged})))


def test_when_odometry_stops_it_brakes_says_why_and_resumes():
    rig = cruising()
    speed = rig.command.linear
    rig.inject(Kind.DROPOUT, seconds=15)
    assert rig.run(0.3)[-1].linear < speed
    assert rig.run(14)[-1][:3] == (0, 0, "stopped")
    assert "odometry" in rig.command.reason
    rig.arrive_at((8, 0))


@pytest.mark.parametrize(
    ("kind", "size", "word"),
    [(Kind.TIME_JUMP, -100, "time"), (Kind.TIME_JUMP, 1e6, "time"), (Kind.GLITCH, 3, "pose")],
)
def test_a_jump_in_time_or_pose_brakes_and_then_it_goes_on(kind, size, word):
    rig = cruising()
    rig.inject(kind, size)
    first, *_, last = rig.run(0.7)
    assert first.status == "stopped"
    assert word in first.reason
    assert last.linear == 0
    rig.arrive_at((8, 0))
    assert rig.errors(STRAIGHT).max() < 0.1


@pytest.mark.parametrize("size", [1.0, 3.0, 30.0])
def test_a_passing_jump_in_the_pose_does_not_advance_the_plan(size):
    rig = Rig([(0, 0), (3, 0), (3, 3), (6, 3)])
    rig.run(3)
    rig.inject(Kind.GLITCH, size, seconds=0.5)
    rig.arrive_at((6, 3))
    assert rig.visits([(3, 0), (3, 3)])


def test_a_passing_jump_onto_the_goal_is_no_arrival():
    rig = Rig([(0, 0), (1.5, 0)])
    rig.inject(Kind.STALL, seconds=1)
    rig.inject(Kind.GLITCH, 1.5, seconds=0.6)
    rig.arrive_at((1.5, 0))


def cruising_in_a_room(**base):
    """The laser shows there that a base which stands still is held."""
    scene = Scene([(0, 0), (2.3, 0)], walls=ROOM, robot=pr2(base=base), told=pr2())
    scene.run(1.5)
    return scene


def test_a_jump_clears_the_progress_timer():
    scene = cruising_in_a_room()
    scene.hold(8)
    scene.odometry = lambda odometry: odometry._replace(time=odometry.time - 100)
    scene.hold(8)
    scene.arrives()


@pytest.mark.parametrize("deadband", [0.0, 0.05])
def test_a_base_held_still_does_not_lurch_when_let_go(deadband):
    rig = cruising(deadband=deadband)
    rig.inject(Kind.STALL, seconds=3)
    assert rig.run(3)[-1].linear <= 0.35
    assert rig.navigator.enable()  # without a laser, it cannot know that it was only held
    assert rig.run(2)[-1].linear > 0.5
    rig.arrive_at((8, 0))


@pytest.mark.parametrize("seconds", [2, 4, 6, 7, 8])
def test_a_base_let_go_before_the_progress_timeout_drives_on(seconds):
    scene = cruising_in_a_room()
    scene.hold(seconds)
    scene.arrives()


def test_no_progress_takes_ten_seconds_to_declare():
    scene = cruising_in_a_room()
    scene.hold(9.5)
    assert scene.command.status == "following"
    scene.hold(1.7)
    assert scene.command[:3] == (0, 0, "failed")
    assert "progress" in scene.command.reason


def test_replanning_does_not_hide_that_there_is_no_progress():
    scene = cruising_in_a_room()
    while "failed" not in {command.status for command in scene.commands}:
        assert scene.time < 15
        scene.navigator.follow([(scene.state.x, 0), (1.6, 0.01 * scene.time), (2.3, 0)])
        scene.hold(1)


@pytest.mark.parametrize(
    "goal", [(0.12, 0), (-0.07, 0.08), (0.15, 0.1), (0, -0.2), (-0.3, 0), (2, 1, -2.0)]
)
def test_a_base_with_a_deadband_starts_and_arrives(goal):
    Rig([goal], deadband=0.05).arrive_at(goal, seconds=20)


def test_a_pose_at_the_end_of_the_floats_raises_nothing():
    rig = Rig([(0, 0), (2, 0)])
    rig.run(1)
    assert rig.navigator.step(1.1, 1.7e308, 1.7e308, 0, 0.5, 0).status == "stopped"
