import json
import math

import pytest
from recordings import save, straight

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.planning.mission import Mission, Waypoint

PATROL = Mission((Waypoint("kitchen", 7, -3, 1.57, 90), Waypoint("lab 2", 1.5, 2)), 2, "map")


@pytest.fixture
def read(tmp_path):
    def read_text(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_mission(tmp_path / name)

    return read_text


PATROLS = {
    "keys.yaml": """frame_id: map
laps: 2
waypoints:
  - {name: kitchen, x: 7.0, y: -3.0, yaw: 1.57, wait: 90}
  - {name: lab 2, x: 1.5, y: 2, yaw: null}""",
    "by name.yaml": """config: {map_frame: map, laps: 2}
wait: 1.5 min
places:
  kitchen: {x: 7, y: -3, yaw: 1.57}
  lab 2: {x: 1.5, y: 2, wait: 0}""",
    "nested.json": """{"frame": "map", "Laps": 2.0, "goals": [
  {"label": "kitchen", "id": 7, "pose": {"x": 7, "y": -3, "theta": 1.57}, "waitTime": "90s"},
  {"label": "lab 2", "id": 8, "pose": {"x": 1.5, "y": 2}}]}""",
    "lists.yaml": "{frame: map, laps: 2, x: [7, 1.5], y: [-3, 2], yaw: [1.57, ~], "
    "name: [kitchen, lab 2], wait: [90, 0]}",
    "plain.csv": "# frame: map\n# laps: 2\nname,x,y,yaw,wait\nkitchen,7,-3,1.57,90\nlab 2,1.5,2\n",
    "sheet.csv": "\ufeffFrame;map;\r\nLaps;2;\r\nRoom;Waypoint name;X;Y;Yaw;Wait (min)\r\n"
    'A;kitchen;7;-3;1,57;1,5\r\nB;"lab\n2";1,5;2;;\r\n',
    "units.csv": "# frame: map\n# laps = 2\nname,x,y,yaw,pause\n,m,m,rad,ms\n"
    "kitchen,7,-3,1.57,90000\nlab 2,1.5,2,,0\n",
}


@pytest.mark.parametrize("name", PATROLS)
def test_a_patrol_as_people_write_it(read, name):
    assert read(name, PATROLS[name]) == PATROL


@pytest.mark.parametrize("name", ["007", "no", "1.10", "2024-01-02", "12:30", "<b>Küche</b>"])
def test_names_stay_as_typed(read, name):
    assert read("a.yaml", f"- name: {name}\n  x: 0\n  y: 0").waypoints[0].name == name
    assert read("a.csv", f"name,x,y\n{name},0,0").waypoints[0].name == name


def test_a_name_from_json_keeps_its_emoji_and_loses_its_control_characters(read):
    text = json.dumps([{"name": "lab\t🔬\0", "x": 0, "y": 0}])
    assert read("a.json", text).waypoints[0].name == "lab 🔬"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,0\n1,1", ["1", "2"]),
        ("dock,0,0\nlab,1,1", ["dock", "lab"]),
        ("0,0,dock\n1,1", ["dock", "2"]),
        ("id,x,y\nA7,0,0\nB2,1,1", ["A7", "B2"]),
    ],
)
def test_any_plan_is_a_mission_of_one_lap(read, text, names):
    mission = read("a.csv", text)
    assert mission == Mission((Waypoint(names[0], 0, 0), Waypoint(names[1], 1, 1)))


def test_a_taught_route_has_a_yaw_only_at_its_end(tmp_path):
    *before, last = read_mission(save(tmp_path / "a", straight())).waypoints
    assert ({place.yaw for place in before}, last.yaw) == ({None}, 0)


def test_public_waypoints_keep_each_yaw(shared_data):
    mission = read_mission(shared_data / "waypoints/waypoint_editor/test.yaml")
    assert (len(mission.waypoints), mission.frame) == (19, "map")
    assert mission.waypoints[0].yaw == pytest.approx(2 * math.asin(-0.390991), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "laps: 1.5\nwaypoints: [[0, 0]]", "laps must be one whole number"),
        ("a.yaml", "laps: -1\nwaypoints: [[0, 0]]", "laps must be one whole number"),
        ("a.yaml", "lap: 2\nwaypoints: [[0, 0]]", "did you mean laps"),
        ("a.yaml", "loop: true\nwaypoints: [[0, 0]]", "'laps: 0' for ever"),
        ("a.yaml", "- {x: 0, y: 0, wiat: 5}", "pose 1: 'wiat' is not read; did you mean wait"),
        ("a.yaml", "- {x: 0, y: 0, wait: true}", "pose 1: wait must be a time"),
        ("a.yaml", "- {name: lab, x: 0, y: 0, wait: -5}", "the wait at 'lab'"),
        ("a.csv", "x,y,wait\n0,0,0:30", "line 2: wait must be a time"),
        ("a.csv", "x,y,wait (h)\n0,0,1", "must be a time"),
        ("a.csv", "x;y;wait_ms\n0;0;1.500", "decimals or thousands"),
        ("a.csv", "x,y,laps\n0,0,2", "'# laps: 2'"),
        ("a.csv", "# laps: -1\nx,y\n0,0", "# laps: 2"),
    ],
)
def test_a_mission_that_would_be_misread_is_refused(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


@pytest.mark.parametrize("gap", [":", "=", " ", ":\xa0"])
def test_a_value_is_read_without_the_space_that_yaml_wants(read, gap):
    text = f"waypoints:\n  - {{name: a, x: 7, y: -3, yaw{gap}1.5, wait{gap}5}}\n"
    (place,) = read("m.yaml", text).waypoints
    assert (place.yaw, place.wait) == (1.5, 5)
