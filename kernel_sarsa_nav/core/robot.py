"""A robot is a YAML file: limits, footprint, guard, ROS names, and how its base responds."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import MAX_SETTINGS_BYTES, atomic_write, read_text, yaml_mapping
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.resources import CONFIG, DATA, SHIPPED_POLICY
from kernel_sarsa_nav.core.sensors import Sensor, updated_sensors
from kernel_sarsa_nav.core.settings import Settings, as_listed, choose, setting
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.core.yaml_editing import with_value

SIMULATORS = ("builtin", "gazebo", "gazebo_classic", "none")
SECTIONS = ("limits", "guard", "tracking", "base", "laser", "interface")
REAL_GUARD = {
    "start_enabled": False,
    "require_scan": True,
}  # unless the robot's file says otherwise
HEADING = "# The base section is an estimate, from how the robot answered its commands.\n"
# The files that were written under these headings leave out a footprint that is the PR2's.
HEADINGS_OF_FORMAT_1 = (
    "# `ksnav replay` fitted the base section to a recording.",
    "# The base section was estimated from how the robot answered its commands.",
)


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
    veer: float = setting(0.0, "Simulated pull to the left, unseen by wheels", "rad/m", (-0.3, 0.3))
    slide: float = setting(0.0, "Simulated slide to the left, likewise", "m/m", (-0.2, 0.2))
    skid: float = setting(0.0, "Simulated turns shrink by 1 + skid × speed", "s/m", (0.0, 5.0))
    wheel_limit: float = setting(0.0, "A simulated wheel's top speed; 0: none", "m/s", (0.0, 5.0))
    ringing: float = setting(0.0, "Simulated speeds ring at this; 0: never", "rad/s", (0.0, 30.0))
    damping: float = setting(0.3, "The damping ratio of that ringing", "", (0.05, 1.0))
    caster_drag: float = setting(
        0.0, "Simulated turn lost as casters swivel", "rad/rad", (0.0, 0.2)
    )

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
    sensors: dict[str, Sensor] = field(default_factory=dict, hash=False)  # by name

    @property
    def looks_back(self) -> bool:
        """Whether it lists a sensor whose pose faces backwards."""
        return any(sensor.pose and math.cos(sensor.pose[5]) < 0 for sensor in self.sensors.values())


def bundled_robots() -> list[str]:
    """The names of the robots that ship with the package."""
    return sorted(path.stem for path in CONFIG.glob("*.yaml"))


def load_robot(name_or_path: str | Path) -> Robot:
    """A bundled robot by name, or a file. `extends: NAME` starts from a bundled robot.

    A real robot (`simulator: none`) starts disabled and needs its laser, unless its file says
    otherwise. It must state its footprint, or extend a robot that does.

    Raises InputError, naming the file and the setting, for one that cannot be used.
    """
    name, bundled = str(name_or_path), bundled_robots()
    path = Path(name).expanduser()
    if name in bundled or not path.is_file():
        name = as_listed(name, bundled)
        path = CONFIG / f"{name}.yaml" if name in bundled else path
    if not path.exists():
        raise InputError(f"no robot {name!r}; give a YAML file or one of {', '.join(bundled)}")
    return parse_robot(read_text(path, MAX_SETTINGS_BYTES), path)


def parse_robot(text: str, path: Path) -> Robot:
    """As `load_robot`, for the text of the file at `path`."""
    robot, has_footprint = _parse(text, path)
    if robot.simulator == "none" and not has_footprint:
        raise InputError(
            f"{path}: a real robot needs its own footprint; add 'footprint: [[x, y], [x, y], ...]' "
            "in metres under 'guard:', or 'extends: pr2' if it is a PR2"
        )
    return robot


def save_robot(robot: Robot, path: str | Path) -> None:
    """Write a file that loads as `robot`, atomically.

    A new file has the base in full, and whatever else is not the default. In an existing robot
    file only the values that differ are changed, so its comments and `extends:` stay.

    Raises InputError, and leaves the file as it was, if it is no robot file or cannot be written.
    """
    path = Path(path).expanduser()
    text = robot_file_text(robot, path)
    with atomic_write(path) as stream:
        stream.write(text.encode())


def robot_file_text(robot: Robot, path: Path) -> str:
    """What `save_robot` would write to `path`. InputError if the file there cannot be updated."""
    is_new = not (path.is_file() and read_text(path, MAX_SETTINGS_BYTES).strip())
    text = f"{HEADING}simulator: {robot.simulator}\n" if is_new else path.read_bytes().decode()
    wanted = _values(robot)
    try:
        if _parse(text, path)[0].simulator != robot.simulator:  # first, as defaults depend on it
            text = with_value(text, ["simulator"], robot.simulator)
        present, has_footprint = _parse(text, path)
        for keys, value in _values(present).items():
            missing = keys[-1] == "footprint" and robot.simulator == "none" and not has_footprint
            if keys == ("sensors",) and value != wanted[keys]:
                removed = dict.fromkeys(_inherited_sensors(text, path), False)
                text = with_value(text, keys, removed | wanted[keys])
            elif value != wanted[keys] or missing or (is_new and keys[0] == "base"):
                text = with_value(text, keys, wanted[keys])
        if _values(_parse(text, path)[0]) != wanted:
            raise InputError("its values cannot be changed one by one")
    except (InputError, yaml.YAMLError) as error:
        cause = " ".join(str(error).removeprefix(f"{path}: ").split())
        raise InputError(f"cannot update {path}, so give another name: {cause}") from error
    return text


def _parse(text: str, path: Path) -> tuple[Robot, bool]:
    """The robot in a file's text, and whether its footprint was stated or inherited."""
    content = yaml_mapping(text, path)
    robot, has_footprint = Robot(), any(heading in text for heading in HEADINGS_OF_FORMAT_1)
    try:
        if "extends" in content:
            parent = CONFIG / f"{choose('extends', content.pop('extends'), bundled_robots())}.yaml"
            robot, has_footprint = _parse(read_text(parent, MAX_SETTINGS_BYTES), parent)
        simulator = choose("simulator", content.pop("simulator", robot.simulator), SIMULATORS)
        if simulator == "none":  # also over what a simulated parent allows itself
            robot = replace(robot, guard=robot.guard.updated(REAL_GUARD))
        policy = _policy_file(content.pop("policy"), path) if "policy" in content else robot.policy
        sensors = updated_sensors(robot.sensors, content.pop("sensors", None))
        for section, values in content.items():
            if section not in SECTIONS:
                known = ", ".join([*SECTIONS, "sensors"])
                raise InputError(f"a section must be one of {known}, not {section!r}")
            robot = replace(robot, **{section: getattr(robot, section).updated(values)})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    has_footprint |= "footprint" in (content.get("guard") or ())
    robot = replace(robot, name=path.stem, simulator=simulator, policy=policy, sensors=sensors)
    return robot, has_footprint


def _inherited_sensors(text: str, path: Path) -> list[str]:
    parent = yaml_mapping(text, path).get("extends")
    return list(load_robot(choose("extends", parent, bundled_robots())).sensors) if parent else []


def _values(robot: Robot) -> dict[tuple[str, ...], Any]:
    """Every value of a robot as its file would give it, by the keys that lead to it."""
    policy = robot.policy.stem if robot.policy.parent == DATA else str(robot.policy.resolve())
    values: dict[tuple[str, ...], Any] = {("simulator",): robot.simulator, ("policy",): policy}
    for section in SECTIONS:
        values |= {(section, k): v for k, v in getattr(robot, section).as_dict().items()}
    values["sensors",] = {name: sensor.as_dict() for name, sensor in robot.sensors.items()}
    return values


def _policy_file(name: object, robot_file: Path) -> Path:
    """A bundled policy by its name, or a file named from the robot file's folder."""
    if not isinstance(name, str) or not name:
        raise InputError(f"policy must be the name of a file, not {name!r}")
    bundled = {path.stem: path for path in DATA.glob("*.npz")}
    return bundled.get(name.lower(), robot_file.parent / Path(name).expanduser())
