"""Errands, tasks, the battery and the journal, through the nodes."""

import json
import signal

import pytest
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.nodes import battery_topics, topics

from nodes.office import Office

NIGHT = """frame_id: map
task_timeout: 30
charger: {x: 0, y: 0, task: dock}
waypoints:
  - {name: door, x: 1.5, y: 0, task: photo}
  - {name: desk, x: 2.5, y: 0, task: nobody}
  - {name: lab, x: 3.5, y: 0, task: photo}
"""


def offer(rig, name, *answers):
    """A Trigger service that gives those answers in turn. Returns those that are left."""
    left = list(answers)

    def answer(request, response):
        response.success, response.message = left.pop(0)
        return response

    rig.node.create_service(Trigger, name, answer)
    return left


def events(journal, *keys):
    entries = map(json.loads, journal.read_text("utf-8").splitlines())
    return [" ".join(entry[key] for key in keys if key in entry) for entry in entries]


def test_a_patrol_outlasts_a_goal_a_cancel_a_low_battery_and_failed_tasks(rig, tmp_path):
    def report(level, status):
        batteries.publish(BatteryState(percentage=level, power_supply_status=status))

    def wait_for(progress):
        rig.wait_until(lambda: office.progress[-1].startswith(progress))

    (file := tmp_path / "night.yaml").write_text(NIGHT)
    dockings, journal = offer(rig, "dock", (True, "")), tmp_path / "night.jsonl"
    office = Office(rig, {"planner": {"mains_cable": True}}, journal=str(journal))
    batteries = rig.publisher(BatteryState, "battery_state")
    assert rig.set_parameter("planner", "mission", str(file)).successful
    wait_for("working: door")  # for a service that nobody offers yet
    office.go_to(0.8, 0.5)
    rig.wait_until(lambda: office.visits and office.progress[-1].startswith("working: door"))
    assert "errand: then back to door (place 1, lap 1)" in office.progress
    assert office.ask("cancel").message.startswith("cancelled: door")
    assert office.ask("resume").success

    report(0.1, BatteryState.POWER_SUPPLY_STATUS_DISCHARGING)
    rig.wait_for_log("planner", "At the charger")
    assert (dockings, office.distance_to((0, 0)) < 0.11) == ([], True)
    offer(rig, "photo", (False, "the lens is covered"), (True, ""))
    report(0.95, BatteryState.POWER_SUPPLY_STATUS_CHARGING)
    rig.wait_for_log("planner", "Charged")
    office.let_pass(3.0)
    assert (office.statuses[-1], office.distance_to((0, 0)) < 0.11) == (
        "idle: at the charger",
        True,
    )
    report(0.95, BatteryState.POWER_SUPPLY_STATUS_DISCHARGING)
    wait_for("complete")
    told = events(journal, "event", "place", "status", "reason")
    assert [line for line in told if line.startswith("task")] == [
        "task charger done",
        "task door failed the lens is covered",
        "task desk failed timed out after 30 s",
        "task lab done",
    ]
    assert "errand_visit arrived" in events(journal, "event", "status")


def test_a_real_robots_planner_that_is_killed_in_a_pause_comes_back_paused(rig, tmp_path):
    def start(**parameters):
        rig.start("planner", robot="pr2", map=str(OFFICE_MAP), mission=str(file), **parameters)

    (file := tmp_path / "night.yaml").write_text(NIGHT)
    progress = rig.listen(String, topics.MISSION_PROGRESS, topics.LATCHED_HISTORY)
    start(first_place="desk")
    assert not rig.set_parameter("planner", "first_place", "roof").successful
    assert rig.call(Trigger, "planner/pause").message == "paused: desk (place 2, lap 1)"
    assert rig.set_parameter("planner", "first_place", "lab").successful
    assert rig.call(Trigger, "planner/pause").message == "paused: lab (place 3, lap 1)"
    rig.wait_until(lambda: progress and progress[-1].data.startswith("paused: lab"))
    rig.process("planner").send_signal(signal.SIGKILL)
    rig.process("planner").wait()
    progress.clear()
    start()
    rig.wait_until(lambda: progress)
    assert progress[0].data == "paused: lab (place 3, lap 1)"
    assert f"{rig.variables['ROS_HOME']}/journal/pr2.jsonl" in rig.log("planner")


@pytest.mark.parametrize(
    ("fields", "level"),
    [
        ({"percentage": 0.5}, 0.5),
        ({"percentage": float("nan"), "charge": 1.0, "capacity": 4.0}, 0.25),
        ({"percentage": 0.8, "power_supply_status": BatteryState.POWER_SUPPLY_STATUS_FULL}, 1.0),
    ],
)
def test_the_level_of_a_battery_state(fields, level):
    assert battery_topics.level_of(BatteryState(**fields)) == level
