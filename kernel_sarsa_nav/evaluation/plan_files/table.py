"""A plan from CSV, TSV or plain columns of text."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.evaluation.plan_files.cells import (
    DELIMITERS,
    SAMPLE_LINES,
    Row,
    check_decimal_marks,
    count_numbers,
    is_number,
    split_rows,
    to_number,
)
from kernel_sarsa_nav.evaluation.plan_files.columns import (
    UNITS,
    column_named,
    find_roles,
    pose_of,
    words_of,
)
from kernel_sarsa_nav.evaluation.plan_files.plan_file import (
    EMPTY,
    FULL_TURN,
    GEOGRAPHIC,
    GEOGRAPHIC_NAMES,
    PlanFile,
    assemble,
)

ADD_HEADER = "add a header row that names the columns, such as x,y,yaw"
FRAME_COMMENT = re.compile(r"^#\s*frame(?:_id)?\s*[:=]\s*([\w/]+)[\s,;]*$", re.MULTILINE | re.I)


def plan_of_table(text: str) -> PlanFile:
    rows, delimiter = split_rows(text)
    header = _find_header(rows, delimiter)
    if header:
        names, body = _named_body(header, rows, delimiter)
    else:
        names, body = _unnamed_body(rows)
    places = find_roles(names)
    form = f"{DELIMITERS[delimiter]} between columns, "
    form += ", ".join(
        f"{role} from {repr(names[place]) if header else f'column {place + 1}'}"
        for role, place in places.items()
    )
    frames = FRAME_COMMENT.findall(text)
    if "frame" in places:
        place = places.pop("frame")
        frames += [cell for row in body if not is_number(cell := _cell(row, place))]
    numbers = [_cell(row, place) for row in body for place in places.values()]
    check_decimal_marks(numbers, delimiter)
    named = {role: names[place] for role, place in places.items()}
    poses = []
    for row in body:
        cells = {role: _cell(row, place) for role, place in places.items()}
        try:
            values = {role: to_number(cell) for role, cell in cells.items() if cell}
            poses.append(pose_of(values, named))
        except InputError as error:
            raise InputError(f"line {row.line}: {error}") from error
    return assemble(poses, frames, form)


def _cell(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def _is_data(row: Row) -> bool:
    return not row.comment and count_numbers(row) >= 2


def _is_units(row: Row) -> bool:
    units = [UNITS.keys() >= set(words_of(cell)) for cell in row.cells if cell]
    return not count_numbers(row) and sum(units) >= 2


def _find_header(rows: Sequence[Row], delimiter: str) -> Row | None:
    """The last row above the numbers to name x and y. NumPy writes it as a comment."""
    above = list(takewhile(lambda row: not _is_data(row), rows[:SAMPLE_LINES]))
    # A title may hold numbers too, as in "Exported, 2024, 5"; a row of nothing else is no title.
    upper = takewhile(lambda row: count_numbers(row) < len(row.cells), rows[:SAMPLE_LINES])
    plain = [row for row in above if not row.comment]
    for row in [*reversed(plain), *(row for row in upper if not row.comment), *reversed(above)]:
        data = next((other for other in rows if other.line > row.line and _is_data(other)), row)
        if names := _names_in(row, delimiter, len(data.cells)):
            if sum(_is_data(other) for other in rows[:SAMPLE_LINES] if other.line < row.line) > 2:
                raise InputError(f"line {row.line}: the header must stand above the numbers")
            return row._replace(cells=names)
    return None


def _names_in(row: Row, delimiter: str, width: int) -> list[str] | None:
    """Its cells if they name x and y, also as in 'columns: x, y' or 'x [mm] y [mm]'."""
    text = delimiter.join(row.cells).rpartition(":")[2].strip()
    loose = re.split(r"\s*[,;|\t]\s*" if re.search(r"[,;|\t]", text) else r"\s+(?![\[(])", text)
    for cells in (loose, row.cells) if delimiter == " " or row.comment else (row.cells, loose):
        roles = [column_named(cell).role for cell in cells]
        # A sentence may mention x and y, but it hardly has a word for each column.
        a_row = not row.comment and cells == row.cells
        if {"x", "y"} <= set(roles) and (a_row or len(cells) == width or all(roles)):
            return cells
    return None


def _named_body(header: Row, rows: Sequence[Row], delimiter: str) -> tuple[list[str], list[Row]]:
    names = header.cells
    body = [row for row in rows if row.line > header.line and not row.comment]
    body = [row for row in body if row.cells != names]  # files joined end to end
    if body and _is_units(body[0]):
        units = body.pop(0)
        names = [f"{name} {_cell(units, place)}".strip() for place, name in enumerate(names)]
    longer = [row for row in body if is_number(_cell(row, len(names)))]
    if longer and delimiter == "," and not any("." in "".join(row.cells) for row in body):
        raise InputError(
            f"line {longer[0].line} has more numbers than the header has names; "
            "with decimal commas, put semicolons between the columns"
        )
    if len(longer) == len(body) and _counts_rows([row.cells[0] for row in body]):
        raise InputError("the first column seems to number the rows; give it a name in the header")
    return names, body


def _unnamed_body(rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """Without a header, only x y and x y yaw can be told, with or without labels beside them."""
    first = next(filter(_is_data, rows), None)
    above = [row for row in rows if first is None or row.line < first.line]
    for row in above:
        if len(GEOGRAPHIC_NAMES.intersection(words_of(" ".join(row.cells)))) >= 2:
            raise InputError(f"line {row.line} names {GEOGRAPHIC}")
    above = [row for row in above if not row.comment]
    for row in above:
        if all(re.match(r"[-+.]*(\d\S*|nan|inf|#.*|)$", cell, re.I) for cell in row.cells):
            raise InputError(f"line {row.line}: expected numbers for x and y, not {row.cells}")
    if first is None:
        raise InputError(EMPTY)
    if above and len(above[-1].cells) >= len(first.cells):
        raise InputError(
            f"line {above[-1].line}: no x and y among {', '.join(above[-1].cells)}; "
            "rename the columns, or start the line with # if it is a title"
        )
    body = [row for row in rows if row.line >= first.line and not row.comment]
    start = next(place for place, cell in enumerate(first.cells) if is_number(cell))
    widest = max(body, key=count_numbers)
    labels = (cell for row in body for cell in row.cells[:start])
    if count_numbers(widest) > 3 or any(re.match(r"[-+.]?\d", cell) for cell in labels):
        raise InputError(f"line {widest.line}: cannot tell which numbers are x and y; {ADD_HEADER}")
    names = [""] * start + ["x", "y"]
    if any(is_number(_cell(row, start + 2)) for row in body):
        _check_third_is_yaw(body, start)
        names.append("yaw")
    return names, body


def _check_third_is_yaw(body: Sequence[Row], start: int) -> None:
    """Three numbers a row could also be x y z, or a row number or a time before x y."""
    triples = [row.cells[start : start + 3] for row in body]
    triples = [cells for cells in triples if len(cells) == 3 and all(map(is_number, cells))]
    if not triples:
        return
    first, second, third = np.array([[to_number(c) for c in row] for row in triples]).T
    if np.abs(third).max() > FULL_TURN:
        raise InputError(f"the third column is too large for a yaw in radians; {ADD_HEADER}")
    steps = np.diff(first)
    if len(steps) >= 3 and steps[0] > 0 and np.allclose(steps, steps[0]) and np.ptp(third[:-1]):
        travel = np.arctan2(np.diff(second), steps)
        if min(np.abs(third[:-1] - travel).mean(), np.abs(third[1:] - travel).mean()) > 0.2:
            raise InputError(f"the first column may be x, a row number or a time; {ADD_HEADER}")


def _counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(
        list(cells) == [str(first + index) for index in range(len(cells))] for first in (0, 1)
    )
