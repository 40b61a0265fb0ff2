"""Every topic, service, action and parameter that the manual names, against the running nodes.

A table whose header is "| `NODE` | Type |" says what that node reads, publishes and offers.
"""

import os
import re
import socket
from functools import partial
from pathlib import Path

import pytest
from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.action import get_action_names_and_types, get_action_server_names_and_types_by_node

from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.wiring import wire

from nodes.rig import Rig
from ros1 import robot as ros1_side

ROOT = Path(__file__).resolve().parents[2]
MANUAL = "\n".join(
    page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
)
# Names with a slash in them that belong to other programs, or are no ROS names.
NOT_OURS = {"/clicked_point", "navigation/cmd_vel", "move_base_node/NavfnROS/plan", "ros/rosdistro"}
NOT_OURS |= {"/laser_tilt_controller/set_traj_cmd"}
PARAMETER_TYPES = {
    ParameterType.PARAMETER_BOOL: "true|false",
    ParameterType.PARAMETER_INTEGER: r"-?[\d,]+",
    ParameterType.PARAMETER_DOUBLE: r"-?[\d,.]+(e-?\d+)?",
    ParameterType.PARAMETER_STRING: "(`.*`)?",
}  # how a default is written; any other is a list


def full(name):
    return "/" + name.lstrip("/")


def tables():
    """(node, verb, name, type) for each name in those tables."""
    rows = set()
    for node, table in re.findall(r"^\| `(\w+)` \| Type \|.*\n.*\n((?:\|.*\n)+)", MANUAL, re.M):
        for row in table.splitlines():
            verb, names, kind = re.match(r"\| (\w+) (.*?) \| `(.*?)` \|", row).groups()
            rows |= {(node, verb, full(name), kind) for name in re.findall("`(.*?)`", names)}
    return rows


def discovered(rig):
    """(executable, name, namespace) for each of the rig's nodes that its probe knows of by now."""
    return [
        (owner, name, namespace)
        for name, namespace in rig.node.get_node_names_and_namespaces()
        for owner in rig.nodes.processes
        if owner in name.replace("learned_follower", "waypoint_follower")
    ]


class Graph:
    """All that the nodes of several launches have shown."""

    def __init__(self):
        self.ends, self.parameters = set(), {}

    def add(self, rig):
        nodes = list(rig.nodes.processes)
        for node in nodes:
            rig.wait_for_log(node, "Ready" if node != "ros1_link" else "127.0.0.1")
        rig.wait_until(lambda: {owner for owner, *_ in discovered(rig)} == set(nodes))
        for owner, name, _ in discovered(rig):
            if not name.startswith("_"):  # a hidden node only serves for its owner
                self._add_parameters(rig, owner, name)
        rig.spin(3.0)  # for what is offered only once no other node has it
        for node in discovered(rig):
            self._add_ends(rig.node, *node)

    def _add_ends(self, probe, owner, *node):
        for verb, found in (
            ("reads", probe.get_subscriber_names_and_types_by_node(*node)),
            ("publishes", probe.get_publisher_names_and_types_by_node(*node)),
            ("offers", probe.get_service_names_and_types_by_node(*node)),
            ("offers", get_action_server_names_and_types_by_node(probe, *node)),
        ):
            self.ends |= {(owner, verb, name, kind) for name, kinds in found for kind in kinds}

    def _add_parameters(self, rig, owner, name):
        names = rig.call(ListParameters, f"{name}/list_parameters").result.names
        answer = rig.call(DescribeParameters, f"{name}/describe_parameters", names=names)
        self.parameters |= {(owner, each.name): each for each in answer.descriptors}


@pytest.fixture(scope="module")
def graph(tmp_path_factory, interfaces):
    if not (ros1_side.installed() or os.environ.get("CI")):
        pytest.skip(f"the ROS 1 link needs {ros1_side.PACKAGES}")
    folder, graph = tmp_path_factory.mktemp("manual"), Graph()
    real = {"robot": "pr2", "parameters": {"learner": {"command_topic": "cmd_vel"}}}
    with socket.create_server(("127.0.0.1", 0)) as master:  # it never answers
        for arguments in (
            {"map": str(OFFICE_MAP), "record": str(folder / "bag")},
            {"mode": "train", "out": str(folder / "new.npz"), "without": ["waypoint_follower"]},
            {
                "robot": "pr2",
                "map": "topic",
                "localise": True,
                "ros1_master": f"127.0.0.1:{master.getsockname()[1]}",
            },
            real,
        ):
            with Rig(folder, interfaces) as rig:
                rig.launch(**arguments)
                graph.add(rig)
    with Rig(folder, interfaces) as rig:
        rig.nodes.start(wire(LaunchArguments(robot="pr2"), nav2="jazzy").nodes[1])
        offered = partial(get_action_names_and_types, rig.node)
        rig.wait_until(lambda: "/learned_follow_path" in dict(offered()))
        graph.add(rig)
    return graph


def test_each_row_of_the_tables_is_in_the_graph_with_its_type(graph):
    assert len(tables()) > 50
    assert tables() - graph.ends == set()


def test_each_name_in_the_text_and_the_commands_is_in_the_graph(graph):
    named = set(re.findall(r"`(/?[a-z_]\w*(?:/\w+)+|/\w+)`", MANUAL))
    named = {name for name in named if not re.search(r"/[A-Z]\w*$", name)}  # those are types
    named = {name for name in named if not (ROOT / name).exists()}
    named |= set(re.findall(r"ros2 topic \w+ (?:--\S+ )*([/\w]+)", MANUAL))
    named |= set(re.findall(r"`([a-z_/]+)` (?:topic|service|action)\b", MANUAL))
    for names in re.findall(r"\b(?:topic|service|action)s? ((?:`[a-z_/]+`(?:, | and )?)+)", MANUAL):
        named |= set(re.findall("`(.*?)`", names))
    assert {"/status", "/mission/progress", "/guidance"} & set(map(full, named))
    assert set(map(full, named - NOT_OURS)) - {end[2] for end in graph.ends} == set()
    calls = set(re.findall(r"ros2 service call (\S+) ([\w/]+)", MANUAL))
    assert calls
    assert calls - {end[2:] for end in graph.ends} == set()


def test_each_parameter_is_declared_with_the_type_of_its_default(graph):
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    robot_file, own = re.findall(
        r"^## (?:Robot file|Node parameters)\n(.*?)(?=^## )", page, re.M | re.S
    )
    row = re.compile(r"^\| `(\w+)` \| (.*?) \|", re.M)
    named = [
        (node, name, default)
        for nodes, table in re.findall(r"^### ([^\n]*)\n(.*?)(?=^#|\Z)", own, re.M | re.S)
        for node in nodes.split(" and ")
        for name, default in row.findall(table)
    ]
    robot_file = re.sub(r"^### `sensors`.*?(?=^#)", "", robot_file, flags=re.M | re.S)  # file only
    anywhere = {name: node for node, name in graph.parameters}
    named += [(anywhere.get(name), name, default) for name, default in row.findall(robot_file)]
    assert len(named) > 80
    assert [entry for entry in named if entry[:2] not in graph.parameters] == []
    for node, name, default in named:
        written = PARAMETER_TYPES.get(graph.parameters[node, name].type, r"\[.*\]")
        assert re.fullmatch(written, default), (node, name, default)
    for node, name in re.findall(r"ros2 param set /(\w+) (\w+)", MANUAL):
        assert not graph.parameters[node, name].read_only
    assert set(re.findall(r"parameter `(\w+)`", MANUAL)) <= anywhere.keys()
