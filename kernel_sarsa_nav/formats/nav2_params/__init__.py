"""A commented robot file from Nav2's parameters."""

import textwrap
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.formats.nav2_params.footprint import footprint_values
from kernel_sarsa_nav.formats.nav2_params.limits import limit_values, tolerance_values
from kernel_sarsa_nav.formats.nav2_params.parameters import ImportedValue, Nav2Parameters
from kernel_sarsa_nav.formats.nav2_params.topics import topic_values

__all__ = ["ImportedRobot", "read_nav2_params"]

WIDTH = 100  # characters of a comment
HEADINGS = {
    "limits": "The guard counts on the accelerations to brake, so give none that the base lacks.",
    "guard": "The footprint is in metres in the base frame, with x ahead.",
    "tracking": "How near to a place counts as there.",
    "interface": "A topic without a leading slash lies within the launch's namespace.",
    "sensors": "The robot stops while any of these is silent, so remove those that it lacks. To "
    "rehearse with one, add pose: [x, y, z, roll, pitch, yaw].",
}
# What Nav2's file cannot tell. The default laser_pose is the PR2's, outside a smaller robot.
ASSUMED = [
    ImportedValue(
        "guard", "height", GuardSettings.height, "m, assumed; what is higher passes over"
    ),
    ImportedValue("interface", "laser_pose", [0.0] * 3, "x, y and yaw, assumed; TF overrides it"),
]


class ImportedRobot(NamedTuple):
    """What Nav2's parameters say of a robot."""

    source: str  # the name of their file
    values: list[ImportedValue]
    to_check: list[str]  # sentences on what was assumed
    unused: list[str]  # and on what could not be used

    @property
    def limits(self) -> Limits:
        """Those of its `values`."""
        return Limits(**{each.name: each.value for each in self.values if each.section == "limits"})

    def text(self, policy: str | None, advice: str) -> str:
        """The robot file. `advice` is the comment on its `policy`; None is the shipped one."""
        lines = _comment(f"Written by `ksnav init` from {self.source}.")
        lines += _comment("It is a real robot. `ksnav evaluate` rehearses it in simulation.")
        lines += ["simulator: none", "", *_comment(advice)]
        lines += [f"policy: {_flow(policy)}"] if policy else []
        for section, heading in HEADINGS.items():
            if values := [each for each in self.values if each.section == section]:
                lines += ["", *_comment(heading), f"{section}:"]
                lines += [line for value in values for line in _lines(value)]
        for heading, sentences in (("To check:", self.to_check), ("Not used:", self.unused)):
            lines += ["", *_comment(heading)]
            lines += [line for each in sentences for line in _comment(f"- {each}", "#   ")]
        return "\n".join(lines) + "\n"


def read_nav2_params(path: Path, namespace: str | None = None) -> ImportedRobot:
    """The robot of a Nav2 parameter file. `namespace` chooses one, if it has several.

    Raises:
        InputError: The file cannot be read, has no usable footprint, or is for a base that this
            package cannot drive.
    """
    parameters = Nav2Parameters(path.expanduser(), namespace)
    try:
        parts = footprint_values, limit_values, tolerance_values, topic_values
        values = [value for part in parts for value in part(parameters)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    to_check = [
        "Nav2's file gives neither the robot's height nor where its laser is. Set guard.height, "
        "and interface.laser_pose for the rehearsal.",
        *parameters.to_check,
        f"The robot backs out of tight places at {GuardSettings.max_reverse_velocity:g} m/s, even "
        "with no sensor behind. To forbid that, set guard.max_reverse_velocity to 0.",
        "A launch file may remap topics. Compare those of interface with `ros2 topic list`.",
    ]
    if parameters.namespace:
        to_check.append(f"Launch with namespace:={parameters.namespace}.")
    unused = parameters.unused + parameters.others()
    to_check, unused = ([*dict.fromkeys(map(_printable, each))] for each in (to_check, unused))
    return ImportedRobot(path.name, values + ASSUMED, to_check, unused)


def _lines(entry: ImportedValue) -> list[str]:
    name, value, source = _flow(entry.name), _flow(entry.value), _printable(entry.source)
    if entry.name != "footprint" or entry.section != "guard":
        return [f"  {name}: {value}  # {source}"]
    rows = textwrap.wrap(value.replace(", ", ",").replace("],", "], "), WIDTH - 20)
    return [f"  {name}:  # {source}", *(f"    {row}" for row in rows)]


def _flow(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=2**30)[1:-2]


def _comment(text: str, indent: str = "# ") -> list[str]:
    return textwrap.wrap(
        _printable(text),
        WIDTH,
        initial_indent="# ",
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _printable(text: str) -> str:
    """A line break in the user's text would end a comment, and the rest be read as settings."""
    return "".join(character if character.isprintable() else " " for character in text)
