import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.resources import OFFICE_MAP, OFFICE_PATROL
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.replay.analysis import replay

OLD_POLICY = Path(__file__).parents[1] / "task" / "data" / "format_1_shipped.npz"


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.csv").write_text("x,y,yaw\n5,5,0\n5,7,0\n7,7,1.5\n")
    return "--plan=plan.csv"


def runs_of(capsys, *flags):
    assert main(["evaluate", "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)["runs"]


def test_both_controllers_arrive_on_the_bundled_plans(capsys):
    runs = runs_of(capsys)
    assert [run["controller"] for run in runs] == ["kernel_sarsa", "pure_pursuit"] * 4
    for run in runs:
        assert run["status"] == "arrived"
        assert run["time_s"] > 20
        assert run["cross_track_rms_m"] < min(0.05, run["cross_track_max_m"])
        assert run["goal_error_m"] < 0.1
    assert min(run["learned_share"] for run in runs[::2]) >= 0.98


def test_the_plans_of_a_real_building_are_followed_within_five_centimetres(shared_data):
    plans = [f"--plan={file}" for file in (shared_data / "plans").glob("*.csv")]
    assert main(["evaluate", *plans, "--require-arrival", "--max-rms=0.05"]) == 0


def test_generated_routes_and_goals_are_named_by_their_seeds(capsys):
    runs = runs_of(capsys, "--routes=1", "--goals=1")
    assert [run["plan"] for run in runs[::2]] == ["grid_10000", "goal_10000"]


def test_the_lookahead_changes_pure_pursuit_alone(capsys, plan):
    usual, long = runs_of(capsys, plan), runs_of(capsys, plan, "--pursuit-lookahead=1.2")
    assert usual[0] == long[0]
    assert usual[1]["cross_track_max_m"] < long[1]["cross_track_max_m"]


def test_more_baselines_add_rows_and_change_none(capsys, plan):
    usual = runs_of(capsys, plan, "--goals=1")
    more = runs_of(capsys, plan, "--goals=1", "--baseline=dwpp", "--baseline=dwpp_tuned")
    assert [run["controller"] for run in more[2:4]] == ["dwpp", "dwpp_tuned"]
    assert more[:2] + more[4:6] == usual


def test_several_policies_are_named_by_their_files_and_each_drives_as_it_does_alone(capsys, plan):
    shutil.copy(OLD_POLICY, "pure_pursuit")
    shipped, old = runs_of(capsys, plan)[0], runs_of(capsys, plan, "--policy=pure_pursuit")[0]
    runs = runs_of(capsys, plan, "--policy=default", "--policy=pure_pursuit", "--report=r.html")
    assert runs[:2] == [shipped | {"controller": "default"}, old | {"controller": "./pure_pursuit"}]
    assert runs[2]["controller"] == "pure_pursuit"
    assert "./pure_pursuit" in Path("r.html").read_text()
    between = (shipped["cross_track_rms_m"] + old["cross_track_rms_m"]) / 2
    flags = "--policy=default", f"--policy={OLD_POLICY}", f"--max-rms={between}"
    assert main(["evaluate", plan, *flags]) == 1
    assert re.findall(r"Missed: plan.csv with (.*?):", capsys.readouterr().err) == [str(OLD_POLICY)]


def test_several_policies_each_run_a_mission(capsys, plan):
    flags = mission("waypoints: [[1, 0]]"), "--policy=default", f"--policy={OLD_POLICY}"
    visits = [(each["controller"], each["status"]) for each in result_of(capsys, *flags)["visits"]]
    assert visits == [("default", "arrived"), (str(OLD_POLICY), "arrived")]
    assert main(["evaluate", *flags]) == 0
    assert capsys.readouterr().out.count("1 of 1 visits made") == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--policy=old.npz", "old.npz is given twice"),
        ("--policy=default --record=bag", "one policy's runs"),
        ("--policy=default --csv=old.npz", "also an input"),
        ("--policy=default --robot=turtlebot", "old.npz: the policy was trained for"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(capsys, plan, flags, cause):
    shutil.copy(OLD_POLICY, "old.npz")
    assert main(["evaluate", "--policy=old.npz", *flags.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_missed_threshold_sets_the_exit_status(capsys, plan):
    assert main(["evaluate", plan, "--max-time=1"]) == 1
    assert "time_s" in capsys.readouterr().err


def test_a_real_robots_profile_drives_without_its_laser_and_run_stop(capsys, plan):
    assert runs_of(capsys, plan, "--robot=pr2")[0]["status"] == "arrived"


def test_it_writes_a_table_a_report_and_a_bag(capsys, plan, tmp_path):
    runs = runs_of(capsys, plan, "--csv=runs.csv", "--report=report.html", "--record=bag")
    rows = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert [float(row["time_s"]) for row in rows] == [run["time_s"] for run in runs]
    assert "plan.csv" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "bag" / "metadata.yaml").exists()


def test_the_files_are_written_though_nobody_reads_the_table(plan, tmp_path):
    script = "from kernel_sarsa_nav.cli.main import main; main()"
    command = [sys.executable, "-c", script, "evaluate", plan, "--csv=runs.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert "pure_pursuit" in (tmp_path / "runs.csv").read_text()


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--plan=absent.csv", "absent.csv"),
        ("--policy=plan.csv", "cannot use the policy"),
        ("--robot=r2d2", "builtin"),
        ("--world=corridor", "gazebo"),
        ("--map=map.yaml", "map.yaml"),
        ("--pursuit-lookahead=0", "lookahead"),
        ("--goals=-1", "--goals"),
        ("--csv=plan.csv", "also an input"),
        ("--report=.", "is a folder"),
        ("--csv=out --report=out", "also another output"),
    ],
)
def test_a_mistake_gets_one_line(capsys, plan, flag, cause):
    assert main(["evaluate", plan, *flag.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_no_output_replaces_a_robot_or_a_part_of_a_bag(capsys, plan, tmp_path):
    (tmp_path / "robot.yaml").write_text("base: {delay: 0.1}")
    assert main(["evaluate", plan, "--record=run", "--csv=run/runs.csv"]) == 0
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    for command in (
        f"evaluate {plan} --robot=robot.yaml --csv=robot.yaml",
        "evaluate --plan=run --csv=run/run.db3",
        "plan run --out=run/metadata.yaml",
    ):
        assert main(command.split()) == 2
        assert "also an input" in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_a_plan_in_millimetres_is_refused_at_once(capsys, plan, tmp_path):
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n80000,0\n")
    assert main(["evaluate", plan]) == 2
    assert "metres" in capsys.readouterr().err


def test_it_needs_neither_ros_nor_a_compiler(plan):
    script = (
        "import sys; sys.modules.update(rclpy=None, numba=None)\n"
        "from kernel_sarsa_nav.cli.main import main\n"
        f"sys.exit(main(['evaluate', {plan!r}]))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


OFFICE = f"--map={OFFICE_MAP}"


def result_of(capsys, *flags, status=0):
    assert main(["evaluate", "--json", *flags]) == status
    return json.loads(capsys.readouterr().out)


def mission(text):
    Path("mission.yaml").write_text(text)
    return "--mission=mission.yaml"


def test_a_plan_through_a_wall_stops_the_policy_short_of_it(capsys, plan):
    Path("plan.csv").write_text("x,y\n3,0\n3,2.5\n")
    ours, pursuit = result_of(capsys, plan, OFFICE, "--require-arrival", status=1)["runs"]
    assert (ours["contacts"], pursuit["contacts"]) == (0, 1)
    assert ours["stops"]
    assert "arrived" not in (ours["status"], pursuit["status"])


def test_avoid_takes_a_plan_round_a_box(capsys, plan):
    Path("plan.csv").write_text("x,y\n0,0\n5,0\n")
    result = result_of(capsys, plan, OFFICE, "--box-at", "2.5", "0.1", "--avoid")
    assert [run["status"] for run in result["runs"]] == ["arrived", "timeout"]
    assert result["contacts"] == 0


def test_a_patrol_among_boxes_and_people_lists_its_visits(capsys):
    extras = "--boxes=1", "--people=1", "--localiser-error"
    result = result_of(capsys, OFFICE, f"--mission={OFFICE_PATROL}", *extras, "--require-arrival")
    visits = result["visits"]
    assert [each["name"] for each in visits] == ["kitchen", "lab", "meeting room", "reception"]
    assert 15 < visits[0]["time_s"] < visits[1]["time_s"]
    assert result["contacts_at_fault"] == 0


@pytest.mark.parametrize(
    ("flags", "statuses"), [((), ["skipped", "arrived"]), (("--stop-on-failure",), ["failed"])]
)
def test_a_place_under_a_box_is_skipped_or_ends_the_mission(capsys, plan, flags, statuses):
    file = mission("waypoints: [{x: 2, y: 0}, {x: 0, y: 0}]")
    result = result_of(capsys, OFFICE, file, "--box-at", "2", "0", "--retries=0", *flags)
    assert [each["status"] for each in result["visits"]] == statuses
    assert (result["runs"][0]["status"], result["contacts"]) == ("failed", 0)


def test_a_mission_files_retries_are_used_unless_a_flag_says_otherwise(capsys, plan):
    file = mission("{retries: 1, retry_delay: 40, stop_on_failure: true, goals: [[2, 0], [0, 0]]}")
    blocked = (OFFICE, file, "--box-at", "2", "0")
    (retried,), (once,) = (result_of(capsys, *blocked, *f)["visits"] for f in ([], ["--retries=0"]))
    assert (retried["status"], once["status"]) == ("failed", "failed")
    assert retried["time_s"] >= once["time_s"] + 40


def test_the_visits_that_time_left_no_room_for_are_not_reached(capsys, plan):
    file = mission("waypoints: [[1, 0], [5, 0], [0, 0]]")
    assert main(["evaluate", OFFICE, file, "--start", "0", "0", "--duration=6"]) == 0
    assert "1 of 3 visits made, 2 not reached" in capsys.readouterr().out


@pytest.mark.parametrize("boxes", [(), ("--box-at", "2", "0")])
def test_replay_counts_the_stops_of_a_recorded_patrol(capsys, plan, boxes):
    def stops_in(report):
        return sum(map(int, re.findall(r"<h2>Stops \((\d+)\)", Path(report).read_text())))

    file = mission("waypoints: [[2, 0], [0, 0]]")
    result_of(capsys, OFFICE, file, *boxes, "--record=bag", "--report=driven.html")
    assert main(["replay", "bag", "--json", "--report=replayed.html"]) == 0
    recorded = json.loads(capsys.readouterr().out)["recorded_stops"]
    assert len(recorded) == stops_in("replayed.html") == stops_in("driven.html")
    assert bool(recorded) == bool(boxes)


def test_a_recorded_run_shows_what_only_the_camera_saw(capsys, plan):
    scene = "--robot=two_lasers", "--table-at", "2.5", "0", "--duration=2"
    result_of(capsys, OFFICE, mission("waypoints: [[6, 0]]"), *scene, "--record=bag")
    found = replay("bag", Robot(), Policy.load(), watch=True)
    returns = np.concatenate(
        [each for run in found.footage.runs(found.runs) for each in run.other_returns]
    )
    assert np.count_nonzero(np.abs(returns - 2.2) < 0.3) > 10  # the table's top


def test_an_endless_mission_runs_for_one_lap_or_for_the_duration(capsys, plan):
    file = mission("{laps: 0, waypoints: [{x: 1, y: 0}, {x: 0, y: 0}]}")
    assert len(result_of(capsys, file)["visits"]) == 2
    assert len(result_of(capsys, file, "--duration=40", "--require-arrival")["visits"]) > 2


@pytest.mark.parametrize(
    ("place", "flag", "cause"),
    [
        ("{name: safe, x: 3, y: 1.25}", OFFICE, "'safe'"),
        ("{x: 1, y: 0, wait: 1e9}", OFFICE, "--duration"),
        ("{x: 1, y: 0}", "--goals=1", "--goals"),
        ("{x: 1, y: 0}", "--boxes=5", "no room"),
        ("{x: 1, y: 0}", "--start=1", "--start"),
        ("{x: 1, y: 0}", "--csv=mission.yaml", "also an input"),
    ],
)
def test_a_mission_that_cannot_run_is_refused_before_it_moves(capsys, plan, place, flag, cause):
    assert main(["evaluate", mission(f"waypoints: [{place}]"), flag]) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
