"""Inputs that stop. The test holds the clock, so no time below depends on the machine's load."""

import pytest
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry, Path
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.nodes import messages

from nodes.bench import STRAIGHT, Bench, path
from nodes.rig import Rig

STEP = 0.04  # s; longer than the learner takes between repeats


class Clocked(Bench):
    def __init__(self, rig):
        self.now, self.sent = 1.0, rig.listen(TwistStamped, "sim/cmd_vel")
        self._clock = rig.publisher(Clock, "/clock", listeners=2)
        timer = rig.node.create_timer(0.1, self._tell_time)  # until the nodes have heard it
        super().__init__(rig)
        timer.cancel()

    def pass_time(self, seconds, step=STEP, meanwhile=lambda: None):
        """Returns the forward speed that was last commanded after each step."""
        speeds = []
        for _ in range(round(seconds / step)):
            self.now += step
            meanwhile()
            self._tell_time()
            self.rig.wait_until(lambda: self.sent and self.sent[-1].header.stamp == self._stamp())
            speeds.append(self.sent[-1].twist.linear.x)
        return speeds

    def resume(self):
        assert self.tick().status is Status.FOLLOWING
        self.pass_time(2 * STEP)
        self.regain_speed()

    def regain_speed(self):
        self.tick()
        self.run_until(lambda: self.command.linear > 0.45, ticks=30)

    def _stamp(self):
        return messages.header(self.now, "").stamp

    def _tell_time(self):
        self._clock.publish(Clock(clock=self._stamp()))


@pytest.fixture(scope="module")
def at_speed(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("logs")) as rig:
        rig.start("learner", use_sim_time=True, stamped_commands=True)
        rig.start("waypoint_follower", use_sim_time=True)
        bench = Clocked(rig)
        bench.reach_speed()
        yield bench


@pytest.mark.parametrize("repeats", [False, True], ids=["silent", "one stamp repeated"])
def test_odometry_stops(at_speed, repeats):
    bench, speed = at_speed, at_speed.command.linear
    warnings = bench.rig.log("learner").count("stopped: no fresh odometry on /odom")
    speeds = bench.pass_time(0.28, meanwhile=lambda: repeats and bench.repeat_odometry())
    assert speeds[:6] == [speed] * 6  # repeated at over 20 Hz
    assert speeds[6] == pytest.approx(speed - 0.1)
    bench.rig.wait_for_log("learner", "stopped: no fresh odometry on /odom", warnings + 1)
    bench.resume()


def test_learner_that_was_held_up_does_not_go_on_at_full_speed(at_speed):
    assert at_speed.pass_time(1.0, step=1.0) == [0.0]
    at_speed.resume()


def test_backlog_after_a_silence_is_not_acted_on(at_speed):
    bench = at_speed
    bench.pass_time(1.0, step=1.0)
    assert bench.tick().linear <= 0.1
    late = bench.rig.publisher(Odometry, "odom", listeners=2)
    guidance = bench.rig.listen(Float64MultiArray, "guidance")
    sample = bench.ticks[-1].odometry
    while len(guidance) < 8:
        sample = sample._replace(time=sample.time + 0.1)
        late.publish(messages.odometry_message(sample, "odom", "base_footprint"))
        bench.clock_offset += 0.1
        bench.rig.spin(0.02)
    bench.rig.spin(0.5)
    assert bench.sent[-1].twist.linear.x <= 0.1
    bench.pass_time(2 * STEP)
    bench.regain_speed()


def test_simulated_time_without_a_clock_drives_nothing(rig):
    """As when a simulation's launch finds a real robot's odometry."""
    sent = rig.listen(TwistStamped, "sim/cmd_vel")
    rig.start("learner", use_sim_time=True, stamped_commands=True)
    rig.start("waypoint_follower")
    odometry, plans = rig.publisher(Odometry, "odom"), rig.publisher(Path, "plan")
    plans.publish(path(STRAIGHT))
    stamps = iter(range(10_000))
    rig.node.create_timer(
        0.05, lambda: odometry.publish(Odometry(header=messages.header(next(stamps) / 10, "odom")))
    )
    rig.wait_for_log("learner", "no fresh time on /clock")
    rig.spin(0.5)
    assert not sent
