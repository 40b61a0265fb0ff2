"""Close to walls and on forbidden cells, with default settings: it gets in, and out again."""

import math
from dataclasses import replace

import numpy as np
import pytest
from floor_plans import CORRIDOR, HALL, PR2, dead_end, drawn, loop_in, track
from scipy.spatial import cKDTree

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED
from kernel_sarsa_nav.core.records import Odometry, Route
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.recovery import FOLLOWED, NO_WAY_BACK, Recovery
from kernel_sarsa_nav.planning.situation import Situation
from kernel_sarsa_nav.planning.static_layer import StaticLayer
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.people import Manner, Person

FORWARDS_ONLY = replace(PR2, guard=replace(PR2.guard, max_reverse_velocity=0.0))


def reaches(loop, *goal):
    loop.driver.go_to(*goal)
    loop.run_to_end(90)
    there = math.dist(loop.state[1:3], goal[:2]) < 0.1
    return loop.command.status is Status.ARRIVED and there and loop.base.contacts == 0


@pytest.mark.parametrize("robot", [PR2, FORWARDS_ONLY], ids=["default", "forwards only"])
@pytest.mark.parametrize("gap", [0.38, 0.42, 0.46, 0.48, 0.51])
def test_it_parks_close_to_a_wall_so_that_it_can_drive_on(robot, gap):
    loop = loop_in(HALL, (3.3, 2.5, -1.5), robot=robot)
    assert reaches(loop, 3, 0.5 + gap)
    assert reaches(loop, 3, 2.5)
    assert track(loop)[:, 4].min() > -0.02


def test_told_to_face_a_wall_it_backs_out_again():
    loop = loop_in(HALL, (4, 2, 3))
    assert reaches(loop, 3, 1.01, -math.pi / 2)
    assert reaches(loop, 4, 2)


@pytest.mark.parametrize("gap", [0.05, 0.06])
@pytest.mark.parametrize("goal", [(5, 2), (1.5, 2)], ids=["ahead", "behind"])
def test_parked_side_on_to_a_wall_it_eases_away(gap, goal):
    assert reaches(loop_in(HALL, (3, 0.5 + 0.325 + gap, 0)), *goal)


def test_its_centre_on_a_stray_pixel_of_the_map_does_not_hold_it():
    cells = HALL.data.copy()
    cells[60, 60] = OCCUPIED
    loop = loop_in(replace(HALL, data=cells), (3.02, 3.02, 0))
    loop.base.world.walls = loop_in(HALL, (0, 0, 0)).base.world.walls
    loop.base.reset(loop.state.pose)
    assert reaches(loop, 1.5, 4.5)


def test_it_leaves_a_keep_out_zone_by_the_shortest_way():
    zone = drawn((3, 0.5, 6, 5), value=OCCUPIED, background=FREE)
    loop = loop_in(HALL, (3.05, 3, 0), keepout=zone)
    assert reaches(loop, 3.5, 6.2)
    x, y = track(loop)[:, 1:3].T
    assert x[y < 5].max() < 3.06


def test_with_its_nose_over_a_keep_out_line_it_does_not_take_the_way_out_beyond():
    passage = drawn((0.5, 1, 4, 7), (4, 3.55, 6.5, 4.45), (6.5, 1, 11.5, 7))
    line = drawn((5.7, 3, 5.8, 5), value=OCCUPIED, background=FREE)
    loop = loop_in(passage, (5.29, 4, 0), keepout=line)
    assert not reaches(loop, 9, 4)
    assert loop.distance == 0


def test_deep_in_a_keep_out_zone_it_stays_and_says_so():
    zone = drawn((1, 1, 8, 7), value=OCCUPIED, background=FREE)
    loop = loop_in(HALL, (4.5, 4, 0), keepout=zone)
    assert not reaches(loop, 10, 4)
    assert (loop.command.reason, loop.distance) == ("the robot is in a keep-out zone", 0)


def test_it_backs_out_of_a_short_dead_end_at_a_crawl():
    loop = loop_in(dead_end(0.9), (3.5, 1.2, 0))
    assert reaches(loop, 5, 2.7)
    assert not reaches(loop, 5, 4.0)  # nor in two steps
    assert reaches(loop, 3.5, 1.2)
    assert min(command.linear for command in loop.commands) == pytest.approx(-0.1)


@pytest.mark.parametrize(("robot", "y"), [(PR2, 4.0), (FORWARDS_ONLY, 2.7)])
def test_it_does_not_set_off_into_a_dead_end_that_it_could_not_leave(robot, y):
    loop = loop_in(dead_end(0.9), (3.5, 1.2, 0), robot=robot)
    assert not reaches(loop, 5, y)
    assert (loop.command.reason, loop.distance) == ("the robot could not leave the goal again", 0)


def test_in_a_long_narrow_passage_it_drives_on_to_where_it_can_turn():
    rooms = (0.5, 0.5, 2.5, 3), (9, 0.5, 11.5, 3)
    slow = drawn((6.5, 0.5, 7.5, 3), value=60, background=FREE)
    loop = loop_in(drawn(*rooms, (2.5, 1.3, 9, 2.2)), (1.5, 1.75, 0), speed_mask=slow)
    assert reaches(loop, 5.5, 1.75)
    assert reaches(loop, 4.5, 1.75)
    _, x, _, _, v, _ = track(loop).T
    assert x.max() > 9
    assert v[np.abs(x - 7) < 0.5].max() < 0.4 * 0.55 + 0.03


def test_it_reverses_blind_for_two_metres_and_no_more():
    loop = loop_in(CORRIDOR, (1.5, 1.3, 0))
    assert reaches(loop, 5.5, 1.3)
    loop.driver.follow(Route(np.array([(5.5, 1.3), (1.5, 1.3)]), reverse=True))
    loop.run(30)
    assert loop.state.x == pytest.approx(3.5, abs=0.15)
    assert loop.command.reason == "the floor behind has not just been driven over"


def test_when_nothing_works_it_says_what_is_in_the_way_and_where():
    loop = loop_in(CORRIDOR, (1.5, 1.3, 0), [Box(4.25, 1.3, 0.5, 1.5)])
    assert not reaches(loop, 7, 1.3)
    assert "an obstacle is in the way at (4.0, 1." in loop.command.reason


def test_it_plans_round_an_old_mark_as_large_as_the_guard_takes_it():
    gap = [Box(4, 2.1, 0.5, 3.2), Box(4, 5.3, 0.5, 1.2)]  # the mark's centre leaves room in it
    loop = loop_in(HALL, (2, 4, 0), gap)
    loop.run(1)
    perception = loop.driver.guide.perception
    old = np.array([perception.estimator.uncertainty - 0.25])
    place = perception.estimator.odometry.pose.points_to_parent(np.array([2 + 0.6j]))
    perception.memory.mark_in_depth(place, np.ones(1), old, np.zeros(1))
    assert reaches(loop, 6, 4)


def test_while_it_waits_it_turns_to_see_whether_the_way_is_still_blocked():
    loop = loop_in(HALL, (5, 4, 0), [Box(6.5, 4)])
    assert reaches(loop, 5, 4, math.pi)
    loop.driver.go_to(6.5, 4)
    loop.run(9)
    assert (loop.distance < 0.05, loop.state.yaw) == (True, pytest.approx(0, abs=0.6))


def test_it_backs_from_a_box_no_farther_than_it_must_as_someone_may_have_followed():
    follower = Person([(3, 7), (3, 0.5)], 0.3, Manner.WAITS, delay=6)
    loop = loop_in(HALL, (3, 3, -math.pi / 2), [follower])
    assert reaches(loop, 3, 2, -math.pi / 2)
    loop.run(25)
    loop.base.place_box(3, 1.265)
    assert math.dist(loop.state[1:3], (follower.x, follower.y)) < 0.86
    loop.run(1)
    assert reaches(loop, 6, 1.5)
    assert 2.05 < track(loop)[track(loop)[:, 4] < -0.01, 2].max() < 2.23


@pytest.mark.parametrize(
    ("start", "least", "most"), [((2, 4, 0), 0.06, 0.2), ((4, 4, 1.5), 0, 0.04)]
)
def test_it_reverses_a_step_off_its_trail_only_where_it_has_seen_the_floor(start, least, most):
    loop = loop_in(HALL, start)
    assert reaches(loop, 4, 4, 1.5)
    pose = loop.state.pose
    loop.driver.follow(Route(np.array([pose[:2], pose.to_parent(-1, 0)]), reverse=True))
    loop.run(8)
    assert least <= -pose.to_local(*loop.state[1:3])[0] < most
    assert loop.command.status is Status.STOPPED


@pytest.mark.parametrize("grid", [drawn((0, 0, 12, 8)), HALL], ids=["nothing in view", "walls"])
def test_backing_into_something_unseen_it_soon_stops_pushing_and_can_drive_on(grid):
    loop = loop_in(grid, (2, 4, 0))
    assert reaches(loop, 4, 4, 0)
    loop.base.place_box(3.3, 4)
    loop.driver.follow(Route(np.array([(4.0, 4.0), (3.0, 4.0)]), reverse=True))
    loop.run(9)
    assert loop.command.reason == "something behind has held it, and no sensor looks there"
    assert sum(command.linear < 0 for command in loop.commands) < 40
    loop.driver.follow([(*loop.state[1:3], 2.0)])
    loop.run(3)
    assert (abs(loop.state.yaw) < 0.05, loop.base.contacts) == (True, 1)
    loop.driver.go_to(6, 4)
    loop.run_to_end(20)
    assert loop.command.status is Status.ARRIVED


def held_in_a_turn_after_backing_up():
    """A box that it never saw is just behind it, and it is told again and again to turn."""
    loop = loop_in(HALL, (2, 4, 0))
    assert reaches(loop, 4, 4, 0)
    loop.driver.follow(Route(np.array([(4.0, 4.0), (3.6, 4.0)]), reverse=True))
    loop.run_to_end(15)
    loop.base.place_box(loop.state.x - 0.62, loop.state.y)
    begun = len(loop.commands)
    for _ in range(4):
        loop.driver.cancel()
        loop.driver.follow([(*loop.state[1:3], 2.0)])
        loop.run(5)
    return loop, list(loop.commands)[begun:]


def test_swinging_its_tail_into_something_unseen_it_stops_pushing_and_can_drive_on():
    loop, commands = held_in_a_turn_after_backing_up()
    assert loop.base.contacts == 1
    assert sum(command.angular > 0 for command in commands) < 25
    assert loop.command.reason == "something behind has held it, and no sensor looks there"
    loop.driver.go_to(6, 4.5, 2.0)
    loop.run_to_end(40)
    assert loop.command.status is Status.ARRIVED


def test_once_it_is_freed_and_enabled_it_makes_the_turn_that_was_held():
    loop, _ = held_in_a_turn_after_backing_up()
    loop.base.remove_box()
    loop.driver.enable()
    loop.driver.follow([(*loop.state[1:3], 2.0)])
    loop.run_to_end(15)
    assert loop.state.yaw == pytest.approx(2.0, abs=0.1)


def test_between_a_wall_and_someone_who_waits_it_turns_as_far_as_the_guard_allows():
    loop = loop_in(
        HALL, (3, 1.02, -math.pi / 2), [Person([(3.7, 1.17), (0, 1.17)], delay=math.inf)]
    )
    loop.run(2)
    assert reaches(loop, 1.5, 3)


def standing_among(*marks, robot=PR2):
    """At (3, 4) in the hall, facing along x."""
    costmap = Costmap(robot.guard, StaticLayer(HALL))
    marked = costmap.with_marks(cKDTree(np.reshape(marks, (-1, 2))))
    return Situation(0.0, Pose(3, 4, 0), 0.0, marked)


def test_with_its_tail_against_something_it_steps_ahead():
    recovery = Recovery(PR2, Trail())
    assert recovery.before_setting_off(standing_among(), can_turn=True, stuck=True) is None
    route = recovery.before_setting_off(standing_among((2.76, 4.38)), can_turn=True, stuck=True)
    assert (route.reverse, *route.poses[-1]) == (False, pytest.approx(3.3), 4)


def test_with_no_room_straight_ahead_or_behind_it_turns_a_little_and_steps_to_more():
    now = standing_among((3.5, 4.3), (2.55, 4.22), *((x, 3.4) for x in np.arange(3.4, 4, 0.05)))
    now = now._replace(followed=True)
    route = Recovery(PR2, Trail()).before_setting_off(now, can_turn=True, stuck=True)
    before, after = now.costmap.turning_room(route.poses[[0, -1]])
    assert (abs(route.poses[-1, 1] - 4) > 0.01, after > before + 0.02) == (True, True)


def after_driving_to(x):
    """A recovery whose trail comes along y = 4."""
    trail = Trail()
    for along in np.arange(x - 1.5, x + 0.01, 0.05):
        trail.add(Odometry(0.0, along, 4.0, 0.0, 0.3, 0.0))
    return Recovery(PR2, trail)


def test_a_move_that_the_guard_has_refused_comes_again_only_after_the_others():
    now, recovery, moves = standing_among((2.76, 4.38)), after_driving_to(3), []
    while move := recovery.before_setting_off(now, can_turn=True, stuck=True):
        recovery.note_refusal(move)
        moves.append((move.reverse, *move.poses[-1]))
    assert [reverse for reverse, *_ in moves[:2]] == [False, True]
    again = recovery.before_setting_off(now, can_turn=True, stuck=True)
    assert (again.reverse, *again.poses[-1]) == moves[0]


def test_once_the_guard_has_refused_a_turn_to_look_it_steps_clear():
    now, recovery, left = standing_among((2.76, 4.38)), Recovery(PR2, Trail()), 3 + 5j
    turn = recovery.look_at(now, left)
    assert turn.poses[-1] == pytest.approx((3, 4, math.pi / 2))
    recovery.note_refusal(turn)
    assert recovery.look_at(now, left).poses[-1] == pytest.approx((3.3, 4))


@pytest.mark.parametrize(("behind", "backs"), [([], True), ([(2.6, 4.0)], False)])
def test_it_backs_out_of_an_overlap_but_into_no_other(behind, backs):
    now = standing_among((3.2, 4.31), *behind)
    move = after_driving_to(3).before_setting_off(now, can_turn=True, stuck=True)
    assert bool(move and move.reverse) is backs


@pytest.mark.parametrize(
    ("robot", "followed", "ban"),
    [
        (PR2, False, None),
        (PR2, True, FOLLOWED),
        (FORWARDS_ONLY, False, NO_WAY_BACK),
        (FORWARDS_ONLY, True, NO_WAY_BACK),
    ],
)
def test_with_no_trail_behind_it_it_tries_a_step_straight_back_if_it_may(robot, followed, ban):
    now = standing_among((3.35, 4.3), robot=robot)._replace(followed=followed)
    recovery = Recovery(robot, Trail())
    move = recovery.before_setting_off(now, can_turn=True, stuck=True)
    backs = bool(move and move.reverse and move.poses[-1] == pytest.approx((2.85, 4)))
    assert (backs, recovery.ban_on_backing_out(now)) == (robot is PR2, ban)


def test_it_does_not_try_a_turn_for_which_a_wall_that_it_cannot_see_leaves_no_margin():
    exact = replace(PR2, tracking=replace(PR2.tracking, refine_pose=False))
    loop = loop_in(HALL, (3, 0.962, -1.108), robot=exact)
    loop.base.world.walls = loop_in(drawn((0.5, 0.1, 11.5, 7.5)), (3, 3, 0)).base.world.walls
    reaches(loop, 4.89, 2.72)
    assert Costmap(PR2.guard, StaticLayer(HALL)).clearances(track(loop)[:, 1:4]).min() > 0.015
