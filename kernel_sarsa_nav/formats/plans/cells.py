"""Text to rows of cells, and cells to numbers, whichever way a spreadsheet wrote them."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
MAX_LINES = 1_000_000
SAMPLE_LINES = 200
NUMBER = re.compile(
    r"[-+−]?(\d+(?:[.,]\d*)?|[.,]\d+"  # plain, or in groups of three and then another mark
    r"|[1-9]\d{0,2}([.,'\s])\d{3}(\2\d{3})*((?!\2)[.,]\d*)?)([eE][-+]?\d+)?"
)
# A spreadsheet's #N/A and #REF! are broken values, not comments.
COMMENT = re.compile(r"\s*\"?(#(?!N/A|[A-Z/0]+[!?])|//|%)[#/%]*")
INLINE_COMMENT = re.compile(r"([-+.,\deE]*)\s*(#(?!N/A|[A-Z/0]+[!?]|#|\d+$)|//).*", re.DOTALL)


class Row(NamedTuple):
    """One row of a table. A comment's cells are what follows its mark."""

    line: int
    cells: list[str]  # without empty ones at the end
    comment: bool

    def cell(self, place: int) -> str:
        """The cell at an index, which is empty beyond the row's end."""
        return self.cells[place] if place < len(self.cells) else ""

    def count_numbers(self) -> int:
        """How many of the cells are numbers."""
        return sum(map(is_number, self.cells))


def is_number(cell: str) -> bool:
    """Whether it is a number with either decimal mark, and perhaps with grouped thousands."""
    return NUMBER.fullmatch(cell) is not None


def to_number(cell: str) -> float:
    """The last point or comma marks the decimals, unless it occurs twice, as in 5.400.000."""
    try:
        return float(cell)
    except ValueError:
        if not is_number(cell):
            raise
    plain = re.sub(r"['\s]", "", cell).replace("−", "-")
    return float(re.sub("[.,]", lambda mark: "." * (mark[0] == decimal_mark(cell)), plain))


def decimal_mark(number: str) -> str:
    """The point or comma that `to_number` takes for the decimals; empty if there is none."""
    last = number[max(number.rfind("."), number.rfind(","), 0) :][:1]
    return last if last in ".," and number.count(last) == 1 else ""


def split_rows(text: str) -> tuple[list[Row], str]:
    """The rows that are not empty, and the delimiter under which most of them hold numbers."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"it has more than the limit of {MAX_LINES:,} lines")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    sample = [(number, line.replace('"', "")) for number, line in lines if not COMMENT.match(line)]

    def merit(delimiter: str) -> tuple[int, bool, int, int]:
        rows = list(_split(sample[:SAMPLE_LINES], delimiter))
        numbers = [row.count_numbers() for row in rows]
        words = sum(bool(cell) for row in rows for cell in row.cells) - sum(numbers)
        # Commas and spaces occur within numbers too, so the other delimiters win a tie.
        return sum(count >= 2 for count in numbers), delimiter not in ", ", -words, sum(numbers)

    delimiter = max(DELIMITERS, key=merit)
    return list(_split(lines, delimiter)), delimiter


def _split(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    opened: list[tuple[int, bool]] = []  # the lines of the row being read; several within quotes

    def without_marks() -> Iterator[str]:
        for number, line in lines:
            if comment := not opened and COMMENT.match(line):
                line = line[comment.end() :].replace('"', "")
            opened.append((number, bool(comment)))
            yield (" ".join(line.split()) if delimiter == " " else line) + "\n"
        if opened:
            raise InputError(f"line {opened[0][0]} opens a quote that is never closed")

    try:
        for cells in csv.reader(without_marks(), delimiter=delimiter, skipinitialspace=True):
            cells = _without_comment([cell.strip() for cell in cells])
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(opened[0][0], cells, opened[0][1])
            opened.clear()
    except csv.Error as error:
        raise InputError(f"line {opened[0][0]} is not part of a table: {error}") from error


def _without_comment(cells: list[str]) -> list[str]:
    for place, cell in enumerate(cells[1:], 1):
        if ("#" in cell or "//" in cell) and (match := INLINE_COMMENT.fullmatch(cell)):
            return [*cells[:place], match[1]]
    return cells
