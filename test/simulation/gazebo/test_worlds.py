"""The files in worlds/, and a user's own."""

import xml.etree.ElementTree as ET

import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.simulation.gazebo.world import complete_world, read_robot, read_world


def classic_robot():
    return ET.parse(WORLDS / "pr2_classic.sdf").getroot()[0]


@pytest.mark.parametrize("robot", [read_robot(), classic_robot()], ids=["gazebo", "classic"])
def test_mass_and_laser_are_the_pr2s(robot):
    assert sum(float(mass.text) for mass in robot.iter("mass")) == pytest.approx(257.1)
    x, y, _, _, _, yaw = map(float, robot.findtext(".//sensor[@name='base_laser']/pose").split())
    assert (x, y, yaw) == load_robot("pr2").interface.laser_pose


@pytest.mark.parametrize("path", sorted(WORLDS.glob("*.sdf")), ids=lambda path: path.name)
def test_files_stand_alone_and_name_shapes_as_classic_requires(path):
    root = ET.parse(path).getroot()
    assert not root.findall(".//uri")
    for link in root.iter("link"):
        names = [part.get("name") for part in link if part.get("name")]
        assert len(names) == len(set(names))


def test_classic_plugins_use_the_topics_of_their_config():
    interface = load_robot("gazebo_classic").interface
    remappings = dict(rule.text.split(":=") for rule in classic_robot().iter("remapping"))
    assert remappings == {
        "cmd_vel": interface.command_topic,
        "odom": interface.odom_topic,
        "~/out": interface.scan_topic,
    }
    assert classic_robot().findtext("plugin/robot_base_frame") == interface.base_frame


def test_gazebo_differs_from_the_real_pr2_only_in_starting_enabled():
    simulated, real = load_robot("gazebo"), load_robot("pr2")
    assert (simulated.interface, simulated.limits) == (real.interface, real.limits)
    assert simulated.guard == real.guard.updated({"start_enabled": True}) != real.guard


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "one of floor, corridor"),
        ("x,y\n0,0", "not an SDF file"),
        ("<sdf><model name='table'/></sdf>", "exactly one <world>"),
        ("<sdf><world name='w'><model name='pr2'/></world></sdf>", "already has a model named pr2"),
    ],
)
def test_an_unusable_world_is_refused_with_the_reason(tmp_path, text, complaint):
    path = tmp_path / "mine.sdf"
    if text is not None:
        path.write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_world(path)


def test_files_beside_a_world_are_still_found(tmp_path):
    (tmp_path / "desk.stl").touch()
    path = tmp_path / "mine.sdf"
    path.write_text("<sdf><world name='w'><uri>desk.stl</uri><uri>model://x</uri></world></sdf>")
    assert [uri.text for uri in read_world(path).iter("uri")] == [
        str(tmp_path.resolve() / "desk.stl"),
        "model://x",
    ]


def test_what_gazebo_allows_beyond_xml_is_kept_as_written(tmp_path):
    path = tmp_path / "mine.sdf"
    path.write_text(
        "\ufeff<!-- gz sim --verbose -->\r\n<?xml version='1.0'?><sdf xmlns:mine='urn:mine'>"
        "<world name='Büro'><fdir1 gz:expressed_in='a'/><mine:note/></world></sdf>",
        encoding="utf-8",
    )
    written = ET.tostring(read_world(path)[0], encoding="unicode")
    assert written == '<world name="Büro"><fdir1 gz:expressed_in="a" /><mine:note /></world>'


def test_a_worlds_own_systems_are_neither_doubled_nor_left_to_render(tmp_path):
    path = tmp_path / "mine.sdf"
    own = ["ignition::gazebo::systems::Physics", "gz::sim::systems::Sensors", "my::Doors"]
    plugins = "".join(f"<plugin name='{name}'/>" for name in own)
    path.write_text(f"<sdf><world name='w'>{plugins}</world></sdf>")
    root = read_world(path)
    complete_world(root, 0.01, obstacles=False, laser=False, gui=False)
    names = [plugin.get("name") for plugin in root.iter("plugin")]
    assert names == ["my::Doors", "gz::sim::systems::Physics"]
