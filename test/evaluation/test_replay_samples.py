"""Files that version 1 wrote must keep their meaning. Never make these samples again."""

import re
from pathlib import Path

import numpy as np
import pytest

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import BaseResponse, Robot, load_robot
from kernel_sarsa_nav.evaluation.replay.analysis import replay
from kernel_sarsa_nav.evaluation.replay.summary import findings

DATA = Path(__file__).parent / "data"


@pytest.fixture(scope="module")
def nodes():
    """`record:=` in a namespace, with a plan in `map`. The follower was frozen for 0.8 s."""
    return replay(DATA / "nodes_v1.mcap.zstd", Robot(), None)


def test_a_recording_of_the_nodes(nodes):
    found = findings(nodes, Limits())
    counts = [found[stream]["messages"] for stream in ("odometry", "commands", "plans")]
    assert (counts, found["notes"]) == ([183, 218, 1], [])
    (run,) = found["runs"]
    assert (run["status"], run["time_s"], run["limit_breaches"]) == ("arrived", 7.0, 0)
    assert nodes.runs[0].plan.tolist() == [[1, 2], [2.2, 2], [1.9, 3]]
    assert found["recorded_stops"] == [
        {"time_s": pytest.approx(2.8), "reason": "no fresh waypoint on /robot/guidance"}
    ]


def test_braking_under_an_old_stamp_keeps_its_own_times(nodes):
    """Its base had a delay of 0.1 s and a lag of 0.15 s."""
    times, _, angular = nodes.recording.commands.T
    braking = np.flatnonzero((np.diff(angular) < 0) & (np.abs(times[1:] - 3) < 0.4)) + 1
    assert times[braking] == pytest.approx(2.8 + np.arange(6) / 10)
    fitted = nodes.fit.response
    assert (fitted.delay, fitted.lag) == pytest.approx((0.1, 0.15), abs=0.01)


def test_a_recording_by_evaluate_gives_the_figures_that_it_printed():
    result = replay(DATA / "evaluate_v1.db3.zstd", Robot(), None)
    # A final yaw of zero, and none at all.
    assert [run.plan.tolist()[-1] for run in result.runs] == [[1, 0.8, 0], [0.6, 0.3]]
    figures = ("time_s", "cross_track_rms_m", "goal_error_m")
    rows = [[run[name] for name in figures] for run in findings(result, Limits())["runs"]]
    assert np.allclose(rows, [[4.8, 0.03423, 0.03388], [2.1, 0.04800, 0.03832]], atol=1e-4)


def test_a_mission_of_the_nodes():
    """The first leg of one in the office, round a box, on a computer too busy to keep up.

    Its scans, diagnostics and waypoints were left out, to keep the sample small.
    """
    result = replay(DATA / "mission_v1.mcap.zstd", Robot(), None, watch=True)
    found = findings(result, Limits())
    assert found["visits"] == [
        {"name": "hall", "status": "arrived", "time_s": pytest.approx(15.06), "reason": ""}
    ]
    (run,) = found["runs"]
    assert (run["plan"], run["status"], run["plan_changes"]) == ("run 1, to hall", "arrived", 2)
    assert [stop["reason"] for stop in found["recorded_stops"]] == [
        "no fresh waypoint on /guidance",
        "the planner is silent on /route",
    ]
    assert result.map.values_at([[0, 0], [-1.55, 0]]).tolist() == [0, 100]


def test_a_recording_by_evaluate_in_format_1_does_not_claim_to_have_no_stops(tmp_path, capsys):
    bag, report = DATA / "evaluate_v1.db3.zstd", tmp_path / "a.html"
    assert main(["replay", str(bag), "--report", str(report)]) == 0
    assert re.search(r"Stops +not recorded", capsys.readouterr().out)
    assert ">not recorded</td></tr>" in report.read_text().partition("<h2>Runs</h2>")[2]
    assert findings(replay(bag, Robot(), None), Limits())["recorded_stops"] is None


def test_a_fitted_robot_file():
    robot = load_robot(DATA / "fitted_robot_v1.yaml")
    assert robot.base == BaseResponse(0.101, 0.154, 1.005, 1.003, 0.024)
