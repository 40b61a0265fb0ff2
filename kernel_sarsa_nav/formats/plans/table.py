"""A plan from CSV, TSV or plain columns of text."""

import re
from collections.abc import Sequence
from itertools import takewhile

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans import ambiguities
from kernel_sarsa_nav.formats.plans.cells import (
    DELIMITERS,
    SAMPLE_LINES,
    Row,
    check_decimal_marks,
    count_numbers,
    is_number,
    split_rows,
    to_number,
)
from kernel_sarsa_nav.formats.plans.columns import (
    UNITS,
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

FRAME_LINE = re.compile(rf"^#? *{FRAME_KEY} *(?:[:=]|[,;\t](?=[\w/]+[ \t,;]*$))(.*)", re.M | re.I)
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def plan_of_table(text: str) -> PlanFile:
    rows, delimiter = split_rows(text)
    summaries = []
    while rows and any(map(SUMMARY.fullmatch, rows[-1].cells[:2])):
        summaries.append(rows.pop())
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
    if unused := [
        name for place, name in enumerate(names) if name and place not in places.values()
    ]:
        form += f"; not used: {', '.join(unused)}"
    if summaries:
        form += f"; the summary from line {summaries[-1].line} on is left out"
    frames = _stated_frames(text)
    if "frame" in places:
        place = places.pop("frame")
        frames += [cell for row in body if not is_number(cell := row.cell(place))]
    numbers = [row.cell(place) for row in body for place in places.values()]
    check_decimal_marks(numbers, delimiter)
    named = {role: names[place] for role, place in places.items()}
    first = header or body[0]
    ambiguities.check_stated_units([row for row in rows if row.line < first.line], named)
    poses = []
    for row in body:
        cells = {role: row.cell(place) for role, place in places.items()}
        try:
            values = {role: to_number(cell) for role, cell in cells.items() if cell}
            poses.append(pose_of(values, named))
        except InputError as error:
            raise InputError(f"line {row.line}: {error}") from error
    return assemble(poses, frames, form)


def _stated_frames(text: str) -> list[str]:
    """From lines such as '# frame: map', to which a remark may be added."""
    frames = []
    for line in FRAME_LINE.finditer(text):
        name = re.fullmatch(r"""[\s,;]*["']?([\w/]*)["']?\s*([(,;#].*)?""", line[1])
        if name is None:
            raise InputError(f"{line[0].strip()!r} names no one frame; write it as '# frame: map'")
        frames.append(name[1])
    return frames


def _is_data(row: Row) -> bool:
    return not row.comment and count_numbers(row) >= 2


def _is_unit(cell: str) -> bool:
    return UNITS.keys() >= set(words_of(cell))  # also a dash, for none


def _is_units(row: Row) -> bool:
    return not count_numbers(row) and sum(_is_unit(cell) for cell in row.cells if cell) >= 2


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
    below = [row for row in rows if row.line > header.line]
    body = [row for row in below if not row.comment and row.cells != names]  # of joined files
    if body and _is_units(body[0]):
        units = body.pop(0)
        names = [
            f"{name} {units.cell(place)}".strip() if _is_unit(units.cell(place)) else name
            for place, name in enumerate(names)
        ]
    places = list(find_roles(names).values())
    if delimiter == ",":
        ambiguities.check_commas(body, len(names), places)
    unnamed = all(is_number(row.cell(len(names))) for row in body)
    if unnamed and ambiguities.counts_rows([row.cells[0] for row in body]):
        raise InputError("the first column seems to number the rows; give it a name in the header")
    ambiguities.check_numbered_names([row for row in below if row.comment], body, len(names))
    for place, name in enumerate(names):
        ambiguities.check_unused_column(name, (row.cell(place) for row in body))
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
    if first is None and above:
        sample = " ".join(above[-1].cells)[:40]
        raise InputError(f"no line holds plain numbers for x and y; the last is {sample!r}")
    if first is None:
        raise InputError(EMPTY)
    if above and len(above[-1].cells) >= len(first.cells):
        raise InputError(
            f"line {above[-1].line}: no x and y among {', '.join(above[-1].cells)}; "
            "rename the columns, or start the line with # if it is a title"
        )
    body = [row for row in rows if row.line >= first.line and not row.comment]
    ambiguities.check_numbered_columns(body)
    start = next(place for place, cell in enumerate(first.cells) if is_number(cell))
    if start and {"x", "y"} <= {column_named(row.cells[0]).role for row in body[:4]}:
        raise InputError("x and y are rows here; transpose it, so that each waypoint has a row")
    widest = max(body, key=count_numbers)
    labels = (cell for row in body for cell in row.cells[:start])
    if count_numbers(widest) > 3 or any(re.match(r"[-+.]?\d", cell) for cell in labels):
        raise InputError(
            f"line {widest.line}: cannot tell which numbers are x and y; {ambiguities.ADD_HEADER}"
        )
    names = [""] * start + ["x", "y"]
    if any(is_number(row.cell(start + 2)) for row in body):
        ambiguities.check_third_is_yaw(body, start)
        names.append("yaw")
    return names, body
