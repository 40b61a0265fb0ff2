"""The planner, follower, learner and guard together, in the built-in simulator."""

import math

import numpy as np
import pytest
from floor_plans import (
    CORRIDOR,
    DOOR,
    HALL,
    REVERSING_PR2,
    RING,
    dead_end,
    drawn,
    loop_in,
    track,
)

from kernel_sarsa_nav import Navigator, Scan, Status
from kernel_sarsa_nav.core.grid import FREE
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.obstacles import Box


def arrives(loop, *goal, seconds=90):
    loop.driver.go_to(*goal)
    assert_arrival(loop, goal, seconds)


def assert_arrival(loop, goal, seconds=90):
    loop.run_to_end(seconds)
    assert loop.command.status is Status.ARRIVED, loop.command
    assert math.dist(loop.state[1:3], goal[:2]) < 0.15
    assert loop.base.contacts == 0


@pytest.mark.parametrize("grid", [HALL, None])
def test_it_goes_round_a_box_without_stopping(grid):
    loop = loop_in(grid, (2, 4, 0), [Box(5, 4)])
    arrives(loop, 8, 4, 1.0)
    _, x, _, yaw, v, _ = track(loop).T
    assert v[(x > 3) & (x < 7)].min() > 0.2
    assert yaw[-1] == pytest.approx(1.0, abs=0.1)


def test_it_takes_the_other_corridor_once_and_for_all():
    loop = loop_in(RING, (2.5, 1.3, 0), [Box(6, 1.3, 0.5, 1.0)])
    arrives(loop, 8.7, 1.3)
    _, x, y, *_ = track(loop).T
    assert y.max() > 4.4
    assert np.count_nonzero(np.diff(np.sign(np.diff(x[::20][:-2])))) <= 3


def test_it_gets_out_of_a_u_shaped_trap_without_a_map():
    trap = [(-1, 1.2, 2, 1.2), (2, 1.2, 2, -1.2), (2, -1.2, -1, -1.2)]
    arrives(loop_in(None, (0.5, 0, 0), segments=trap), 4, 0)


def test_it_goes_back_to_the_short_way_when_the_box_has_gone():
    loop = loop_in(RING, (1.3, 1.3, 0), [Box(4, 1.3, 0.5, 1.0, until=1.5)])
    arrives(loop, 8.7, 1.3)
    assert max(route.poses[:, 1].max(initial=0) for route in loop.result("", "", "").routes) > 4.4
    assert track(loop)[:, 2].max() < 3


def test_it_waits_for_the_only_way_to_clear():
    loop = loop_in(CORRIDOR, (1.5, 1.3, 0), [Box(4, 1.3, 0.5, 1.0, until=12)])
    arrives(loop, 6, 1.3)
    assert loop.commands[100][:3] == (0, 0, Status.STOPPED)
    assert loop.commands[100].cause is Cause.NO_ROUTE


def test_it_fails_after_thirty_seconds_with_no_way_and_can_be_sent_again():
    loop = loop_in(CORRIDOR, (1.5, 1.3, 0), [Box(4, 1.3, 0.5, 1.0, until=36)])
    loop.driver.go_to(6, 1.3)
    loop.run_to_end(60)
    assert loop.command.status is Status.FAILED
    assert "no way for 30 s" in loop.command.reason
    assert 30 < loop.time < 35
    arrives(loop, 6, 1.3)


def test_it_gives_up_when_both_corridors_are_blocked():
    boxes = [Box(5, 1.3, 0.5, 1.0), Box(3.5, 5.2, 0.5, 1.0)]
    loop = loop_in(RING, (1.3, 1.3, 0), boxes)
    loop.driver.go_to(8.7, 1.3)
    loop.run_to_end(120)
    assert (loop.command.status, loop.base.contacts) == (Status.FAILED, 0)


def test_it_takes_a_narrow_door_with_a_localisers_error():
    arrives(loop_in(DOOR, (3, 1.2, 0), localiser=Localiser(1)), 5.5, 3.5)


def test_it_turns_round_in_a_dead_end_that_has_room():
    loop = loop_in(dead_end(1.2), (5, 3.6, math.pi / 2))
    arrives(loop, 3.5, 1.2)


def test_it_backs_out_of_a_dead_end_over_the_floor_it_came_by():
    loop = loop_in(dead_end(0.9), (3.5, 1.2, 0), robot=REVERSING_PR2)
    arrives(loop, 5, 3.2)
    way_in = track(loop)[:, 1:3]
    arrives(loop, 7, 1.2)
    backing = track(loop)[track(loop)[:, 4] < -0.02, 1:3]
    assert min(command.linear for command in loop.commands) == pytest.approx(-0.15, abs=0.05)
    assert np.linalg.norm(backing[:, None] - way_in, axis=-1).min(axis=1).max() < 0.1


def test_a_robot_that_may_not_reverse_says_why_it_cannot_leave():
    loop = loop_in(dead_end(0.9), (5, 3.6, math.pi / 2))
    loop.driver.go_to(3.5, 1.2)
    loop.run_to_end(40)
    assert (loop.command.status, loop.base.contacts) == (Status.FAILED, 0)
    assert "no room to turn" in loop.command.reason
    assert min(command.linear for command in loop.commands) >= 0


def test_it_drives_on_to_where_it_can_turn():
    grid = drawn((0.5, 0.5, 3, 3), (3, 1.3, 5.5, 2.2), (5.5, 0.5, 8, 3))
    loop = loop_in(grid, (4.5, 1.75, 0))
    arrives(loop, 2, 1.75)
    assert track(loop)[:, 1].max() > 5.5


def test_it_is_slow_before_its_front_enters_a_slow_zone():
    mask = drawn((5, 0, 6, 8), value=60, background=FREE)
    loop = loop_in(HALL, (2, 4, 0), speed_mask=mask)
    arrives(loop, 8, 4)
    _, x, _, _, v, _ = track(loop).T
    assert v[(x > 5 - 0.46) & (x < 6)].max() < 0.4 * 0.55 + 0.03
    assert v[x < 4].max() > 0.45 < v[x > 6.5].max()


def test_a_taught_route_is_left_only_beside_the_box():
    loop = loop_in(None, (0, 0, 0), [Box(3.5, 0)])
    loop.driver.follow([(0, 0), (7, 0), (7, 2)], avoid=True)
    assert_arrival(loop, (7, 2))
    _, x, y, *_ = track(loop).T
    assert np.abs(y[(x < 1.3) | ((x > 5.8) & (x < 6.3))]).max() < 0.1
    assert 0.6 < np.abs(y[x < 6]).max() < 1.0


@pytest.mark.parametrize(
    "plan", [[(0, 0), (4, 0), (0, 0)], [(0, 0), (4, 0), (4, 2), (0, 2), (0, 0)]]
)
def test_a_taught_route_that_returns_to_its_start_is_driven_whole(plan):
    loop = loop_in(None, (0, 0, 0), [Box(2, 0, 0.3, 0.3)])
    loop.driver.follow(plan, avoid=True)
    assert_arrival(loop, (0, 0))
    nearest = np.linalg.norm(track(loop)[:, None, 1:3] - np.array(plan), axis=-1).min(axis=0)
    assert nearest.max() < 0.35


def test_plain_follow_waits_at_the_box_and_takes_over_from_a_goal():
    loop = loop_in(None, (0, 0, 0), [Box(2, 0)])
    loop.driver.go_to(4, 0)
    loop.tick()
    loop.driver.follow([(0, 0), (4, 0)])
    loop.run(8)
    assert (loop.command.cause, loop.driver.route) == (Cause.OBSTACLE, None)
    assert np.abs(track(loop)[:, 2]).max() < 0.1


def test_the_same_place_again_is_a_new_goal_and_cancel_brakes():
    loop = loop_in(HALL, (2, 4, 0))
    arrives(loop, 3, 4)
    loop.driver.go_to(3, 4)
    assert loop.tick().status is Status.FOLLOWING
    assert_arrival(loop, (3, 4), seconds=5)
    loop.driver.go_to(8, 4)
    loop.run(2)
    loop.driver.cancel()
    loop.run(1)
    assert loop.command[:3] == (0, 0, Status.IDLE)


def test_a_refused_goal_leaves_the_present_one_running():
    navigator = Navigator.load(map=OFFICE_MAP)
    navigator.go_to(7, -3)
    for goal in [(100, 0), (math.nan, 0), (0, 0, math.inf), ("here", None)]:
        with pytest.raises(ValueError, match="the goal"):
            navigator.go_to(*goal)
    assert navigator.step(0, 0, 0, 0, 0, 0).status is Status.FOLLOWING
    assert navigator.route.poses[-1] == pytest.approx((7, -3))


@pytest.mark.parametrize("ranges", [[], [math.nan] * 9, [-math.inf] * 9, [1e300] * 9, [2.0]])
@pytest.mark.parametrize("x", [0.0, math.nan, 1e300])
def test_bad_scans_and_poses_raise_nothing(ranges, x):
    navigator = Navigator.load()
    navigator.go_to(3, 0)
    for tick in range(4):
        scan = Scan(tick / 10, ranges, -1.0, 0.25, 0.05, 10.0)
        command = navigator.step(tick / 10, x if tick % 2 else 0.0, 0, 0, 0, 0, scan=scan)
        assert math.isfinite(command.linear + command.angular)
