"""Text to rows of cells, and cells to numbers, whichever way a spreadsheet wrote them."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SAMPLE_LINES = 200
NUMBER = re.compile(
    r"[-+−]?(\d+(?:[.,]\d*)?|[.,]\d+"  # plain, or in groups of three and then another mark
    r"|[1-9]\d{0,2}([.,'\s])\d{3}(\2\d{3})*((?!\2)[.,]\d*)?)([eE][-+]?\d+)?"
)
# A spreadsheet's #N/A and #REF! are broken values, not comments.
COMMENT = re.compile(r"\s*\"?(#(?!N/A|[A-Z/0]+[!?])|//|%)[#/%]*")
INLINE_COMMENT = re.compile(r"([-+.,\deE]*)\s*(#(?!N/A|[A-Z/0]+[!?]|#|\d+$)|//).*")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without empty ones at the end
    comment: bool

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def count_numbers(row: Row) -> int:
    return sum(map(is_number, row.cells))


def split_rows(text: str) -> tuple[list[Row], str]:
    """The rows that are not empty, and the delimiter under which most of them hold numbers."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    sample = [(number, line.replace('"', "")) for number, line in lines if not COMMENT.match(line)]

    def merit(delimiter: str) -> tuple[int, bool, int]:
        rows = list(_split(sample[:SAMPLE_LINES], delimiter))
        numbers = [count_numbers(row) for row in rows]
        words = sum(bool(cell) for row in rows for cell in row.cells) - sum(numbers)
        # Commas and spaces occur within numbers too, so the other delimiters win a tie.
        return sum(count >= 2 for count in numbers), delimiter not in ", ", -words

    delimiter = max(DELIMITERS, key=merit)
    return list(_split(lines, delimiter)), delimiter


def _split(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    remaining = iter(lines)

    def continued(number: int, line: str) -> Iterator[str]:
        """The reader asks for more only while a quoted cell is open."""
        yield line
        yield from (text for _, text in remaining)
        raise InputError(f"line {number} opens a quote that is never closed")

    for number, line in remaining:
        if comment := COMMENT.match(line):
            line = line[comment.end() :].replace('"', "")
        if delimiter == " ":
            line = " ".join(line.split())
        try:
            source = continued(number, line)
            cells = next(csv.reader(source, delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"line {number} is not part of a table: {error}") from error
        cells = [cell.strip() for cell in cells]
        if "#" in line or "//" in line:
            cells = _without_comment(cells)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells, bool(comment))


def _without_comment(cells: list[str]) -> list[str]:
    for place, cell in enumerate(cells[1:], 1):
        if match := INLINE_COMMENT.fullmatch(cell):
            return [*cells[:place], match[1]]
    return cells


def check_decimal_marks(cells: Sequence[str], delimiter: str) -> None:
    """1,250 and 1.250 are read as decimals, unless the other numbers give reason to doubt it."""
    for mark, other in (",.", ".,"):
        doubtful = [
            cell for cell in cells if re.fullmatch(rf"[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}", cell)
        ]
        if not doubtful or len(doubtful) < sum(mark in cell for cell in cells):
            continue  # 0,125 or 2,5 show what the mark is for
        unusual = (mark == ",") != (delimiter == ";")
        hundreds = unusual and any(re.fullmatch(r"-?\d{3}", cell) for cell in cells)
        if hundreds or any(re.search(rf"[{other}]\d+(e.*)?$", cell, re.I) for cell in cells):
            raise InputError(
                f"the {mark!r} in {doubtful[0]!r} may mark decimals or thousands; "
                "save the numbers with one decimal mark and no grouping"
            )


def to_number(cell: str) -> float:
    """The last point or comma marks the decimals, unless it occurs twice, as in 5.400.000."""
    if not is_number(cell):
        raise InputError(f"{cell!r} is not a finite number")
    plain = re.sub(r"['\s]", "", cell).replace("−", "-")
    marks = re.findall("[.,]", plain)
    decimal = marks[-1] if marks and marks.count(marks[-1]) == 1 else None
    number = float(re.sub("[.,]", lambda mark: "." if mark[0] == decimal else "", plain))
    if not math.isfinite(number):
        raise InputError(f"{cell!r} is not a finite number")
    return number
