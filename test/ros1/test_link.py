"""The link alone, between the real rosmaster and a probe that stands for the learner."""

import signal
import time

import numpy as np
import psutil
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped, Twist, Vector3
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from kernel_sarsa_nav.nodes import messages, topics

LINK = "ros1_link"
OUTAGE = 2.0  # s; a command that was kept through one is far older than any that was only slow


class Driver:
    """Commands 0.3 m/s at 30 Hz while the rig waits, with the time of sending in linear.z."""

    def __init__(self, rig, robot):
        self._rig, self._robot = rig, robot
        self._publisher = rig.publisher(Twist, "base_controller/command")
        self.timer = rig.node.create_timer(1 / 30, self.send)

    def send(self):
        self._publisher.publish(Twist(linear=Vector3(x=0.3, z=time.time())))

    def wait_until_obeyed(self, sender="/kernel_sarsa_nav"):
        since, commands = time.time(), self._robot.commands
        self._rig.wait_until(
            lambda: (
                sum(c["sent"] > since and c["sender"].startswith(sender) for c in commands) > 5
                and self._robot.state["v"] > 0.29
            )
        )

    def oldest_delivered(self):
        return max(c["time"] - c["sent"] for c in self._robot.commands if c["v"])


def link(rig, robot, **parameters):
    rig.start(LINK, robot="pr2", ros1_master=robot.uri, **parameters)


@pytest.fixture
def driver(rig, robot):
    link(rig, robot)
    robot.start()
    driver = Driver(rig, robot)
    driver.wait_until_obeyed()
    return driver


def rospy_process(rig):
    (child,) = psutil.Process(rig.process(LINK).pid).children()
    return child


def test_sensors_come_up_and_a_pose_estimate_goes_down(rig, robot, driver):
    from tf2_msgs.msg import TFMessage

    odometry, scans = rig.listen(Odometry, "base_odometry/odom"), rig.listen(LaserScan, "base_scan")
    halted, tf = rig.listen(Bool, "pr2_ethercat/motors_halted"), rig.listen(TFMessage, "tf")
    robot.do("halt", True)
    rig.wait_until(lambda: odometry and scans and len(tf) > 5 and halted and halted[-1].data)
    assert (odometry[-1].header.frame_id, odometry[-1].child_frame_id) == ("odom", "")
    assert odometry[-1].pose.pose.position.x > 0
    scan = scans[0]  # it drives along a hall of 12 m, with walls 4 m to the right and 5 m left
    angles = scan.angle_min + scan.angle_increment * np.arange(1040)
    x, y = np.array(scan.ranges) * (np.cos(angles), np.sin(angles))
    to_walls = np.abs([y + 4, y - 5, x - x.max(), x - x.max() + 12])
    assert to_walls.min(axis=0).max() < 1e-3
    assert (y.min(), y.max()) == pytest.approx((-4.0, 5.0), abs=1e-3)
    links = {(t.header.frame_id, t.child_frame_id) for m in tf for t in m.transforms}
    assert {("map", "odom_combined"), ("base_footprint", "link_44")} <= links

    robot.do("hang_up", "base_scan")
    since = time.time()
    rig.wait_until(lambda: messages.seconds(scans[-1].header.stamp) > since)

    robot.do("mount", "base_footprint", "camera", 0.5)
    early = rig.listen(TFMessage, "tf_static", topics.LATCHED)
    rig.wait_until(lambda: early and len(early[-1].transforms) == 2)
    late = rig.listen(TFMessage, "tf_static", topics.LATCHED)
    rig.wait_until(lambda: late)
    mounts = {t.child_frame_id: t.transform.translation.x for t in late[0].transforms}
    assert mounts == {"base_laser_link": 0.275, "camera": 0.5}

    estimate = PoseWithCovarianceStamped()
    estimate.header.frame_id, estimate.pose.pose.position.y = "map", 2.5
    estimate.pose.covariance[35] = 0.07
    estimates = rig.publisher(PoseWithCovarianceStamped, "initialpose")
    rig.node.create_timer(0.2, lambda: estimates.publish(estimate))
    rig.wait_until(lambda: robot.events["initialpose"])
    heard = robot.events["initialpose"][0]
    assert (heard["frame"], heard["y"], heard["variance"]) == ("map", 2.5, 0.07)


@pytest.mark.parametrize("still_heard", [False, True], ids=["both ways", "commands only"])
def test_a_cut_stops_the_base_and_no_command_from_before_arrives_later(
    rig, robot, driver, still_heard
):
    robot.do("cut", True, still_heard)
    rig.spin(OUTAGE)
    assert robot.state["v"] == 0
    robot.do("cut", False)
    driver.wait_until_obeyed()
    rig.spin(OUTAGE)  # TCP would have sent again by now
    assert driver.oldest_delivered() < OUTAGE / 2
    assert "Lost the link" in rig.log(LINK)


def test_no_command_passes_while_the_odometry_is_silent(rig, robot, driver):
    robot.do("mute", "base_odometry/odom")
    rig.wait_until(lambda: robot.commands[-1]["v"] == 0)
    count = len(robot.commands)
    rig.spin(OUTAGE)
    assert len(robot.commands) == count
    robot.do("mute")
    driver.wait_until_obeyed()


@pytest.mark.parametrize("held_up", ["node", "rospy"])
def test_a_command_that_waited_for_a_frozen_process_is_dropped(rig, robot, driver, held_up):
    process = rig.process(LINK) if held_up == "node" else rospy_process(rig)
    process.send_signal(signal.SIGSTOP)
    driver.timer.cancel()
    driver.send()
    rig.spin(0.8)
    resumed_at = time.time()
    process.send_signal(signal.SIGCONT)
    rig.spin(1.0)
    assert not [c for c in robot.commands if c["v"] and c["time"] > resumed_at]
    driver.timer.reset()
    driver.wait_until_obeyed()


def test_a_restart_of_the_master_or_of_the_whole_robot_is_survived(rig, robot, driver):
    robot.kill("master")
    rig.wait_for_log(LINK, "does not answer")
    driver.wait_until_obeyed()
    robot.start_master()
    rig.wait_until(lambda: "/base_scan" in robot.graph()["subscribers"])
    driver.wait_until_obeyed()

    robot.kill("master", "pr2")
    robot.start()
    driver.wait_until_obeyed()


def test_commands_go_behind_a_mux_as_soon_as_there_is_one(rig, robot, driver):
    robot.start_mux()
    driver.wait_until_obeyed("/cmd_vel_mux")
    assert robot.graph()["publishers"]["/base_controller/command"] == ["/cmd_vel_mux"]

    robot.select("/teleop/cmd_vel")
    rig.wait_until(lambda: robot.state["v"] == 0)
    robot.select("/navigation/cmd_vel")
    driver.wait_until_obeyed("/cmd_vel_mux")

    rospy_process(rig).kill()  # the mux is a roscpp node, as the real controller is
    rig.wait_until(lambda: robot.state["v"] == 0)
    driver.wait_until_obeyed("/cmd_vel_mux")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_however_the_node_ends_the_base_is_stopped_and_nothing_is_left(rig, robot, driver, ending):
    child = rospy_process(rig)
    rig.process(LINK).send_signal(ending)
    rig.wait_until(lambda: robot.commands[-1]["v"] == 0)
    rig.wait_until(lambda: "/base_scan" not in robot.graph()["subscribers"])
    rig.wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_listening_only_it_relays_the_present_controller_and_advertises_nothing(rig, robot):
    link(rig, robot, listen_only=True, scan_topic="chatter")
    robot.start()
    commands, plans = rig.listen(Twist, "base_controller/command"), rig.listen(Path, "plan")
    points = [(0.01 * n, 1.0) for n in range(5000)]
    rig.wait_until(lambda: plans or robot.do("plan", "move_base_node/NavfnROS/plan", points))
    assert plans[0].header.frame_id == "map"
    assert plans[0].poses[-1].pose.position.x == pytest.approx(49.99)
    rig.wait_until(lambda: robot.do("command", "base_controller/command", 0.4) or commands)
    assert commands[0].linear.x == 0.4
    assert {node for nodes in robot.graph()["publishers"].values() for node in nodes} == {"/pr2"}

    rig.wait_for_log(LINK, "No ROS 1 node publishes /chatter")
    rig.wait_until(lambda: robot.do("say", "chatter", "hi") or "is no LaserScan" in rig.log(LINK))


def test_without_rospy_it_says_what_to_install(rig, robot, tmp_path):
    bare = tmp_path / "python"
    bare.write_text('#!/bin/sh\nexec /usr/bin/python3 -S "$@"\n')
    bare.chmod(0o755)
    link(rig, robot, ros1_python=str(bare))
    assert rig.process(LINK).wait(60) > 0
    assert "sudo apt install python3-rospy" in rig.log(LINK).splitlines()[-1]


def test_a_node_that_has_fallen_behind_catches_up_with_tf_in_one_turn(rig, monkeypatch):
    from tf2_msgs.msg import TFMessage

    monkeypatch.setattr(topics, "TFMessage", TFMessage)  # generated after topics was imported
    heard = []
    topics.listen_to_tf(rig.node, lambda transform, _: heard.append(transform), static=False)
    publisher = rig.publisher(TFMessage, "/tf", 100)
    for number in range(20):
        publisher.publish(TFMessage(transforms=[TransformStamped(child_frame_id=str(number))]))
    time.sleep(0.5)
    rig.wait_until(lambda: heard)
    assert [int(transform.child_frame_id) for transform in heard] == list(range(20))
