"""A piece of findings in words, for the terminal and the report alike."""

from collections.abc import Sequence
from typing import NamedTuple


class Section(NamedTuple):
    """A heading with a paragraph and a table, for the terminal and the report alike."""

    heading: str
    text: str = ""
    rows: Sequence[tuple[str, str]] = ()  # a name and a value
