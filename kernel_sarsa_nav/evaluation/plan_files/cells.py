"""Text to rows of cells, and cells to numbers, whichever way a spreadsheet wrote them."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kernel_sarsa_nav.errors import InputError

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SAMPLE_LINES = 200
NUMBER = re.compile(r"[-+−]?(\d+([.,'\u00a0\u202f ]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
# A spreadsheet's #N/A and #REF! are broken values, not comments.
COMMENT = re.compile(r"\s*\"?(#(?!N/A|[A-Z/0]+[!?])|//|%)[#/%]*")
INLINE_COMMENT = re.compile(r"([-+.,\deE]*)\s*(#(?!N/A|[A-Z/0]+[!?]|#|\d+$)|//).*")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without empty ones at the end
    comment: bool


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def count_numbers(row: Row) -> int:
    return sum(map(is_number, row.cells))


def split_rows(text: str) -> tuple[list[Row], str]:
    """The rows that are not empty, and the delimiter under which most of them hold numbers."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    sample = [item for item in lines if not COMMENT.match(item[1])][:SAMPLE_LINES]

    def merit(delimiter: str) -> tuple[int, int]:
        rows = _split(sample, delimiter)
        numbers = [count_numbers(row) for row in rows]
        words = sum(bool(cell) for row in rows for cell in row.cells) - sum(numbers)
        return sum(count >= 2 for count in numbers), sum(numbers) - words

    delimiter = max(DELIMITERS, key=merit)
    return _split(lines, delimiter), delimiter


def _split(lines: Iterable[tuple[int, str]], delimiter: str) -> list[Row]:
    rows = []
    for number, line in lines:
        if comment := COMMENT.match(line):
            line = line[comment.end() :]
        if delimiter == " ":
            line = " ".join(line.split())
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"line {number} is not part of a table: {error}") from error
        cells = [cell.strip() for cell in cells]
        if "#" in line or "//" in line:
            cells = _without_comment(cells)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells, bool(comment)))
    return rows


def _without_comment(cells: list[str]) -> list[str]:
    for place, cell in enumerate(cells[1:], 1):
        if match := INLINE_COMMENT.fullmatch(cell):
            return [*cells[:place], match[1]]
    return cells


def decimal_mark(cells: Sequence[str], delimiter: str) -> str:
    """The one decimal mark of a file's numbers. The other mark may only group thousands."""
    commas = [cell for cell in cells if "," in cell and is_number(cell)]
    if not commas:
        return "."
    if not all(THOUSANDS.fullmatch(cell) for cell in commas):
        return ","
    if any("." in cell or cell.count(",") > 1 for cell in commas):
        return "."
    # All are like 1,234. Beside 950 or 2.5 that may well be a thousand and more.
    if any("." in cell for cell in cells) or (
        delimiter != ";" and any(re.fullmatch(r"-?\d{3}", cell) for cell in cells)
    ):
        raise InputError(
            f"the comma in {commas[0]!r} may mark decimals or thousands; "
            "save the numbers with one decimal mark and no grouping"
        )
    return ","


def to_number(cell: str, mark: str) -> float:
    grouping = "," if mark == "." else "."
    if not is_number(cell):
        raise InputError(f"{cell!r} is not a finite number")
    if grouping in cell and not THOUSANDS.fullmatch(
        cell.translate({ord(grouping): ",", ord(mark): "."})
    ):
        raise InputError(f"{cell!r} does not use the file's decimal mark {mark!r}; use one mark")
    plain = re.sub(rf"[{grouping}'\s]", "", cell).replace(mark, ".").replace("−", "-")
    if plain.count(".") > 1 or not math.isfinite(float(plain)):
        raise InputError(f"{cell!r} is not a finite number")
    return float(plain)
