"""Nav2's action, over DDS."""

import math

import pytest
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from std_srvs.srv import SetBool

from kernel_sarsa_nav import Status
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.core.resources import CONFIG

from nodes.bench import STRAIGHT, Bench, path
from nodes.rig import Rig


class Goal:
    def __init__(self, bench, poses, frame="odom"):
        self._bench, self.feedback = bench, []
        request = bench.action.Goal(path=path(poses, frame), controller_id="FollowPath")
        accepted = bench.client.send_goal_async(request, lambda m: self.feedback.append(m.feedback))
        bench.rig.wait_until(accepted.done)
        self.handle = accepted.result()
        self.answer = self.handle.get_result_async()

    def outcome(self, tick=None):
        """Status, error code and message."""
        self._bench.rig.wait_until(lambda: self.answer.done() or not (tick or self._bench.tick)())
        answer = self.answer.result()
        return answer.status, answer.result.error_code, answer.result.error_msg


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory, interfaces):
    from nav2_msgs.action import FollowPath

    with Rig(tmp_path_factory.mktemp("logs"), interfaces) as rig:
        client = ActionClient(rig.node, FollowPath, "follow_path")
        patience = {"waypoint_follower": {"patience": 3.0}}
        rig.launch(without=["simulator"], lockstep=True, parameters=patience)
        bench = Bench(rig)
        bench.action, bench.client = FollowPath, client
        rig.wait_until(client.server_is_ready)
        yield bench
        client.destroy()


@pytest.fixture
def bench(shared_bench):
    shared_bench.reset()
    return shared_bench


def test_goal_gives_feedback_turns_to_its_yaw_and_succeeds(bench):
    bench.reset(Pose(0, 0, math.pi / 2))
    goal = Goal(bench, [(0, 0), (0, 2)])  # Nav2's planners leave orientations at yaw 0, and mean it
    assert goal.outcome() == (GoalStatus.STATUS_SUCCEEDED, 0, "")
    assert bench.distance_to((0, 2)) < 0.1
    assert abs(bench.pose.yaw) < 0.1
    assert goal.feedback[0].distance_to_goal > 1.8
    assert goal.feedback[-1].distance_to_goal < 0.1
    assert max(feedback.speed for feedback in goal.feedback) > 0.4


def test_new_goal_replaces_the_old_without_slowing_and_cancel_stops(bench):
    first = Goal(bench, STRAIGHT)
    bench.run_until(lambda: bench.command.linear > 0.45)
    second = Goal(bench, [bench.pose[:2], (25, 0)])
    bench.send([(0, 0), (0, 5)])  # as Nav2's planner does on the plan topic
    assert min(command.linear for command in bench.run(15)) > 0.4
    assert first.outcome() == (GoalStatus.STATUS_ABORTED, 0, "replaced by a new goal")
    assert not second.answer.done()
    second.handle.cancel_goal_async()
    assert second.outcome()[0] == GoalStatus.STATUS_CANCELED
    assert bench.run(7)[-1][:3] == (0, 0, Status.IDLE)


@pytest.mark.parametrize(
    ("poses", "frame", "code", "words"),
    [
        pytest.param([(0, 0), (math.nan, 0)], "odom", 103, "finite", id="INVALID_PATH"),
        pytest.param(STRAIGHT, "warehouse", 102, "'warehouse'", id="TF_ERROR"),
        pytest.param([(0, 40), (1, 40)], "odom", 103, "from the plan", id="far from the path"),
    ],
)
def test_unusable_goal_is_aborted_and_stops_the_robot(bench, poses, frame, code, words):
    bench.reach_speed()
    status, error_code, message = Goal(bench, poses, frame).outcome()
    assert (status, error_code) == (GoalStatus.STATUS_ABORTED, code)
    assert words in message
    assert bench.run(7)[-1].linear == 0


def test_held_base_without_a_laser_aborts_with_a_code_that_starts_no_recovery(bench):
    def held():
        bench.base.reset(Pose())
        return bench.rig.spin(0.05) or bench.tick()

    outcome = Goal(bench, STRAIGHT).outcome(held)
    assert bench.rig.call(SetBool, "learner/enable", data=True).success
    assert outcome[:2] == (GoalStatus.STATUS_ABORTED, 107)


def test_disabled_robot_aborts_with_a_code_that_starts_no_recovery(bench):
    assert bench.rig.call(SetBool, "learner/enable", data=False).success
    outcome = Goal(bench, STRAIGHT).outcome(lambda: bench.rig.spin(0.1) or bench.tick())
    assert bench.rig.call(SetBool, "learner/enable", data=True).success
    assert outcome[:2] == (GoalStatus.STATUS_ABORTED, 107)
    assert "disabled" in outcome[2]


def test_only_a_way_that_is_blocked_has_a_code_that_starts_recoveries(interfaces):
    from kernel_sarsa_nav.nodes.follow_path import CODES, TIMED_OUT

    recovered = {cause for cause in Cause if CODES.get(cause, TIMED_OUT) in (100, 104, 105, 106)}
    assert recovered == {Cause.OBSTACLE, Cause.NO_PROGRESS, Cause.NOT_COVERED}


def test_speed_limit_is_obeyed_in_both_units_and_lifted_by_zero(bench):
    from nav2_msgs.msg import SpeedLimit

    limits = bench.rig.publisher(SpeedLimit, "speed_limit")
    bench.reach_speed()
    for percentage, limit, speed in [(False, 0.3, 0.3), (True, 20.0, 0.11)]:
        limits.publish(SpeedLimit(percentage=percentage, speed_limit=limit))
        bench.run_until(lambda speed=speed: bench.command.linear <= speed + 1e-9, ticks=100)
        assert 0.7 * speed < max(command.linear for command in bench.run(15)) <= speed + 1e-9
    limits.publish(SpeedLimit())
    bench.run_until(lambda: bench.command.linear > 0.45, ticks=100)


def test_shutdown_aborts_the_goal_on_an_action_of_another_name(rig, interfaces):
    from nav2_msgs.action import FollowPath

    rig.nodes.environment.update(interfaces)
    client = ActionClient(rig.node, FollowPath, "learned_follow_path")
    nav2 = str(CONFIG / "params" / "nav2.yaml")
    rig.launch(without=["simulator"], lockstep=True, params_file=nav2)
    bench = Bench(rig, plan_listeners=0)
    bench.action, bench.client = FollowPath, client
    rig.wait_until(client.server_is_ready)
    goal = Goal(bench, STRAIGHT)
    bench.run_until(lambda: len(goal.feedback) > 10)
    rig.process("waypoint_follower").terminate()
    assert goal.outcome(lambda: True)[:2] == (GoalStatus.STATUS_ABORTED, 107)
    client.destroy()


def test_result_with_humbles_fields_only_is_left_empty(interfaces):
    from std_msgs.msg import Empty

    from kernel_sarsa_nav.nodes.action_servers import filled

    assert filled(Empty(), error_code=104, error_msg="too long") == Empty()
