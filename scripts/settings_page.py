"""Writes docs/settings.md from the declarations: ./run python scripts/settings_page.py"""

from pathlib import Path

from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.settings import Settings
from kernel_sarsa_nav.nodes import options
from kernel_sarsa_nav.nodes.bringup.wiring import LaunchArguments
from kernel_sarsa_nav.simulation.environments.training import GymSettings
from kernel_sarsa_nav.task.presets import PRESETS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
ROBOT, DEFAULT, PAPER = Robot(), PRESETS["default"], PRESETS["paper"]

OPENING = """# Settings

Generated from the declarations in the code by `./run python scripts/settings_page.py`.
A value of the wrong type or out of range is refused by name."""

ROBOT_FILE = """## Robot file

A robot's file has the four sections below, `extends:` (a bundled robot to start from) and
`simulator:` (`builtin`, the default, `gazebo`, `gazebo_classic`, or `none` for a real robot).
Each setting is also a ROS parameter of the nodes named, without the section's name."""

PARAMETERS = """## Node parameters

The launch file sets most of these from its arguments. All are read at start-up; only the
learner's `speed_cap` can change while running."""

TRAINING = """## Training

Change these with a file of `name: value` lines: `ksnav train --settings FILE`. The default
preset [fits `lookahead` and `foresight` to the robot](training.md)."""


def cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.4g}" if abs(value) < 1e3 else f"{value:,.0f}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(cell, value))}]"
    return f"`{value}`" if value else ""


def table(**columns: Settings) -> str:
    """One column of values for each keyword."""
    headers = ["Name", *columns, "Allowed", "Unit", "Meaning"]
    rows = [headers, ["---"] * len(headers)]
    for name, item in next(iter(columns.values())).declarations().items():
        values = [cell(getattr(settings, name)) for settings in columns.values()]
        span = " to ".join(map(cell, item.limits)) if item.limits else ""
        allowed = ", ".join(map(cell, item.choices)) or span
        rows.append([f"`{name}`", *values, allowed, item.unit, item.description])
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in rows)


def page() -> str:
    robot = {
        "`limits`: learner and waypoint_follower": ROBOT.limits,
        "`guard`: learner": ROBOT.guard,
        "`interface`: all nodes": ROBOT.interface,
        "`base`: simulator": ROBOT.base,
    }
    nodes = {
        "All nodes": options.RobotOption(),
        "learner and waypoint_follower, alike in both": options.ControlOptions(),
        "learner": options.LearnerOptions(),
        "waypoint_follower": options.FollowerOptions(),
        "simulator": options.SimulatorOptions(),
        "recorder": options.RecorderOptions(),
        "ros1_link": options.Ros1LinkOptions(),
    }
    parts = [OPENING, "## Launch arguments", table(Default=LaunchArguments())]
    for introduction, groups in ((ROBOT_FILE, robot), (PARAMETERS, nodes)):
        parts.append(introduction)
        for title, settings in groups.items():
            parts += [f"### {title}", table(Default=settings)]
    parts.append(TRAINING)
    for part in ("task", "learner", "schedule"):
        both = table(Default=getattr(DEFAULT, part), Paper=getattr(PAPER, part))
        parts += [f"### The {part}", both]
    parts += ["### Gymnasium tasks", table(Default=GymSettings())]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
