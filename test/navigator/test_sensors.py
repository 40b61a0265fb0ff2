"""Several lasers, a depth camera and a tilting laser, among things that one plane misses."""

import math
from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from floor_plans import CORRIDOR, HALL, PR2, loop_in
from scene import Scene, pr2, shipped

from kernel_sarsa_nav import Cloud, Navigator
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.core.robot import load_robot, save_robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.furniture import FURNITURE, overhang, pallet, stairwell, table
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.people import Manner, Person
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

TWO_LASERS, TILTING = load_robot("two_lasers"), load_robot("builtin_tilt")
ACROSS = math.pi / 2


class Tampered(ClosedLoop):
    """A robot on a straight plan. `change` is given each reading, and returns it or None."""

    def __init__(self, things=(), robot=TWO_LASERS, truly=None, plan=((0, 0), (4, 0))):
        self.navigator, self.change = Navigator(shipped(), robot), lambda reading: reading
        walls = Walls([(-3, -2, 7, -2), (7, -2, 7, 2), (7, 2, -3, 2), (-3, 2, -3, -2)])
        super().__init__(self, WorldBase(truly or robot, World(walls, things)), Pose())
        self.navigator.follow(plan)

    def step(self, *odometry, scan):
        return self.navigator.step(*odometry, scan=[self.change(each) for each in scan])

    def change_cloud(self, change):
        self.change = lambda each: change(each) if isinstance(each, Cloud) else each

    def stands_short(self, seconds=9):
        self.run(seconds)
        return (self.command.cause, self.state.v < 0.01, self.base.contacts) == (
            "obstacle",
            True,
            0,
        )

    def arrives(self):
        self.run_to_end(25)
        return (self.command.status, self.base.contacts) == ("arrived", 0)


@pytest.mark.parametrize("kind", FURNITURE)
@pytest.mark.parametrize("robot", [TWO_LASERS, TILTING], ids=["camera", "tilting laser"])
def test_it_goes_round_what_one_plane_misses(robot, kind):
    loop = loop_in(HALL, (2.5, 4, 0), FURNITURE[kind](5, 4, ACROSS), robot)
    loop.driver.go_to(6.5, 4)
    loop.run_to_end(30)
    assert (loop.command.status, loop.base.contacts) == ("arrived", 0)


@pytest.mark.parametrize("kind", FURNITURE)
def test_one_plane_does_miss_them(kind):
    loop = loop_in(HALL, (3.5, 4, 0), FURNITURE[kind](5, 4, ACROSS), PR2)
    loop.driver.go_to(6.5, 4)
    assert loop.run(8, lambda: loop.base.contacts)


@pytest.mark.parametrize("make", [table, pallet, stairwell])
def test_what_has_left_the_cameras_view_is_kept_though_the_lasers_pass_under_or_over_it(make):
    scene = Tampered(make(2.2, 0, ACROSS))
    assert scene.stands_short(12)
    assert scene.state.x > 0.9


def test_what_is_taken_away_is_cleared():
    scene = Tampered(overhang(2.2, 0, ACROSS))
    scene.run(3, lambda: scene.state.x > 0.5)
    scene.base.world.obstacles.clear()
    assert scene.arrives()


def test_someone_who_has_stood_too_close_for_the_camera_leaves_no_ghost():
    scene = Tampered([Disc(1.8, 0, 0.2, until=8)])
    assert scene.stands_short(7)
    assert scene.arrives()


def test_a_mat_a_degree_of_pitch_and_a_beam_overhead_are_not_in_the_way():
    things = [Box(2, 0, 1, 3, heights=(0.001, 0.02)), Box(3, 0, 0.3, 4, heights=(1.5, 1.7))]
    for error in (-0.0175, 0.0175):
        camera = replace(TWO_LASERS.sensors["camera"], pose=(0.1, 0, 1.3, 0, 0.6 + error, 0))
        truly = replace(TWO_LASERS, sensors=TWO_LASERS.sensors | {"camera": camera})
        scene = Tampered(things, truly=truly)
        assert scene.arrives()
        assert not scene.stop_counts


def test_the_robots_own_arms_are_not_in_the_way():
    scene, arm = Tampered(), np.random.default_rng(0).normal((0.4, 0, -0.28), 0.01, (300, 3))
    scene.change_cloud(lambda cloud: cloud._replace(points=np.vstack([cloud.points, arm])))
    assert scene.arrives()


def test_a_void_that_gives_no_return_is_not_taken_for_floor():
    scene = Tampered([Box(2.6, 0, 1.5, 3, heights=(-9.0, 0.0))])

    def without_the_depths(cloud):
        depths = 1.3 - math.sin(0.6) * cloud.points[:, 0] + math.cos(0.6) * cloud.points[:, 2]
        return cloud._replace(points=np.where(depths[:, None] < -0.02, np.nan, cloud.points))

    scene.change_cloud(without_the_depths)
    assert scene.stands_short()


@pytest.mark.parametrize("name", ["rear", "camera"])
def test_a_silent_sensor_stops_it_and_is_named(name):
    scene = Tampered()
    scene.run(2)
    scene.change = lambda each: None if each.source == name else each
    scene.run(2)
    assert (scene.command[:2], scene.command.cause) == ((0, 0), "scan_silent")
    assert repr(name) in scene.command.reason
    scene.change = lambda each: each
    assert scene.arrives()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"points": np.full((500, 3), np.nan)}, "blind"),
        ({"points": np.zeros((500, 3))}, "blind"),
        ({"points": np.empty((0, 3))}, "blind"),
        ({"points": np.ones((500, 2))}, "rows of x, y and z"),
        ({"points": [[1, 2, 3], [1]]}, "rows of x, y and z"),
        ({"points": None}, "rows of x, y and z"),
        ({"points": np.broadcast_to(1.0, (10**9, 3))}, "the limit is 5,000,000"),
        ({"time": math.nan}, "no sense"),
        ({"pose": (1.0, 2.0)}, "no sense"),
        ({"source": "head"}, "'head', and the robot file lists rear, camera"),
        ({"source": "rear"}, "sensor '"),
    ],
)
def test_a_bad_cloud_stops_it_with_the_reason(change, reason):
    scene = Tampered()
    scene.run(0.5)
    scene.change_cloud(lambda cloud: cloud._replace(**change))
    scene.run(1.2)
    assert (scene.command[:2], scene.command.status) == ((0, 0), "stopped")
    assert reason in scene.command.reason


@pytest.mark.parametrize(
    "change",
    [
        lambda cloud: {"points": np.where(is_ahead(cloud), np.nan, cloud.points)},
        lambda cloud: {"points": np.array([[2.0, 0.0, 0.0]])},
        lambda cloud: {"pose": (0.1, 0, 1.3, 0, 0.6, 1.57)},
    ],
    ids=["covered in the middle", "one point", "turned aside"],
)
def test_a_camera_that_does_not_show_the_way_ahead_stops_it_and_erases_nothing(change):
    scene = Tampered(things := overhang(2.2, 0, ACROSS))
    scene.run(1)
    scene.change_cloud(lambda cloud: cloud._replace(**change(cloud)))
    scene.run(3)
    assert (scene.command.linear, scene.command.cause) == (0, "unseen")
    marks = scene.navigator.guide.perception.marks().points
    assert np.abs(marks - (things[0].x - 0.2)).min() < 0.1


@pytest.mark.parametrize("source", ["camera", "tilt"])
def test_a_sensor_that_repeats_one_reading_under_new_stamps_stops_it(source):
    scene, first = (
        Tampered(stairwell(3.6, 0, ACROSS), TILTING if source == "tilt" else TWO_LASERS),
        [],
    )

    def frozen(each):
        first.extend([each] * (each.source == source and not first))
        return first[0]._replace(time=each.time, pose=each.pose) if each.source == source else each

    scene.run(5, lambda: scene.state.x > 0.1)
    scene.change = frozen
    scene.run(3)
    assert (scene.command[:2], "again and again" in scene.command.reason) == ((0, 0), True)


@pytest.mark.parametrize("source", ["", "rear", "camera"])
@pytest.mark.parametrize(("ticks", "stops"), [(4, False), (8, True)])
def test_readings_that_fall_too_far_behind_to_be_placed_stop_it(source, ticks, stops):
    scene, backlog = Tampered(), deque(maxlen=ticks + 1)

    def late(each):
        backlog.extend([each] * (each.source == source))
        return backlog[0] if each.source == source else each

    scene.run(1)
    scene.change = late
    scene.run(3)
    assert (scene.command.linear == 0, "behind the odometry" in scene.command.reason) == (
        stops,
    ) * 2


@pytest.mark.parametrize("wait", [0.0, 0.5, 1.0, 1.5, 2.0])
def test_after_turning_round_it_waits_for_the_tilting_laser_to_sweep_the_floor(wait):
    scene = Tampered([Box(-1.15, 0, 1, 3, heights=(-1.0, 0.0))], TILTING, plan=((0, 0), (0.01, 0)))
    scene.run(3 + wait)
    scene.navigator.follow([(0, 0), (-2, 0)])
    assert scene.stands_short(8)


def test_a_rear_camera_that_only_its_readings_place_need_not_look_ahead():
    camera = replace(TWO_LASERS.sensors["camera"], pose=(-0.1, 0, 1.3, 0, 0.6, math.pi))
    told = replace(TWO_LASERS, sensors={"camera": replace(camera, pose=())})
    scene = Tampered(robot=told, truly=replace(told, sensors={"camera": camera}), plan=[(1, 0)])
    scene.change_cloud(lambda cloud: cloud._replace(pose=np.array(camera.pose)))
    assert scene.arrives()


def test_a_laser_whose_height_is_learned_late_leaves_no_marks_behind():
    scene = Tampered([Disc(1.5, 0, 0.1, until=1)], plan=((0, 0), (2, 0)))
    scene.run(0.3)
    scene.navigator.guide.perception.set_laser_height(0.15)
    assert scene.arrives()


def test_a_scan_whose_beams_all_point_one_way_is_of_no_use():
    scene = Scene([(0, 0), (2, 0)])
    scene.set_ranges(3.0, angle_increment=1e-30)
    assert (scene.stands(1), "make no sense" in scene.command.reason) == (True, True)


def is_ahead(cloud):
    return np.abs(cloud.points[:, 1:2]) < 0.6 * cloud.points[:, :1]


def test_a_tilting_laser_that_stands_still_stops_it():
    scene, still = Tampered(robot=TILTING), (0.05, 0, 1.05, 0, 0, 0)
    scene.change = lambda each: each._replace(pose=still) if each.source else each
    scene.run(3)
    assert (scene.distance, "has not yet swept" in scene.command.reason) == (0, True)


def test_a_laser_that_only_looks_backwards_is_told_so_and_never_drives():
    robot = pr2(interface={"laser_pose": (-0.18, -0.23, -2.356)}, laser={"field_of_view": 4.712})
    scene = Scene([(0, 0), (2, 0)], walls=[(-2, -2, -2, 2)], robot=robot)
    assert scene.stands(3)
    assert (scene.command.cause, "laser_pose" in scene.command.reason) == ("unseen", True)


def test_it_drives_no_faster_than_it_can_stop_within_its_lasers_range():
    speeds = []
    for reach in (10.0, 0.45):
        scene = Scene([(0, 0), (3, 0)])
        scene.set_ranges(np.inf, range_max=reach)
        scene.arrives()
        speeds.append(scene.speeds().max())
    assert speeds[1] < 0.45 < 0.54 < speeds[0]


def test_a_rear_laser_lets_it_reverse_over_new_floor_and_stops_it_for_what_is_there():
    back = Route(np.array([(0.0, 0.0), (-1.5, 0.0)]), reverse=True)
    assert Tampered(plan=back).arrives()
    assert Tampered([Disc(-1.2, 0, 0.05)], plan=back).stands_short()
    without = replace(TWO_LASERS, sensors={"camera": TWO_LASERS.sensors["camera"]})
    scene = Tampered(robot=without, plan=back)
    assert scene.stands_short(3)
    assert "has not just been driven over" in scene.command.reason


def test_with_a_rear_laser_it_backs_out_of_a_place_that_it_never_drove_into():
    grid = replace(CORRIDOR, data=CORRIDOR.data.copy())
    grid.data[10:42, 60:] = 100
    grid.data[18:34, 60:90] = 0  # a niche 0.8 m wide
    loop = loop_in(grid, (3.9, 1.3, 0), robot=TWO_LASERS)
    loop.driver.go_to(1.5, 1.3)
    loop.run_to_end(40)
    assert (loop.command.status, loop.base.contacts) == ("arrived", 0)


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ("sensors: [rear]", "sensors must be"),
        ("sensors: {rear: {topic: scan_rear}}", "'rear': it needs a name, a type and a topic"),
        ("sensors: {rear: {type: sonar, topic: a}}", "'rear': type must be one of"),
        ("sensors: {rear: {type: laser, topic: a b}}", "topic's name"),
        ("sensors: {rear: {type: laser, topic: a, pose: [1, 2, 3]}}", "roll, pitch and yaw"),
    ],
)
def test_a_bad_sensor_is_refused_by_name(tmp_path, lines, error):
    (file := tmp_path / "robot.yaml").write_text(lines)
    with pytest.raises(InputError, match=error):
        load_robot(file)


def test_sensors_are_inherited_changed_removed_and_saved(tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text("extends: two_lasers\nsensors:\n  rear: false\n  camera: {topic: depth}\n")
    robot = load_robot(file)
    assert robot.sensors == {"camera": replace(TWO_LASERS.sensors["camera"], topic="depth")}
    save_robot(robot, tmp_path / "saved.yaml")
    assert load_robot(tmp_path / "saved.yaml").sensors == robot.sensors


@pytest.mark.parametrize("robot", [TWO_LASERS, TILTING], ids=["camera", "tilting laser"])
def test_a_run_keeps_what_the_other_sensors_return_and_no_floor(robot):
    scene = Tampered(overhang(1.5, 0, ACROSS), robot, plan=((0, 0), (0.01, 0)))
    scene.run(8)
    points = np.concatenate(scene.result("", "", "").other_returns)
    off_walls = points[(abs(points.imag) < 1.7) & (abs(points.real - 2) < 4.6)]
    assert len(off_walls) > 5
    assert abs(off_walls.real - 1.5).max() < 0.3
    assert abs(off_walls.imag).max() < 0.6


def depth_marks(loop):
    """Their places in the world, and their radii."""
    perception = loop.driver.guide.perception
    memory, estimator = perception.memory, perception.estimator
    places = loop.state.pose.points_to_parent(
        estimator.odometry.pose.points_to_local(memory.points)
    )
    chosen = memory.from_depth
    return places[chosen], memory.radii(estimator.uncertainty)[chosen]


@pytest.mark.parametrize("until", [math.inf, 14], ids=["seen to walk", "gone at once"])
def test_someone_who_leaves_from_beside_it_leaves_no_marks_that_it_could_not_see_go(until):
    person = Person([(3.1, 4.9), (3.1, 7)], 0.8, rest=math.inf, delay=14)
    person.until = until
    loop = loop_in(HALL, (1.2, 4, 0), [person], TILTING)
    loop.driver.follow([(1.2, 4), (3.2, 4)])
    loop.run(13.5)
    assert (np.abs(depth_marks(loop)[0] - (3.1 + 4.9j)) < 0.5).sum() > 10
    loop.run(3)
    assert (np.abs(depth_marks(loop)[0] - (3.1 + 4.9j)) < 0.5).sum() == 0


def test_someone_who_has_brushed_past_another_does_not_leave_that_one_wider():
    stays = Person([(3.9, 4), (7, 4)], delay=math.inf)
    coat = Disc(3.9, 4.1, 0.2, heights=(0.8, 1.2), since=4, until=9)
    loop = loop_in(HALL, (2.5, 4, 0), [stays, coat], TILTING)
    loop.run(8.5)
    before = depth_marks(loop)[0]
    loop.run(10)
    sides = [
        marks[np.abs(marks - (3.9 + 4j)) < 0.5].imag.max()
        for marks in (before, depth_marks(loop)[0])
    ]
    assert sides[0] > 4.24 > sides[1]


def test_a_body_that_was_never_taken_for_a_person_goes_with_its_legs_too():
    legs_together = Disc(3.1, 4.9, 0.08, until=14)
    body = Disc(3.1, 4.9, 0.22, heights=(0.8, 1.8), until=14)
    loop = loop_in(HALL, (1.2, 4, 0), [legs_together, body], TILTING)
    loop.driver.follow([(1.2, 4), (3.2, 4)])
    loop.run(13.5)
    assert (np.abs(depth_marks(loop)[0] - (3.1 + 4.9j)) < 0.5).sum() > 10
    assert not len(loop.driver.people.positions)
    loop.run(3)
    assert (np.abs(depth_marks(loop)[0] - (3.1 + 4.9j)) < 0.5).sum() == 0


@pytest.mark.parametrize(("side", "yaw"), [(0.5, 0.0), (0.5, 0.5), (0.7, 0.0)])
def test_the_top_of_a_box_that_is_taken_from_beside_it_goes_with_its_sides(side, yaw):
    box = Box(3.2 + side / 2, 4.55 + side / 2, side, side, yaw, until=14)
    loop = loop_in(HALL, (1.2, 4, 0), [box], TILTING)
    loop.driver.follow([(1.2, 4), (3.2, 4)])
    loop.run(13.5)
    assert (np.abs(depth_marks(loop)[0] - complex(box.x, box.y)) < 0.3).sum() > 10
    loop.run(3)
    assert (np.abs(depth_marks(loop)[0] - complex(box.x, box.y)) < 0.6).sum() == 0


def test_a_table_is_not_forgotten_with_the_box_that_stood_before_it():
    box = Box(3.2, 4.7, 0.5, 0.3, until=14)
    loop = loop_in(HALL, (1.2, 4, 0), [box, *table(3.2, 5.26)], TILTING)
    loop.driver.follow([(1.2, 4), (3.2, 4)])
    loop.run(17)
    edge = np.linspace(2.5, 3.9, 15) + 4.9j
    assert np.abs(edge[:, None] - depth_marks(loop)[0]).min(axis=1).max() < 0.15


@pytest.mark.parametrize("delay", [3.0, 4.2])  # at two points of a sweep
def test_someone_who_brushes_past_before_they_are_tracked_leaves_no_marks(delay):
    person = Person([(3.5, 3.5), (3.6, 4), (7, 4)], 1.2, Manner.BUMPS, math.inf)
    person.since = delay
    loop = loop_in(HALL, (3, 4, 0), [person], TILTING)
    loop.run(delay + 5)
    assert np.abs(depth_marks(loop)[0] - (3 + 4j)).min(initial=9) > 1


@pytest.mark.parametrize(("robot", "y"), [(TILTING, 4.44), (TWO_LASERS, 4.39)])
def test_a_shelf_is_not_forgotten_with_the_bin_that_stood_under_it(robot, y):
    shelf = Box(3.2, y + 0.175, 0.6, 0.35, heights=(0.9, 1.0))
    waste_bin = Disc(3.2, y + 0.17, 0.14, heights=(0, 0.5), until=11)
    wall = [(2.4, y + 0.35, 4, y + 0.35)]
    loop = loop_in(HALL, (1.2, 4, 0), [shelf, waste_bin], robot, wall)
    loop.driver.follow([(1.2, 4), (3.2, 4)])
    loop.run(13.5)
    loop.driver.follow([(3.2, 4, math.pi)])
    loop.run(4)
    assert (loop.command.cause, loop.base.contacts) == ("obstacle", 0)


@pytest.mark.parametrize("heights", [(0.0, 0.14), (0.7, 0.75)], ids=["low", "a table's top"])
def test_what_stood_beside_them_is_not_forgotten_with_them(heights):
    person = Person([(3.25, 4.72), (3.25, 7)], 0.8, rest=math.inf, delay=14)
    thing = Box(3.25, 4.48, 1.0 if heights[0] else 0.16, 0.08, heights=heights)
    loop = loop_in(HALL, (1.2, 4, 0), [person, thing], TILTING)
    loop.driver.follow([(1.2, 4), (3.2, 4)])
    loop.run(18)
    assert (np.abs(depth_marks(loop)[0] - (3.25 + 4.48j)) < 0.1).any()
    loop.driver.follow([(3.2, 4, math.pi)])
    loop.run(5)
    assert loop.base.contacts == 0


def test_a_table_that_is_seen_again_after_a_long_drive_has_not_grown():
    loop = loop_in(HALL, (3, 4, 0), table(5, 4, ACROSS), TILTING)
    loop.run(6)
    loop.driver.guide.perception.estimator.uncertainty += 0.2  # as after 10 m
    loop.driver.follow([(3, 4), (3.4, 4)])
    loop.run(10)
    places, radii = depth_marks(loop)
    assert np.mean(radii[np.abs(places - (5 + 4j)) < 1] > 0.1) < 0.02


def test_a_table_grows_with_the_drift_only_until_the_robot_has_left_it_behind():
    loop = loop_in(HALL, (1.2, 4, 0), table(3, 5.2, 0), TILTING)
    perception, largest = loop.driver.guide.perception, []
    for x in (3, 8):
        loop.driver.follow([loop.state[1:3], (x, 4)])
        loop.run_to_end(30)
        perception.estimator.uncertainty += 0.2
        marks, memory = perception.marks(), perception.memory
        overhead = np.isin(marks.serials, memory.serials[memory.from_depth])
        on_floor = loop.state.pose.points_to_parent(marks.base.points_to_local(marks.points))
        largest.append(marks.radii[overhead & (np.abs(on_floor - (3 + 5.2j)) < 1)].max())
    assert largest[0] > 0.2
    assert largest[1] <= 0.05
