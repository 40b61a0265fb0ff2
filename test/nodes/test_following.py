"""Plans and odometry over real topics, to one pair of nodes that serves the whole file."""

import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Path
from std_msgs.msg import String
from std_srvs.srv import SetBool

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.nodes import messages, paths, topics

from nodes.bench import STRAIGHT, Bench, path
from nodes.rig import Rig

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2), (0, 0)]


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("logs")) as rig:
        rig.launch(without=["simulator"], lockstep=True)
        bench = Bench(rig, odometry_qos=topics.SENSOR)
        bench.commands = rig.listen(Twist, "sim/cmd_vel")
        bench.goals = rig.publisher(PoseStamped, "goal_pose")
        bench.statuses = rig.listen(String, "status", topics.LATCHED)
        rig.wait_until(lambda: bench.statuses)
        yield bench


@pytest.fixture
def bench(shared_bench):
    shared_bench.reset()
    shared_bench.run(10)
    shared_bench.commands.clear()
    return shared_bench


def goal(pose, frame):
    return messages.pose_message(pose, messages.header(0.0, frame))


def test_learner_falls_silent_after_arrival_which_is_logged_once(bench):
    arrivals = bench.rig.log("waypoint_follower").count("Arrived at the goal")
    bench.follow([(0, 0), (1, 0)])
    bench.arrive()
    bench.run(10)
    assert messages.read_velocities(bench.commands[-1]) == (0, 0)
    bench.commands.clear()
    bench.run(20)
    assert not bench.commands
    assert bench.statuses[-1].data == "arrived"
    assert bench.rig.log("waypoint_follower").count("Arrived at the goal") == arrivals + 1


@pytest.mark.parametrize(
    ("plan", "far_point"),
    [
        pytest.param([(0, 0), (3, 0), (3, 1), (2, 1), (2, -2)], (3, 1), id="path crosses itself"),
        pytest.param(SQUARE, (2, 2), id="ends where it starts"),
        pytest.param([(0, 0), (2, 0), (2, 0), (0.5, 0)], (2, 0), id="cusp and repeated points"),
        pytest.param([(5e6, 4e6), (5e6 + 3, 4e6)], (5e6 + 1, 4e6), id="far plan"),
    ],
)
def test_whole_plan_is_driven(bench, plan, far_point):
    bench.reset(Pose(*plan[0]))
    bench.follow(plan)
    bench.arrive()
    assert min(math.dist(tick.odometry[1:3], far_point) for tick in bench.ticks) < 0.4
    assert bench.distance_to(plan[-1]) < 0.1


def test_already_there(bench):
    bench.follow([(0, 0)])
    bench.arrive()
    assert bench.pose == Pose()


def test_orbits_the_goal(bench):
    bench.reach_speed()
    beside = bench.pose.to_parent(0.0, 0.3)
    bench.follow([beside])
    bench.arrive()
    assert bench.distance_to(beside) < 0.1


def test_misses_the_goal(bench):
    bench.follow([(0, 0), (1.5, 0)])
    bench.run_until(lambda: bench.pose.x > 1.2)
    bench.base.reset(bench.pose._replace(y=0.3))
    bench.arrive()
    assert bench.distance_to((1.5, 0)) < 0.1
    bench.base.reset(bench.pose._replace(y=0.4))
    assert {command[:3] for command in bench.run(10)} == {(0, 0, Status.ARRIVED)}


def test_final_turn_chatters(bench):
    noise = np.random.default_rng(0)
    bench.follow([(0, 0, math.pi)])
    for _ in range(100):
        x, y = bench.pose[:2] + noise.normal(0, 0.02, 2)
        assert bench.tick(x=x, y=y).linear == 0
    assert bench.command.status is Status.ARRIVED
    assert abs(wrap_angle(bench.pose.yaw - math.pi)) < 0.1


def test_deadband(bench, monkeypatch):
    monkeypatch.setattr(bench.base._model, "response", BaseResponse(deadband=0.05))
    bench.follow([(0, 0), (1, 0)])
    bench.arrive()
    assert bench.distance_to((1, 0)) < 0.1


def test_plan_sent_again_keeps_its_progress_and_after_arrival_is_driven_again(bench):
    bench.follow(SQUARE)
    episode = bench.ticks[-1].episode
    while bench.pose.y < 1.5:
        bench.send(SQUARE)
        assert {command.status for command in bench.run(10)} == {Status.FOLLOWING}
    bench.arrive()
    assert bench.ticks[-1].episode == episode
    bench.follow(SQUARE)
    bench.run_until(lambda: bench.pose.x > 1)


def test_new_plan_from_midway_does_not_slow_the_robot(bench):
    bench.reach_speed()
    bench.follow([bench.pose[:2], (20, 0)])
    assert min(command.linear for command in bench.run(10)) > 0.4


@pytest.mark.parametrize("frame", ["odom", "base_footprint"])
def test_rviz_goal_is_reached_and_turned_to(bench, frame):
    start, wanted = Pose(1.0, 2.0, 1.0), Pose(1.5, 1.0, 2.5)
    bench.reset(start)
    bench.begin(lambda: bench.goals.publish(goal(wanted, frame)))
    bench.arrive()
    end = wanted if frame == "odom" else start.compose(wanted)
    assert bench.distance_to(end) < 0.1
    assert abs(wrap_angle(bench.pose.yaw - end.yaw)) < 0.1


def test_path_without_orientations_asks_for_no_final_turn(bench):
    bench.reset(Pose(0, 0, math.pi / 2))
    bench.follow([(0, 0), (0, 1.5)])
    bench.arrive()
    assert bench.pose.yaw > 1


def test_unknown_frame_is_refused_by_name_though_sent_again_and_again(bench):
    for _ in range(4):
        bench.send(STRAIGHT, "warehouse")
        bench.run(10)
    bench.rig.wait_for_log("waypoint_follower", "refused: no transform between frames 'warehouse'")
    assert not bench.commands


def test_not_a_number_in_a_plan_is_refused_and_the_running_plan_goes_on(bench):
    bench.reach_speed()
    bench.send([(0, 0), (math.nan, 1)])
    bench.rig.wait_for_log("waypoint_follower", "the running plan goes on")
    assert min(command.linear for command in bench.run(5)) > 0.4


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        pytest.param({"x": math.nan}, Cause.NOT_FINITE, id="not a number in the pose"),
        pytest.param({"v": math.nan}, Cause.NOT_FINITE, id="not a number in the speed"),
        pytest.param({"time": 0.0}, Cause.TIME_JUMP, id="time jumps"),
        pytest.param({"y": 3.0}, Cause.POSE_JUMP, id="pose jumps"),
    ],
)
def test_bad_odometry_brakes_with_a_reason_in_log_and_diagnostics(bench, fault, cause):
    reports = bench.rig.listen(DiagnosticArray, "/diagnostics")
    bench.rig.wait_until(lambda: any("learner" in report.status[0].name for report in reports))
    bench.reach_speed()
    speed = bench.command.linear
    command = bench.tick(**fault)
    assert (command.status, command.cause) == (Status.STOPPED, cause)
    assert command.linear == pytest.approx(speed - 0.1)
    bench.rig.wait_for_log("learner", command.reason)
    bench.rig.wait_until(lambda: any(command.reason in r.status[0].message for r in reports))
    bench.run_until(lambda: bench.command.status is Status.FOLLOWING, ticks=30)


def test_held_base_without_a_laser_stops_until_it_is_enabled(bench):
    bench.follow(STRAIGHT)
    for _ in range(60):
        bench.base.reset(Pose())
        command = bench.tick()
    assert (command.linear, command.cause) == (0.0, Cause.ODOMETRY_FROZEN)
    bench.rig.wait_until(lambda: bench.statuses[-1].data.startswith("stopped: "))
    assert bench.rig.call(SetBool, "learner/enable", data=True).success
    bench.run_until(lambda: bench.command.linear > 0.45)


@pytest.mark.parametrize("qos", [topics.LATCHED, topics.SENSOR], ids=["latched", "best effort"])
def test_qos_mismatch_loses_no_plan(bench, qos):
    publisher = bench.rig.node.create_publisher(Path, "plan", qos)
    if qos is topics.LATCHED:
        publisher.publish(path([(0, 0), (1, 0)]))  # before it has been discovered

    def following():
        if qos is topics.SENSOR:  # best effort promises no single message
            publisher.publish(path([(0, 0), (1, 0)]))
        return bench.tick().status is Status.FOLLOWING

    bench.rig.wait_until(following)
    bench.arrive()
    bench.rig.node.destroy_publisher(publisher)


def test_speed_cap_changes_while_running_and_other_parameters_do_not(bench):
    bench.reach_speed()
    assert bench.rig.set_parameter("learner", "speed_cap", 0.2).successful
    assert 0 < max(command.linear for command in bench.run(20)[5:]) <= 0.2
    assert "from 0 to 2" in bench.rig.set_parameter("learner", "speed_cap", -1.0).reason
    assert not bench.rig.set_parameter("learner", "max_linear_velocity", 1.0).successful
    assert bench.rig.set_parameter("learner", "speed_cap", 2).successful
    bench.run_until(lambda: bench.command.linear > 0.45, ticks=20)


def test_rviz_gets_plan_waypoint_and_trail(bench):
    bench.reach_speed()
    plans = bench.rig.listen(Path, "received_plan", topics.LATCHED)
    waypoints = bench.rig.listen(PoseStamped, "waypoint")
    pieces, trails = bench.rig.listen(Path, "local_plan"), bench.rig.listen(Path, "trail")
    bench.rig.wait_until(lambda: bench.tick() and plans and waypoints and pieces and trails)
    assert paths.read_poses(plans[-1].poses, always_turn=False).tolist() == [[0, 0], [30, 0]]
    assert waypoints[-1].header.frame_id == "base_footprint"
    assert waypoints[-1].pose.position.x > 0.2
    assert trails[-1].header.frame_id == "odom"
    assert 0 < trails[-1].poses[-1].pose.position.x < bench.pose.x < 30
    assert pieces[-1].poses[-1].pose.position.x > trails[-1].poses[-1].pose.position.x + 1
