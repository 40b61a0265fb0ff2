"""Terminal output. Results go to stdout; progress and notes go to stderr."""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table


def _console(stderr: bool = False) -> Console:
    # No markup: file and topic names are printed as they are.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    """Declare `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON document instead")


def print_json(document: Any) -> None:
    """Print strict JSON. Raises `ValueError` for NaN and infinity, which JSON lacks."""
    print(json.dumps(document, indent=2, allow_nan=False))


def note(message: str) -> None:
    """Tell the user something that is no part of the result."""
    _console(stderr=True).print(message, soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Empty headers give a plain list of names and values."""
    table = Table(box=None, show_header=any(headers), pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    _console().print(table)


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the amount done so far."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=_console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(description, total=total)
        yield lambda done: progress.update(task, completed=done)
