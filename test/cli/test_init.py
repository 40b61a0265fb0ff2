"""`ksnav init`, and the commands that it says to run next."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.resources import OFFICE_MAP, SHIPPED_POLICY
from kernel_sarsa_nav.core.robot import load_robot, save_robot
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.wiring import wire

NAV2 = """
controller_server:
  ros__parameters:
    FollowPath: {max_vel_x: SPEED, max_vel_theta: 1.5, acc_lim_x: 2.0, acc_lim_theta: 3.0}
local_costmap:
  local_costmap:
    ros__parameters:
      robot_radius: 0.2
      obstacle_layer:
        observation_sources: scan camera
        scan: {topic: /scan}
        camera: {topic: /points, data_type: PointCloud2}
docking_server:
  ros__parameters:
    max_retries: 3
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(speed, out="my robots/cart.yaml"):
    Path("nav2.yaml").write_text(NAV2.replace("SPEED", str(speed)))
    return main(["init", "--from-nav2", "nav2.yaml", "--out", out])


def printed_commands(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("  ksnav ")]


def test_the_one_file_serves_the_rehearsal_and_the_real_robot(capsys):
    assert init(0.8) == 0
    told = capsys.readouterr().out
    assert "All of docking_server." in told
    assert "All of docking_server." in Path("my robots/cart.yaml").read_text()
    assert load_robot("my robots/cart.yaml").policy == SHIPPED_POLICY

    Path("trip.yaml").write_text("waypoints: [{x: 2, y: 0, yaw: 1}]")
    trip = [f"--map={OFFICE_MAP}", "--mission=trip.yaml", "--localise", "--require-arrival"]
    assert main([*printed_commands(told)[-1], *trip]) == 0
    launch = wire(LaunchArguments(robot="my robots/cart.yaml", map=str(OFFICE_MAP)))
    assert {node.executable for node in launch.nodes} == {"learner", "waypoint_follower", "planner"}


def test_a_slower_robot_is_told_to_train_and_then_needs_no_edit(capsys):
    assert init(0.3) == 0
    train, rehearse = printed_commands(capsys.readouterr().out)
    assert main(rehearse) == 2
    assert capsys.readouterr().err.endswith(f"{shlex.join(train)}\n")
    assert main([*train, "--steps=300"]) == 0
    Path("plan.csv").write_text("x,y\n0,0\n0.3,0\n")
    assert main([*rehearse, "--plan=plan.csv"]) == 0


def test_no_file_of_the_users_is_replaced_now_or_by_the_next_command(capsys):
    Path("link.yaml").symlink_to("elsewhere.yaml")
    for name in ("mine.yaml", "cart_policy.npz"):
        Path(name).write_text("# mine")
    assert [init(0.3, name) for name in ("mine.yaml", "nav2.yaml", "link.yaml")] == [2, 2, 2]
    assert Path("mine.yaml").read_text() == "# mine"
    assert init(0.3, "cart.yaml") == 0
    assert not Path(printed_commands(capsys.readouterr().out)[0][-1]).exists()


def test_a_file_named_as_a_bundled_robot_is_not_mistaken_for_it(capsys):
    assert init(0.8, "pr2") == 0
    named = printed_commands(capsys.readouterr().out)[-1][-1]
    assert load_robot(named).limits.max_linear_velocity == 0.8


def test_saving_the_learned_base_into_it_loses_no_line():
    assert init(0.3, "cart.yaml") == 0
    written, robot = Path("cart.yaml").read_text().splitlines(), load_robot("cart.yaml")
    save_robot(replace(robot, base=replace(robot.base, lag=0.3)), "cart.yaml")
    saved = Path("cart.yaml").read_text().splitlines()
    assert [line for line in saved if line not in ("base:", "  lag: 0.3")] == written
    assert load_robot("cart.yaml").base.lag == 0.3


def test_a_refused_file_leaves_nothing_behind():
    assert init(0.001) == 2
    assert [path.name for path in Path().iterdir()] == ["nav2.yaml"]
