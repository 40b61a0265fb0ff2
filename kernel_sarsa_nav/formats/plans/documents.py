"""A plan from YAML: an echoed Path, Nav2's saved waypoints, and other lists of poses."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans.ambiguities import check_unused_column
from kernel_sarsa_nav.formats.plans.columns import (
    QUATERNION,
    column_named,
    find_roles,
    pose_of,
    words_of,
)
from kernel_sarsa_nav.formats.plans.plan_file import (
    EMPTY,
    FRAME_KEY,
    GEOGRAPHIC,
    GEOGRAPHIC_NAMES,
    PlanFile,
    assemble,
)

LISTS = ("poses", "waypoints", "points", "path", "plan", "route", "goals")
WRAPPERS = ("pose", "point", "position", "translation")
ORIENTATIONS = ("orientation", "rotation", "quaternion", "quat")
EULER_ANGLES = ("euler", "euler_angles", "rpy")
ENDS = ("start", "start_pose", "goal", "goal_pose", "end", "end_pose", "finish")
BASE_UNITS = {"si", "m", "metre", "metres", "meter", "meters", "rad", "radian", "radians"}
MAX_DEPTH = 6  # of nested mappings; also ends a YAML alias that contains itself
Waypoint = tuple[float, float, float]


def plan_of_documents(documents: list[Any]) -> PlanFile:
    """`ros2 topic echo` prints a document a message: the same Path again, or one pose each."""
    if not documents:
        raise InputError(EMPTY)
    if all(isinstance(document, dict) and _is_pose(document) for document in documents):
        return _plan(documents, [], "YAML, a pose a document")
    plans = [_plan_of_document(document) for document in documents]
    if not all(np.array_equal(plan.poses, plans[0].poses) for plan in plans):
        raise InputError(
            f"it holds {len(plans)} plans that differ; keep one, or echo the topic with --once"
        )
    return plans[0]


def _plan_of_document(document: Any) -> PlanFile:
    if isinstance(document, list):
        return _plan(document, [], "YAML, a list of poses")
    if not isinstance(document, dict):
        raise InputError("it is not a YAML list or mapping; name a table of numbers .csv")
    found = list(_lists(document, ()))
    if not found:
        _refuse_geographic(document)
        keys = ", ".join(map(str, document))
        raise InputError(f"no list of poses under {', '.join(LISTS)}; it has only {keys}")
    if len(found) > 1:
        places = " and ".join(place for place, _, _ in found)
        raise InputError(f"it holds several plans, under {places}; keep one")
    place, entries, parents = found[0]
    _refuse_what_would_be_lost(parents[-1], place)
    form = f"YAML, poses from {place}"
    if parents[-1].get("finish_pose"):  # orne_navigation's routes end there
        entries, form = [*entries, parents[-1]["finish_pose"]], f"{form}, then finish_pose"
    plan = _plan(entries, [frame for parent in parents for frame in _frames(parent)], form)
    if (
        parents[-1].keys() >= {"header", "poses"}
        and len(entries) > 1
        and not plan.poses[:, 2:].any()
    ):
        return replace(plan, poses=plan.poses[:, :2])  # a Path whose orientations were never set
    return plan


def _refuse_what_would_be_lost(mapping: dict[Any, Any], place: str) -> None:
    """Keys beside the list that would change the route."""
    for key, value in mapping.items():
        words = words_of(str(key))
        if "_".join(words) in ENDS and isinstance(value, dict | list) and _holds_position(value):
            raise InputError(f"{key!r} stands beside {place}; move it into the list, or remove it")
        if {"unit", "units"} & set(words):
            units = value.values() if isinstance(value, dict) else [value]
            if not all(BASE_UNITS.issuperset(words_of(str(unit))) for unit in units):
                raise InputError(
                    f"{key!r} is not read; give units in the keys, as in x_mm and yaw_deg"
                )


def _holds_position(value: Any) -> bool:
    return isinstance(value, list) or any(key in value for key in (*WRAPPERS, "x"))


def _lists(
    mapping: dict[Any, Any], parents: tuple[dict[Any, Any], ...]
) -> Iterator[tuple[str, list[Any], tuple[dict[Any, Any], ...]]]:
    """Each list of poses below `mapping`: where it is, its entries, and the mappings round it."""
    parents = (*parents, mapping)
    columns = {
        str(key): value
        for key, value in mapping.items()
        if isinstance(value, list) and column_named(str(key)).role
    }
    if {"x", "y"} <= find_roles(list(columns)).keys():
        if len({len(column) for column in columns.values()}) > 1:
            counts = ", ".join(f"{key} has {len(column)}" for key, column in columns.items())
            raise InputError(f"the lists differ in length: {counts}")
        rows = zip(*columns.values(), strict=True)
        yield ", ".join(columns), [dict(zip(columns, row, strict=True)) for row in rows], parents
    for key, value in mapping.items():
        listed = str(key).lower() in LISTS
        if listed and (value is None or isinstance(value, list)):
            yield key, value or [], parents
        elif isinstance(value, dict) and len(parents) < MAX_DEPTH:
            inner = list(_lists(value, parents))
            yield from ((f"{key}.{place}", entries, above) for place, entries, above in inner)
            if listed and not inner:
                yield key, _in_order(value), parents


def _in_order(named: dict[Any, Any]) -> list[Any]:
    """waypoint0, waypoint1, … by number: sorted keys put waypoint10 before waypoint2."""
    matches = [re.fullmatch(r"(\D*)(\d+)", str(key)) for key in named]
    numbers = [int(match[2]) for match in matches if match]
    if len(numbers) < len(named) or len({match[1] for match in matches if match}) > 1:
        return list(named.values())
    if numbers != sorted(numbers) and list(named) != sorted(named, key=str):
        raise InputError("the waypoints' numbers and their order disagree; renumber them")
    entries = list(named.values())
    return [entries[index] for index in np.argsort(numbers, kind="stable")]


def _plan(entries: list[Any], frames: list[str], form: str) -> PlanFile:
    poses = []
    for number, entry in enumerate(entries, 1):
        if entry == "...":
            raise InputError(
                f"the list was cut off after {number - 1} poses; echo the topic with --full-length"
            )
        try:
            poses.append(_waypoint(entry))
        except InputError as error:
            raise InputError(f"pose {number}: {error}") from error
        frames += _frames(entry)
    mappings = [entry for entry in entries if isinstance(entry, dict)]
    for key in mappings[0] if mappings else ():
        check_unused_column(str(key), (str(entry.get(key, "")) for entry in mappings))
    return assemble(poses, frames, form)


def _frames(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return []
    holders = [holder for holder in (entry, entry.get("header")) if isinstance(holder, dict)]
    items = (item for holder in holders for item in holder.items())
    return [str(value or "") for key, value in items if re.fullmatch(FRAME_KEY, str(key), re.I)]


def _is_pose(mapping: dict[Any, Any]) -> bool:
    return not any(_lists(mapping, ())) and _holds_position(mapping)


def _waypoint(entry: Any) -> Waypoint:
    if isinstance(entry, list):
        if len(entry) not in (2, 3):
            raise InputError(f"expected [x, y] or [x, y, yaw], not {len(entry)} values")
        entry = dict(zip(("x", "y", "yaw"), entry, strict=False))
    if not isinstance(entry, dict):
        raise InputError(f"expected x and y, not {entry!r}")
    fields = list(_fields(entry, 0))
    places = find_roles([name for name, _ in fields])
    if "x" not in places:
        _refuse_geographic(dict(fields))
    places.pop("frame", None)
    values = {role: _number(*fields[place]) for role, place in places.items()}
    return pose_of(values, {role: fields[place][0] for role, place in places.items()})


def _fields(entry: dict[Any, Any], depth: int) -> Iterator[tuple[str, Any]]:
    """The values of one pose under the names that they would have as columns."""
    for key, value in entry.items():
        name = str(key).lower()
        if isinstance(key, int) and value is None:  # {x: 1,5} is x: 1 and a key 5
            raise InputError("it has a decimal comma; YAML needs a decimal point")
        if name in ORIENTATIONS and isinstance(value, dict):
            parts = {str(part).lower(): number for part, number in value.items()}
            if "x" in parts and not parts.keys() >= {"z", "w"}:
                raise InputError(f"its {name} needs z and w, or else yaw; is the file cut short?")
            yield from ((f"q{k}" if f"q{k}" in QUATERNION else k, v) for k, v in parts.items())
        elif name in EULER_ANGLES and isinstance(value, dict | list):
            angles = value if isinstance(value, dict) else dict(zip("xyz", value, strict=False))
            yield "yaw", angles.get("yaw", angles.get("z"))
        elif name in ORIENTATIONS and isinstance(value, list):
            if name != "orientation" or len(value) != 4 or not isinstance(entry.get("pose"), list):
                raise InputError(f"the order of its {name} is unclear; write {{x:, y:, z:, w:}}")
            yield from zip(("qw", "qx", "qy", "qz"), value, strict=True)  # as Nav2's panel saves it
        elif name in WRAPPERS and isinstance(value, list):
            if len(value) not in (2, 3):
                raise InputError(f"expected {name}: [x, y] or [x, y, z], not {len(value)} values")
            if name == "pose" and value[2:] not in ([], [0]) and "orientation" not in entry:
                raise InputError("the third value of pose may be z or a yaw; write {x:, y:, yaw:}")
            yield from zip("xy", value, strict=False)
        elif isinstance(value, dict):
            if (name in WRAPPERS or len(entry) == 1) and depth < MAX_DEPTH:
                yield from _fields(value, depth + 1)
        else:
            yield str(key), value


def _number(name: str, value: Any) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # 1e-05 is text in YAML 1.1
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return number


def _refuse_geographic(mapping: dict[Any, Any]) -> None:
    if GEOGRAPHIC_NAMES & {str(key).lower().rpartition("_")[2] for key in mapping}:
        raise InputError(f"it gives {GEOGRAPHIC}")
