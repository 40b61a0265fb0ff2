"""Training in the learner node, shadow mode, recording, and the demo's drive."""

import itertools
import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rosbags.highlevel import AnyReader
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import Trigger

from kernel_sarsa_nav import Policy, Status
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.resources import SHIPPED_POLICY
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.session import drive_through_nodes
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

from nodes.bench import STRAIGHT, UNGUARDED_ROBOT, Bench


@pytest.fixture
def corner(tmp_path):
    file = tmp_path / "a corner's plan: 1.csv"
    file.write_text("x,y\n3,4\n3,6\n4.5,6\n")
    return str(file)


def test_training_in_the_nodes_learns_what_offline_training_learns(rig, tmp_path):
    out = tmp_path / "new.npz"
    rig.launch(mode="train", policy=str(out), steps=600, seed=3)
    agent = SarsaAgent.new(Limits(), seed=3, steps=600)
    offline = train(agent, BuiltinBase(seed=3), robot=Robot())
    rig.wait_until(lambda: rig.process("learner").poll() == 0, timeout=180)
    policy = Policy.load(out)
    assert policy.training["steps"] == 600
    states = np.random.default_rng(0).uniform((0, -3, 0, -1), (1, 3, 0.5, 1), (50, 4))
    expected = [offline.values(state) for state in states]
    assert np.ptp(expected) > 0
    np.testing.assert_allclose([policy.values(state) for state in states], expected, atol=1e-6)


def test_practice_refuses_a_base_that_is_not_the_simulator(rig, tmp_path):
    sent = rig.listen(Twist, "sim/base_controller/command")
    real = rig.node.create_publisher(Odometry, "base_odometry/odom", 10)
    stamps = itertools.count(1000, 0.1)

    def report():
        real.publish(Odometry(header=messages.header(next(stamps), "odom")))

    rig.node.create_timer(0.02, report)
    rig.launch(robot="gazebo", mode="train", out=str(tmp_path / "new.npz"), without=["simulator"])
    rig.wait_until(lambda: rig.process("waypoint_follower").poll() == 2)
    assert "probe publishes /base_odometry/odom, and may be a real" in rig.log("waypoint_follower")
    assert not sent


def test_learning_on_a_real_robot_is_capped_saves_on_request_and_at_exit(rig, tmp_path):
    start, out, robot = (tmp_path / name for name in ("start.npz", "out.npz", "robot.yaml"))
    start.write_bytes(SHIPPED_POLICY.read_bytes())
    out.write_text("yesterday's")
    robot.write_text(UNGUARDED_ROBOT)
    arguments = {"robot": str(robot), "mode": "train", "policy": str(start), "out": str(out)}
    rig.launch(**arguments, learn_on_robot=True, parameters={"learner": {"lockstep": True}})
    bench = Bench(rig)
    assert bench.run(5)[-1].status is Status.IDLE  # no practice goals
    assert rig.set_parameter("learner", "speed_cap", 1.0).successful
    bench.follow(STRAIGHT)
    assert 0.1 < max(command.linear for command in bench.run(40)) <= 0.25

    saved = rig.call(Trigger, "learner/save")
    assert (saved.success, saved.message) == (True, str(out))
    steps = Policy.load(out).training["steps"]
    bench.run(20)
    rig.process("learner").send_signal(signal.SIGINT)
    assert rig.process("learner").wait(30) == 0
    assert 30 < steps < Policy.load(out).training["steps"]
    assert start.read_bytes() == SHIPPED_POLICY.read_bytes()
    assert (tmp_path / "out.earlier.npz").read_text() == "yesterday's"


def test_shadow_steps_from_the_applied_commands_and_commands_nothing(rig):
    rig.launch(mode="shadow", without=["simulator"], lockstep=True)
    bench, other = Bench(rig), rig.publisher(Twist, "sim/cmd_vel")
    applied, obey = Twist(), bench.base.command
    bench.base.command = lambda *_: obey(applied.linear.x, 0.0)
    bench.follow(STRAIGHT)
    assert 0 < max(command.linear for command in bench.run(10)) <= 0.1  # one step from rest
    applied.linear.x = 0.3
    bench.before_tick = lambda odometry: other.publish(applied)
    bench.run_until(lambda: bench.command.linear > 0.2)
    assert max(command.linear for command in bench.run(10)) <= 0.4 + 1e-9
    assert rig.node.count_publishers("/sim/cmd_vel") == 1


def test_record_holds_the_whole_drive_though_the_recorder_starts_late(
    rig, tmp_path, corner, interfaces
):
    rig.nodes.environment.update(interfaces)
    arguments = {"plan": corner, "plan_frame": "map", "record": str(tmp_path / "bag")}
    odometry = rig.listen(Odometry, "/left/odom")
    pace = {"simulator": {"real_time_factor": 2.0}}
    rig.launch(**arguments, namespace="left", without=["recorder"], parameters=pace)
    rig.wait_until(lambda: len(odometry) > 150)
    rig.nodes.start(rig.nodes.wiring.nodes[2])
    rig.wait_for_log("waypoint_follower", "Arrived at the goal")
    rig.nodes.stop()
    with AnyReader([tmp_path / "bag"]) as bag:
        read = [(c.topic, bag.deserialize(data, c.msgtype)) for c, _, data in bag.messages()]
    first, last = dict(reversed(read)), dict(read)
    start = first["/left/odom"].pose.pose.position
    assert (start.x, start.y) == (3, 4)
    assert first["/left/sim/cmd_vel"].linear.x <= 0.1
    assert {"/left/sim/cmd_vel", "/left/tf", "/left/tf_static", "/diagnostics"} <= last.keys()
    plan, end = last["/left/received_plan"], last["/left/odom"].pose.pose.position
    assert (plan.header.frame_id, len(plan.poses)) == ("map", 3)
    assert (end.x, end.y) == pytest.approx((4.5, 6), abs=0.1)


def test_drive_waits_until_the_recorder_has_heard_the_follower_too(rig, tmp_path):
    recording = rig.listen(Empty, topics.RECORDING, topics.LATCHED)
    rig.start("recorder", folder=str(tmp_path / "bag"))
    odometry = rig.publisher(Odometry, "odom")
    decisions = rig.publisher(DiagnosticStatus, topics.DECISION)
    status = rig.publisher(String, topics.STATUS, topics.LATCHED)
    for _ in range(20):
        odometry.publish(Odometry())
        decisions.publish(DiagnosticStatus())
        rig.spin(0.05)
    assert not recording
    status.publish(String(data="idle"))
    rig.wait_until(lambda: recording)


def test_demos_drive_sees_every_tick(corner):
    run = drive_through_nodes(LaunchArguments(plan=corner), lambda metres: None)
    assert run.status == "arrived"
    np.testing.assert_allclose(np.diff(run.states[:, 0]), 0.1, atol=1e-6)
    np.testing.assert_allclose(run.states[[0, -1], 1:3], [(3, 4), (4.5, 6)], atol=0.1)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"max_linear_velocity": 9}, "max_linear_velocity must be from 0.05 to 2 m/s"),
        ({"mode": "train"}, "learn_on_robot:=true"),
        ({"robot": "turtlebot"}, "0.22"),
        (
            {"mode": "train", "lockstep": True, "policy": "start.npz", "out": "./start.npz"},
            "give another out",
        ),
    ],
)
def test_learner_refuses_to_start_in_one_line(rig, tmp_path, monkeypatch, parameters, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "start.npz").write_bytes(SHIPPED_POLICY.read_bytes())
    rig.start("learner", **parameters)
    assert rig.process("learner").wait(120) == 2
    (line,) = rig.log("learner").splitlines()
    assert words in line


def test_lockstep_that_outruns_the_simulators_run_stop_stays_enabled(rig):
    rig.launch(robot="gazebo", lockstep=True, without=["simulator"])
    interface = load_robot("gazebo").interface
    run_stop, bench = rig.publisher(Bool, interface.run_stop_topic), Bench(rig, interface)
    for ticks in (15, 15, 15, 15, 15, 60):
        run_stop.publish(Bool(data=False))
        bench.run(ticks)
    assert bench.command.reason == ""
