"""Nodes that watch a clock: signals, pace, and starting with no arguments."""

import itertools
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Float64MultiArray

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.nodes import LAUNCHER, link_messages, messages, topics
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

from nodes.bench import path

OPTIONAL = ("tf2_msgs", "nav2_msgs", "numba", "matplotlib", "rich", "rosbags", "gymnasium")


@pytest.fixture
def straight(tmp_path):
    file = tmp_path / "straight.csv"
    file.write_text("x,y\n0,0\n100,0\n")
    return str(file)


def test_no_arguments_and_no_optional_packages_drive_at_any_odometry_rate(rig, tmp_path):
    """In wall time; stamps are a day off, as across a bridge between two computers."""
    blocker = f"import sys\nsys.modules.update(dict.fromkeys({OPTIONAL}))\n"
    (tmp_path / "sitecustomize.py").write_text(blocker)
    paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    rig.nodes.environment["PYTHONPATH"] = paths
    rig.start("learner")
    rig.start("waypoint_follower")
    base, rig_time = BuiltinBase(), time.time() + 86400
    rig.node.create_subscription(
        Twist, "sim/cmd_vel", lambda twist: base.command(*messages.read_velocities(twist)), 10
    )
    rig.wait_for_log("learner", "no fresh odometry on /odom")  # a silent topic is named
    odometry = rig.publisher(Odometry, "odom", listeners=2)
    plans = rig.publisher(Path, "plan")

    def advance(period):
        base.advance(period)
        sample = base.odometry()._replace(time=rig_time + base.odometry().time)
        odometry.publish(messages.odometry_message(sample, "odom", "base_link"))

    for leg, period in enumerate([0.01, 0.1], start=1):
        timer = rig.node.create_timer(period, lambda period=period: advance(period))
        plans.publish(path([(0.7 * leg - 0.7, 0), (0.7 * leg, 0)]))
        rig.wait_for_log("waypoint_follower", "Arrived at the goal", count=leg)
        assert base.odometry().x == pytest.approx(0.7 * leg, abs=0.1)
        timer.cancel()


def test_wrong_command_type_is_warned_of_and_so_is_a_misspelt_parameter(rig):
    rig.listen(TwistStamped, "sim/cmd_vel")
    rig.start("learner", sped_cap=0.1)
    rig.wait_for_log("learner", "/sim/cmd_vel is TwistStamped at the other end but Twist here")
    assert "Unknown parameter 'sped_cap'" in rig.log("learner")


@pytest.mark.parametrize("name", ["learner", "waypoint_follower"])
def test_node_dies(rig, straight, name):
    """Each way of dying in turn; the node is started again in between."""
    rig.launch(plan=straight)
    spec = next(node for node in rig.nodes.wiring.nodes if node.executable == name)
    sent, odometry = rig.listen(Twist, "sim/cmd_vel"), rig.listen(Odometry, "odom")

    def speed():
        return odometry[-1].twist.twist.linear.x if odometry else 0.0

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        if rig.process(name).poll() is not None:
            rig.nodes.start(spec)
        sent.clear()
        rig.wait_until(lambda: len(sent) > 5 and speed() > 0.3)
        rig.process(name).send_signal(number)
        rig.wait_until(lambda: rig.process(name).poll() is not None and abs(speed()) < 0.01)
        assert rig.process(name).returncode == (-number if number == signal.SIGKILL else 0)
        if (name, number) != ("learner", signal.SIGKILL):  # then only the base's timeout is left
            rig.wait_until(lambda: messages.read_velocities(sent[-1]) == (0, 0))
    if name == "waypoint_follower":
        assert "stopped: no fresh waypoint on /guidance" in rig.log("learner")


def test_nodes_stop_the_base_and_end_when_their_launcher_is_killed(rig, straight):
    with subprocess.Popen(["sleep", "600"]) as launcher:
        try:
            rig.nodes.environment[LAUNCHER] = str(launcher.pid)
            sent = rig.listen(Twist, "sim/cmd_vel")
            rig.launch(plan=straight)
            rig.wait_until(lambda: sent and sent[-1].linear.x > 0.3)
        finally:
            launcher.kill()
    rig.wait_until(lambda: all(node.poll() == 0 for node in rig.nodes.processes.values()))
    rig.wait_until(lambda: messages.read_velocities(sent[-1]) == (0, 0))


@pytest.mark.parametrize("pace", [0.5, 5.0])
def test_steps_in_wall_time(rig, straight, pace):
    records = rig.listen(Float64MultiArray, topics.GUIDANCE)
    decisions = rig.listen(DiagnosticStatus, topics.DECISION)
    simulator = {"real_time_factor": pace}
    rig.launch(plan=straight, lockstep=True, parameters={"simulator": simulator})

    def stamp(record):
        return link_messages.read_guidance(record).odometry.time

    rig.wait_until(lambda: len(records) > 1 and stamp(records[-1]) > 0 and decisions)
    began, first = time.monotonic(), stamp(records[-1])
    rig.wait_until(lambda: stamp(records[-1]) > first + 2 * pace)
    assert time.monotonic() - began > 1.5
    stamps = [each for each, _ in itertools.groupby(map(stamp, records))]
    np.testing.assert_allclose(np.diff(stamps), 0.1, atol=1e-6)
    commands = [messages.read_decision(decision).command for decision in decisions]
    assert {command[2::2] for command in commands} == {(Status.FOLLOWING, Cause.NONE)}
