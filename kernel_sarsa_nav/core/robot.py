"""A robot is a YAML file: limits, footprint, guard, ROS names, and how its base responds."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write, read_yaml_mapping
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.resources import CONFIG, DATA, SHIPPED_POLICY
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings

SIMULATORS = ("builtin", "gazebo", "gazebo_classic", "none")
SECTIONS = ("limits", "guard", "tracking", "base", "laser", "interface")


@dataclass(frozen=True)
class BaseResponse(Settings):
    """How a base answers commands: what a simulated one does, and the first estimate of any."""

    delay: float = setting(0.1, "Dead time before a command acts", "s", (0.0, 1.0))
    lag: float = setting(0.15, "Time constant of the velocity loop", "s", (0.0, 2.0))
    linear_gain: float = setting(1.0, "Forward speed over its command", "", (0.2, 2.0))
    angular_gain: float = setting(1.0, "Turning speed over its command", "", (0.2, 2.0))
    noise: float = setting(0.03, "Random slip, as a share of each speed", "", (0.0, 0.5))
    deadband: float = setting(0.0, "Slower forward commands are ignored", "m/s", (0.0, 0.5))
    turn_deadband: float = setting(0.0, "Slower turns on the spot are ignored", "rad/s", (0.0, 1.0))
    pivot_offset: float = setting(0.0, "It turns about a point this far behind", "m", (-0.5, 0.5))
    scale_drift: float = setting(0.02, "Share by which simulated wheels miscount", "", (0.0, 0.2))
    heading_drift: float = setting(0.0175, "Their error of heading", "rad/m", (0.0, 0.2))

    @property
    def slowness(self) -> float:
        """Seconds by which the base trails a ramp."""
        return self.delay + self.lag


@dataclass(frozen=True)
class Robot:
    """All that a robot file says, by section."""

    name: str = "builtin"
    simulator: str = "builtin"
    limits: Limits = field(default_factory=Limits)
    guard: GuardSettings = field(default_factory=GuardSettings)
    base: BaseResponse = field(default_factory=BaseResponse)
    interface: Interface = field(default_factory=Interface)
    tracking: TrackingSettings = field(default_factory=TrackingSettings)
    laser: LaserModel = field(default_factory=LaserModel)
    policy: Path = SHIPPED_POLICY  # drives it unless another is named


def bundled_robots() -> list[str]:
    """The names of the robots that ship with the package."""
    return sorted(path.stem for path in CONFIG.glob("*.yaml"))


def load_robot(name_or_path: str | Path) -> Robot:
    """A bundled robot by name, or a file. `extends: NAME` starts from a bundled robot.

    Raises InputError, naming the file and the setting, for one that cannot be used.
    """
    name = str(name_or_path)
    path = CONFIG / f"{name}.yaml" if name in bundled_robots() else Path(name).expanduser()
    if not path.exists():
        choices = ", ".join(bundled_robots())
        raise InputError(f"no robot {name!r}; give a YAML file or one of {choices}")
    content = read_yaml_mapping(path)
    robot = Robot()
    try:
        if "extends" in content:
            robot = load_robot(_choice("extends", content.pop("extends"), bundled_robots()))
        simulator = _choice("simulator", content.pop("simulator", robot.simulator), SIMULATORS)
        policy = _policy_file(content.pop("policy"), path) if "policy" in content else robot.policy
        sections = {
            _choice("a section", section, SECTIONS): getattr(robot, section).updated(values)
            for section, values in content.items()
        }
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return replace(robot, name=path.stem, simulator=simulator, policy=policy, **sections)


def save_robot(robot: Robot, path: str | Path) -> None:
    """Write a robot file, atomically: its base in full, and whatever else is not the default."""
    content: dict[str, Any] = {"simulator": robot.simulator}
    if robot.policy != SHIPPED_POLICY:
        bundled = robot.policy.parent == DATA
        content["policy"] = robot.policy.stem if bundled else str(robot.policy.absolute())
    for section in SECTIONS:
        values, defaults = (getattr(source, section).as_dict() for source in (robot, Robot()))
        kept = {k: v for k, v in values.items() if section == "base" or v != defaults[k]}
        if kept:
            content[section] = kept
    text = "# The base section was estimated from how the robot answered its commands.\n"
    with atomic_write(Path(path).expanduser()) as stream:
        stream.write((text + yaml.safe_dump(content, sort_keys=False)).encode())


def _policy_file(name: object, robot_file: Path) -> Path:
    """A bundled policy by its name, or a file named from the robot file's folder."""
    if not isinstance(name, str) or not name:
        raise InputError(f"policy must be the name of a file, not {name!r}")
    bundled = {path.stem: path for path in DATA.glob("*.npz")}
    return bundled.get(name, robot_file.parent / Path(name).expanduser())


def _choice(what: str, value: str, choices: tuple[str, ...] | list[str]) -> str:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value
