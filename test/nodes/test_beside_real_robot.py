"""A simulation on a network with a real PR2."""

import pytest
from geometry_msgs.msg import Twist

from kernel_sarsa_nav.core.robot import load_robot

from nodes.bench import STRAIGHT, Bench

REAL_TOPIC = "/base_controller/command"


@pytest.mark.parametrize("robot", ["gazebo", "gazebo_classic", "builtin"])
def test_simulation_never_commands_the_real_base_even_if_it_hears_it(rig, robot):
    """The test's base has the real one's topics, and a parameter even names the real one's."""
    real, simulated = rig.listen(Twist, REAL_TOPIC), rig.listen(Twist, f"/sim{REAL_TOPIC}")
    blind = {"require_scan": False, "require_run_stop": False, "start_enabled": True}
    rig.start("learner", robot=robot, lockstep=True, command_topic=REAL_TOPIC, **blind)
    rig.start(
        "waypoint_follower", robot=robot, lockstep=True, require_scan=False, use_sensors=False
    )
    bench = Bench(rig, load_robot(robot).interface)
    bench.follow(STRAIGHT)
    bench.run_until(lambda: any(twist.linear.x > 0 for twist in simulated))
    assert (real, rig.node.count_publishers(REAL_TOPIC)) == ([], 0)


def test_simulation_gives_way_to_a_real_robots_nodes_of_the_same_names(rig):
    rig.start("learner", robot="pr2")
    rig.wait_for_log("learner", "Ready")
    rig.launch(plan="corners", without=["learner", "simulator"])
    rig.wait_until(lambda: rig.process("waypoint_follower").poll() == 2)
    assert "simulate with namespace:=NAME" in rig.log("waypoint_follower")
    assert rig.process("learner").poll() is None


def test_link_to_a_ros1_robot_takes_no_simulated_one(rig):
    rig.start("ros1_link", robot="gazebo")
    rig.wait_until(lambda: rig.process("ros1_link").poll() == 2)
    assert "name a real robot" in rig.log("ros1_link")
