import csv
import json

import pytest
from recordings import driven, save, straight, transform

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.cli.verdict import write_csv
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import BaseResponse, load_robot
from kernel_sarsa_nav.evaluation.baselines import PurePursuit


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    messages = driven(PurePursuit(Limits()), response=BaseResponse(delay=0.15, angular_gain=0.9))
    return save(tmp_path_factory.mktemp("bags") / "corner", messages)


def ksnav(capsys, *words):
    status = main([str(word) for word in words])
    return status, *capsys.readouterr()


def test_from_a_recording_to_a_robot_file_a_table_and_a_report(bag, tmp_path, capsys):
    robot, table, report = (tmp_path / name for name in ("robot.yaml", "runs.csv", "a.html"))
    outputs = ("--fit", robot, "--csv", table, "--report", report)
    status, out, _ = ksnav(capsys, "replay", bag, "--json", "--closed-loop", *outputs)
    found = json.loads(out)
    assert status == 0
    assert found["odometry"].keys() >= {"topic", "messages", "duration_s", "distance_m"}
    assert [(run["controller"], run["status"]) for run in found["closed_loop"]] == [
        ("kernel_sarsa", "arrived"),
        ("pure_pursuit", "arrived"),
    ]
    # Pure pursuit made the recording, so on a well-fitted base it drives the same way again.
    recorded, again = found["runs"][0], found["closed_loop"][1]
    assert again["cross_track_rms_m"] == pytest.approx(recorded["cross_track_rms_m"], rel=0.15)
    assert load_robot(robot).base.delay == pytest.approx(0.15, abs=0.02)
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert float(rows[0]["time_s"]) == recorded["time_s"]
    assert "This is open loop" in report.read_text()


@pytest.mark.parametrize(
    ("flags", "missed"),
    [
        (("--require-arrival", "--max-rms", "0.2", "--max-breaches", "0"), ""),
        (("--max-rms", "0.001"), "past --max-rms"),
        (("--min-agreement", "0.99"), "past --min-agreement"),
        (("--plan-topic", "none", "--max-rms", "9"), "was not measured"),
    ],
)
def test_thresholds_set_the_exit_status(bag, capsys, flags, missed):
    status, out, err = ksnav(capsys, "replay", bag, *flags)
    assert status == (1 if missed else 0)
    assert missed in err
    assert "/cmd_vel" in out


def test_no_robot_file_is_written_from_a_run_that_cannot_tell(tmp_path, capsys):
    bag = save(tmp_path / "a", straight())
    status, _, err = ksnav(capsys, "replay", bag, "--fit", tmp_path / "robot.yaml")
    assert (status, (tmp_path / "robot.yaml").exists()) == (2, False)
    assert "no commands" in err


def test_an_output_never_replaces_an_input(bag, capsys):
    for output in (bag / "corner.db3", bag / "metadata.yaml"):
        status, _, err = ksnav(capsys, "replay", bag, "--csv", output)
        assert (status, err.count("\n")) == (2, 1)


def test_a_robot_that_the_shipped_policy_is_not_for_is_still_scored(bag, capsys):
    status, out, _ = ksnav(capsys, "replay", bag, "--robot", "turtlebot", "--json")
    found = json.loads(out)
    assert (status, found["policy"]) == (0, None)
    assert found["commands"]["breaches"]["max_linear_velocity"] > 0


def test_a_name_in_csv_is_no_formula(tmp_path):
    write_csv(tmp_path / "a.csv", [{"plan": "=1+1", "error": -0.5}])
    assert (tmp_path / "a.csv").read_text().splitlines() == ["plan,error", "'=1+1,-0.5"]


def test_plan_shows_and_saves_what_was_read(tmp_path, capsys):
    source, copy = tmp_path / "a.yaml", tmp_path / "b.csv"
    source.write_text("frame_id: map\nwaypoints: [[0, 0, 0], [3, 4, 1.5]]")
    expected = {"poses": 2, "length_m": 5, "start": [0, 0], "end": [3, 4], "frame": "map"}
    for words in ((source, "--out", copy), (copy,)):
        found = json.loads(ksnav(capsys, "plan", "--json", *words)[1])
        assert found.items() >= (expected | {"final_yaw_rad": 1.5}).items()
    assert ksnav(capsys, "plan", source, "--out", source)[0] == 2


def test_a_plan_file_can_be_put_in_a_frame(tmp_path, capsys):
    corrections = [transform(time / 2, "map", "odom", (10, 0, 0)) for time in range(9)]
    bag = save(tmp_path / "a", corrections + straight())
    words = ("replay", bag, "--json", "--plan", tmp_path / "a.csv", "--plan-frame", "map")
    (tmp_path / "a.csv").write_text("x,y\n10,0.1\n12,0.1")
    (run,) = json.loads(ksnav(capsys, *words)[1])["runs"]
    assert run["cross_track_max_m"] == pytest.approx(0.1)
