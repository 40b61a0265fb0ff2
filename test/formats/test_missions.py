import json
import math

import pytest
from recordings import save, straight

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.missions.mission import Charger, Mission, Waypoint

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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "retries: 0\nretry_delay: 1.5\nstop_on_failure: true\nwaypoints: [[0, 0]]"),
        ("a.json", '{"retries": 0, "retryDelay": 1.5, "stopOnFailure": true, "goals": [[0, 0]]}'),
        ("a.csv", "# retries: 0\n# retry_delay: 1.5\n# stop_on_failure: yes\nx,y\n0,0"),
        ("a.csv", "Retries;0\nRetry delay;1.5\nStop on failure;TRUE\nx;y\n0;0"),
    ],
)
def test_a_mission_carries_its_own_retries(read, name, text):
    assert read(name, text).settings == {"retries": 0, "retry_delay": 1.5, "stop_on_failure": True}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.yaml",
            "task_timeout: 90\ncharger: {x: 1, y: -2, yaw: 0, below: 0.3, task: dock}\n"
            "waypoints: [{x: 0, y: 0, task: photo}, {x: 1, y: 0, task: ~}]",
        ),
        (
            "a.json",
            '{"taskTimeout": 90, "Charger": {"x_cm": 100, "y_cm": -200, "yaw_deg": 0, '
            '"below": "30 %", "task": "dock", "note": "\\ud83d\\udd0c"}, '
            '"goals": [{"x": 0, "y": 0, "Task": "photo"}, [1, 0]]}',
        ),
    ],
)
def test_tasks_and_a_charger(read, name, text):
    mission = read(name, text)
    assert mission.charger == Charger(1, -2, 0, below=0.3, until=0.9, task="dock")
    assert [place.task for place in mission.waypoints] == ["photo", ""]
    assert mission.settings == {"task_timeout": 90}


def test_a_table_has_its_tasks_in_a_column(read):
    assert read("a.csv", "x,y,task\n0,0,photo\n1,0,").tasks == ["photo"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("charger: {x: 0, y: 0, below: 20, until: 90}", "such as 0.2 and 0.9"),
        ("charger: {x: 0, y: 0, below: 0.95}", "less than its until"),
        ("charger: {x: 0, y: 0, untill: 1}", "charger: 'untill' is not read"),
        ("charger: {x: 0, y: 0, below: low}", "charger: .*below"),
        ("charger: {x: 0}", "charger: "),
        ("charger: kitchen", "as in 'charger: {x: 0"),
        ("charger: [0, 0]", "as in 'charger: {x: 0"),
        ("chargr: {x: 0, y: 0}", "did you mean charger"),
    ],
)
def test_a_charger_that_would_be_misread_is_refused(read, lines, cause):
    with pytest.raises(InputError, match=cause):
        read("a.yaml", f"{lines}\nwaypoints: [[1, 0]]")


def test_a_mission_carries_only_the_settings_that_it_gives(read):
    assert read("a.yaml", "retries: 4\nwaypoints: [[0, 0]]").settings == {"retries": 4}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "dock: {x: 0, y: 0}\nwaypoints: [[1, 0]]", "'dock' is not read"),
        ("a.yaml", "speed: 0.2\nwaypoints: [[1, 0]]", "'speed' is not read"),
        ("a.yaml", "- {x: 0, y: 0, duration: 5}", "pose 1: 'duration' is not read.* wait"),
        ("a.yaml", "- {x: 0, y: 0, command: photo}", "'command' is not read"),
        ("a.yaml", "- {x: 0, y: 0, task: [photo, beep]}", "task must be one name"),
        ("a.yaml", "- {x: 0, y: 0, retries: 5}", "retries is for the whole mission"),
        ("a.yaml", "retires: 1\nwaypoints: [[1, 0]]", "did you mean retries"),
        ("a.yaml", "retries: -1\nwaypoints: [[1, 0]]", "retries must be from 0"),
        ("a.yaml", "stop_on_failure: maybe\nwaypoints: [[1, 0]]", "must be true or false"),
        ("a.csv", "x,y,Duration (s)\n0,0,5", "'Duration .s.' is not read"),
        ("a.csv", "Retry delay;1,5\nx;y\n0;0", "retry_delay must be a finite number"),
    ],
)
def test_a_key_that_would_be_dropped_is_refused_by_name(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "description: night\nwaypoints: [{x: 1, y: 2, z: 0, note_duration: 5}]"),
        ("a.yaml", "header: {stamp: {sec: 1}, seq: 1}\nposes: [{position: {x: 1, y: 2, z: 0}}]"),
        ("a.csv", "x,y,Floor\n1,2,ground"),
    ],
)
def test_remarks_and_a_tables_other_columns_are_passed_over(read, name, text):
    assert read(name, text) == Mission((Waypoint("1", 1, 2),))


@pytest.mark.parametrize(
    "name",
    [
        "nature_stack/waypoints.yaml",
        "orne/waypoints.yaml",
        "orne/waypoints_alpha.yaml",
        "waypoint_editor/sample_wp.csv",
    ],
)
def test_other_tools_waypoints_are_missions(shared_data, name):
    path = shared_data / "waypoints" / name
    assert read_mission(path).positions == [tuple(pose[:2]) for pose in read_plan(path).poses]


def test_ksnav_plan_does_not_call_a_missions_keys_unused(tmp_path, capsys):
    text = "laps: 2\nretries: 1\nwaypoints: [{name: lab, x: 0, y: 0, z: 0, wait: 5}]"
    (tmp_path / "a.yaml").write_text(text)
    assert main(["plan", str(tmp_path / "a.yaml"), "--json"]) == 0
    form = json.loads(capsys.readouterr().out)["read_as"]
    assert form.endswith("for a mission: name, wait, laps, retries; not used: z")
