"""Robots from parameter files in the styles that Nav2's users write."""

import numpy as np
import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.robot import parse_robot
from kernel_sarsa_nav.formats.nav2_params import read_nav2_params

BOX = 'footprint: "[ [0.4, 0.3], [0.4, -0.3], [-0.2, -0.3], [-0.2, 0.3] ]"'
DWB = "max_vel_x: 0.7, max_vel_theta: 1.2, acc_lim_x: 2.0, decel_lim_x: -1.5, acc_lim_theta: 3"


def node(name, values):
    inner = f"{{ros__parameters: {{{values}}}}}"
    return f"{name}: {{{name}: {inner}}}\n" if "costmap" in name else f"{name}: {inner}\n"


def controller(values, more=""):
    return node("controller_server", f"FollowPath: {{{values}}}, {more}")


def layer(sources, more=""):
    return node("local_costmap", f"{BOX}, plugins: [seen, other], seen: {{{sources}}}, {more}")


LOCAL = node("local_costmap", BOX)


@pytest.fixture
def read(tmp_path):
    """Gives the robot as its written file loads, and all that the user is told."""

    def read_text(*parts, namespace=None):
        (tmp_path / "nav2.yaml").write_text("".join(parts))
        imported = read_nav2_params(tmp_path / "nav2.yaml", namespace)
        robot = parse_robot(imported.text(None, "Advice."), tmp_path / "robot.yaml")
        return robot, "\n".join(imported.to_check + imported.unused)

    return read_text


def corners(robot):
    return set(map(tuple, np.reshape(robot.guard.footprint, (-1, 2)).tolist()))


@pytest.mark.parametrize(
    "costmap",
    [
        BOX,
        f"{BOX}, robot_radius: 0.1",
        "footprint: [[0.4, 0.3], [-0.2, -0.3], [0.4, -0.3], [-0.2, 0.3], [0.4, 0.3]]",
        "footprint: '[[.4, .3], [.2, 0], [4e-1, -.3], [-.2, -.3], [-.2, .3]]'",
    ],
)
def test_a_footprint_is_read_as_text_or_a_list_and_made_convex(read, costmap):
    robot, _ = read(node("local_costmap", costmap))
    assert corners(robot) == {(0.4, 0.3), (0.4, -0.3), (-0.2, -0.3), (-0.2, 0.3)}
    assert (robot.simulator, robot.guard.start_enabled) == ("none", False)


@pytest.mark.parametrize("radius", [0.05, 0.105, 0.22, 1.3])
def test_a_radius_becomes_an_outline_that_holds_the_whole_circle(read, radius):
    robot, _ = read(node("global_costmap", f"robot_radius: {radius}, footprint: '[]'"))
    outline = Footprint(robot.guard.footprint)
    assert outline.outside(radius * np.exp(1j * np.linspace(0, 7, 700))).max() < 1e-9
    assert outline.radius < 1.02 * radius + 0.002


@pytest.mark.parametrize(("padding", "margin"), [("0.", 0.04), ("0.1", 0.1)])
def test_padding_widens_the_margin_and_another_outline_is_named(read, padding, margin):
    local = node("local_costmap", f"{BOX}, footprint_padding: {padding}")
    robot, told = read(node("global_costmap", "robot_radius: 0.6"), local)
    assert (robot.guard.obstacle_margin, len(corners(robot))) == (margin, 4)
    assert "global_costmap.robot_radius is 0.6" in told


@pytest.mark.parametrize(
    ("text", "limits", "said"),
    [
        (controller(f"{DWB}, max_speed_xy: 0.6, decel_lim_theta: 0.0"), (0.6, 1.2, 1.5, 3), ""),
        (
            controller("vx_max: 0.8, vx_min: -0.3, wz_max: 1.9, ax_max: 3, ax_min: -2, az_max: 25"),
            (0.8, 1.9, 2, 10),
            "az_max is 25",
        ),
        (
            controller("desired_linear_vel: 0.4, rotate_to_heading_angular_vel: 1.8"),
            (0.4, 1.8, 1, 1),
            "no max_linear_acceleration",
        ),
        (
            controller("plugin: x::MPPIController")
            + node("velocity_smoother", "max_velocity: [0.9, 0.1, 2], max_decel: [-.5, -.1, -4]"),
            (0.5, 2, 0.5, 4),
            "",
        ),
        (
            controller(DWB) + node("velocity_smoother", "max_velocity: [0.3, 0.0, 2.0]"),
            (0.3, 1.2, 1.5, 3),
            "",
        ),
        (
            controller(f"rotate_to_heading_angular_vel: 0.3, primary_controller: {{{DWB}}}"),
            (0.7, 1.2, 1.5, 3),
            "",
        ),
        (
            controller(DWB, "controller_plugins: [Dock, FollowPath], Dock.max_vel_x: 0.1"),
            (0.7, 1.2, 1.5, 3),
            "controller_server.Dock",
        ),
        (
            controller("plugin: x::MPPIController, vx_max: $(var top), wz_max: 2"),
            (0.25, 2, 1, 1),
            "vx_max is $(var top): a launch file fills it in",
        ),
    ],
)
def test_each_limit_is_the_lowest_that_is_given(read, text, limits, said):
    robot, told = read(LOCAL, text)
    assert tuple(robot.limits.as_dict().values()) == limits
    assert said in told


def test_the_tolerances_are_those_of_the_listed_goal_checker(read):
    checkers = "goal_checker_plugins: [fine], fine: {xy_goal_tolerance: 0.05}"
    robot, _ = read(LOCAL, controller("xy_goal_tolerance: 0.3", checkers))
    assert (robot.tracking.xy_goal_tolerance, robot.tracking.yaw_goal_tolerance) == (0.05, 0.1)


def test_each_sensor_that_marks_is_listed_once_and_the_rest_are_named(read):
    local = layer(
        "observation_sources: rear front depth eraser, rear: {topic: /rear},"
        "front: {topic: /front},"
        "depth: {topic: cam/points, data_type: PointCloud2}, eraser: {topic: e, marking: False}",
        "other: {plugin: x::RangeSensorLayer}, unlisted: {observation_sources: old}",
    )
    monitor = "observation_sources: [a, depth, c, d], a: {topic: front}, c: {type: range},"
    monitor += "depth: {type: pointcloud, topic: low}"
    amcl = node("amcl", "scan_topic: front, base_frame_id: base_footprint")
    robot, told = read(local, amcl, node("collision_monitor", monitor))
    assert (robot.interface.scan_topic, robot.interface.base_frame) == ("/front", "base_footprint")
    assert {name: (each.type, each.topic) for name, each in robot.sensors.items()} == {
        "rear": ("laser", "/rear"),
        "depth": ("cloud", "cam/points"),
        "depth_2": ("cloud", "low"),
    }
    for name in ("eraser.marking", "RangeSensorLayer", "c.type is range", "monitor.d: that"):
        assert name in told


def test_a_robot_with_only_a_cloud_is_told_that_it_needs_a_scan(read):
    robot, told = read(layer("observation_sources: v, v: {topic: /v, data_type: PointCloud2}"))
    assert (robot.interface.scan_topic, robot.sensors["v"].topic) == ("scan", "/v")
    assert "pointcloud_to_laserscan" in told


@pytest.mark.parametrize("prefix", ["<robot_namespace>", "/$(var namespace)", "${ns}"])
def test_a_topic_in_a_namespace_that_the_launch_fills_in_becomes_relative(read, prefix):
    robot, told = read(
        layer(f"observation_sources: a, a: {{topic: '{prefix}/lidar/scan'}}"),
        node("bt_navigator", "odom_topic: $(var odom)"),
    )
    assert (robot.interface.scan_topic, robot.interface.odom_topic) == ("lidar/scan", "odom")
    assert "namespace:=" in told
    assert "odom_topic is $(var odom): a launch file fills it in" in told


def test_one_of_several_robots_is_chosen_by_its_namespace(read):
    fleet = (
        f"a:\n  {node('local_costmap', 'robot_radius: 0.2')}  {controller('max_vel_x: 0.3')}",
        f"/b/local_costmap/local_costmap: {{ros__parameters: {{{BOX}}}}}\n",
        f"/**/{controller(DWB)}",
        node("/**", "enable_stamped_cmd_vel: true"),
    )
    with pytest.raises(InputError, match="a and b; choose one with --namespace"):
        read(*fleet)
    (a, _), (b, told) = (read(*fleet, namespace=name) for name in ("a", "/b"))
    assert (len(corners(a)), a.limits.max_linear_velocity) == (16, 0.3)
    assert (len(corners(b)), b.limits.max_linear_velocity) == (4, 0.7)
    assert b.interface.stamped_commands
    assert "namespace:=b" in told


@pytest.mark.parametrize(
    ("text", "stamped"),
    [
        ("", False),
        (controller("", "enable_stamped_cmd_vel: True"), True),
        (node("bt_navigator", "error_code_name_prefixes: [spin]"), True),
        (
            controller("", "enable_stamped_cmd_vel: true")
            + node("collision_monitor", "enable_stamped_cmd_vel: false"),
            False,
        ),
    ],
)
def test_commands_are_of_the_type_that_nav2_sends_the_base(read, text, stamped):
    assert read(LOCAL, text)[0].interface.stamped_commands == stamped


def test_the_last_of_two_keys_holds_and_anchors_and_documents_are_joined(read):
    shared = f"x: &shared {{{DWB}}}\n", controller("<<: *shared, vx_max: 0.1, vx_max: 0.4")
    assert read(LOCAL, "---\n", *shared)[0].limits.max_linear_velocity == 0.4


def test_a_line_break_in_a_name_cannot_end_a_comment(read):
    robot, told = read(LOCAL, node('"odd\\nsimulator: builtin\\u2028x: 1"', "a: 1"))
    assert robot.simulator == "none"
    assert "All of odd simulator: builtin x: 1." in told


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image: lab.pgm", "give Nav2's parameter file"),
        ("a: {{ b }}", "fill it in first"),
        ("a: &a {b: *a, c: *a, d: *a}", "limit"),
        (node("local_costmap", "width: 3"), "neither costmap"),
        (node("local_costmap", "footprint: $(var f), robot_radius: 0.2"), "write its numbers"),
        (node("local_costmap", "footprint: '[[1, 1], [1, -1]', robot_radius: 0.2"), "footprint"),
        (node("local_costmap", "footprint: '[[1, 0], [0, 0], [-1, 0]]'"), "no area"),
        (node("local_costmap", "footprint: '[[1, 1], [2, 1], [2, 2]]'"), "surround"),
        (node("local_costmap", "robot_radius: 220"), "from -5 to 5 m"),
        (node("local_costmap", "robot_radius: '0,2'"), "number of metres"),
        (LOCAL + controller("max_vel_x: 0.01"), "max_vel_x is 0.01"),
        (LOCAL + controller("motion_model: Ackermann"), "for a car"),
    ],
)
def test_what_would_not_be_safe_to_guess_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
