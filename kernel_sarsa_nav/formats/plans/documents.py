"""A plan from YAML: an echoed Path, Nav2's saved waypoints, and other lists of poses."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_text, yaml_documents
from kernel_sarsa_nav.formats.plans import columns
from kernel_sarsa_nav.formats.plans.columns import column_named, finite_number, is_frame, words_of
from kernel_sarsa_nav.formats.plans.plan_file import EMPTY, MAX_BYTES, Entry, PlanFile, assemble

LISTS = ("poses", "waypoints", "points", "path", "plan", "route", "goals", "places")
WRAPPERS = ("pose", "point", "position", "translation")
ORIENTATIONS = ("orientation", "rotation", "quaternion", "quat")
EULER_ANGLES = ("euler", "euler_angles", "rpy")
ENDS = ("start", "start_pose", "goal", "goal_pose", "end", "end_pose", "finish")
SETTINGS = ("header", "config", "settings", "meta", "metadata", "info", "params", "parameters")
BASE_UNITS = {"si", "m", "metre", "metres", "meter", "meters", "rad", "radian", "radians"}
MAX_VALUES = 2_000_000  # counted as lines and commas, before any parsing
RUN_TOGETHER = re.compile(r"(\w+)(?: ?[:=] ?| (?=[-.\d]))(.+)")  # to YAML, yaw:1.57 is one key
MAX_DEPTH = 6  # of nested mappings; also ends a YAML alias that contains itself
# How JSON escapes an emoji, which YAML would refuse.
SURROGATES = re.compile(r"(?<!\\)\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}", re.I)
Node = dict[Any, Any]


class PoseList(NamedTuple):
    """A list of poses somewhere in a document."""

    keys: tuple[str, ...]  # that lead to it
    poses: list[Any]
    parents: tuple[Node, ...]  # the mappings round it, outermost first


def read_yaml(path: Path) -> PlanFile:
    """The plan in a YAML or JSON file.

    `ros2 topic echo` prints a document a message: the same Path again, or one pose each.
    """
    text = read_text(path, MAX_BYTES)
    if text.count("\n") + text.count(",") > MAX_VALUES:
        raise InputError(f"it has more than the limit of {MAX_VALUES:,} values")
    text = SURROGATES.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    documents = yaml_documents(text, path, as_text=True)
    if not documents:
        raise InputError(EMPTY)
    if all(_holds_position(each) and not any(_find_lists(each)) for each in documents):
        return assemble(_entries(documents), "YAML, a pose a document")
    plans = [_read_document(document) for document in documents]
    if not all(np.array_equal(plan.poses, plans[0].poses) for plan in plans):
        raise InputError(
            f"it holds {len(plans)} plans that differ; keep one, or echo the topic with --once"
        )
    return plans[0]


def _read_document(document: Any) -> PlanFile:
    if isinstance(document, list):
        return assemble(_entries(document), "YAML, a list of poses")
    if not isinstance(document, dict):
        raise InputError("it is not a YAML list or mapping; name a table of numbers .csv")
    found = list(_find_lists(document))
    place = " and ".join(".".join(each.keys) for each in found)
    if len(found) > 1:
        raise InputError(f"it holds several plans, under {place}; keep one")
    if not found:
        columns.layout_of(keys := tuple(map(str, document)))  # refuses latitude and longitude
        raise InputError(
            f"no list of poses under {', '.join(LISTS)}; it has only {', '.join(keys)}"
        )
    _, poses, parents = found[0]
    form = f"YAML, poses from {place}"
    if finish := parents[-1].get("finish_pose"):  # orne_navigation's routes end there
        poses, form = [*poses, finish], f"{form}, then finish_pose"
    for key, value in parents[-1].items():
        if "_".join(words_of(str(key))) in ENDS and (
            _holds_position(value) or isinstance(value, list)
        ):
            raise InputError(f"{key!r} stands beside {place}; move it into the list, or remove it")
    used = {"finish_pose", *re.split(r"\.|, ", place)}
    settings = [pair for parent in parents for pair in _settings(parent) if pair[0] not in used]
    plan = assemble(_entries(poses), form, settings)
    if parents[-1].keys() >= {"header", "poses"} and len(poses) > 1 and not plan.poses[:, 2:].any():
        return replace(plan, poses=plan.poses[:, :2], yaws=None)  # a Path with no orientations set
    return plan


def _settings(mapping: Node, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The keys beside a list, with those of a header or a block of settings."""
    for key, value in mapping.items():
        if {"unit", "units"} & set(words_of(str(key))):
            units = value.values() if isinstance(value, dict) else [value]
            if not all(BASE_UNITS.issuperset(words_of(str(unit))) for unit in units):
                raise InputError(
                    f"{key!r} is not read; give units in the keys, as in x_mm, yaw_deg"
                )
        elif str(key).lower() in SETTINGS and isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _settings(value, depth + 1)
        else:
            yield str(key), _text(value)


def _holds_position(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in (*WRAPPERS, "x"))


def _find_lists(mapping: Node, parents: tuple[Node, ...] = ()) -> Iterator[PoseList]:
    parents = (*parents, mapping)
    lists = {str(key): value for key, value in mapping.items() if isinstance(value, list)}
    parallel = {key: value for key, value in lists.items() if column_named(key).role}
    if {"x", "y"} <= {column_named(key).role for key in parallel}:
        if len(lengths := {len(each) for each in parallel.values()}) > 1:
            counts = ", ".join(f"{key} has {len(each)}" for key, each in parallel.items())
            raise InputError(f"the lists differ in length: {counts}")
        parallel |= {key: each for key, each in lists.items() if len(each) in lengths}
        rows = [
            dict(zip(parallel, row, strict=True)) for row in zip(*parallel.values(), strict=True)
        ]
        yield PoseList((", ".join(parallel),), rows, parents)
    for key, value in mapping.items():
        listed = str(key).lower() in LISTS
        if listed and (value is None or isinstance(value, list)):
            yield PoseList((key,), value or [], parents)
        elif isinstance(value, dict) and len(parents) < MAX_DEPTH:
            inner = list(_find_lists(value, parents))
            yield from (found._replace(keys=(str(key), *found.keys)) for found in inner)
            if listed and not inner:
                yield PoseList((key,), [{name: value[name]} for name in _in_order(value)], parents)


def _in_order(named: Node) -> list[Any]:
    """waypoint0, waypoint1, … by number: sorted keys put waypoint10 before waypoint2."""
    matches = [match for key in named if (match := re.fullmatch(r"(\D*)(\d+)", str(key)))]
    if len(matches) < len(named) or len({match[1] for match in matches}) > 1:
        return list(named)
    by_number = [match[0] for match in sorted(matches, key=lambda match: int(match[2]))]
    if list(named) not in (by_number, sorted(named)):
        raise InputError("the waypoints' numbers and their order disagree; renumber them")
    return by_number


def _entries(poses: list[Any]) -> list[Entry]:
    entries = []
    for number, pose in enumerate(poses, 1):
        if pose == "...":
            raise InputError(
                f"the list was cut off after {number - 1} poses; echo the topic with --full-length"
            )
        try:
            fields = list(_fields(pose))
        except InputError as error:
            raise InputError(f"pose {number}: {error}") from error
        names, values = [name for name, _ in fields], [_text(value) for _, value in fields]
        entries.append(Entry(f"pose {number}", tuple(names), values))
    return entries


def _fields(pose: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The values of one pose, under the names that they would have as columns."""
    if isinstance(pose, list):
        if len(pose) not in (2, 3):
            raise InputError(f"expected [x, y] or [x, y, yaw], not {len(pose)} values")
        if pose[2:] and abs(finite_number("yaw", _text(pose[2]), float)) > columns.FULL_TURN:
            as_degrees = "{{x: {}, y: {}, yaw_deg: {}}}".format(*map(_text, pose))
            raise InputError(f"its yaw is too large for radians; for degrees, write {as_degrees}")
        pose = dict(zip(("x", "y", "yaw"), pose, strict=False))
    if not isinstance(pose, dict):
        raise InputError(f"expected x and y, not {pose!r}")
    for key, value in pose.items():
        name = str(key).lower()
        if name.isdigit() and value is None:  # {x: 1,5} is x: 1 and a key 5
            raise InputError("it has a decimal comma; YAML needs a decimal point")
        if value is None and (run_together := RUN_TOGETHER.fullmatch(str(key))):
            yield run_together[1], run_together[2]
        elif not isinstance(value, dict | list) or depth == MAX_DEPTH:
            yield str(key), value
        elif name in (*ORIENTATIONS, *EULER_ANGLES):
            yield from _orientation(name, value, pose)
        elif name in WRAPPERS and isinstance(value, list):
            if len(value) not in (2, 3):
                raise InputError(f"expected {name}: [x, y] or [x, y, z], not {len(value)} values")
            unclear = name == "pose" and "orientation" not in pose and len(value) == 3
            if unclear and finite_number("z", _text(value[2]), float):
                raise InputError("the third value of pose may be z or a yaw; write {x:, y:, yaw:}")
            yield from zip("xy", value, strict=False)
        elif name in WRAPPERS:
            yield from _fields(value, depth + 1)
        elif name == "header" and isinstance(value, dict):
            yield from ((k, v) for k, v in value.items() if is_frame(str(k)))
        elif len(pose) == 1:  # kitchen: {x: …, y: …}
            yield from [*_fields(value, depth + 1), ("waypoint", key)]
        else:
            yield str(key), value


def _orientation(name: str, value: Node | list[Any], pose: Node) -> Iterator[tuple[str, Any]]:
    if name in EULER_ANGLES:
        angles = value if isinstance(value, dict) else dict(zip("xyz", value, strict=False))
        yield "yaw", angles.get("yaw", angles.get("z", "missing"))
    elif isinstance(value, dict):
        parts = {str(part).lower(): number for part, number in value.items()}
        if "x" in parts and not (parts.get("z") and parts.get("w")):
            raise InputError(f"its {name} needs z and w, or else yaw; is the file cut short?")
        yield from ((f"q{k}" if f"q{k}" in columns.QUATERNION else k, v) for k, v in parts.items())
    elif name == "orientation" and len(value) == 4 and isinstance(pose.get("pose"), list):
        yield from zip(("qw", "qx", "qy", "qz"), value, strict=True)  # as Nav2's panel saves it
    else:
        raise InputError(f"the order of its {name} is unclear; write {{x:, y:, z:, w:}}")


def _text(value: Any) -> str:
    """A scalar as it was typed. A list or mapping is not spelled out, as it may be huge."""
    return "[…]" if isinstance(value, dict | list) else str(value or "")
