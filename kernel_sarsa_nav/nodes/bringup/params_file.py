"""Checks a ROS parameters file for what ROS would ignore in silence, such as a speed cap."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping

FORM = "start it with the line '/**:' and, indented below that, 'ros__parameters:'"


def check_params_file(path: Path, namespace: str, nodes: Collection[str]) -> None:
    """Sections for other programs' nodes are welcome, as long as one section is for `nodes`."""
    names = {node: "/" + f"{namespace}/{node}".strip("/") for node in nodes}
    used = False
    for section in _sections(path, read_yaml_mapping(path), ""):
        pattern = section.replace("/**/", "*/")
        applies = any(fnmatchcase(name, pattern) for name in names.values())
        node = section.rpartition("/")[2]
        if node in names and not applies:
            raise InputError(f"{path}: {section} does not name {names[node]}; write /**/{node}")
        used |= applies
    if not used:
        raise InputError(f"{path} has no section for {', '.join(names.values())}; {FORM}")


def _sections(path: Path, content: Any, name: str) -> Iterator[str]:
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a ROS parameters file; {FORM}")
    for key, value in content.items():
        if key == "ros__parameters":
            yield name
        else:
            yield from _sections(path, value, f"{name}/{str(key).strip('/')}")
