"""From launch arguments to nodes, with no process started."""

from pathlib import Path

import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.resources import OFFICE_MAP, OFFICE_PATROL
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.misspellings import unknown_argument_warnings
from kernel_sarsa_nav.nodes.bringup.wiring import wire

CAP = "ros__parameters: {speed_cap: 0.2}"


def wired(**words):
    return {node.executable: node for node in wire(LaunchArguments.from_text(words)).nodes}


def test_gazebo_and_pr2_differ_only_in_the_simulator_and_the_clock():
    real, simulated = wired(robot="pr2"), wired(robot="gazebo")
    assert simulated.keys() - real.keys() == {"simulator"}
    for name, node in real.items():
        differences = node.parameters.items() ^ simulated[name].parameters.items()
        assert dict(differences).keys() == {"robot", "use_sim_time"}


def test_simulator_starts_on_the_plan_and_publishes_its_frame(tmp_path):
    (tmp_path / "plan.csv").write_text("x,y\n3,4\n3,6\n")
    simulator = wired(plan=str(tmp_path / "plan.csv"), plan_frame="map")["simulator"].parameters
    assert simulator["start"] == pytest.approx([3, 4, 1.5708], abs=1e-4)
    assert simulator["map_frame"] == "map"


@pytest.mark.parametrize(
    "words", [{"map": str(OFFICE_MAP)}, {"mission": str(OFFICE_PATROL)}, {"avoid": "true"}]
)
def test_each_of_three_arguments_starts_the_planner_with_the_laser_guard_on(words):
    assert "planner" not in wired(plan="corners")
    nodes = wired(**words)
    assert nodes["planner"].parameters["map_frame"] == nodes["simulator"].parameters["map_frame"]
    assert nodes["waypoint_follower"].parameters["planner"]
    assert nodes["learner"].parameters["require_scan"]
    assert nodes["simulator"].parameters["laser"]


@pytest.mark.parametrize(("avoid", "taker"), [("true", "planner"), ("false", "waypoint_follower")])
def test_plan_on_a_map_goes_to_the_planner_only_if_it_may_be_left(avoid, taker):
    nodes = wired(robot="pr2", map=str(OFFICE_MAP), plan="corners", avoid=avoid)
    assert [name for name, node in nodes.items() if "plan" in node.parameters] == [taker]
    assert nodes[taker].parameters["plan_frame"] == "map"


def test_scene_reaches_the_simulator():
    simulator = wired(box_at="[3, 0.1]", people="2", start="1,2,0.5")["simulator"].parameters
    assert [simulator[name] for name in ("box_at", "people", "start")] == [[3, 0.1], 2, [1, 2, 0.5]]


def test_classic_spawns_the_robot_in_the_namespace_through_the_global_factory():
    words = wired(robot="gazebo_classic", namespace="left")["spawn_entity.py"].arguments
    assert words[-2:] == ("-robot_namespace", "/left")
    assert "-gazebo_namespace" not in words  # "/" would ask for //spawn_entity


def test_classic_base_takes_its_commands_where_no_real_base_does():
    words = wired(robot="gazebo_classic")["spawn_entity.py"].arguments
    model = Path(words[words.index("-file") + 1]).read_text()
    assert "<remapping>cmd_vel:=sim/base_controller/command</remapping>" in model


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ({"robot": "pr2", "mode": "train"}, "learn_on_robot:=true"),
        ({"robot": "pr3"}, "one of builtin"),
        ({"world": "corridor"}, "robot:=gazebo"),
        ({"rviz": "maybe"}, "true or false"),
        ({"plan": "absent.csv"}, "absent.csv"),
        ({"map": "absent.yaml"}, "absent.yaml"),
        ({"map": str(OFFICE_PATROL)}, "not a map_server map"),
        ({"amcl": "true"}, "map:=FILE"),
        ({"plan": "corners", "mission": str(OFFICE_PATROL)}, "not both"),
        ({"mission": str(OFFICE_PATROL), "first_place": "roof"}, "no place 'roof'"),
        ({"first_place": "kitchen"}, "needs mission:="),
        ({"plan": "corners", "journal": "night.jsonl"}, "the planner keeps the journal"),
        ({"robot": "pr2", "people": "2"}, "robot:=builtin"),
        ({"mode": "shadow", "avoid": "true"}, "another planner"),
        ({"mode": "train", "map": str(OFFICE_MAP)}, "open floor"),
        ({"start": "1,2"}, "x,y,yaw"),
        ({"box_at": "1,two"}, "finite number"),
    ],
)
def test_mistakes_are_refused_before_anything_starts(words, remedy):
    with pytest.raises(InputError, match=remedy):
        wired(**words)


@pytest.mark.parametrize(
    "text",
    [
        f"/**: {{{CAP}}}",
        f"/**/learner: {{{CAP}}}\namcl: {{{CAP}}}",
        f"/left/learner: {{{CAP}}}",
        f"left: {{learner: {{{CAP}}}}}",
    ],
)
def test_params_file_that_reaches_the_nodes_is_taken(tmp_path, text):
    file = tmp_path / "params.yaml"
    file.write_text(text)
    assert wire(LaunchArguments(params_file=str(file), namespace="left")).params_file == str(file)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (f"learner: {{{CAP}}}", r"write /\*\*/learner"),
        (f"/**/lerner: {{{CAP}}}", "no section for /left/learner"),
        ("speed_cap: 0.2", "ros__parameters"),
    ],
)
def test_params_file_that_ros_would_ignore_is_refused(tmp_path, text, remedy):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=remedy):
        wired(params_file=str(tmp_path / "params.yaml"), namespace="left")


def test_bundled_plan_is_found_by_name_unless_the_user_has_that_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert wired(plan="corners")["waypoint_follower"].parameters["plan"].endswith("/corners.csv")
    (tmp_path / "corners.csv").write_text("x,y\n3,4\n3,6\n")
    assert wired(plan="corners.csv")["simulator"].parameters["start"][:2] == [3, 4]


@pytest.mark.parametrize(
    ("name", "alone", "included"),
    [
        ("policy", None, None),
        ("launch-prefix", None, None),
        ("polcy", "did you mean policy:=?", "did you mean policy:=?"),
        ("Robot", "did you mean robot:=?", "did you mean robot:=?"),
        ("use_sim_time", "--show-args", None),
        ("robot_name", "did you mean robot:=?", None),
    ],
)
def test_unknown_argument_draws_a_warning(name, alone, included):
    for is_included, advice in ((False, alone), (True, included)):
        warnings = unknown_argument_warnings([name], LaunchArguments.declarations(), is_included)
        assert [advice in line for line in warnings] == ([True] if advice else [])
