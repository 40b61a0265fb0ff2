"""A fault of the robot stops it within a metre, and only evidence clears it."""

import math
from random import Random

import numpy as np
import pytest
from scene import ROOM, Scene, corridor, pr2, shipped

from kernel_sarsa_nav import Navigator, Scan
from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.simulation.localiser import Localiser

LINE = [(0, 0), (6, 0)]


def freeze(scene, fields, noise=0.0):
    """Hold those fields of the odometry. Returns the distance driven by then."""
    held, random = scene.state._asdict(), Random(0)
    scene.odometry = lambda odometry: odometry._replace(
        **{name: random.gauss(held[name], noise) for name in fields.split()}
    )
    return scene.distance


def insist(scene, seconds, replanning=False):
    """Send a plan each second."""
    for second in range(seconds):
        scene.navigator.follow([(0, 0), (6 + replanning * second, 0)])
        scene.run(1)


def without_laser(plan=LINE, **options):
    scene = Scene(plan, **options)
    scene.scan = lambda _: None
    return scene


@pytest.mark.parametrize("replanning", [False, True])
@pytest.mark.parametrize(
    ("fields", "noise"),
    [("x y yaw v omega", 0), ("x y yaw v omega", 1e-4), ("x y yaw", 0.005), ("x y", 0.02)],
)
def test_frozen_odometry_stops_it_whatever_plans_come_until_it_thaws(fields, noise, replanning):
    scene = without_laser()
    scene.run(2)
    before = freeze(scene, fields, noise)
    insist(scene, 3, replanning)
    insist(scene, 20, replanning)
    assert scene.distance - before < 0.8
    assert scene.stands(1)
    assert scene.command.cause == "odometry_frozen"
    scene.odometry = lambda odometry: odometry
    scene.navigator.follow(LINE)
    scene.arrives()


@pytest.mark.parametrize("after", [0.0, 0.2, 0.3, 0.5])
def test_odometry_that_freezes_before_it_shows_speed_is_no_licence_to_drive(after):
    scene = without_laser()
    scene.run(after)
    before = freeze(scene, "x y yaw v omega", 1e-4)
    insist(scene, 50)
    assert scene.distance - before < 1
    assert not any(any(command[:2]) for command in scene.drive(10))


def test_a_frozen_heading_stops_a_turn():
    scene = without_laser([(0, 0, 3)])
    scene.run(0.8)
    freeze(scene, "yaw")
    scene.run(4)
    assert scene.stands(5)
    assert abs(scene.state.yaw) < 2


def test_without_a_laser_a_base_that_was_held_waits_to_be_enabled():
    scene = without_laser()
    scene.hold(4)
    insist(scene, 6, replanning=True)
    assert (scene.stands(5), scene.command.cause, scene.distance) == (True, "odometry_frozen", 0)
    assert scene.navigator.enable()
    scene.arrives()


@pytest.mark.parametrize("period", [1, 3])
@pytest.mark.parametrize("seconds", [2, 8])
def test_with_a_laser_a_base_that_was_held_drives_on_without_a_lurch(seconds, period):
    scene = Scene([(0, 0), (2.2, 0)], walls=ROOM)
    scene.scan = lambda scan: None if len(scene.commands) % period else scan
    scene.run(1.5)
    scene.hold(seconds)
    assert scene.command.linear <= 0.35
    scene.arrives()
    assert scene.stops == 0


@pytest.mark.parametrize("speeds", ["", "v omega"])
def test_with_a_laser_frozen_odometry_is_noticed(speeds):
    scene = Scene([(0, 0), (2.4, 0)], walls=ROOM)
    scene.run(1.5)
    before = freeze(scene, f"x y yaw {speeds}")
    scene.run(6)
    assert (scene.stands(3), scene.command.cause) == (True, "odometry_frozen")
    assert scene.distance - before < 0.9


def test_a_stuck_laser_does_not_pass_frozen_odometry_off_as_a_held_base():
    scene = Scene([(0, 0), (2.4, 0)], walls=ROOM)
    scene.run(1.5)
    before, last = freeze(scene, "x y yaw v omega"), scene.base.scan()
    scene.scan = lambda scan: last._replace(time=scan.time)
    scene.run(6)
    assert scene.stands(3)
    assert scene.distance - before < 0.9


@pytest.mark.parametrize("base", [{"delay": 0.5, "lag": 0.3}, {"linear_gain": 0.5}])
def test_a_slow_base_is_not_taken_for_a_frozen_one(base):
    scene = without_laser([(0, 0), (8, 0)], robot=pr2(base=base))
    scene.run(8)
    assert scene.stops == 0
    assert scene.speeds()[10:].min() > 0.3


@pytest.mark.parametrize("from_the_start", [False, True])
@pytest.mark.parametrize(
    ("value", "range_min"),
    [
        (0.0, 0.0),
        (0.0, 0.03),
        (-math.inf, 0.03),
        (-math.inf, 0.0),
        (0.03, 0.0),
        (0.15, 0.03),
        (math.nan, 0.03),
    ],
)
def test_a_blind_laser_stops_it_whatever_plans_come_until_it_sees(value, range_min, from_the_start):
    scene = Scene(LINE, walls=corridor(2))
    scene.run(0 if from_the_start else 2)
    before = scene.distance
    scene.set_ranges(value, slice(10, None), range_min=range_min)
    insist(scene, 4, replanning=True)
    assert scene.distance - before < (1e-9 if from_the_start else 0.6)
    assert scene.stands(1)
    assert (scene.command.cause, "blind" in scene.command.reason) == ("scan_silent", True)
    scene.scan = lambda scan: scan
    scene.run(2)
    assert scene.state.v > 0.4


@pytest.mark.parametrize("fault", ["silent", "one stamp", "one picture"])
def test_a_laser_that_tells_nothing_new_stops_it(fault):
    scene = Scene(LINE, walls=corridor(2))
    scene.run(2)
    before, last = scene.distance, scene.base.scan()
    scene.scan = {
        "silent": lambda _: None,
        "one stamp": lambda scan: scan._replace(time=last.time),
        "one picture": lambda scan: last._replace(time=scan.time),
    }[fault]
    scene.run(2)
    assert scene.stands(2)
    assert scene.distance - before < 0.7
    assert scene.command.cause == "scan_silent"


def test_a_laser_may_repeat_itself_while_the_robot_stands():
    scene = Scene([(0, 0)], walls=corridor(2))
    picture = scene.base.scan()
    scene.scan = lambda scan: picture._replace(time=scan.time)
    scene.run(2)
    scene.navigator.follow(LINE)
    assert scene.drive(0.3)[-1].linear > 0


def test_one_good_scan_now_and_then_is_no_evidence():
    scene = Scene(LINE, walls=corridor(2))
    scene.run(2)
    scene.scan = lambda scan: scan if len(scene.commands) % 8 == 0 else None
    scene.run(3)
    assert scene.stands(5)


def test_a_slow_laser_on_another_clock_will_do():
    scene = Scene(LINE, walls=corridor(2))
    scene.scan = lambda scan: (
        None if len(scene.commands) % 3 else scan._replace(time=scan.time + 1e6)
    )
    scene.arrives()
    assert scene.stops == 0


@pytest.mark.parametrize(
    "damage",
    [
        {"ranges": []},
        {"ranges": None},
        {"ranges": ["far"]},
        {"ranges": np.ones((2, 2))},
        {"time": math.nan},
        {"angle_min": math.inf},
        {"angle_increment": 0.0},
        {"range_max": 0.0},
        {"range_min": None},
    ],
)
def test_a_scan_that_makes_no_sense_is_none(damage):
    scene = Scene(LINE)
    scene.scan = lambda scan: Scan(**scan._asdict() | damage)
    assert scene.stands(1)
    assert "make no sense" in scene.command.reason


@pytest.mark.parametrize("noise", [0, 0.002, 0.015])
def test_a_pose_that_freezes_where_there_is_no_twist_is_no_licence_to_drive(noise):
    scene = without_laser([(0, 0), (20, 0)])
    scene.odometry = lambda odometry: odometry._replace(v=0.0, omega=0.0)
    scene.run(4)
    before, frozen = freeze(scene, "x y yaw", noise), scene.odometry
    scene.odometry = lambda odometry: frozen(odometry)._replace(v=0.0, omega=0.0)
    insist(scene, 40)
    assert scene.distance - before < 1


def test_a_localiser_that_jitters_is_no_answer():
    scene, localiser = without_laser(), Localiser(0)
    freeze(scene, "x y yaw v omega")
    frozen = scene.odometry
    scene.odometry = lambda odometry: localiser.estimate(frozen(odometry), frozen(odometry))
    insist(scene, 40)
    assert scene.distance < 1


def test_going_to_and_fro_in_a_small_space_is_no_frozen_pose():
    scene = without_laser([(0.0, 0.0), (0.25, 0.0)] * 6)
    scene.arrives(90)
    assert scene.stops == 0


@pytest.mark.parametrize("twist", ["live", "zero"])
def test_a_passing_glitch_of_a_frozen_pose_is_no_sign_of_life(twist):
    scene = without_laser()
    scene.run(2)
    before, frozen = freeze(scene, "x y yaw"), scene.odometry

    def glitching(odometry):
        odometry = frozen(odometry if twist == "live" else odometry._replace(v=0.0, omega=0.0))
        return odometry._replace(y=odometry.y + 3 * (len(scene.commands) % 50 < 3))

    scene.odometry = glitching
    insist(scene, 30)
    assert scene.distance - before < 1


@pytest.mark.parametrize("fields", ["x y yaw", "x y yaw v omega"])
@pytest.mark.parametrize("twist", [1, 0])
def test_restarts_of_the_controller_buy_no_way_on_frozen_odometry(fields, twist):
    scene, robot = without_laser(), pr2()
    scene.run(2)
    before, frozen = freeze(scene, fields), scene.odometry
    scene.odometry = lambda given: frozen(given)._replace(v=twist * frozen(given).v)
    for _ in range(15):
        insist(scene, 5)
        scene.navigator.controller = Controller(shipped(), robot.limits, robot.guard)
    insist(scene, 30)
    assert scene.distance - before < 1


def send_now_and_then(scene, plans):
    for length in range(6, 6 + plans):
        scene.navigator.follow([(0, 0), (length, 0)])
        scene.run(6)


@pytest.mark.parametrize("after", [0.0, 2.0])
def test_plans_that_come_now_and_then_do_not_add_up_to_a_blind_metre(after):
    scene = without_laser()
    scene.run(after)
    before, frozen = freeze(scene, "x y yaw"), scene.odometry
    scene.odometry = lambda given: frozen(given)._replace(v=0.0, omega=0.0)
    send_now_and_then(scene, 30)
    assert scene.distance - before < 1


def test_a_restart_of_the_follower_buys_no_blind_metre():
    scene = without_laser()
    scene.run(2)
    before = freeze(scene, "x y yaw v omega")
    for _ in range(5):
        scene.run(3)
        controller, scene.navigator = scene.navigator.controller, Navigator(shipped())
        scene.navigator.controller = controller
        scene.navigator.follow(LINE)
    assert scene.distance - before < 1


def test_a_base_without_an_answer_cannot_be_swung_to_and_fro_for_ever():
    scene = without_laser([(0, 0)])
    freeze(scene, "x y yaw v omega")
    for turn in range(20):
        scene.navigator.follow([(0, 0, (-1) ** turn)])
        scene.run(2)
    assert scene.command.cause == "odometry_frozen"
    assert sum(abs(command.angular) for command in scene.commands) / 10 < 2.2


@pytest.mark.parametrize("seconds", [2, 5])
@pytest.mark.parametrize("base", [{"linear_gain": 0.5}, {"delay": 0.5, "lag": 0.3}, {"lag": 0.0}])
def test_an_awkward_base_that_was_held_drives_on_by_itself(base, seconds):
    scene = Scene([(0, 0), (2.2, 0)], walls=ROOM, robot=pr2(base=base), told=pr2())
    scene.run(2)
    scene.hold(seconds)
    scene.arrives()
