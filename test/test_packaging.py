"""What pip and colcon install, and the files that have to agree with the code."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kernel_sarsa_nav import __version__
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.robot import bundled_robots, load_robot

ROOT = Path(__file__).resolve().parents[1]
SOURCES = "kernel_sarsa_nav config launch requirements resource scripts worlds"
WITHOUT_ROS = """import sys
sys.modules["rclpy"] = None
import kernel_sarsa_nav.cli.main as cli
assert cli.__file__.startswith(sys.argv[1]), cli.__file__
sys.exit(cli.main(sys.argv[2:]))"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel of a copy of the checkout, installed in a folder of its own."""
    pytest.importorskip("setuptools", "70.1", reason="older ones cannot build a wheel alone")
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for name in SOURCES.split():
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    for name in ("setup.py", "package.xml"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--ignore-installed", "--prefix", target, source], check=True)
    shutil.rmtree(source)
    return target


def ksnav(installed, folder, *words):
    (packages,) = installed.rglob("*-packages")
    return subprocess.run(
        [sys.executable, "-c", WITHOUT_ROS, installed, *words],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(packages)},
        capture_output=True,
        text=True,
    )


def test_installed_package_drives_without_ros_and_says_what_needs_it(installed, tmp_path):
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n1,0\n")
    driven = ksnav(installed, tmp_path, "evaluate", "--plan", "plan.csv", "--json")
    assert driven.returncode == 0, driven.stderr
    assert '"arrived"' in driven.stdout
    refused = ksnav(installed, tmp_path, "demo")
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "needs ROS 2" in refused.stderr


def test_installed_package_has_what_ros2_launch_looks_for(installed):
    assert (installed / "share/ament_index/resource_index/packages/kernel_sarsa_nav").exists()
    assert (installed / "share/kernel_sarsa_nav/launch/navigate.launch.py").exists()
    assert list(installed.rglob("kernel_sarsa_nav/data/worlds/pr2.sdf"))
    for node in ("learner", "waypoint_follower", "simulator", "recorder"):
        assert os.access(installed / "lib/kernel_sarsa_nav" / node, os.X_OK)


def test_manifest_is_valid_and_asks_for_gazebo_ros_only_on_humble():
    manifest = pytest.importorskip("catkin_pkg.package").parse_package(ROOT)
    assert (manifest.version, manifest.get_build_type()) == (__version__, "ament_python")
    for distribution in ("humble", "jazzy"):
        manifest.evaluate_conditions({"ROS_DISTRO": distribution})
        wanted = {item.name for item in manifest.exec_depends if item.evaluated_condition}
        assert ("gazebo_ros" in wanted) == (distribution == "humble")


def test_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "settings_page.py"))
    stale = script["PAGE"].read_text(encoding="utf-8") != script["page"]()
    assert not stale, "renew it: ./run python scripts/settings_page.py"


def test_every_bundled_real_robot_starts_disabled_and_needs_its_laser():
    guards = [r.guard for r in map(load_robot, bundled_robots()) if r.simulator == "none"]
    assert {(guard.start_enabled, guard.require_scan) for guard in guards} == {(False, True)}


@pytest.mark.parametrize(
    "mistake", [{"odom_topic": ""}, {"command_topic": "cmd vel"}, {"laser_pose": [0.2, 0, 180]}]
)
def test_interface_refuses_what_ros_or_the_guard_could_not_use(mistake):
    with pytest.raises(InputError, match=next(iter(mistake))):
        Interface(**mistake)
