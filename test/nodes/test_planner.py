"""The planner node, with the other nodes, over DDS."""

import signal

import numpy as np
import pytest
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from rosbags.highlevel import AnyReader
from visualization_msgs.msg import MarkerArray

from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.nodes import messages, topics

from nodes.bench import path
from nodes.office import IN_A_WALL, KITCHEN, Office
from nodes.rig import Rig

BOX = (3.0, 0.1)
TWO_PLACES = """frame_id: map
waypoints:
  - {name: door, x: 1.5, y: -0.3, wait: 3}
  - {name: café, x: 0, y: 0, yaw: 3.0}
"""


@pytest.fixture(scope="module")
def shared_office(tmp_path_factory, interfaces):
    with Rig(tmp_path_factory.mktemp("logs"), interfaces) as rig:
        yield Office(rig, box_at=BOX, localiser_error=1.0)


@pytest.fixture
def office(shared_office):
    shared_office.reset()
    yield shared_office
    assert "Contact" not in shared_office.rig.log("simulator")


def start_mission(office, folder, text):
    (folder / "mission.yaml").write_text(text, encoding="utf-8")
    return office.rig.set_parameter("planner", "mission", str(folder / "mission.yaml"))


def test_goal_in_another_room_is_reached_round_a_box_that_rviz_is_shown(office):
    rig = office.rig
    maps = rig.listen(OccupancyGrid, topics.MAP, topics.LATCHED)
    obstacles = rig.listen(GridCells, topics.OBSTACLES, 1)
    rig.wait_until(lambda: maps and obstacles and obstacles[-1].cells)
    assert np.array_equal(messages.read_grid(maps[0]).data, read_map(OFFICE_MAP).data)
    assert min(np.hypot(cell.x - 2.75, cell.y - 0.1) for cell in obstacles[-1].cells) < 0.15

    office.go_to(*KITCHEN, 1.0)
    office.wait_for_status("arrived")
    assert office.distance_to(KITCHEN) < 0.15
    assert office.now.yaw == pytest.approx(1.0, abs=0.15)
    assert office.statuses.count("arrived") == 1
    rig.wait_for_log("waypoint_follower", "Arrived at the goal")


def test_goal_in_a_wall_is_refused_with_the_reason_and_spoils_no_other(office):
    office.go_to(*IN_A_WALL)
    assert "wall" in office.wait_for_status("failed: goal refused")
    office.go_to(1.5, 0.0, frame="base_link")
    office.wait_for_speed(0.1)
    office.go_to(*IN_A_WALL)
    office.wait_for_status("arrived")
    assert office.distance_to((1.5, 0.0)) < 0.2


def test_mission_is_paused_resumed_and_completed(office, tmp_path):
    places = office.rig.listen(MarkerArray, topics.PLACES, topics.LATCHED)
    assert not office.ask("pause").success
    assert start_mission(office, tmp_path, TWO_PLACES.replace("1.5, y: -0.3", "5, y: 0")).successful
    office.wait_for_speed()
    assert office.ask("pause").message == "paused: door (place 1, lap 1)"
    office.wait_for_status("stopped: paused")
    office.wait_for_rest()
    stood = office.now
    office.let_pass(3.0)
    assert office.distance_to(stood[1:3]) < 0.005

    assert office.ask("resume").success
    office.rig.wait_for_log("planner", "Mission complete: 2 arrived")
    office.rig.wait_until(lambda: len(office.visits) == 2 and office.progress[-1] == "complete")
    assert [visit[:2] for visit in office.visits] == [("door", "arrived"), ("café", "arrived")]
    assert "waiting: door (place 1, lap 1)" in office.progress
    assert {"door", "café"} <= {marker.text for shown in places for marker in shown.markers}


def test_mission_is_replaced_only_by_one_that_fits_the_map_and_is_cancelled(office, tmp_path):
    assert start_mission(office, tmp_path, "waypoints: [{name: far, x: 10, y: 0}]").successful
    office.wait_for_speed()
    refusal = start_mission(office, tmp_path, "waypoints: [{name: safe, x: 5, y: 1.25}]")
    assert not refusal.successful
    assert "place 'safe'" in refusal.reason
    assert start_mission(office, tmp_path, f"laps: 0\n{TWO_PLACES}").successful
    office.rig.wait_until(lambda: office.visits and "door" in office.progress[-1])
    assert office.visits[0][:2] == ("far", "cancelled")
    assert office.ask("cancel").message.startswith("cancelled")
    office.wait_for_status("idle")
    office.wait_for_rest()


def test_plan_on_its_topic_replaces_the_goal_and_is_followed_as_it_is(office):
    plans = office.rig.publisher(Path, topics.PLAN)
    office.go_to(*KITCHEN)
    office.wait_for_speed(0.1)
    plans.publish(path([(0, 0), (6, 0.1)], "map"))
    assert "obstacle" in office.wait_for_status("stopped").lower()
    assert office.progress[-1].startswith("cancelled")
    assert office.now.x < BOX[0]
    office.go_to(0.5, 0.0, 3.0)
    office.wait_for_status("arrived")


def test_without_tf_a_mission_file_is_driven_and_recorded(rig, tmp_path):
    (tmp_path / "mission.yaml").write_text(TWO_PLACES, encoding="utf-8")
    rig.launch(
        lockstep=True,
        map=str(OFFICE_MAP),
        mission=str(tmp_path / "mission.yaml"),
        start=(0, 0, 0),
        record=str(tmp_path / "bag"),
    )
    rig.wait_for_log("planner", "Mission complete: 2 arrived")
    rig.spin(1.0)  # for the recorder to hear the last of it
    rig.nodes.stop()
    with AnyReader([tmp_path / "bag"]) as bag:
        assert bag.topics["/mission/visits"].msgcount == 2
        assert bag.topics["/map"].msgcount == 1
        assert min(bag.topics[name].msgcount for name in ("/received_plan", "/scan")) >= 2


def test_goal_waits_for_the_map_topic_and_a_taught_route_is_left_for_a_box(rig):
    simulator = {"map": str(OFFICE_MAP)}
    office = Office(rig, {"simulator": simulator}, map="topic", avoid=True, box_at=BOX)
    rig.publisher(Path, topics.PLAN).publish(path([(0, 0), (6, 0)], "map"))
    office.wait_for_status("stopped: waiting for the map")
    maps = rig.publisher(OccupancyGrid, topics.MAP, topics.LATCHED)
    maps.publish(OccupancyGrid())
    rig.wait_for_log("planner", "Ignoring a grid on /map")
    maps.publish(messages.grid_message(read_map(OFFICE_MAP), "map"))
    office.wait_for_status("arrived")
    assert office.distance_to((6, 0)) < 0.11
    assert max(abs(state.y) for state in office.track) > 0.4
    assert "Contact" not in rig.log("simulator")


def test_robot_stops_while_the_planner_is_held_up_and_when_it_is_dead(rig):
    free_running = {
        "waypoint_follower": {"lockstep": False},
        "simulator": {"real_time_factor": 4.0},
    }
    office = Office(rig, free_running)
    office.go_to(10.0, 0.0)
    for blow in (signal.SIGSTOP, signal.SIGKILL):
        office.wait_for_speed()
        rig.process("planner").send_signal(blow)
        office.wait_for_status("stopped: the planner is silent")
        office.wait_for_rest()
        rig.process("planner").send_signal(signal.SIGCONT)
    assert office.now.x < 8.0
    assert np.diff([state.time for state in office.track[5:]]).max() < 0.11  # no tick was lost


def test_mission_says_that_it_has_stopped_when_the_follower_dies(rig, tmp_path):
    office = Office(rig, {"simulator": {"lockstep": False, "real_time_factor": 2.0}})
    assert start_mission(office, tmp_path, "waypoints: [{name: far, x: 10, y: 0}]").successful
    rig.wait_until(lambda: office.progress[-1].startswith("driving: far"))
    rig.process("waypoint_follower").send_signal(signal.SIGKILL)
    rig.wait_until(lambda: office.progress[-1].startswith("stopped: far"))
