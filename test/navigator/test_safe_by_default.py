"""Field cases in which default settings must be safe, and must get the robot there."""

import math
from random import Random

import numpy as np
import pytest
from floor_plans import CORRIDOR, HALL, loop_in
from scene import NOSE, Scene, corridor, pr2

from kernel_sarsa_nav import MissionExecutor
from kernel_sarsa_nav.missions.mission import Mission, Waypoint
from kernel_sarsa_nav.simulation.obstacles import Box, Disc

LINE = [(0, 0), (6, 0)]
SLUGGISH = {"delay": 0.4, "lag": 0.3}


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("wall", [0.7, 0.9, 1.3, 3.0])
@pytest.mark.parametrize("seed", range(2))
def test_a_sluggish_base_stops_short_of_a_wall(wall, stated, seed):
    robot = pr2(base=SLUGGISH)
    told = robot if stated else pr2()
    scene = Scene(LINE, walls=[(wall, -3, wall, 3)], robot=robot, told=told, seed=seed)
    scene.run(14)
    assert (scene.command.cause, scene.base.contacts) == ("obstacle", 0)
    assert 0.14 < wall - NOSE - scene.state.x < 0.3


@pytest.mark.parametrize("stated", [True, False])
def test_a_base_that_pivots_behind_its_frame_does_not_swing_its_nose_into_a_wall(stated):
    robot = pr2(base={"pivot_offset": 0.2})
    walls = [(-3, 0.58, 3, 0.58)]
    scene = Scene([(0, 0, 2.5)], walls=walls, robot=robot, told=robot if stated else pr2())
    assert scene.run(4, lambda: scene.state.yaw > 0.2)
    scene.run(8)
    assert scene.base.contacts == 0


def near_sighted(reading, obstacles, walls=()):
    scene = Scene(LINE, obstacles, walls, robot=pr2(laser={"range_min": 0.45}))
    scene.scan = lambda scan: scan._replace(ranges=np.where(scan.ranges < 0, reading, scan.ranges))
    return scene


@pytest.mark.parametrize("reading", [-math.inf, math.inf, math.nan, 0.0])
@pytest.mark.parametrize("aside", [0.0, 0.15, -0.3])
@pytest.mark.parametrize("walls", [(), [*corridor(2), (7, -1, 7, 1)]])
def test_a_leg_that_comes_nearer_than_range_min_is_still_there(reading, aside, walls):
    scene = near_sighted(reading, [Disc(2, aside, 0.03)], walls)
    scene.run(8)
    assert (scene.stands(10), scene.base.contacts) == (True, 0)


@pytest.mark.parametrize("reading", [-math.inf, math.inf])
def test_it_drives_on_when_a_leg_within_range_min_has_gone(reading):
    near_sighted(reading, [Disc(2, 0, 0.03, until=8)], [*corridor(2), (7, -1, 7, 1)]).arrives()


@pytest.mark.parametrize("reading", [-math.inf, math.inf])
@pytest.mark.parametrize("start", [3.5, 3.52, 3.54, 3.56])  # so the last step's length varies
def test_someone_who_walks_in_past_range_min_is_not_driven_into(reading, start):
    person = Disc(start, 0, 0.1, velocity=(-0.8, 0))
    scene = near_sighted(reading, [person])
    assert scene.run(8, lambda: person.x - 0.1 < scene.state.x + NOSE + 0.11)
    person.velocity = (0.0, 0.0)
    assert (scene.stands(8), scene.base.contacts) == (True, 0)


def test_what_darts_past_the_laser_on_an_open_floor_is_seen_to_have_gone():
    scene = Scene(LINE, [Disc(NOSE + 0.045, -1.5, 0.04, velocity=(0, 1.5))])
    scene.hold(2)
    scene.arrives()


def test_something_that_turns_up_within_range_min_stops_it():
    scene = near_sighted(-math.inf, [])
    scene.navigator.disable()
    scene.run(1)
    scene.world.obstacles.append(Disc(NOSE + 0.06, 0, 0.03))
    scene.run(0.3)
    scene.navigator.enable()
    assert scene.stands(5)


def test_a_door_frame_within_range_min_is_passed():
    near_sighted(-math.inf, [], [(2, 0.43, 2, 3), (2, -0.43, 2, -3)]).arrives(16)


def corridor_trip(tamper, obstacles=(), **laser):
    """The seconds of a trip through the planner, with `tamper` changing each scan's ranges."""
    loop = loop_in(CORRIDOR, (1.2, 1.3, 0), obstacles, robot=pr2(laser=laser))
    scan = loop.base.scan
    loop.base.scan = lambda: (made := scan())._replace(ranges=tamper(made.ranges))
    loop.driver.go_to(10.8, 1.3)
    loop.run_to_end(60)
    assert (loop.command.status, loop.base.contacts) == ("arrived", 0), loop.command
    return loop.time


@pytest.mark.parametrize(("strays", "seed"), [(2, 0), (5, 1), (5, 2)])
def test_stray_beams_cost_no_time(strays, seed):
    random = Random(seed)

    def tamper(ranges):
        for beam in random.sample(range(len(ranges)), strays):
            ranges[beam] = random.uniform(0.2, 2.0)
        return ranges

    assert corridor_trip(tamper, beams=456) < 1.02 * corridor_trip(np.copy, beams=456)


@pytest.mark.parametrize("no_echo", [0.0, math.nan, 3.5])
def test_a_short_laser_drives_on_when_someone_has_left(no_echo):
    def trip(reading):
        person = [Disc(4.2, 1.3, 0.25, until=8)]
        return corridor_trip(lambda r: np.where(r > 3.5, reading, r), person, range_max=3.5)

    assert trip(no_echo) < trip(math.inf) + 3


SENDERS = {
    "follow each second": (10, lambda navigator: navigator.follow([(2, 4), (6, 4)], avoid=True)),
    "go_to each tick": (1, lambda navigator: navigator.go_to(6, 4)),
}


def statuses_while_sending(sender, obstacles, seconds, grid=HALL):
    (period, send), loop = SENDERS[sender], loop_in(grid, (2, 4, 0), obstacles)
    for tick in range(10 * seconds):
        if tick % period == 0:
            send(loop.driver)
        loop.tick()
    return [command.status for command in loop.commands], loop


@pytest.mark.parametrize("sender", SENDERS)
def test_a_goal_that_is_sent_again_and_again_is_driven_once(sender):
    statuses, loop = statuses_while_sending(sender, [Box(4, 4)], 25)
    assert set(statuses[statuses.index("arrived") :]) == {"arrived"}
    assert (loop.distance < 5.5, math.dist(loop.state[1:3], (6, 4)) < 0.1) == (True, True)


@pytest.mark.parametrize("sender", SENDERS)
def test_a_blocked_goal_that_is_sent_again_and_again_fails(sender):
    statuses, _ = statuses_while_sending(sender, [Box(4, 4, 0.3, 8)], 55)
    assert set(statuses[statuses.index("failed") :]) == {"failed"}


def on_a_mission(wait=0.0):
    loop = loop_in(HALL, (2, 4, 0))
    executor = MissionExecutor(loop.driver)
    executor.start(Mission((Waypoint("a", 5, 4, wait=wait), Waypoint("b", 8, 4))))

    def run(seconds, until=lambda: False):
        return loop.run(seconds, lambda: (executor.update(loop.time, loop.command), until())[1])

    return loop, executor, run


def outcomes(executor):
    return [(visit.name, visit.status) for visit in executor.visits]


@pytest.mark.parametrize("act", ["go_to", "follow", "cancel"])
def test_another_order_cancels_the_mission_and_makes_no_visit(act):
    loop, executor, run = on_a_mission()
    run(2)
    getattr(loop.driver, act)(*{"go_to": (3.5, 5), "follow": ([(3.5, 5)],), "cancel": ()}[act])
    run(12)
    assert (outcomes(executor), executor.progress.phase) == ([("a", "cancelled")], "cancelled")
    assert loop.command.status == ("idle" if act == "cancel" else "arrived")


def test_an_arrival_from_before_the_mission_is_no_visit():
    loop = loop_in(HALL, (2, 4, 0))
    loop.driver.go_to(3, 4)
    loop.run_to_end(10)
    executor = MissionExecutor(loop.driver)
    executor.start(Mission((Waypoint("a", 5, 4),)))
    assert executor.update(loop.time, loop.command) is None
    assert loop.run(15, lambda: executor.update(loop.time, loop.command))
    assert math.dist(loop.state[1:3], (5, 4)) < 0.1


@pytest.mark.parametrize("first", [2, -1, 0.5])
def test_a_first_place_that_the_mission_lacks_is_refused(first):
    _, executor, _ = on_a_mission()
    with pytest.raises(ValueError, match="from 0 to 1"):
        executor.start(Mission((Waypoint("c", 3, 4), Waypoint("d", 4, 4))), first=first)
    assert executor.progress.name == "a"


def test_a_clock_that_jumps_forward_does_not_end_a_wait():
    loop, executor, run = on_a_mission(wait=20)
    assert run(15, lambda: executor.visits)
    for tick in range(100):
        executor.update(loop.time + 3600 + tick / 10, loop.command)
    assert executor.progress.phase == "waiting"


def test_a_mission_uses_its_own_retries():
    loop = loop_in(CORRIDOR, (1.2, 1.3, 0), [Box(3, 1.3, 0.3, 2)])
    executor = MissionExecutor(loop.driver)
    executor.start(
        Mission((Waypoint("a", 5, 1.3),), settings={"retries": 0, "stop_on_failure": True})
    )
    assert loop.run(45, lambda: executor.update(loop.time, loop.command))
    assert outcomes(executor) == [("a", "failed")]


@pytest.mark.parametrize(("seconds", "resumes"), [(20, True), (70, False)])
def test_after_a_long_stop_it_waits_to_be_told(seconds, resumes):
    scene = Scene(LINE)
    scene.scan = lambda _: None
    scene.run(2)
    scene.navigator.disable()
    scene.run(seconds)
    scene.navigator.enable()
    assert any(command.linear for command in scene.drive(3)) == resumes
    if not resumes:
        assert (scene.command.status, scene.command.cause) == ("failed", "interrupted")
        scene.navigator.follow(LINE)
    scene.arrives()


def test_hours_without_a_step_count_while_it_is_disabled():
    scene = Scene(LINE)
    scene.run(2)
    scene.navigator.disable()
    scene.run(2)
    scene.odometry = lambda odometry: odometry._replace(time=odometry.time + 3 * 3600)
    scene.navigator.enable()
    assert not any(command.linear for command in scene.drive(5))


def test_a_plan_waits_for_the_first_enabling_however_long_that_takes():
    scene = Scene(LINE, robot=pr2(guard={"start_enabled": False, "resume_timeout": 2}))
    assert scene.stands(5)
    scene.navigator.enable()
    scene.arrives()


@pytest.mark.parametrize("joystick", [(-0.2, 0.0), (0.0, 0.6), (0.3, -0.5)])
@pytest.mark.parametrize("repeated", [False, True])
def test_letting_go_of_the_joystick_does_not_hand_the_robot_back(joystick, repeated):
    scene = Scene(LINE)
    if repeated:
        scene.scan = lambda scan: scene.navigator.follow(LINE) or scan
    scene.run(2)
    scene.drive_by_joystick(*joystick, 2)
    scene.run(1)
    assert {(*command[:3], command.cause) for command in scene.drive(8)} == {
        (0, 0, "failed", "interrupted")
    }


@pytest.mark.parametrize("when", ["on the way", "at a place"])
def test_a_take_over_pauses_a_mission_until_it_is_resumed(when):
    loop, executor, run = on_a_mission(wait=4)
    run(2 if when == "on the way" else 15, lambda: executor.visits)
    loop.base.command, obey = lambda *_: obey(0.0, 0.6), loop.base.command
    run(2)
    loop.base.command = obey
    run(1)
    before = loop.distance
    run(20)
    assert (executor.progress.phase, loop.distance - before < 0.01) == ("paused", True)
    executor.resume()
    assert run(40, lambda: not executor.active)
    assert outcomes(executor) == [("a", "arrived"), ("b", "arrived")]


def test_a_mission_shows_a_stop_as_one():
    loop, executor, run = on_a_mission()
    run(2)
    loop.driver.disable()
    run(1)
    assert str(executor.progress) == "stopped: a (place 1, lap 1)"
