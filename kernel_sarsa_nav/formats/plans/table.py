"""A plan from CSV, TSV or plain columns of text."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_text
from kernel_sarsa_nav.formats.plans import ambiguities, columns
from kernel_sarsa_nav.formats.plans.cells import (
    DELIMITERS,
    SAMPLE_LINES,
    Row,
    is_number,
    split_rows,
    to_number,
)
from kernel_sarsa_nav.formats.plans.columns import column_named, words_of
from kernel_sarsa_nav.formats.plans.mission_keys import WHOLE_MISSION, key_of
from kernel_sarsa_nav.formats.plans.plan_file import EMPTY, MAX_BYTES, Entry, PlanFile, assemble

# '# frame: map', or 'laps,2' as a spreadsheet saves two cells.
SETTING = re.compile(
    r"^#? *([a-z][\w ]*?) *(?:[:=]|[,;\t](?=(?:\d+[.,]\d+|[\w/]+)[ \t,;]*$))(.*)", re.M | re.I
)
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def read_table(path: Path) -> PlanFile:
    """The plan in a table, with or without a header, titles, comments and totals."""
    text = read_text(path, MAX_BYTES)
    rows, delimiter = split_rows(text)
    left_out = ""
    while rows and any(map(SUMMARY.fullmatch, rows[-1].cells[:2])):
        left_out = f"; the summary from line {rows.pop().line} on is left out"
    header = _find_header(rows, delimiter)
    names, body = _named_body(header, rows, delimiter) if header else _unnamed_body(rows)
    places = columns.layout_of(names).places
    named = {role: names[place] for role, place in places.items()}
    small_unit = any(column_named(named[role]).unit in ("mm", "cm") for role in "xy")
    checked = [places["x"], places["y"]] if small_unit else places.values()
    cells = {row.cell(place) for row in body for place in checked}
    ambiguities.check_decimal_marks(cells, delimiter, small_unit)
    first = header or body[0]
    ambiguities.check_stated_units([row for row in rows if row.line < first.line], named)

    sources = (repr(names[place]) if header else f"column {place + 1}" for place in places.values())
    roles = ", ".join(f"{role} from {source}" for role, source in zip(places, sources, strict=True))
    form = f"{DELIMITERS[delimiter]} between columns, {roles}{left_out}"
    padding = [""] * len(names)
    entries = [Entry(f"line {row.line}", names, row.cells + padding) for row in body]
    return assemble(entries, form, _settings(text), to_number)


def _settings(text: str) -> Iterator[tuple[str, str]]:
    """The frame and a mission's settings, from lines such as '# laps: 2'. A remark may follow."""
    for line in SETTING.finditer(text):
        if columns.is_frame(line[1]) or key_of(line[1]) in WHOLE_MISSION:
            value = re.fullmatch(r"""[\s,;]*["']?(\d+[.,]\d+|[\w/]*)["']?\s*([(,;#].*)?""", line[2])
            if value is None:
                example = "'# frame: map' or '# laps: 2'"
                raise InputError(
                    f"{line[0].strip()!r} names no one frame or number, as {example} do"
                )
            yield line[1], value[1]


def _is_data(row: Row) -> bool:
    return not row.comment and row.count_numbers() >= 2


def _is_unit(cell: str) -> bool:
    return columns.UNITS.keys() >= set(words_of(cell))  # also a dash, for none


def _find_header(rows: Sequence[Row], delimiter: str) -> Row | None:
    """The last row above the numbers to name x and y. NumPy writes it as a comment."""
    rows = rows[:SAMPLE_LINES]
    above = list(takewhile(lambda row: not _is_data(row), rows))
    # A title may hold numbers too, as in "Exported, 2024, 5"; a row of nothing else is no title.
    upper = takewhile(lambda row: row.count_numbers() < len(row.cells), rows)
    plain = [row for row in [*reversed(above), *upper] if not row.comment]
    for row in [*plain, *reversed(above)]:
        data = next((other for other in rows if other.line > row.line and _is_data(other)), row)
        if names := _names_in(row, delimiter, len(data.cells)):
            if sum(_is_data(other) for other in rows if other.line < row.line) > 2:
                raise InputError(f"line {row.line}: the header must stand above the numbers")
            return row._replace(cells=names)
    return None


def _names_in(row: Row, delimiter: str, width: int) -> list[str]:
    """Its cells if they name x and y, also as in 'columns: x, y' or 'x [mm] y [mm]'."""
    text = delimiter.join(row.cells).rpartition(":")[2].strip()
    loose = re.split(r"\s*[,;|\t]\s*" if re.search(r"[,;|\t]", text) else r"\s+(?![\[(])", text)
    for cells in (loose, row.cells) if delimiter == " " or row.comment else (row.cells, loose):
        roles = [column_named(cell).role for cell in cells]
        # A sentence may mention x and y, but it hardly has a word for each column.
        a_row = not row.comment and cells == row.cells
        if {"x", "y"} <= set(roles) and (a_row or len(cells) == width or all(roles)):
            return cells
    return []


def _named_body(
    header: Row, rows: Sequence[Row], delimiter: str
) -> tuple[tuple[str, ...], list[Row]]:
    names = tuple(header.cells)
    # Files that were joined repeat their header.
    below = [row for row in rows if row.line > header.line and row.cells != header.cells]
    body = [row for row in below if not row.comment]
    if body and not body[0].count_numbers() and sum(map(_is_unit, filter(None, body[0].cells))) > 1:
        below.remove(units := body.pop(0))
        names = tuple(
            f"{name} {unit}" if words_of(unit := units.cell(place)) and _is_unit(unit) else name
            for place, name in enumerate(names)
        )
    ambiguities.check_width(body, len(names), columns.layout_of(names).places.values(), delimiter)
    ambiguities.check_numbered_names(below, names)
    return names, body


def _unnamed_body(rows: Sequence[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """Without a header, only x y and x y yaw can be told, with or without a name beside them."""
    above = list(takewhile(lambda row: not _is_data(row), rows))
    body = [row for row in rows[len(above) :] if not row.comment]
    _check_titles(above, body)
    ambiguities.check_numbered_columns(body)
    start = next(place for place, cell in enumerate(body[0].cells) if is_number(cell))
    if start and {"x", "y"} <= {column_named(row.cells[0]).role for row in body[:4]}:
        raise InputError("x and y are rows here; transpose it, so that each waypoint has a row")
    widest = max(body, key=Row.count_numbers)
    labels = (cell for row in body for cell in row.cells[:start])
    if widest.count_numbers() > 3 or any(re.match(r"[-+.]?\d", cell) for cell in labels):
        raise InputError(
            f"line {widest.line}: cannot tell which numbers are x and y; {ambiguities.ADD_HEADER}"
        )
    names: tuple[str, ...] = ("x", "y")
    if any(is_number(row.cell(start + 2)) for row in body):
        ambiguities.check_third_is_yaw(body, start)
        names += ("yaw",)
    if start:
        names = ("name", *[""] * (start - 1), *names)
        ambiguities.check_numbered_names(rows, names)
    elif any(row.cell(len(names)) for row in body):
        names += ("name",)
    return names, body


def _check_titles(above: Sequence[Row], body: Sequence[Row]) -> None:
    """What stands above a table without a header must be a title, not a broken row or header."""
    for row in above:
        if len(columns.GEOGRAPHIC_NAMES.intersection(words_of(" ".join(row.cells)))) >= 2:
            raise InputError(f"line {row.line} names {columns.GEOGRAPHIC}")
    titles = [row for row in above if not row.comment]
    for row in titles:
        if all(re.match(r"[-+.]*(\d\S*|nan|inf|#.*|)$", cell, re.I) for cell in row.cells):
            raise InputError(f"line {row.line}: expected numbers for x and y, not {row.cells}")
    if not body:
        last = " ".join(titles[-1].cells)[:40] if titles else ""
        no_numbers = f"no line holds plain numbers for x and y; the last is {last!r}"
        raise InputError(no_numbers if titles else EMPTY)
    if titles and len(titles[-1].cells) >= len(body[0].cells):
        raise InputError(
            f"line {titles[-1].line}: no x and y among {', '.join(titles[-1].cells)}; "
            "rename the columns, or start the line with # if it is a title"
        )
