"""A recorded mission replays with its visits, detours and stops."""

import json
import re

import numpy as np
import pytest
from recordings import STAMP, command, header, make, odometry, plan, save, straight, transform

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.evaluation.drive import drive_mission
from kernel_sarsa_nav.evaluation.replay import footage
from kernel_sarsa_nav.evaluation.replay.analysis import replay
from kernel_sarsa_nav.evaluation.replay.summary import findings, with_all_stops
from kernel_sarsa_nav.evaluation.tally import tally
from kernel_sarsa_nav.formats.bags import topics, write_bag
from kernel_sarsa_nav.formats.bags.writing import scan_message, visit_message
from kernel_sarsa_nav.missions.mission import Mission, Waypoint
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase


def visit(time, name, x, status="arrived", reason=""):
    message = visit_message(Visit(name, status, STAMP + time, reason, (x, 0.0)), "odom")
    return time + 0.01, "/mission/visits", message


def standing(start, end, x):
    return [odometry(time, x) for time in np.arange(start + 0.05, end - 0.01, 0.05)]


def test_a_simulated_mission_replays_with_its_visits_routes_and_scans(tmp_path, capsys):
    base = WorldBase(Robot(), World(obstacles=[Box(3.0, 0.0, since=1.0)]))
    mission = Mission((Waypoint("far", 5, 0), Waypoint("<aside>", 5, 1)))
    run = drive_mission(ClosedLoop(Navigator.load(), base, Pose()), mission, seconds=60)
    write_bag(tmp_path / "a", [run])
    flags = ["--json", "--require-arrival", f"--report={tmp_path}/a.html"]
    assert main(["replay", f"{tmp_path}/a", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [tuple(each.values()) for each in found["visits"]] == [
        (each.name, "arrived", pytest.approx(each.time), "") for each in run.visits
    ]
    assert [each["plan"] for each in found["runs"]] == ["run 1, to far", "run 2, to <aside>"]
    assert found["runs"][0]["plan_changes"] >= 1
    data = re.search('application/json">(.*?)</script>', (tmp_path / "a.html").read_text())[1]
    whole = json.loads(data)["runs"][0]
    assert [each["time"] for each in whole["routes"]] == pytest.approx([r.time for r in run.routes])
    assert whole["scans"]["points"]


def test_a_recorded_missions_stops_are_timed_and_listed_once(tmp_path):
    """The stop outlasts its leg, whose states end soon after the last motion."""
    drive = [*straight(2), *standing(2, 22, 1), *straight(2, 22, 1), *standing(24, 26, 2)]
    commands = [command(0, 0.5), command(2, 0), command(22, 0.5), command(24, 0)]
    stops = [(time, "/stops", make(topics.STRING, text)) for time, text in ((0, ""), (2, "a box"))]
    routes = [plan(0, [[0, 0], [9, 0]]), plan(21, [[1, 0], [2, 0]])]
    visits = [visit(20, "store", 9, "skipped"), visit(25, "lab", 2)]
    bag = save(tmp_path / "a", drive + commands + stops + routes + visits)
    runs = with_all_stops(replay(bag, Robot(), None, watch=True))
    assert [(run.is_leg, len(run.stops)) for run in runs] == [(False, 1), (True, 1), (True, 0)]
    assert tally(runs[:1]) == (1, 1, 0, None, None, 1, pytest.approx(20))
    assert tally(runs[1:]).longest_stop_s == pytest.approx(20)


def test_a_replay_names_what_the_recording_lacks(tmp_path, capsys):
    scan = (0, "/scan", scan_message(Scan(STAMP, np.ones(3), 0, 0.1, 0, 9), "laser"))
    fuller = save(tmp_path / "a", [*straight(1), scan, command(0, 0.5), plan(0, [[0, 0], [1, 0]])])
    assert main(["replay", str(fuller), "--json", "--scan-topic=none"]) == 0
    assert json.loads(capsys.readouterr().out)["lacks"] == ["map", "stops"]
    assert replay(fuller, Robot(), None, on_map=True).lacks == ["stops"]

    assert (
        main(["replay", str(save(tmp_path / "b", straight(1))), f"--report={tmp_path}/b.html"]) == 0
    )
    assert re.search("It lacks +the laser, the map", capsys.readouterr().out)
    first_screen = (tmp_path / "b.html").read_text().partition("</section>")[0]
    assert "no plan to judge it by" in first_screen
    assert re.search("lacks the laser, the map.*, the plan.*commands and the stops", first_screen)
    assert first_screen.count(">unknown<") == 2  # neither contacts nor stops are claimed to be none


def test_a_withdrawn_route_and_a_side_trip_are_part_of_the_way_to_a_place(tmp_path):
    routes = [plan(0, [[0, 0], [3, 0]]), plan(2, []), plan(3, [[1, 0], [2, 0]])]
    routes += [plan(7.5, [[2, 0], [3, 0]]), plan(12.5, [[3, 0], [9, 0]]), plan(14, [])]
    drive = [*straight(2), *standing(2, 4, 1), *straight(2, 4, 1), *standing(6, 8, 2)]
    drive += [*straight(2, 8, 2), *standing(10, 15, 3)]
    visits = [visit(11, "lab", 3), visit(14, "store", 9, "skipped", "the way is blocked")]
    found = findings(replay(save(tmp_path / "a", routes + drive + visits), Robot(), None), Limits())
    assert [(run["plan"], run["status"], run["plan_changes"]) for run in found["runs"]] == [
        ("run 1, to lab", "arrived", 2),
        ("run 2, to store", "not_arrived", 0),
    ]
    assert found["runs"][0]["distance_m"] == pytest.approx(3)
    assert found["visits"][1]["reason"] == "the way is blocked"


@pytest.mark.parametrize("localised", [True, False])
def test_the_bags_own_map_is_drawn_if_the_robot_is_located_on_it(tmp_path, localised):
    corner = odometry(0, 4.0, 5.0)[2].pose.pose
    info = make("nav_msgs/msg/MapMetaData", header(0).stamp, 0.5, 2, 1, corner)
    grid = make(topics.GRID, header(0, "map"), info, np.array([100, -1], np.int8))
    corrections = [transform(n / 2, "map", "odom", (10, 0, 0)) for n in range(9) if localised]
    bag = save(tmp_path / "a", [(0, "/map", grid), *corrections, *straight()])
    result = replay(bag, Robot(), None, watch=True)
    assert result.runs[0].states[-1, 1] == pytest.approx(12 if localised else 2)
    walls = result.map and result.map.values_at([[4.2, 5.2], [4.7, 5.2]]).tolist()
    assert ("map_frame" in result.lacks) != localised
    assert walls == ([100, -1] if localised else None)


def test_the_scans_of_a_long_recording_are_thinned_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(footage, "MAX_SCANS", 8)
    scans = [
        (time, "/scan", scan_message(Scan(STAMP + time, np.ones(3), 0, 0.1, 0, 9), "laser"))
        for time in np.arange(120) / 10
    ]
    result = replay(save(tmp_path / "a", straight(12) + scans), Robot(), None, watch=True)
    assert [scan.time for scan in with_all_stops(result)[0].scans] == pytest.approx(range(0, 12, 2))


def test_in_closed_loop_a_plan_through_a_wall_does_not_arrive(tmp_path, capsys):
    bag = save(tmp_path / "a", [plan(0, [[0, 0], [-2.5, 0]]), *straight(1)])

    def statuses(*flags):
        assert main(["replay", str(bag), "--json", "--closed-loop", *flags]) == 0
        return [run["status"] for run in json.loads(capsys.readouterr().out)["closed_loop"]]

    assert statuses() == ["arrived", "arrived"]
    assert [status == "arrived" for status in statuses(f"--map={OFFICE_MAP}")] == [False, False]
