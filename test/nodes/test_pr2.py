"""robot:=pr2, with the test in the place of the robot: its topics, frames, laser and run-stop."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Cause, Scan
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.simulation.localiser import Localiser

from nodes.bench import STRAIGHT, Bench
from nodes.rig import Rig

LASER = Pose(-0.3, 0.0, 0.0)  # behind laser_pose: a learner that ignored TF would hit the wall
ANGLES = np.linspace(-2.2689, 2.2689, 260)
FILTER_DRIFT = Pose(-3.0, 1.0, 0.7)  # the wheels' frame within odom_combined; TF never has it


class Pr2(Bench):
    def __init__(self, rig):
        from tf2_msgs.msg import TFMessage

        self._kind, self.correction, self.wall, self.scanning = TFMessage, Pose(), math.inf, True
        self.commands = rig.listen(Twist, "/base_controller/command")
        self._tf = rig.publisher(TFMessage, "/tf")
        self._scans = rig.publisher(LaserScan, "/base_scan")
        self._halted = rig.publisher(Bool, "/pr2_ethercat/motors_halted")
        mounts = [("base_footprint", "base_link", Pose()), ("base_link", "base_laser_link", LASER)]
        self._static = rig.publisher(TFMessage, "/tf_static", topics.LATCHED)
        self._static.publish(self._transforms(0.0, mounts))
        super().__init__(rig, load_robot("pr2").interface, child_frame="")
        self.before_tick = self._sense

    @property
    def pose_in_map(self):
        return self.correction.compose(FILTER_DRIFT).compose(self.pose)

    def halt(self, halted):
        self._halted.publish(Bool(data=halted))

    def enable(self, on=True):
        return self.rig.call(SetBool, "learner/enable", data=on)

    def _sense(self, odometry):
        links = [("odom_combined", "base_footprint", FILTER_DRIFT.compose(odometry.pose))]
        if self.correction is not None:
            links.append(("map", "odom_combined", self.correction))
        self._tf.publish(self._transforms(odometry.time, links))
        if self.scanning:  # a wall across the way at x = self.wall, by a clock an hour ahead
            laser = odometry.pose.compose(LASER)
            ranges = (self.wall - laser.x) / np.maximum(np.cos(ANGLES + laser.yaw), 1e-6)
            ranges[ranges > 30] = math.inf
            scan = Scan(odometry.time + 3600, ranges, ANGLES[0], ANGLES[1] - ANGLES[0], 0.05, 30)
            self._scans.publish(messages.scan_message(scan, "base_laser_link"))

    def _transforms(self, time, links):
        return self._kind(
            transforms=[
                messages.transform_message(pose, messages.header(time, parent), child)
                for parent, child, pose in links
            ]
        )


@pytest.fixture(scope="module")
def fresh_pr2(tmp_path_factory, interfaces):
    with Rig(tmp_path_factory.mktemp("logs"), interfaces) as rig:
        stepped = {"lockstep": True}
        rig.launch(
            robot="pr2",
            parameters={"learner": stepped, "waypoint_follower": {"use_sensors": False}},
        )
        pr2 = Pr2(rig)
        pr2.follow(STRAIGHT)
        pr2.before_run_stop = pr2.command, pr2.enable().success
        pr2.halt(False)
        pr2.run_until(lambda: pr2.command.cause is not Cause.RUN_STOP)
        pr2.before_enabling = pr2.run(5)[-1], list(pr2.commands)
        yield pr2


@pytest.fixture
def pr2(fresh_pr2):
    fresh_pr2.correction, fresh_pr2.wall, fresh_pr2.scanning = Pose(), math.inf, True
    assert fresh_pr2.enable().success
    fresh_pr2.reset()
    return fresh_pr2


def test_starts_disabled_and_cannot_be_enabled_before_the_run_stop_reports(fresh_pr2):
    command, enabled = fresh_pr2.before_run_stop
    assert (command.cause, enabled) == (Cause.RUN_STOP, False)
    assert "not reported yet (/pr2_ethercat/motors_halted)" in fresh_pr2.rig.log("learner")
    command, sent = fresh_pr2.before_enabling
    assert (command.cause, sent) == (Cause.DISABLED, [])


def test_run_stop_zeroes_at_once_and_releasing_it_does_not_enable(pr2):
    pr2.reach_speed()
    pr2.rig.wait_until(lambda: pr2.commands and pr2.commands[-1].linear.x > 0.45)
    pr2.halt(True)
    pr2.rig.wait_until(lambda: pr2.commands[-1].linear.x == 0)  # with no tick in between
    assert not pr2.enable().success
    pr2.halt(False)
    pr2.run_until(lambda: pr2.command.cause is Cause.DISABLED)
    assert not any(command.linear for command in pr2.run(20))
    assert pr2.enable().success
    pr2.run_until(lambda: pr2.command.linear > 0.45)
    assert pr2.enable(False).success
    assert pr2.run(7)[-1][:3] == (0, 0, Status.STOPPED)


def test_plan_in_map_follows_localisation_corrections_without_braking(pr2):
    pr2.correction = Pose(10.0, -4.0, 2.0)
    pr2.run(3)
    start = pr2.pose_in_map
    plan = [start.to_parent(x, 0.0) for x in (0.0, 4.0)]
    pr2.follow(plan, "map")
    pr2.run(20)
    pr2.correction = Pose(10.25, -3.9, 2.0)
    pr2.arrive()
    assert math.dist(pr2.pose_in_map[:2], plan[-1]) < 0.1 < pr2.distance_to((4.0, 0.0))
    assert Status.STOPPED not in {tick.command.status for tick in pr2.ticks}


def test_localisers_jitter_in_tf_is_neither_followed_nor_stopped_for(pr2):
    """2 cm and 1°, redrawn each second, judged from the true pose."""
    localiser, sense = Localiser(seed=3), pr2.before_tick

    def localise(odometry):
        pose = FILTER_DRIFT.compose(odometry.pose)
        pr2.correction = localiser.estimate(odometry, odometry).pose.compose(pose.inverse())
        sense(odometry)

    angles = np.linspace(0.0, 1.5, 40)
    arc = 4.0 * np.column_stack([np.sin(angles), 1 - np.cos(angles)])
    pr2.before_tick = localise
    try:
        pr2.run(3)
        pr2.follow(arc, "map")
        pr2.arrive()
    finally:
        pr2.before_tick = sense
    driven = [tick for tick in pr2.ticks if tick.command.linear > 0.3]
    errors = distances_to_line(np.array([tick.odometry[1:3] for tick in driven]), arc)
    assert np.sqrt(np.mean(errors**2)) < 0.025
    assert np.mean(np.abs(np.diff([tick.command.angular for tick in driven]))) / TICK < 0.3
    assert Status.STOPPED not in {tick.command.status for tick in pr2.ticks}


def test_goal_in_a_frame_on_the_robot_stays_where_it_was_given(pr2):
    goals = pr2.rig.publisher(PoseStamped, "goal_pose")
    goal = messages.pose_message(Pose(1.0, 0.0, 0.0), messages.header(0.0, "base_laser_link"))
    pr2.begin(lambda: goals.publish(goal))
    pr2.arrive()
    assert pr2.distance_to((LASER.x + 1.0, 0.0)) < 0.1


def test_localisation_stops_and_comes_back(pr2):
    pr2.follow([FILTER_DRIFT.to_parent(*point) for point in STRAIGHT], "map")
    pr2.correction = None
    pr2.run_until(lambda: pr2.command.cause is Cause.UNLOCATED, ticks=60)
    pr2.rig.wait_for_log("waypoint_follower", "'map' to 'odom_combined' is no longer published")
    pr2.correction = Pose()
    pr2.run_until(lambda: pr2.command.status is Status.FOLLOWING, ticks=20)


def test_stops_short_of_an_obstacle_and_goes_on_when_it_clears(pr2):
    pr2.wall = 2.5
    pr2.follow([(0, 0), (4, 0)])
    pr2.run(150)
    assert pr2.command.cause is Cause.OBSTACLE
    assert 0.05 < pr2.wall - pr2.pose.x - 0.46 < 0.6  # from the nose
    pr2.wall = math.inf
    pr2.arrive()


def test_silent_laser_stops_the_base_and_is_named(pr2):
    pr2.reach_speed()
    pr2.scanning = False
    pr2.run_until(lambda: pr2.command.cause is Cause.SCAN_SILENT, ticks=8)
    pr2.rig.wait_for_log("learner", "(/base_scan)")
