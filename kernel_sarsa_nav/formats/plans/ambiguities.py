"""Signs that a file does not mean what it would be read as. Each check refuses with the remedy."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans.cells import Row, decimal_mark, is_number, to_number
from kernel_sarsa_nav.formats.plans.columns import (
    FULL_TURN,
    GEOGRAPHIC,
    column_named,
    names_a_place,
)

ADD_HEADER = "add a header row that names the columns, such as x,y,yaw"
STATED_UNITS = {  # by roles: words in a title or a comment, and names that would settle it
    ("x", "y"): (r"[mc]m|(?:milli|centi)met(?:re|er)s?|ft|feet|inch(?:es)?|pixels?", "x_mm or x_m"),
    ("yaw",): (r"deg(?:rees?)?", "yaw_deg or yaw_rad"),
}
PLAN_COLUMN = re.compile(r"(path|plan|route|mission|tour|track)[ _]?(id|name|no|number)?", re.I)
ALONG = 0.35  # rad from the direction of travel, within which a number may be the heading


def check_not_geographic(points: Array) -> None:
    """As metres, such a plan would lie within the goal tolerance and be finer than 1 mm."""
    finer_than_millimetres = not np.allclose(points, points.round(3), rtol=0, atol=1e-9)
    span = np.ptp(points, axis=0).max()
    if 0 < span < 0.05 and 1 < np.abs(points).max() <= 180 and finer_than_millimetres:
        raise InputError(f"the whole plan spans under 0.05, so these look like {GEOGRAPHIC}")


def check_unused_column(name: str, values: Sequence[str]) -> None:
    """A column, or a key of each pose, that would change the route if it were read."""
    if name.lower() in ("order", "sequence"):  # a sheet may have been sorted by another column
        ranks = list(map(to_number, values)) if all(map(is_number, values)) else []
        if ranks != sorted(ranks):
            raise InputError(f"the rows do not follow {name!r}; sort them by it, or remove it")
    elif name.lower() in ("unit", "units"):
        stated = "|".join(units for units, _ in STATED_UNITS.values())
        if any(re.search(rf"\b({stated})\b", value, re.I) for value in values):
            raise InputError(f"{name!r} is not read; give units in the names, as in x_mm")
    elif PLAN_COLUMN.fullmatch(name):
        numbers_the_rows = len(set(values)) == len(values) and all(map(is_number, values))
        if len(set(values) - {""}) > 1 and not numbers_the_rows:
            raise InputError(f"{name!r} tells of several plans; keep the rows of one")


def check_stated_units(above: Sequence[Row], names: Mapping[str, str]) -> None:
    """Only a column's name sets its unit, so 'units: mm' above the table would be lost."""
    for roles, (units, settled) in STATED_UNITS.items():
        own = [names[role] for role in roles if role in names]
        for row in above if own and not any(column_named(name).unit for name in own) else ():
            words = " ".join(row.cells)
            if said := re.search(rf"(?:\bunits?\b.*?|\bin |[\[(])\b({units})\b(?!/)", words, re.I):
                raise InputError(
                    f"line {row.line} speaks of {said[1]}, but the columns name no unit; "
                    f"give it in a header, as in {settled}"
                )


def check_decimal_marks(cells: Collection[str], delimiter: str, small_unit: bool) -> None:
    """1,250 and 1.250 are read as decimals, unless the other numbers or the unit cast doubt."""
    for mark, other in (",.", ".,"):
        either = re.compile(rf"[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")
        doubtful = sorted(filter(either.fullmatch, cells))
        clear = set(cells).difference(doubtful) if doubtful else ()
        if not doubtful or mark in map(decimal_mark, clear):
            continue  # 0,125 or 2,5 show what the mark is for
        unusual = (mark == ",") != (delimiter == ";")
        hundreds = unusual and any(re.fullmatch(r"-?\d{3}", cell) for cell in clear)
        grouped = any(mark in cell for cell in clear)
        if small_unit or hundreds or grouped or other in map(decimal_mark, cells):
            raise InputError(
                f"the {mark!r} in {doubtful[0]!r} may mark decimals or thousands; "
                "save the numbers with one decimal mark and no grouping"
            )


def check_width(body: Sequence[Row], width: int, places: Collection[int], delimiter: str) -> None:
    """Numbers beyond the header's last name may mean that the others are in the wrong columns."""
    longer = [row for row in body if is_number(row.cell(width))]
    if not longer:
        return
    others = [row for row in body if not is_number(row.cell(width))]
    problem = "has more numbers than the header has names"
    if delimiter == ",":  # where a decimal comma shifts the rest of its row
        pointed = [p for p in places if others and all("." in row.cell(p) for row in others)]
        no_points = not any("." in "".join(row.cells) for row in body)
        for row in longer:
            if no_points or any("." not in row.cell(place) for place in pointed):
                remedy = "with decimal commas, put semicolons between the columns"
                raise InputError(f"line {row.line} {problem}; {remedy}")
    if len(longer) > len(others):
        remedy = "name every column, also one that only serves to number the rows"
        raise InputError(f"line {longer[0].line} {problem}; {remedy}")


def check_numbered_names(rows: Sequence[Row], names: Sequence[str]) -> None:
    """Where the first column holds names, '#2,1,1' may be a waypoint called #2."""
    if names_a_place(names[0]) or not all(row.comment or is_number(row.cell(0)) for row in rows):
        for row in rows:
            if row.comment and row.cells[0][:1].isdigit() and is_number(row.cell(1)):
                raise InputError(
                    f"line {row.line} may be a comment or a waypoint; remove its # or the line"
                )


def check_numbered_columns(body: Sequence[Row]) -> None:
    """pandas heads columns that have no names with 0,1."""
    first, others = body[0], body[1:]
    decimals = others and all("." in cell for row in others for cell in row.cells[-2:])
    if decimals and first.cells in (["0", "1"], ["0", "1", "2"]):
        raise InputError(f"line {first.line} may be a waypoint or number the columns; {ADD_HEADER}")


def check_third_is_yaw(body: Sequence[Row], start: int) -> None:
    """Three numbers a row could also be x y and a speed, or a row number or a time before x y."""
    triples = [row.cells[start : start + 3] for row in body]
    triples = [cells for cells in triples if len(cells) == 3 and all(map(is_number, cells))]
    if not triples:
        return
    first, second, third = np.array([[to_number(c) for c in row] for row in triples]).T
    if np.abs(third).max() > FULL_TURN:
        raise InputError(f"the third column is too large for a yaw in radians; {ADD_HEADER}")
    if len(triples) == 1:
        return
    steps = np.diff(first)
    travel = np.arctan2(np.diff(second), steps)
    decimals = all(re.search("[.,]", cell) for cells in triples for cell in cells[1:])
    counts = any(np.array_equal(first, np.arange(len(first)) + base) for base in (0, 1))
    numbered = decimals and counts and all(cells[0].isdigit() for cells in triples)
    if len(steps) >= 3 and steps[0] > 0 and np.allclose(steps, steps[0]) and np.ptp(third[:-1]):
        numbered |= min(np.abs(yaws - travel).mean() for yaws in (third[:-1], third[1:])) > 0.2
    if numbered:
        raise InputError(f"the first column may be x, a row number or a time; {ADD_HEADER}")
    # Before the last pose, a yaw lies along the way out or in, or is a round angle such as 1.57.
    yaws, ways = third[:-1], np.array([travel, np.r_[travel[0], travel[:-1]]])
    likely = (np.cos(yaws - ways) > np.cos(ALONG)).any(axis=0) | (np.cos(8 * yaws) > 0.998)
    if len(yaws) > 1 and third.min() >= 0 and likely.mean() < 2 / 3:
        raise InputError(f"the third column may be a yaw, a speed or a height; {ADD_HEADER}")
