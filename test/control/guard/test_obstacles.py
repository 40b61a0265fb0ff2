"""What the laser sees slows and stops the robot, and nothing else does."""

import math
from random import Random

import numpy as np
import pytest
from scene import LASER, NOSE, SIDE, Scene, corridor, pr2, shipped

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.world import World

LINE = [(0, 0), (4, 0)]
LEG = 0.0125  # m, its radius
COARSE = pr2(laser={"beams": 260})


def test_it_slows_for_a_wall_waits_and_goes_on_when_it_is_gone():
    scene = Scene(LINE, [Box(2.25, 0, 0.5, 3, until=20)])
    scene.run(19)
    assert (scene.command.cause, scene.stops) == ("obstacle", 1)
    assert 0.15 < 2 - NOSE - scene.state.x < 0.25
    slowing = scene.speeds()[20:]
    assert np.count_nonzero((slowing > 0) & (slowing < 0.5)) > 8  # a hard stop takes 5 ticks
    scene.arrives()


@pytest.mark.parametrize(("near", "aside"), [(0.15, 0), (0.03, 0), (0, 0.15), (-0.1, -0.29)])
def test_a_leg_that_comes_into_the_outline_is_not_taken_for_the_body(near, aside):
    leg = Disc(LASER + 0.28, 0, LEG)
    scene = Scene(LINE, [leg])
    assert scene.stands(2)
    leg.x, leg.y = LASER + near, aside
    assert scene.stands(8)
    scene.world.obstacles.clear()
    scene.run(3)
    assert scene.state.v > 0.5


@pytest.mark.parametrize("x", [NOSE + 0.002 + LEG, NOSE, LASER + 0.1])
@pytest.mark.parametrize("y", [0, 0.04])
def test_it_does_not_start_with_a_leg_at_its_nose(x, y):
    assert Scene(LINE, [Disc(x, y, LEG)]).stands(3)


@pytest.mark.parametrize("distance", [0.15, 0.2, 0.26])
@pytest.mark.parametrize("y", [0, 0.2])
def test_it_stops_for_good_for_a_leg_that_appears_too_near_to_miss(distance, y):
    scene = Scene(LINE)
    scene.run(2)
    scene.world.obstacles.append(Disc(*scene.ahead(NOSE + distance, y), LEG))
    assert scene.drive(0.6)[-1].linear == 0
    assert scene.stands(5)


@pytest.mark.parametrize("reading", [math.nan, 0.0])
def test_a_leg_that_stops_giving_a_reading_is_still_there(reading):
    scene = Scene(LINE, [Disc(NOSE + 0.1, 0, LEG)])
    scene.run(1)
    scene.set_ranges(reading, slice(400, 640))
    assert scene.stands(8)


def test_a_laser_that_reports_free_space_as_zero_still_sees_a_box_go():
    scene = Scene(LINE, [Box(2.5, 0, until=7)], corridor(2))
    scene.scan = lambda scan: scan._replace(ranges=np.where(scan.ranges > 3.5, 0.0, scan.ranges))
    scene.arrives()
    assert scene.stops == 1


@pytest.mark.parametrize("localiser", [None, Localiser(1)])
@pytest.mark.parametrize("turn", [2.5, -2.5])
@pytest.mark.parametrize("leg", [(-0.15, 0.40), (-0.05, -0.42), (0.1, 0.40), (-0.25, -0.385)])
def test_a_turn_does_not_swing_a_rear_corner_into_a_leg_that_has_left_the_view(
    leg, turn, localiser
):
    scene = Scene([(0, 0), (1.2, 0)], [Disc(1.2 + leg[0], leg[1], LEG)], localiser=localiser)
    scene.run(6)
    scene.navigator.follow([(scene.state.x, scene.state.y, turn)])
    scene.run(5)
    assert scene.base.contacts == 0
    assert scene.command.status != "arrived"


def test_what_is_out_of_view_is_not_forgotten_with_time_or_moved_by_corrections():
    scene = Scene([(0, 0), (1.2, 0)], [Disc(1.0, 0.42, LEG)], localiser=Localiser(2, scale=2))
    scene.run(40)
    known = scene.remembered()
    truth = complex(*scene.state.pose.to_local(1.0, 0.42))
    assert len(known) > 0
    assert np.abs(known - truth).max() < LEG + 0.015


@pytest.mark.parametrize("twist", ["right", "missing"])
def test_late_scans_are_placed_where_they_were_taken(twist):
    scene, queue = Scene([(0, 0, 0), (0.6, 0.8, 3)], [Disc(0, 0.9, LEG)]), [None, None]
    scene.scan = lambda scan: queue.append(scan) or queue.pop(0)
    if twist == "missing":
        scene.odometry = lambda odometry: odometry._replace(v=0.0, omega=0.0)
    assert scene.run(5, lambda: scene.state.omega > 0.6)
    truth = complex(*scene.state.pose.to_local(0, 0.9))
    scene.tick()
    known = scene.remembered()
    assert np.abs(known - truth).max() < LEG + 0.03


@pytest.mark.parametrize("beams", [slice(0, 40), slice(250, 262), slice(700, 703)])
def test_its_own_body_does_not_stop_it(beams):
    scene = Scene([(0, 0), (2, 0), (0.5, 0.01)], walls=corridor(2))
    scene.set_ranges(0.12, beams)
    scene.arrives()
    assert scene.stops == 0


def test_a_part_that_rides_along_becomes_body():
    scene = Scene([(0, 0), (2, 0), (0.5, 0.01)])
    scene.run(1)
    scene.set_ranges(0.1, slice(200, 240))
    scene.run(1)
    assert scene.stands(2)
    scene.drive_by_joystick(0.3, 0, 1.2)
    scene.run(2)
    scene.navigator.follow([(0, 0), (2, 0), (0.5, 0.01)])
    scene.arrives()


def test_a_part_of_the_body_straight_ahead_has_to_be_declared():
    scenes = Scene(LINE), Scene(LINE, robot=pr2(guard={"body_depth": 0.05}))
    for scene in scenes:
        scene.set_ranges(0.1, slice(500, 540))
    assert scenes[0].stands(2)
    assert "inside the footprint" in scenes[0].command.reason
    scenes[1].arrives()


def test_what_it_has_run_over_holds_it_until_it_is_enabled_again():
    scene = Scene(LINE)
    scene.run(2)
    ghost = World(None, [Disc(*scene.ahead(0.36, 0.1), LEG)])  # seen, but not solid
    laser, mount = PlanarLaser(), Pose(LASER, 0, 0)
    scene.scan = lambda scan: laser.scan(ghost, scene.state.pose.compose(mount), scan.time)
    scene.run(1)
    assert scene.stands(5)
    scene.navigator.disable()
    scene.navigator.enable()
    scene.arrives()


def test_a_leg_in_front_of_a_part_of_the_body_is_not_part_of_it():
    scene = Scene([(0, 0)])
    scene.set_ranges(0.15, slice(280, 380))
    scene.run(1)
    scene.set_ranges(0.08, slice(300, 360))
    scene.navigator.follow(LINE)
    scene.run(3)
    assert scene.state.x == 0


@pytest.mark.parametrize("robot", [pr2(), COARSE])
def test_stray_returns_do_not_stop_it(robot):
    scene, random = Scene(LINE, walls=corridor(1.2), robot=robot), Random(0)

    def with_a_stray(scan):
        scan.ranges[random.randrange(len(scan.ranges))] = random.choice(
            [-math.inf, random.uniform(0.05, 0.6)]
        )
        return scan

    scene.scan = with_a_stray
    scene.arrives()
    assert scene.stops == 0
    assert scene.speeds()[10:60].min() > 0.5


def test_beams_that_graze_a_door_frame_do_not_stop_it():
    def veiled(scan):
        ranges = np.minimum(scan.ranges, 9.0)
        for edge in np.flatnonzero(np.abs(np.diff(ranges)) > 1):
            ranges[edge] = min(ranges[edge : edge + 2]) + 0.3
        return scan._replace(ranges=ranges)

    scene = Scene(LINE, walls=[(2, 0.45, 2, 3), (2, -0.45, 2, -3)])
    scene.scan = veiled
    scene.arrives()
    assert scene.stops == 0


@pytest.mark.parametrize("robot", [pr2(), COARSE])
@pytest.mark.parametrize(("y", "radius"), [(0, 0.01), (0.3, 0.01), (-0.15, 0.005)])
def test_a_thin_leg_stops_it(robot, y, radius):
    scene = Scene(LINE, [Disc(1.5, y, radius)], robot=robot)
    scene.run(6)
    assert scene.stands(2)
    assert scene.base.contacts == 0


@pytest.mark.parametrize("pace", [0.15, 0.3, 0.45])
def test_it_keeps_pace_behind_a_walker_without_a_stop(pace):
    scene = Scene([(0, 0), (8, 0)], [Disc(1.2, 0, 0.15, velocity=(pace, 0))], corridor(1.4))
    scene.run(16)
    assert (scene.stops, scene.base.contacts) == (0, 0)
    assert scene.speeds()[-50:] == pytest.approx(pace, abs=0.06)


@pytest.mark.parametrize("bearing", [0.0, 0.5, -0.9, 1.3])
@pytest.mark.parametrize("pace", [0.6, 1.1])
def test_it_is_at_rest_before_someone_who_cuts_in_reaches_it(pace, bearing):
    scene = Scene(LINE)
    scene.run(1.5)
    meeting, (dx, dy) = scene.ahead(NOSE + 0.55 * 2), (math.cos(bearing), math.sin(bearing))
    start = meeting[0] + (2 * pace + 0.2) * dx, meeting[1] + (2 * pace + 0.2) * dy
    scene.world.obstacles.append(Disc(*start, 0.2, velocity=(-pace * dx, -pace * dy)))
    scene.run(4, lambda: scene.base.contacts)
    assert not any(contact.at_fault for contact in scene.base.contact_log)
    assert scene.state.x > 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("plan", [[(0, 0, 0), (1, 0, math.pi)], [(0, 0), (1, 0), (0, 0)]])
def test_it_turns_round_in_a_corridor_that_has_room_for_it(plan, seed):
    scene = Scene(plan, walls=corridor(1.1), seed=seed)
    scene.arrives()


@pytest.mark.parametrize("beside", [0.015, 0.03, 0.06])
def test_beside_a_box_it_passes_or_stands_but_does_not_flicker(beside):
    scene = Scene(LINE, [Box(2, SIDE + beside + 0.25)])
    scene.run(25)
    assert scene.base.contacts == 0
    assert scene.restarts() <= 1
    assert scene.command.status == "arrived" or (beside < 0.05 and scene.stands(2))


def test_it_passes_a_narrow_door_without_a_stop():
    walls = [(2, 0.45, 2, 3), (2, -0.45, 2, -3)]
    scene = Scene(LINE, walls=walls, localiser=Localiser(0))
    scene.arrives(12)
    assert scene.stops == 0


def test_it_arrives_at_a_goal_just_short_of_a_wall():
    Scene([(0, 0), (2, 0)], walls=[(2 + NOSE + 0.06, -2, 2 + NOSE + 0.06, 2)]).arrives()


def backing(scene, *poses):
    scene.navigator.guide.follow(Route(np.array(poses, float), reverse=True), repeats=False)
    scene.tick()


def in_a_dead_end(**guard):
    walls = [*corridor(0.9, 2.7), (2.7, -0.45, 2.7, 0.45)]
    scene = Scene([(0, 0), (2, 0)], walls=walls, robot=pr2(guard=guard))
    scene.arrives()
    return scene


def test_it_backs_out_of_a_dead_end_no_faster_than_allowed():
    scene = in_a_dead_end(max_reverse_velocity=0.15)
    backing(scene, (2, 0), (0, 0))
    scene.arrives()
    assert scene.speeds().min() == pytest.approx(-0.15, abs=0.005)
    assert abs(scene.state.x) < 0.1


def test_it_does_not_reverse_where_that_is_switched_off():
    scene = in_a_dead_end(max_reverse_velocity=0.0)
    backing(scene, (2, 0), (0, 0))
    assert scene.stands(2)
    assert "max_reverse_velocity" in scene.command.reason


def test_it_does_not_back_onto_floor_that_it_has_not_driven():
    scene = in_a_dead_end(max_reverse_velocity=0.3)
    backing(scene, (2, 0), (-1.5, 0))
    scene.run(15)
    assert scene.stands(3)
    assert -0.05 < scene.state.x < 0.15


@pytest.mark.parametrize("thing", ["a leg", "a part of the robot"])
def test_a_restarted_controller_tells_its_body_as_the_last_one_did(thing):
    scene, robot = Scene(LINE), pr2()
    scene.run(1 if thing == "a leg" else 0)
    scene.set_ranges(0.15, slice(680, 720))
    scene.run(2)
    scene.navigator.controller = Controller(shipped(), robot.limits, robot.guard)
    if thing == "a leg":
        assert scene.stands(3)
    else:
        scene.arrives()


def beside_the_tail(obstacles=(), walls=()):
    """Parked at x = 1.2, and then sent to its right."""
    scene = Scene([(0, 0), (1.2, 0)], obstacles, walls)
    scene.arrives()
    scene.navigator.follow([(scene.state.x, 0), (scene.state.x + 0.1, -1.5)])
    scene.tick()
    return scene


def test_with_the_planner_it_moves_on_from_what_only_its_tail_would_swing_into():
    scene = beside_the_tail([Disc(1.0, 0.39, LEG)])
    assert scene.run(3, lambda: scene.command.cause == "obstacle")
    scene.navigator.go_to(scene.state.x + 0.1, -1.5)
    scene.arrives()


def test_it_waits_where_there_is_no_room_to_turn():
    scene = beside_the_tail(walls=corridor(0.8))
    scene.run(8)
    assert scene.stands(3)
    assert (scene.state.x < 1.25, scene.base.contacts) == (True, 0)


def test_a_final_turn_that_its_tail_blocks_waits():
    scene = Scene([(0, 0), (1.2, 0)], [Disc(1.0, 0.39, LEG)])
    scene.run(8)
    scene.navigator.follow([(scene.state.x, 0, -1.5)])
    scene.run(6)
    assert (scene.stands(10), scene.base.contacts) == (True, 0)
