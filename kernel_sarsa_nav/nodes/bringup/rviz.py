"""RViz, with the bundled layout and a display for each of the robot's listed sensors."""

import copy
from pathlib import Path

import yaml

from kernel_sarsa_nav.core.resources import CONFIG
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.sensors import CLOUD, TILTING_LASER
from kernel_sarsa_nav.nodes.bringup.specs import NodeSpec, scratch_folder

LAYOUT = CONFIG / "navigate.rviz"
SWEEP_SHOWN = 2.0  # s for which a tilting laser's scans stay, so that they add up to a picture


def rviz(robot: Robot, fixed_frame: str) -> NodeSpec:
    """The node, which draws in `fixed_frame`."""
    words = ["-d", str(_layout_for(robot) if robot.sensors else LAYOUT), "-f", fixed_frame]
    if robot.interface.scan_topic not in ("scan", "base_scan"):  # the layout has these two
        words += ["--ros-args", "-r", f"scan:={robot.interface.scan_topic}", "--"]
    parameters = {"use_sim_time": robot.simulator != "none"}
    return NodeSpec("rviz2", parameters, "rviz2", tuple(words), essential=False)


def _layout_for(robot: Robot) -> Path:
    layout = yaml.safe_load(LAYOUT.read_text("utf-8"))
    displays = layout["Visualization Manager"]["Displays"]
    laser = next(display for display in displays if display["Name"] == "Laser")
    for name, sensor in robot.sensors.items():
        display = copy.deepcopy(laser) | {"Name": name, "Color": "230; 159; 0"}
        display["Topic"]["Value"] = sensor.topic
        if sensor.type == CLOUD:
            display["Class"] = "rviz_default_plugins/PointCloud2"
        elif sensor.type == TILTING_LASER:
            display["Decay Time"] = SWEEP_SHOWN
        displays.append(display)
    path = scratch_folder() / LAYOUT.name
    path.write_text(yaml.safe_dump(layout, sort_keys=False), "utf-8")
    return path
