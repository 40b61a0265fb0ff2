"""What pip and colcon install, and the files that have to agree with the code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from kernel_sarsa_nav import __version__
from kernel_sarsa_nav.cli.node import CLASSES
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.extras import EXTRAS
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.robot import bundled_robots, load_robot

ROOT = Path(__file__).resolve().parents[1]
SOURCES = "kernel_sarsa_nav config launch requirements resource scripts worlds"
KSNAV_WITHOUT = """import sys
sys.modules.update(dict.fromkeys(sys.argv[2].split()))
import kernel_sarsa_nav.cli.main as cli
assert cli.__file__.startswith(sys.argv[1]), cli.__file__
sys.exit(cli.main(sys.argv[3:]))"""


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


def ksnav(installed, folder, *words, without=("rclpy", *EXTRAS)):
    (packages,) = installed.rglob("*-packages")
    return subprocess.run(
        [sys.executable, "-c", KSNAV_WITHOUT, installed, " ".join(without), *words],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(packages)},
        capture_output=True,
        text=True,
    )


def test_installed_package_drives_without_ros_or_extras(installed, tmp_path):
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n1,0\n")
    driven = ksnav(installed, tmp_path, "evaluate", "--plan", "plan.csv", "--json")
    assert driven.returncode == 0, driven.stderr
    assert '"arrived"' in driven.stdout
    refused = ksnav(installed, tmp_path, "demo", without=["rclpy"])
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "needs ROS 2" in refused.stderr


def test_installed_package_has_what_ros2_launch_looks_for(installed):
    assert (installed / "share/ament_index/resource_index/packages/kernel_sarsa_nav").exists()
    assert (installed / "share/kernel_sarsa_nav/launch/navigate.launch.py").exists()
    assert list(installed.rglob("kernel_sarsa_nav/data/worlds/pr2.sdf"))
    for node in CLASSES:
        assert os.access(installed / "lib/kernel_sarsa_nav" / node, os.X_OK)


def rosdep_keys(distribution):
    manifest = pytest.importorskip("catkin_pkg.package").parse_package(ROOT)
    assert (manifest.version, manifest.get_build_type()) == (__version__, "ament_python")
    manifest.evaluate_conditions({"ROS_DISTRO": distribution})
    return {item.name for item in manifest.exec_depends if item.evaluated_condition}


def test_citation_names_this_release():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_each_distribution_gets_its_own_gazebo():
    assert {"gazebo_ros", "gz_sim_vendor"} & rosdep_keys("humble") == {"gazebo_ros"}
    assert {"gazebo_ros", "gz_sim_vendor"} & rosdep_keys("jazzy") == {"gz_sim_vendor"}


@pytest.mark.parametrize(("distribution", "ubuntu"), [("humble", "22.04"), ("jazzy", "24.04")])
def test_stock_environment_has_exactly_what_rosdep_installs(distribution, ubuntu):
    listed = re.findall(r"# (python3-\S+)", (ROOT / f"requirements/stock/{ubuntu}.txt").read_text())
    assert set(listed) == {key for key in rosdep_keys(distribution) if key.startswith("python3-")}
    assert not any(key.endswith("-pip") for key in rosdep_keys(distribution))


def test_manifest_names_every_message_package_that_is_imported():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("kernel_sarsa_nav/**/*.py"))
    imported = re.findall(r"^ *from (\w+)\.(?:msg|srv|action) import", source, re.MULTILINE)
    assert {"nav_msgs"} <= set(imported) - {"rclpy"} <= rosdep_keys("jazzy")


def test_wheel_brings_every_extra(installed):
    (metadata,) = installed.rglob("kernel_sarsa_nav-*.dist-info/METADATA")
    required = re.findall(r"^Requires-Dist: ([\w-]+)[^;\n]*$", metadata.read_text(), re.MULTILINE)
    assert set(EXTRAS) <= set(required)
    assert list(installed.rglob("kernel_sarsa_nav/py.typed"))


@pytest.mark.parametrize(
    ("library", "command"),
    [
        ("numba", "train --out new.npz"),
        ("gymnasium", "train --env CartPole-v1 --out new.npz"),
        ("rosbags", "evaluate --plan plan.csv --record bag"),
    ],
)
def test_command_that_lacks_an_extra_says_how_to_get_it(installed, tmp_path, library, command):
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n1,0\n")
    refused = ksnav(installed, tmp_path, *command.split(), without=[library])
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1), refused.stderr
    assert f"needs {library}" in refused.stderr
    assert f"pip install --target ~/ksnav-extras numpy=={np.__version__} " in refused.stderr


def test_every_bundled_real_robot_starts_disabled_and_needs_its_laser():
    guards = [r.guard for r in map(load_robot, bundled_robots()) if r.simulator == "none"]
    assert {(guard.start_enabled, guard.require_scan) for guard in guards} == {(False, True)}


@pytest.mark.parametrize(
    "mistake", [{"odom_topic": ""}, {"command_topic": "cmd vel"}, {"laser_pose": [0.2, 0, 180]}]
)
def test_interface_refuses_what_ros_or_the_guard_could_not_use(mistake):
    with pytest.raises(InputError, match=next(iter(mistake))):
        Interface(**mistake)
