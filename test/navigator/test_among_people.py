"""Driving among people with default settings, judged from the true poses of both."""

import math
from dataclasses import replace

import numpy as np
import pytest
from floor_plans import HALL, PR2, drawn, loop_in

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.simulation.contacts import Body
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.people import Manner, Person

CORRIDOR = drawn((0.2, 2.7, 11.8, 5.3))
DOOR = drawn((0.5, 1, 5.9, 7), (5.9, 3.5, 6.1, 4.5), (6.1, 1, 11.5, 7))
PASSAGE = drawn((0.5, 1, 4, 7), (4, 3.55, 8, 4.45), (8, 1, 11.5, 7))
START, GOAL, ALONE = (1.5, 4, 0), (9.5, 4), 16.2  # the last is in s


def meet(grid, person, robot=PR2, follow=False):
    """The seconds to the goal, and a row for each tick: speed, gap, and the person's x and y."""
    loop, body, rows = loop_in(grid, START, [person], robot), Body(robot.guard.footprint), []

    def ended():
        disc, pose = np.array([[person.x, person.y, person.radius]]), loop.state.pose
        gap = body.gaps(np.array([pose]), np.empty((2, 0)), disc).min()
        gap = gap if pose.to_local(person.x, person.y)[0] > -0.2 else math.inf  # out of view
        rows.append((loop.state.v, gap, person.x - pose.x, person.y - pose.y))
        return loop.command.status in (Status.ARRIVED, Status.FAILED)

    loop.driver.follow([START[:2], GOAL]) if follow else loop.driver.go_to(*GOAL)
    loop.run(70, ended)
    speeds, gaps, _, _ = np.array(rows).T
    assert (loop.command.status, loop.base.contacts) == (Status.ARRIVED, 0)
    assert not ((speeds > 0.32) & (gaps < 0.25)).any()
    return loop.time, np.array(rows)


@pytest.mark.parametrize(("keep_left", "side"), [(False, 1), (True, -1)])
def test_it_moves_aside_early_for_someone_coming(keep_left, side):
    robot = replace(PR2, tracking=replace(PR2.tracking, keep_left=keep_left))
    person = Person([(11.5, 4), (0.5, 4)], 1.0, rest=math.inf)
    seconds, rows = meet(CORRIDOR, person, robot)
    assert side * rows[np.abs(rows[:, 2]).argmin(), 3] > 0.8
    assert person.hindered == 0
    assert seconds < 1.25 * ALONE


def test_it_passes_behind_someone_crossing():
    person = Person([(5.5, 0.8), (5.5, 7.2)], 0.45, rest=math.inf)
    seconds, rows = meet(HALL, person)
    assert rows[np.abs(rows[:, 2]).argmin(), 3] > 0.8
    assert person.hindered == 0
    assert seconds < 1.25 * ALONE


def test_it_overtakes_a_slow_walker():
    person = Person([(3, 4), (11, 4)], 0.2)
    assert meet(HALL, person)[0] < 1.3 * ALONE
    assert person.hindered == 0


def test_it_gets_past_someone_who_paces_across_its_way():
    assert meet(HALL, Person([(5.5, 3), (5.5, 5)], 0.8))[0] < 1.5 * ALONE


def test_on_a_plan_that_it_may_not_leave_it_slows_beside_someone_who_stands():
    _, rows = meet(HALL, Person([(5.5, 4.7), (5.5, 0)], delay=math.inf), follow=True)
    assert rows[:, 1].min() < 0.25


@pytest.mark.parametrize("facing", [0.0, 0.8, 1.3, 1.57, 1.8])
@pytest.mark.parametrize("post", [[], [Disc(3.5, 4.95, 0.05)]], ids=["alone", "by a post"])
def test_it_does_not_brush_the_body_of_someone_whose_legs_it_would_clear(facing, post):
    path = [(3.5, 4.5), (3.5 + math.cos(facing), 4.5 + math.sin(facing))]
    loop = loop_in(HALL, START, [Person(path, delay=math.inf), *post])
    loop.driver.follow([START[:2], GOAL])
    loop.run(8)
    assert (loop.command.reason, loop.base.contacts) == ("a person is in the way", 0)


@pytest.mark.parametrize(("aside", "stands"), [(0.67, True), (0.8, False)])
def test_it_stands_while_someone_brushes_briskly_past(aside, stands):
    person = Person([(11, 4 + aside), (0.6, 4 + aside)], 1.2, Manner.BUMPS, math.inf)
    _, rows = meet(HALL, person, follow=True)
    assert (rows[np.abs(rows[:, 2] - 0.3).argmin(), 0] < 0.02) == stands


def test_after_waiting_for_someone_it_does_not_drive_a_part_of_its_plan_again():
    crossroads = drawn((0.5, 3.2, 11.5, 4.8), (4.4, 0.5, 5.6, 7.5))
    person = Person([(5, 0.8), (5, 7.2)], 0.8, Manner.HEEDLESS, math.inf, delay=13)
    loop = loop_in(crossroads, (2, 4, 0), [person])
    loop.driver.follow([(2, 4), (7, 4), (2, 4)], avoid=True)
    loop.run_to_end(70)
    assert (loop.command.status, loop.distance) == (Status.ARRIVED, pytest.approx(10, abs=0.5))


def test_it_makes_way_for_someone_who_waits_in_a_door():
    assert meet(DOOR, Person([(6.1, 4), (0.8, 4)], 1.0, Manner.WAITS, math.inf, delay=9))[0] < 60


def test_where_it_cannot_turn_it_backs_off_to_make_way():
    _, rows = meet(PASSAGE, Person([(6.2, 4), (0.8, 4)], 1.0, Manner.WAITS, math.inf, delay=9))
    assert rows[:, 0].min() == pytest.approx(-0.1, abs=0.03)


def test_in_a_room_with_no_place_off_their_way_it_draws_back_to_let_them_in():
    lobby = drawn((0.9, 2.65, 4.4, 5.35), (4.4, 3.5, 4.6, 4.5), (4.6, 1, 11.5, 7))
    loop = loop_in(lobby, START, [Person([(4.5, 4), (1.2, 4)], 1.0, Manner.WAITS, math.inf, 7)])
    loop.driver.go_to(7, 4)
    loop.run_to_end(60)
    assert (loop.command.status, loop.base.contacts) == (Status.ARRIVED, 0)


@pytest.mark.parametrize("end", [6.9, 7.1])
def test_it_makes_way_for_someone_who_is_cornered_and_keeps_stepping_to_and_fro(end):
    passage = drawn((0.5, 1, 5.5, 7), (5.5, 3.3, 8, 4.7), (8, 1, 11.5, 7))
    loop = loop_in(passage, (4.5, 4, 0), [Person([(end, 4), (0.8, 4)], 0.6, delay=3)])
    loop.driver.go_to(*GOAL)
    loop.run_to_end(70)
    assert (loop.command.status, loop.base.contacts) == (Status.ARRIVED, 0)


@pytest.mark.parametrize(
    ("came", "yaw", "away"), [(0.8, -0.7, 0.68), (0.0, 0.4, 0.69), (3, 0, 0.72)]
)
def test_it_gets_away_from_someone_who_waits_too_close_for_it_to_turn(came, yaw, away):
    loop = loop_in(DOOR, (5.25 - abs(math.cos(came)), 4 + math.sin(came), came))
    loop.driver.go_to(5.25, 4, yaw)
    loop.run_to_end(20)
    path = [(loop.state.x + away, loop.state.y), (0.8, 4)]
    loop.base.world.obstacles.append(Person(path, 1.0, Manner.WAITS, math.inf))
    loop.driver.go_to(9, 4)
    loop.run_to_end(60)
    assert (loop.command.status, loop.base.contacts) == (Status.ARRIVED, 0)


def test_someone_who_stays_in_the_door_is_named_with_their_place():
    loop = loop_in(DOOR, START, [Person([(6, 4), (0, 4)], delay=math.inf)])
    loop.driver.go_to(*GOAL)
    loop.run_to_end(120)
    assert (loop.command.status, loop.base.contacts) == (Status.FAILED, 0)
    assert loop.command.reason.endswith("a person is in the way at (6.0, 4.0)")


def followed_into_a_passage(until):
    """It passes someone, who walks in behind it and stays `until` then. A box closes the way."""
    person = Person([(3.2, 6.8), (3.2, 4), (9, 4)], 0.6, Manner.WAITS, math.inf, delay=3)
    person.until = until
    loop = loop_in(PASSAGE, START, [person, Box(6.3, 4, 0.3, 0.8)])
    loop.driver.follow([START[:2], (5.3, 4)])
    loop.run_to_end(20)
    loop.run(2)
    assert 0.7 < loop.state.x - person.x < 1
    return loop


def test_it_does_not_back_into_someone_who_has_followed_it():
    loop = followed_into_a_passage(until=math.inf)
    loop.driver.go_to(*START[:2])
    loop.run_to_end(40)
    assert (loop.command.status, loop.base.contacts) == (Status.FAILED, 0)
    assert "a person may be behind it" in loop.command.reason


def test_it_backs_along_a_route_only_a_minute_after_someone_has_gone_behind_it():
    loop = followed_into_a_passage(until=20)
    loop.driver.follow(Route(np.array([loop.state[1:3], (4.5, 4)]), reverse=True))
    loop.run(40)
    assert loop.command.reason == "a person may be behind, and no sensor looks there"
    assert 5.13 < loop.state.x < 5.25  # one step
    loop.run(10)
    loop.driver.follow(Route(np.array([loop.state[1:3], (4.5, 4)]), reverse=True))
    loop.run_to_end(30)
    assert (loop.command.status, loop.base.contacts) == (Status.ARRIVED, 0)
