"""`ksnav evaluate` rehearses what is deployed: the masks, and a real robot's own file."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from floor_plans import HALL, RING, drawn

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED
from kernel_sarsa_nav.formats.maps import write_map


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(flag, grid):
    Path(flag).mkdir(exist_ok=True)
    return f"--{flag}={write_map(grid, Path(flag))}"


def zone(*corners, value=OCCUPIED):
    return drawn(corners, value=value, background=FREE)


def mission(*places):
    Path("mission.yaml").write_text(json.dumps({"waypoints": places}))
    return "--mission=mission.yaml"


def seconds(capsys, *flags):
    assert main(["evaluate", "--json", "--require-arrival", *flags]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["contacts"] == 0
    return result["visits"][-1]["time_s"]


def test_a_keep_out_zone_makes_a_detour_and_a_speed_mask_slows_the_drive(capsys):
    trip = saved("map", HALL), mission([5, 2]), "--start", "2", "2"
    direct = seconds(capsys, *trip)
    assert seconds(capsys, *trip, saved("keepout", zone(3.3, 0, 3.7, 3.5))) > direct + 4
    assert seconds(capsys, *trip, saved("speed-mask", zone(0, 0, 12, 8, value=50))) > direct + 4


def test_a_zone_is_not_solid_so_the_robot_still_localises_beside_it(capsys):
    grid = drawn((0.5, 0.5, 7, 4), (0.5, 4, 2, 6))
    flags = saved("map", grid), saved("keepout", zone(0, 2.2, 12, 8)), mission([4, 1.3])
    assert seconds(capsys, *flags, "--localise", "--start", "2", "1.3") < 15


def test_a_place_in_a_zone_is_refused_and_the_one_suggested_is_reached(capsys):
    scene = saved("map", HALL), saved("keepout", zone(4, 0, 8, 8)), "--start", "2", "2"
    assert main(["evaluate", *scene, mission([4.2, 2])]) == 2
    found = re.search(r"keep-out zone; .* \((\S+), (\S+)\)", capsys.readouterr().err)
    assert seconds(capsys, *scene, mission(found.groups())) > 2


def test_the_robot_is_not_started_at_an_origin_that_lies_in_a_zone(capsys):
    grid, mask = (replace(each, origin=Pose(-3, -3)) for each in (HALL, zone(0, 0, 6, 8)))
    assert seconds(capsys, saved("map", grid), saved("keepout", mask), mission([5, 0])) < 2


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--goals=1", "add --mission or --avoid"),
        ("--csv=keepout/map.pgm", "also an input"),
        ("--report=keepout/map.yaml", "also an input"),
    ],
)
def test_a_mask_is_neither_ignored_nor_overwritten(capsys, flag, cause):
    trip = [] if "goals" in flag else [mission([2, 1.3])]
    assert main(["evaluate", saved("map", RING), saved("keepout", RING), *trip, flag]) == 2
    assert cause in capsys.readouterr().err


def test_a_real_robot_is_rehearsed_without_the_sensors_that_only_its_tf_places(capsys):
    Path("robot.yaml").write_text("extends: pr2\nsensors: {rear: {type: laser, topic: rear}}")
    trip = saved("map", HALL), mission([3, 2]), "--start", "2", "2", "--robot=robot.yaml"
    assert main(["evaluate", *trip, "--require-arrival"]) == 0
    assert re.findall(r"'(\w+)' is not simulated", capsys.readouterr().err) == ["rear"]
