import json

import pytest

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.formats.plans import read_plan

TRIP = ["route", str(OFFICE_MAP), "--start", "0", "0", "--goal", "7", "-3"]


def test_the_route_is_summed_up_and_saved_as_a_plan(tmp_path, capsys):
    assert main([*TRIP, "--json", "--out", str(tmp_path / "route.csv")]) == 0
    summary, plan = json.loads(capsys.readouterr().out), read_plan(tmp_path / "route.csv")
    assert (len(plan.poses), plan.frame) == (summary["poses"], "map")
    assert plan.length == pytest.approx(summary["length_m"], abs=0.01)
    assert plan.poses[[0, -1]].tolist() == [[0, 0], [7, -3]]
    assert 0.15 < summary["clearance_m"] < 0.3  # a door of 1.1 to 1.2 m, less the robot's 0.65


def test_a_smaller_robot_has_more_room(capsys):
    assert main([*TRIP, "--json", "--robot", "jackal"]) == 0
    assert json.loads(capsys.readouterr().out)["clearance_m"] > 0.27


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--start", "0", "0", "--goal", "70", "0"], "the goal (70.00, 0.00) is off the map"),
        (["--start", "nan", "0", "--goal", "7", "-3"], "the start is not finite"),
        ([*TRIP[2:], "--keepout", str(OFFICE_MAP.with_name("none.yaml"))], "none.yaml"),
    ],
)
def test_a_refusal_gives_the_reason(words, reason, capsys):
    assert main([*TRIP[:2], *words]) == 2
    assert reason in capsys.readouterr().err
