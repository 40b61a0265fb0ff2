"""The values in a Nav2 parameter file by node and name, and a record of which were used."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import MAX_SETTINGS_BYTES, read_text

CONTROLLER, SMOOTHER, MONITOR = "controller_server", "velocity_smoother", "collision_monitor"
COSTMAPS = ("local_costmap", "global_costmap")
EVERY_NODE = "**"
MAX_DEPTH, MAX_VALUES = 12, 100_000  # these end a YAML alias that contains itself
# What a launch file fills in: $(var x), ${X}, {{ x }}, or a word in angle brackets.
SUBSTITUTION = re.compile(r"\$\([^)]*\)|\$\{[^}]*\}|\{\{.*?\}\}|<\w+>")


class ImportedValue(NamedTuple):
    """One line of the robot file."""

    section: str
    name: str
    value: Any
    source: str  # the comment beside it


class Nav2Parameters:
    """One robot's parameters. Nested names are joined by dots, as in ROS.

    Args:
        path: A parameter file, or the output of `ros2 param dump`.
        namespace: Chooses a robot, if the file has several.

    Attributes:
        namespace: That of the robot's nodes, without outer slashes; empty if the file gives none.
        unused: What could not be used, and why, for the user.
        to_check: What had to be assumed, likewise.

    Raises:
        InputError: The file holds no such parameters.
    """

    def __init__(self, path: Path, namespace: str | None = None) -> None:
        self.unused: list[str] = []
        self.to_check: list[str] = []
        self._asked: set[tuple[str, str]] = set()
        found = [(*_locate(keys), value) for keys, value in _read(path)]
        spaces = sorted({space for space, node, _, _ in found if node in COSTMAPS})
        if not spaces:
            raise InputError(f"{path} has no costmap's ros__parameters; give Nav2's parameter file")
        spaces = [space for space in spaces if space] or [""]
        self.namespace = spaces[0] if namespace is None else namespace.strip("/")
        if spaces != [""] and (self.namespace not in spaces or (spaces[1:] and namespace is None)):
            raise InputError(f"{path} is for {' and '.join(spaces)}; choose one with --namespace")
        self._values = {
            (node, name): value
            for wanted in ("", self.namespace)
            for space, node, name, value in found
            if space == wanted
        }

    def get(self, node: str, name: str, default: Any = None) -> Any:
        """A value as the file gives it."""
        self._asked |= {(node, name), (EVERY_NODE, name)}
        value = self._values.get((node, name), self._values.get((EVERY_NODE, name)))
        return default if value is None else value

    def number(self, node: str, name: str) -> float | None:
        """None if it is not given, or is no number, which is then reported."""
        if (value := self.get(node, name)) is not None:
            if (number := as_number(value)) is not None:
                return number
            self.reject(node, name, "it is no number")
        return None

    def flag(self, node: str, name: str, default: bool | None = None) -> bool | None:
        """`default` if it is not given, or is neither true nor false, which is then reported."""
        value = str(self.get(node, name, "")).lower() if self._is_scalar(node, name) else "a list"
        if value not in ("", "true", "false"):
            self.reject(node, name, "it is neither true nor false")
        return {"true": True, "false": False}.get(value, default)

    def text(self, node: str, name: str, default: str = "") -> str:
        """`default` if it is not given as text."""
        value = self.get(node, name)
        return value.strip() if isinstance(value, str) else default

    def names(self, node: str, name: str) -> list[str]:
        """A list of plugins or sources, which may also be one string with spaces between them."""
        value = self.get(node, name, [])
        words = value if isinstance(value, list) else [value]
        text = " ".join(word for word in words if isinstance(word, str))
        if SUBSTITUTION.search(text):
            self.reject(node, name, "")
        return SUBSTITUTION.sub("", text).replace(",", " ").split()

    def reject(self, node: str, name: str, why: str) -> None:
        """Report that a value was not used."""
        value = self.get(node, name)
        if isinstance(value, str) and SUBSTITUTION.search(value):
            why = "a launch file fills it in"
        shown = f" is {value}" if self._is_scalar(node, name) else ""
        self.unused.append(f"{node}.{name}{shown}: {why}.")

    def others(self) -> list[str]:
        """A sentence on the nodes of which nothing was read, and one on those read in part."""
        read = {node for node, _ in self._asked & self._values.keys()}
        left = dict.fromkeys(node for node, name in self._values if (node, name) not in self._asked)
        groups = {
            "All of {}.": [node for node in left if node not in read],
            "The other parameters of {}.": [node for node in left if node in read],
        }
        return [text.format(", ".join(nodes)) for text, nodes in groups.items() if nodes]

    def _is_scalar(self, node: str, name: str) -> bool:
        return not isinstance(self.get(node, name), list)


def as_number(value: Any) -> float | None:
    """The finite number that a YAML value is or spells."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(value)) else None
    return None


def _read(path: Path) -> list[tuple[tuple[str, ...], Any]]:
    """Each value of a node, with the keys that lead to it.

    As in Nav2's launch files, the last of two equal keys holds.
    """
    text = read_text(path, MAX_SETTINGS_BYTES).replace("\xa0", " ")
    try:
        documents = list(yaml.load_all(text, yaml.CSafeLoader))
    except (yaml.YAMLError, ValueError) as error:
        problem = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        remedy = "; if it is a template, fill it in first" if SUBSTITUTION.search(text) else ""
        raise InputError(f"{path} is not valid YAML: {problem}{remedy}") from error
    leaves = list(islice((leaf for each in documents for leaf in _leaves(each)), MAX_VALUES))
    if len(leaves) == MAX_VALUES:
        raise InputError(f"{path} has more than the limit of {MAX_VALUES:,} values")
    return [(keys, value) for keys, value in leaves if "ros__parameters" in keys[1:-1]]


def _leaves(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and value and len(keys) < MAX_DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, str(key)))
    else:
        yield keys, None if isinstance(value, dict) else value


def _locate(keys: tuple[str, ...]) -> tuple[str, str, str]:
    """The namespace, node and name that the keys spell. A wildcard is no namespace."""
    split = keys.index("ros__parameters", 1)
    path = SUBSTITUTION.sub("", "/".join(keys[:split]))
    *spaces, node = [part for part in path.split("/") if part] or [EVERY_NODE]
    namespace = "/".join(part for part in spaces if part not in ("*", EVERY_NODE, *COSTMAPS))
    return namespace, node, ".".join(keys[split + 1 :])
