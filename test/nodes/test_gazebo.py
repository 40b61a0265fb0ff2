"""robot:=gazebo: the three nodes on the real PR2's topics, with physics and a rendered laser."""

import math
import signal
from importlib.util import find_spec

import pytest
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import String
from std_srvs.srv import Trigger

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.nodes import messages, topics

from nodes.bench import STRAIGHT, path
from nodes.rig import Rig

pytestmark = pytest.mark.skipif(not find_spec("gz"), reason="`./run test` installs Gazebo")

SLOW = 300.0  # s; the laser is rendered in software
NOSE, HALF_BOX = 0.46, 0.25  # m


class Simulated:
    def __init__(self, rig):
        self.rig, self._odometry = rig, rig.listen(Odometry, "base_odometry/odom", topics.NEWEST)
        self.statuses = rig.listen(String, "status", topics.LATCHED)
        rig.launch(robot="gazebo", plan_frame="map")
        self.wait_until(lambda: self._odometry and self.statuses)

    @property
    def state(self):
        return messages.read_odometry(self._odometry[-1])

    def wait_until(self, condition):
        self.rig.wait_until(condition, SLOW)

    def pass_time(self, seconds):
        end = self.state.time + seconds
        self.wait_until(lambda: self.state.time >= end)


@pytest.fixture(scope="module")
def pr2(tmp_path_factory, interfaces):
    with Rig(tmp_path_factory.mktemp("logs"), interfaces) as rig:
        yield Simulated(rig)


def test_stops_short_of_a_box_and_finishes_once_it_is_gone(pr2):
    box = PointStamped()
    box.point.x = pr2.state.x + 1.8
    pr2.rig.publisher(PointStamped, "box").publish(box)
    end = box.point.x + 0.2, 0.0
    pr2.rig.publisher(Path, "plan").publish(path([pr2.state[1:3], end], "map"))
    pr2.wait_until(lambda: "obstacle" in pr2.statuses[-1].data)
    pr2.pass_time(4.0)
    assert 0.05 < box.point.x - HALF_BOX - pr2.state.x - NOSE < 0.6
    assert pr2.rig.call(Trigger, "remove_box").success
    pr2.wait_until(lambda: pr2.statuses[-1].data == "arrived")
    assert math.dist(pr2.state[1:3], end) < 0.1


@pytest.mark.parametrize("name", ["learner", "waypoint_follower"])
def test_base_stops_when_a_node_is_killed(pr2, name):
    for node in pr2.rig.nodes.wiring.nodes:
        if pr2.rig.process(node.executable).poll() is not None:
            pr2.rig.nodes.start(node)
    pr2.rig.publisher(Path, "plan").publish(path(STRAIGHT, "map"))
    pr2.wait_until(lambda: pr2.state.v > 0.45)
    pr2.rig.process(name).kill()
    pr2.rig.process(name).wait()
    killed_at = pr2.state.x
    pr2.pass_time(2.0)
    assert abs(pr2.state.v) < 0.01
    assert pr2.state.x - killed_at < 0.6


def test_simulator_that_dies_ends_training_with_an_error_and_a_saved_policy(rig, tmp_path):
    out, odometry = tmp_path / "policy.npz", rig.listen(Odometry, "base_odometry/odom")
    rig.launch(robot="gazebo", mode="train", out=str(out))
    rig.wait_until(lambda: odometry and odometry[-1].header.stamp.sec >= 10, SLOW)
    rig.process("simulator").send_signal(signal.SIGKILL)
    rig.process("simulator").wait()
    with pytest.raises(KsnavError, match="the simulator died: Killed"), rig.nodes:
        rig.nodes.check()
    assert Policy.load(out).training["steps"] > 30
