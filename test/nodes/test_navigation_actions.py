"""Nav2's actions and services on the planner node, over DDS."""

import math
import signal

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.formats.maps import read_map, write_map
from kernel_sarsa_nav.nodes import paths, topics

from nodes.bench import path
from nodes.office import IN_A_WALL, KITCHEN, Office, stamped
from nodes.rig import Rig

SUCCEEDED, ABORTED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED
ACTIONS = {
    "navigate_to_pose": "NavigateToPose",
    "navigate_through_poses": "NavigateThroughPoses",
    "follow_waypoints": "FollowWaypoints",
    "follow_path": "FollowPath",
    "compute_path_to_pose": "ComputePathToPose",
    "compute_path_through_poses": "ComputePathThroughPoses",
    "spin": "Spin",
}


class Goal:
    def __init__(self, office, name, **fields):
        self._rig, self.feedback = office.rig, []
        kind, client = office.clients[name]
        sent = client.send_goal_async(
            kind.Goal(**fields), lambda m: self.feedback.append(m.feedback)
        )
        self._rig.wait_until(sent.done)
        self.handle = sent.result()
        self._answer = self.handle.get_result_async()

    def outcome(self):
        self._rig.wait_until(self._answer.done)
        return self._answer.result().status, self._answer.result().result


@pytest.fixture(scope="module")
def shared_office(tmp_path_factory, interfaces):
    from nav2_msgs import action

    with Rig(tmp_path_factory.mktemp("logs"), interfaces) as rig:
        kinds = {name: getattr(action, kind) for name, kind in ACTIONS.items()}
        clients = {name: (kind, ActionClient(rig.node, kind, name)) for name, kind in kinds.items()}
        office = Office(rig, {"planner": {"retries": 0}})
        office.clients = clients
        rig.wait_until(lambda: all(client.server_is_ready() for _, client in clients.values()))
        yield office
        for _, client in clients.values():
            client.destroy()


@pytest.fixture
def office(shared_office):
    shared_office.reset()
    return shared_office


@pytest.mark.parametrize("node", ["bt_navigator", "amcl"])
def test_nodes_that_clients_wait_for_are_active(shared_office, node):
    assert shared_office.rig.call(GetState, f"{node}/get_state").current_state.label == "active"


def test_navigate_to_pose_gives_feedback_and_succeeds(office):
    goal = Goal(office, "navigate_to_pose", pose=stamped(3.0, 0.0, 0.5))
    status, result = goal.outcome()
    assert (status, result.error_code) == (SUCCEEDED, 0)
    assert office.distance_to((3, 0)) < 0.11
    first, last = goal.feedback[0], goal.feedback[-1]
    assert first.distance_remaining > 2.0 > 0.2 > last.distance_remaining
    assert first.estimated_time_remaining.sec >= 3
    assert last.navigation_time.sec >= 5
    assert last.current_pose.header.frame_id == "map"
    assert last.current_pose.pose.position.x == pytest.approx(3.0, abs=0.11)


def test_navigate_through_poses_passes_each_without_stopping(office):
    poses = [stamped(2.0, 0.4, 3.0), stamped(4.0, -0.4, 3.0), stamped(6.0, 0.0)]
    goal = Goal(office, "navigate_through_poses", poses=poses)
    assert goal.outcome()[0] == SUCCEEDED
    assert list(dict.fromkeys(f.number_of_poses_remaining for f in goal.feedback)) == [3, 2, 1]
    assert goal.feedback[0].distance_remaining > 5.0
    assert min(state.v for state in office.track if 1.0 < state.x < 5.0) > 0.15
    assert min(math.dist(state[1:3], (4.0, -0.4)) for state in office.track) < 0.5
    assert office.statuses.count("arrived") <= 1


def test_follow_waypoints_loops_from_its_index_and_lists_what_it_missed(office):
    poses = [stamped(0.5, 0.0), stamped(*IN_A_WALL), stamped(1.0, 0.0)]
    goal = Goal(office, "follow_waypoints", poses=poses, number_of_loops=1, goal_index=2)
    status, result = goal.outcome()
    assert status == SUCCEEDED
    [missed] = result.missed_waypoints
    assert (missed.index, missed.goal.pose.position.x) == (1, IN_A_WALL[0])
    office.rig.wait_until(lambda: len(office.visits) == 4)
    assert [visit.name for visit in office.visits] == ["3", "1", "2", "3"]
    assert [goal.feedback[0].current_waypoint, goal.feedback[-1].current_waypoint] == [2, 2]


@pytest.mark.parametrize(
    ("name", "fields", "code", "words"),
    [
        ("navigate_to_pose", {"pose": stamped(*IN_A_WALL)}, 208, "wall"),
        ("navigate_to_pose", {"pose": stamped(1, 0, frame="moon")}, 202, "'moon'"),
        ("navigate_to_pose", {"pose": stamped(math.nan, 0)}, 200, "finite"),
        ("navigate_through_poses", {"poses": []}, 300, "at least one"),
        ("navigate_through_poses", {"poses": [stamped(*IN_A_WALL)]}, 308, "wall"),
        ("compute_path_to_pose", {"goal": stamped(*IN_A_WALL)}, 208, "wall"),
        ("compute_path_to_pose", {"goal": stamped(1, 0, frame="moon")}, 202, "'moon'"),
        ("compute_path_to_pose", {"goal": stamped(math.inf, 0)}, 208, "finite"),
        ("compute_path_through_poses", {"goals": []}, 308, "at least one"),
        ("compute_path_to_pose", {"start": stamped(math.nan, 0), "use_start": True}, 208, "finite"),
        ("spin", {"target_yaw": 1.0}, 700, "not supported"),
        ("follow_waypoints", {"poses": [stamped(1, 0)], "goal_index": 1}, 600, "goal_index"),
    ],
)
def test_unusable_goal_is_aborted_with_the_reason(shared_office, name, fields, code, words):
    status, result = Goal(shared_office, name, **fields).outcome()
    assert (status, result.error_code) == (ABORTED, code)
    assert words in result.error_msg


def test_each_goal_replaces_the_last_whatever_its_action_and_cancel_stops(office):
    goals = [
        ("navigate_to_pose", {"pose": stamped(10.0, 0.0)}),
        ("follow_path", {"path": path([(0, 0), (10, 0)], "map")}),
        ("follow_waypoints", {"poses": [stamped(10.0, 0.0)]}),
        ("navigate_through_poses", {"poses": [stamped(10.0, 0.0)]}),
    ]
    last = None
    for name, fields in goals:
        goal = Goal(office, name, **fields)
        if last is not None:
            status, result = last.outcome()
            assert (status, result.error_msg[:11]) == (ABORTED, "replaced by")
        office.rig.wait_until(lambda goal=goal: len(goal.feedback) > 3)
        last = goal
    office.wait_for_speed()
    last.handle.cancel_goal_async()
    assert last.outcome()[0] == GoalStatus.STATUS_CANCELED
    office.wait_for_status("idle")
    office.wait_for_rest()
    assert office.now.x < 9.0


def test_goals_are_errands_of_a_mission_whether_they_arrive_fail_or_are_cancelled(office, tmp_path):
    (file := tmp_path / "patrol.yaml").write_text("waypoints: [{name: far, x: 10, y: 0}]")
    assert office.rig.set_parameter("planner", "mission", str(file)).successful
    assert Goal(office, "navigate_to_pose", pose=stamped(1.0, 0.3)).outcome()[0] == SUCCEEDED
    assert Goal(office, "navigate_to_pose", pose=stamped(*IN_A_WALL)).outcome()[0] == ABORTED
    goal = Goal(office, "follow_waypoints", poses=[stamped(*KITCHEN)])
    office.rig.wait_until(lambda: goal.feedback)
    goal.handle.cancel_goal_async()
    office.rig.wait_for_log("planner", "Mission complete: 1 arrived")
    assert office.distance_to((10, 0)) < 0.5


def test_computed_path_keeps_off_the_walls_and_does_not_move_the_robot(office):
    status, result = Goal(office, "compute_path_to_pose", goal=stamped(*KITCHEN, 1.0)).outcome()
    poses = paths.read_poses(result.path.poses, always_turn=True)
    assert (status, result.path.header.frame_id) == (SUCCEEDED, "map")
    assert poses[0, :2] == pytest.approx((0, 0), abs=0.01)
    assert poses[-1] == pytest.approx((*KITCHEN, 1.0))
    assert not read_map(OFFICE_MAP).values_at(poses[:, :2]).any()

    fields = {"start": stamped(*KITCHEN), "goals": [stamped(2.0, 0.4), stamped(6.0, 0.0)]}
    result = Goal(office, "compute_path_through_poses", use_start=True, **fields).outcome()[1]
    points = paths.read_poses(result.path.poses, always_turn=True)[:, :2]
    assert points[[0, -1]].ravel() == pytest.approx((*KITCHEN, 6.0, 0.0), abs=0.01)
    assert np.hypot(*(points - (2.0, 0.4)).T).min() < 0.01
    assert office.distance_to((0, 0)) == 0


def test_rviz_panel_finds_it_active_and_its_buttons_pause_resume_and_reset(office):
    from nav2_msgs.srv import ManageLifecycleNodes as Manage

    def press(command, job="navigation"):
        service = f"lifecycle_manager_{job}/manage_nodes"
        return office.rig.call(Manage, service, command=command).success

    for job in ("navigation", "localization"):
        assert office.rig.call(Trigger, f"lifecycle_manager_{job}/is_active").success
    goal = Goal(office, "navigate_to_pose", pose=stamped(10.0, 0.0))
    office.wait_for_speed()
    assert press(Manage.Request.PAUSE)
    assert not press(Manage.Request.PAUSE, "localization")
    office.wait_for_status("stopped: paused")
    office.wait_for_rest()
    assert press(Manage.Request.RESUME)
    office.wait_for_speed()
    assert press(Manage.Request.RESET)
    assert goal.outcome()[0] == ABORTED
    office.wait_for_rest()
    assert office.now.x < 9.0


def test_loaded_map_is_published_and_its_costmap_shows_the_walls_that_it_lacks(office, tmp_path):
    from nav2_msgs.srv import ClearEntireCostmap, GetCostmap, LoadMap

    def lethal():
        costmap = rig.call(GetCostmap, "global_costmap/get_costmap").map
        assert (costmap.metadata.size_y, costmap.metadata.size_x) == grid.data.shape
        return list(costmap.data).count(254)

    rig, grid = office.rig, read_map(OFFICE_MAP)
    maps = rig.listen(OccupancyGrid, topics.MAP, topics.LATCHED)
    assert rig.call(LoadMap, "map_server/load_map", map_url="~nobody here/lab.yaml").result == 1
    rig.call(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
    assert lethal() == grid.occupied.sum()
    grid.data[:] = 0
    assert not rig.call(
        LoadMap, "map_server/load_map", map_url=str(write_map(grid, tmp_path))
    ).result
    rig.wait_until(lambda: maps and not any(maps[-1].data))
    office.let_pass(2.0)
    assert lethal() > 10
    rig.process("simulator").send_signal(signal.SIGSTOP)  # so that the laser shows no more
    rig.spin(1.0)
    rig.call(ClearEntireCostmap, "local_costmap/clear_entirely_local_costmap")
    left = lethal()
    rig.call(LoadMap, "map_server/load_map", map_url=str(OFFICE_MAP))
    rig.process("simulator").send_signal(signal.SIGCONT)
    assert left == 0
