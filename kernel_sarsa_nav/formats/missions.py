"""Mission files. Every plan file is one: its poses are the places, with any names and waits."""

import math
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans import PlanFile, read_plan
from kernel_sarsa_nav.formats.plans.cells import to_number
from kernel_sarsa_nav.formats.plans.columns import (
    PLACE_NAMES,
    UNITS,
    finite_number,
    layout_of,
    names_a_place,
    words_of,
)
from kernel_sarsa_nav.formats.plans.plan_file import Entry
from kernel_sarsa_nav.planning.mission import Mission, Waypoint

WAIT = re.compile(r"(?:wait(?:ing)?|pause|dwell)(?: ?time| duration| for)?(?: in)?(?: (\w+))?")
SECONDS = {"s": 1.0, "ms": 0.001, "min": 60.0}
OTHER_WORDS_FOR_LAPS = ("loop", "loops", "repeat", "repeats", "rounds", "cycles")


def read_mission(path: str | Path) -> Mission:
    """The mission in a mission file, or in any plan file.

    Names come from a `name` column or key, and waits in seconds from `wait`. `laps` and a `wait`
    for every place may stand beside the list.

    Raises:
        InputError: The file is no plan, a wait or `laps` is not valid, or a key looks misspelt.
    """
    plan = read_plan(path)
    try:
        _check_spelling(name for name, _ in plan.settings)
        return Mission(tuple(_waypoints(plan)), _laps(plan), plan.frame)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _waypoints(plan: PlanFile) -> Iterable[Waypoint]:
    usual_wait = _wait(plan.settings) or 0.0
    entries = plan.entries or [Entry("", (), ())] * len(plan.poses)  # a bag has none
    for index, (where, names, values) in enumerate(entries):
        fields = list(zip(names, values, strict=False))
        try:
            name, wait = _name(names, values), _wait(fields)
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        x, y = plan.poses[index, :2].tolist()
        yield Waypoint(name, x, y, _yaw(plan, index), usual_wait if wait is None else wait)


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
    """The columns that may name a place, best first. It also checks the others' spelling."""
    others = layout_of(names).other_names
    _check_spelling(others)
    if any(name.lower() == "laps" for name in others):
        raise InputError("laps is for the whole mission: put it beside the list, or in '# laps: 2'")
    fitting = sorted(filter(names_a_place, others), key=_rank)
    return [names.index(name) for name in [*fitting, *(n for n in others if n.lower() == "id")]]


def _rank(name: str) -> int:
    return min(map(PLACE_NAMES.index, words_of(name)))


def _wait(fields: Iterable[tuple[str, str]]) -> float | None:
    """Seconds, from such as 'wait: 5', 'wait: 2 min' or 'Wait (min): 2'; None if none is given."""
    for name, value in fields:
        if value and (column := WAIT.fullmatch(" ".join(words_of(name)))):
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


def _laps(plan: PlanFile) -> int:
    given = {value for name, value in plan.settings if name.lower() == "laps"}
    if len(given) > 1 or not all(re.fullmatch(r"\d{1,9}(\.0*)?", value) for value in given):
        values = " and ".join(map(repr, sorted(given)))
        raise InputError(f"laps must be one whole number, or 0 for ever, not {values}")
    return int(float(given.pop())) if given else 1


def _check_spelling(names: Iterable[str]) -> None:
    """Other keys are passed over, so a slip in one of ours would change the mission in silence."""
    for name in names:
        word = " ".join(words_of(name))
        if word in OTHER_WORDS_FOR_LAPS:
            raise InputError(f"{name!r} is not read; write 'laps: 2', or 'laps: 0' for ever")
        close = get_close_matches(word, ("name", "wait", "laps", "yaw"), 1, cutoff=0.75)
        if close and close[0] != word and close[0][0] == word[0] and not WAIT.fullmatch(word):
            raise InputError(f"{name!r} is not read; did you mean {close[0]}?")
