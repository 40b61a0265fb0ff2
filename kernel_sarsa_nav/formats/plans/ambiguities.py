"""Signs that a table does not mean what it would be read as. Each check refuses with the remedy."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans.cells import Row, is_number, to_number
from kernel_sarsa_nav.formats.plans.columns import column_named
from kernel_sarsa_nav.formats.plans.plan_file import FULL_TURN

ADD_HEADER = "add a header row that names the columns, such as x,y,yaw"
STATED_UNITS = {  # by role: words in a title or a comment, and a name that would settle it
    "x": (r"[mc]m|(?:milli|centi)met(?:re|er)s?|ft|feet|inch(?:es)?|pixels?", "x_mm or x_m"),
    "yaw": (r"deg(?:rees?)?", "yaw_deg or yaw_rad"),
}


def check_stated_units(above: Sequence[Row], names: Mapping[str, str]) -> None:
    """Only a column's name sets its unit, so 'units: mm' above the table would be lost."""
    for role, (units, settled) in STATED_UNITS.items():
        own = [names[each] for each in (("x", "y") if role == "x" else (role,)) if each in names]
        if not own or any(column_named(name).unit for name in own):
            continue
        for row in above:
            words = " ".join(row.cells)
            if said := re.search(rf"(?:\bunits?\b.*?|\bin |[\[(])\b({units})\b(?!/)", words, re.I):
                raise InputError(
                    f"line {row.line} speaks of {said[1]}, but the columns name no unit; "
                    f"give it in a header, as in {settled}"
                )


def check_commas(body: Sequence[Row], width: int, places: Sequence[int]) -> None:
    """Between commas, a number with a comma of its own shifts the rest of its row."""
    longer = [row for row in body if is_number(row.cell(width))]
    others = [row for row in body if not is_number(row.cell(width))]
    pointed = [p for p in places if others and all("." in row.cell(p) for row in others)]
    no_points = not any("." in "".join(row.cells) for row in body)
    for row in longer:
        if no_points or any("." not in row.cell(place) for place in pointed):
            raise InputError(
                f"line {row.line} has more numbers than the header has names; "
                "with decimal commas, put semicolons between the columns"
            )


def check_numbered_names(comments: Sequence[Row], body: Sequence[Row], width: int) -> None:
    """Where the first column holds names, '#2,1,1' may be a waypoint called #2."""
    if any(is_number(row.cell(0)) for row in body):
        return
    for row in comments:
        if len(row.cells) == width and row.cells[0][:1].isdigit() and is_number(row.cells[1]):
            raise InputError(
                f"line {row.line} may be a comment or a waypoint; remove its # or the line"
            )


def check_unused_column(name: str, values: Iterable[str]) -> None:
    """A column, or a key of each pose, that would change the route if it were read."""
    if name.lower() in ("order", "sequence"):  # a sheet may have been sorted by another column
        cells = list(values)
        ranks = [to_number(cell) for cell in cells] if all(map(is_number, cells)) else []
        if ranks != sorted(ranks):
            raise InputError(f"the rows do not follow {name!r}; sort them by it, or remove it")
    elif name.lower() in ("unit", "units"):
        stated = "|".join(units for units, _ in STATED_UNITS.values())
        if any(re.search(rf"\b({stated})\b", value, re.I) for value in values):
            raise InputError(f"{name!r} is not read; give units in the names, as in x_mm")
    elif re.fullmatch(r"(path|plan|route)[ _]?id", name, re.I):
        cells = list(filter(None, values))
        if 1 < len(set(cells)) < len(cells):  # all different, it only numbers the rows
            raise InputError(f"{name!r} tells of several plans; keep the rows of one")


def check_numbered_columns(body: Sequence[Row]) -> None:
    """pandas heads columns that have no names with 0,1."""
    first, others = body[0], body[1:]
    decimals = others and all("." in cell for row in others for cell in row.cells[-2:])
    if decimals and first.cells in (["0", "1"], ["0", "1", "2"]):
        raise InputError(f"line {first.line} may be a waypoint or number the columns; {ADD_HEADER}")


def check_third_is_yaw(body: Sequence[Row], start: int) -> None:
    """Three numbers a row could also be x y z, or a row number or a time before x y."""
    triples = [row.cells[start : start + 3] for row in body]
    triples = [cells for cells in triples if len(cells) == 3 and all(map(is_number, cells))]
    if not triples:
        return
    first, second, third = np.array([[to_number(c) for c in row] for row in triples]).T
    if np.abs(third).max() > FULL_TURN:
        raise InputError(f"the third column is too large for a yaw in radians; {ADD_HEADER}")
    decimals = all(re.search("[.,]", cell) for cells in triples for cell in cells[1:])
    numbered = decimals and counts_rows([cells[0] for cells in triples])
    steps = np.diff(first)
    if len(steps) >= 3 and steps[0] > 0 and np.allclose(steps, steps[0]) and np.ptp(third[:-1]):
        travel = np.arctan2(np.diff(second), steps)
        numbered |= min(np.abs(yaws - travel).mean() for yaws in (third[:-1], third[1:])) > 0.2
    if numbered:
        raise InputError(f"the first column may be x, a row number or a time; {ADD_HEADER}")


def counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(
        list(cells) == [str(first + index) for index in range(len(cells))] for first in (0, 1)
    )
