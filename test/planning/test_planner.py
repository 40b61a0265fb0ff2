import math

import numpy as np
import pytest
from floor_plans import CORRIDOR, HALL, PR2, RING, drawn

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause, Odometry, State, Status
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.perception.perception import Perception
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

LASER = Pose(*PR2.interface.laser_pose)


class Standing:
    """A planner on a robot that never moves."""

    upside_down = False

    def __init__(self, grid, pose, *obstacles):
        self.planner, self.pose = Planner(PR2, grid), Pose(*pose)
        self.world, self.time = World(Walls(grid=grid), obstacles), 0.0
        self._laser, self.perception = PlanarLaser(PR2.laser, 0), Perception(PR2, LearnedBase(PR2))

    def wait(self, seconds, driving=None, believed=None):
        """The distinct routes given meanwhile."""
        routes, pose = [], believed or self.pose
        for _ in range(round(seconds * 10)):
            self.time += 0.1
            scan = self._laser.scan(self.world, self.pose.compose(LASER), self.time)
            self.perception.see(scan, LASER, self.upside_down)
            self.perception.update(Odometry(self.time, *self.pose, 0, 0))
            self.planner.see(self.perception.marks(), pose)
            before = self.planner.route
            self.planner.update(Odometry(self.time, *pose, 0, 0), driving)
            if self.planner.route is not before:
                routes.append(self.planner.route)
        return routes


def test_the_laser_marks_a_box_but_not_the_walls_and_clears_it_again():
    robot = Standing(HALL, (2, 4, 0), Box(5, 4))
    robot.wait(0.3, believed=Pose(2.03, 3.98, 0.02))
    assert np.abs(robot.planner.obstacles - (5, 4)).max() < 0.35
    robot.world.obstacles.clear()
    robot.wait(1.2)
    assert len(robot.planner.obstacles) == 0


def test_what_is_out_of_sight_is_remembered_but_not_for_ever():
    robot = Standing(HALL, (3, 4, 0), Box(5, 4))
    robot.wait(1.5)
    for yaw in np.linspace(0, math.pi, 30):
        robot.pose = Pose(3, 4, yaw)
        robot.wait(0.1)
    robot.wait(5)
    robot.planner.go_to(8, 4)
    assert len(robot.planner.obstacles) > 0
    robot.planner.cancel()
    robot.wait(30)
    robot.planner.go_to(8, 4)
    assert len(robot.planner.obstacles) == 0


def test_someone_walking_up_to_the_laser_leaves_no_lasting_trail():
    person = Disc(8, 4, 0.2)
    robot = Standing(HALL, (2, 4, 0), person)
    robot.planner.go_to(2, 6)
    while person.x > 3.5:
        person.x -= 0.1
        robot.wait(0.1)
    robot.wait(2.5)
    assert robot.planner.obstacles[:, 0].max() < 3.7


def test_it_drives_up_to_what_it_cannot_get_round():
    robot = Standing(CORRIDOR, (2, 1.3, 0), Box(5, 1.3, 0.5, 1.0))
    robot.planner.go_to(8, 1.3)
    assert len(robot.wait(3)) == 1
    robot.pose = Pose(3.1, 1.3, 0)
    robot.wait(1)
    robot.pose = Pose(3.5, 1.3, 0)
    assert robot.wait(2) == [None]


def test_a_taught_route_is_reached_through_the_building():
    robot = Standing(RING, (5, 1.3, 0))
    robot.planner.follow([(5, 5.2), (3, 5.2)])
    points = robot.wait(0.1)[-1].poses
    assert (RING.values_at(points) == 0).all()
    assert np.hypot(*(points - (5, 5.2)).T).min() < 0.01


def test_a_crowded_jittery_recording_is_no_obstacle_to_itself():
    along = np.r_[np.zeros(500), np.linspace(0, 6, 2000)]
    points = np.column_stack([2 + along, np.full(len(along), 1.3)])
    robot = Standing(drawn((0.5, 0.85, 11, 1.75)), (2, 1.3, 0))
    robot.planner.follow(points + np.random.default_rng(0).normal(0, 0.003, points.shape))
    assert len(robot.wait(3)) == 1


def test_a_route_or_goal_absurdly_far_is_refused():
    robot = Standing(None, (0, 0, 0))
    with pytest.raises(ValueError, match="50 km"):
        robot.planner.follow([(0, 0), (1e8, 0)])
    robot.planner.go_to(1e4, 1e4)
    robot.wait(0.1)
    assert "too far" in robot.planner.state.reason


def test_an_upside_down_laser_marks_the_other_side():
    robot = Standing(None, (0, 0, 0), Box(3, 1))
    robot.upside_down = True
    robot.wait(0.1)
    assert np.abs(robot.planner.obstacles - (3, -1)).max() < 0.3


def test_it_does_not_dither_between_two_equal_ways():
    box = Box(4.2, 4)
    robot = Standing(HALL, (2, 4, 0), box)
    robot.planner.go_to(8, 4)
    routes = []
    for shift in (0.1, -0.1) * 4:
        box.y = 4 + shift
        routes += robot.wait(1)
    assert len({np.sign(route.poses[22, 1] - 4) for route in routes}) == 1


def test_a_taught_route_is_restored_when_the_box_goes():
    robot = Standing(None, (0, 0, 0), Box(3, 0))
    robot.planner.follow([(0, 0), (8, 0)])
    assert np.abs(robot.wait(2)[-1].poses[:, 1]).max() > 0.5
    robot.world.obstacles.clear()
    assert np.abs(robot.wait(3)[-1].poses[:, 1]).max() == 0


def test_a_new_map_keeps_the_goal_and_changes_the_route():
    robot = Standing(RING, (1.3, 1.3, 0))
    robot.planner.go_to(8.7, 1.3)
    assert robot.wait(0.1)[-1].poses[:, 1].max() < 2
    robot.planner.set_maps(RING, keepout=drawn((4, 0, 6, 3), value=100, background=0))
    assert robot.wait(2)[-1].poses[:, 1].max() > 4.4


def test_a_new_speed_mask_reaches_the_route_in_force():
    robot = Standing(HALL, (2, 4, 0))
    robot.planner.go_to(9, 4)
    assert robot.wait(0.1)[-1].speed_limits is None
    robot.planner.set_maps(HALL, speed_mask=drawn((4, 0, 6, 8), value=50, background=0))
    assert robot.wait(0.3)[-1].speed_limits.min() == pytest.approx(0.275)


@pytest.mark.parametrize(
    ("pose", "reason"), [((2, 2, 0), "wide enough"), ((4.5, 2, 0), "the robot is in a wall")]
)
def test_a_goal_that_the_map_has_no_way_to_fails_at_once(pose, reason):
    robot = Standing(drawn((0.5, 0.5, 4, 7), (5, 0.5, 11, 7)), pose)
    robot.planner.go_to(8, 4)
    robot.wait(0.1)
    assert robot.planner.state[:2] == (Status.FAILED, Cause.NO_ROUTE)
    assert reason in robot.planner.state.reason


@pytest.mark.parametrize(
    ("driving", "status"),
    [
        (State(Status.STOPPED, Cause.DISABLED, "disabled"), Status.STOPPED),
        (State(Status.STOPPED, Cause.OBSTACLE, "a shin"), Status.FAILED),
        (State(Status.FAILED, Cause.NO_PROGRESS, "no progress"), Status.FAILED),
    ],
)
def test_only_being_hindered_uses_up_its_patience(driving, status):
    robot = Standing(CORRIDOR, (2, 1.3, 0))
    robot.planner.go_to(8, 1.3)
    robot.wait(33, driving)
    assert robot.planner.state.status is status
    assert driving.reason in robot.planner.state.reason


def test_a_jump_of_the_clock_is_not_time_spent_waiting():
    robot = Standing(CORRIDOR, (2, 1.3, 0), Box(4, 1.3, 0.5, 1.0))
    robot.planner.go_to(8, 1.3)
    for jump in (0, 1000, -5000):
        robot.time += jump
        robot.wait(1)
        assert robot.planner.state.status is Status.STOPPED
