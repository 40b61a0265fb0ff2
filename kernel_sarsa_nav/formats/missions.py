"""Mission files. Every plan file is one: its poses are the places, with any names and waits."""

import math
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.charger import read_charger
from kernel_sarsa_nav.formats.plans import PlanFile, read_plan
from kernel_sarsa_nav.formats.plans.cells import to_number
from kernel_sarsa_nav.formats.plans.columns import (
    PLACE_NAMES,
    UNITS,
    finite_number,
    is_frame,
    layout_of,
    names_a_place,
    words_of,
)
from kernel_sarsa_nav.formats.plans.mission_keys import (
    CHARGER,
    WAIT,
    WHOLE_MISSION,
    is_for_mission,
    is_for_place,
    key_of,
)
from kernel_sarsa_nav.formats.plans.plan_file import Entry
from kernel_sarsa_nav.missions.mission import Mission, MissionSettings, Waypoint

SECONDS = {"s": 1.0, "ms": 0.001, "min": 60.0}
OTHER_WORDS_FOR_LAPS = ("loop", "loops", "repeat", "repeats", "rounds", "cycles")
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# Keys that ask nothing of the robot: remarks, and the rest of a ROS pose or its header.
REMARK = re.compile(
    r"(note|comment|remark)s?(_.*)?|description|title|(mission_)?name|author|date|created|version"
    r"|index|order|seq|(time)?stamp|child_frame_id|twist|covariance|roll|pitch|q[xyzw]"
    r"|((pose?|position|waypoints?)_)?z(_[cm]?m)?"
)
# A table may hold any other columns, but these would be meant for the robot.
INSTRUCTION = re.compile(r"(duration|delay|stay|sleep|timeout|dock|charger?|task|action)s?(_.*)?")


def read_mission(path: str | Path) -> Mission:
    """The mission in a mission file, or in any plan file.

    Names come from a `name` column or key, tasks from `task`, and waits in seconds from `wait`.
    Beside the list may stand `laps`, `retries`, `retry_delay`, `stop_on_failure`, `task_timeout`,
    a `charger`, and a `wait` for every place.

    Raises:
        InputError: The file is no plan, a value is not valid, or a key is not known.
    """
    plan = read_plan(path)
    try:
        for name, _ in plan.settings:
            if not is_for_mission(name):
                _check_unused(name)
        has_charger = any(key_of(name) == CHARGER and value for name, value in plan.settings)
        charger = read_charger(Path(path).expanduser()) if has_charger else None
        return Mission(tuple(_waypoints(plan)), _laps(plan), plan.frame, _settings(plan), charger)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _waypoints(plan: PlanFile) -> Iterable[Waypoint]:
    usual_wait = _wait(plan.settings) or 0.0
    entries = plan.entries or [Entry("", (), ())] * len(plan.poses)  # a bag has none
    for index, (where, names, values) in enumerate(entries):
        fields = list(zip(names, values, strict=False))
        try:
            _check_place_keys(names, in_table=where.startswith("line"))
            name, wait, task = _name(names, values), _wait(fields), _task(fields)
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        x, y = plan.poses[index, :2].tolist()
        yield Waypoint(name, x, y, _yaw(plan, index), usual_wait if wait is None else wait, task)


def _yaw(plan: PlanFile, index: int) -> float | None:
    """A waypoint's own yaw; where the file has only a route, the final yaw at its end."""
    if plan.yaws is not None:
        return None if math.isnan(plan.yaws[index]) else float(plan.yaws[index])
    at_end = index == len(plan.poses) - 1 and plan.poses.shape[1] == 3
    return float(plan.poses[index, 2]) if at_end else None


def _name(names: tuple[str, ...], values: Sequence[str]) -> str:
    given = (values[place] for place in _name_columns(names))
    # Names go into logs and ROS strings, which a control character would garble or cut off.
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", next(filter(None, given), "")).split())


@lru_cache(maxsize=256)
def _name_columns(names: tuple[str, ...]) -> list[int]:
    """The columns that may name a place, best first."""
    others = layout_of(names).other_names
    fitting = sorted(filter(names_a_place, others), key=_rank)
    return [names.index(name) for name in [*fitting, *(n for n in others if n.lower() == "id")]]


def _rank(name: str) -> int:
    return min(map(PLACE_NAMES.index, words_of(name)))


def _wait(fields: Iterable[tuple[str, str]]) -> float | None:
    """Seconds, from such as 'wait: 5', 'wait: 2 min' or 'Wait (min): 2'; None if none is given."""
    for name, value in fields:
        if value and (column := WAIT.fullmatch(key_of(name))):
            number, own_unit = re.split(r"\s*(?=[a-z]*$)", value.lower(), maxsplit=1)
            unit = UNITS.get(own_unit or column[1] or "s")
            if not number or ":" in number or unit not in SECONDS:
                raise InputError(f"{name} must be a time such as 5, 5 s or 2 min, not {value!r}")
            if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number) and ("," in number or unit == "ms"):
                raise InputError(
                    f"{name} {value!r} may have decimals or thousands; do not group it"
                )
            return finite_number(name, number, to_number) * SECONDS[unit]
    return None


def _task(fields: Iterable[tuple[str, str]]) -> str:
    task = next((value.strip() for name, value in fields if key_of(name) == "task"), "")
    if task == "[…]" or not task.isprintable():
        raise InputError("task must be one name, as in 'task: photo'")
    return task


def _laps(plan: PlanFile) -> int:
    given = {value for name, value in plan.settings if key_of(name) == "laps"}
    if len(given) > 1 or not all(re.fullmatch(r"\d{1,9}(\.0*)?", value) for value in given):
        values = " and ".join(map(repr, sorted(given)))
        raise InputError(f"laps must be one whole number, or 0 for ever, not {values}")
    return int(float(given.pop())) if given else 1


def _settings(plan: PlanFile) -> dict[str, Any]:
    """Those of the `MissionSettings` that the file gives, checked."""
    declared, given = MissionSettings.declarations(), {}
    for name, text in plan.settings:
        if (key := key_of(name)) in given:
            raise InputError(f"{key} is given twice; keep one")
        if key in declared:
            is_switch = isinstance(declared[key].default, bool)
            value = TRUTH.get(text.lower(), text) if is_switch else text
            given[key] = declared[key].check(key, value)
    return given


@lru_cache(maxsize=256)
def _check_place_keys(names: tuple[str, ...], in_table: bool) -> None:
    for name in layout_of(names).other_names:
        if (key := key_of(name)) in WHOLE_MISSION:
            raise InputError(
                f"{key} is for the whole mission: put it beside the list, "
                f"or above a table in a line like '# laps: 2'"
            )
        from_waypoint_editor = name == "command" and "id" in names
        if not is_for_place(name) and not from_waypoint_editor:
            _check_unused(name, in_table)


def _check_unused(name: str, in_table: bool = False) -> None:
    """Refuse a key that a mission does not use, unless nothing is lost by passing over it."""
    key = key_of(name)
    if is_frame(name) or REMARK.fullmatch(key):
        return
    if key in OTHER_WORDS_FOR_LAPS:
        raise InputError(f"{name!r} is not read; write 'laps: 2', or 'laps: 0' for ever")
    known = ("name", "wait", "yaw", "task", CHARGER, *WHOLE_MISSION)
    close = get_close_matches(key, known, 1, cutoff=0.75)
    if close and close[0] != key and close[0][0] == key[0]:
        raise InputError(f"{name!r} is not read; did you mean {close[0]}?")
    if not in_table or INSTRUCTION.fullmatch(key):
        raise InputError(
            f"{name!r} is not read; remove it, or keep it as note_{key}. A place has name, x, y, "
            f"yaw, task and wait, and a mission has frame_id, wait, charger, "
            f"{', '.join(WHOLE_MISSION)}"
        )
