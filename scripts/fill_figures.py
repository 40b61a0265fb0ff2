"""Copies the figures in benchmarks/figures/ to their marked places in the manual.

`<!--barn.score-->0.5<!--/-->` shows the figure `score` of barn.json. The markers of a table stand
on lines of their own, and may name several tables with the same headers, to join their rows.
"""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PLACE = re.compile(r"<!--([^>]*)-->(?:(?:(?!<!--).)*(<!--/-->))?", re.DOTALL)


def stored_figures() -> dict:
    return {
        f"{file.stem}.{name}": figure
        for file in ROOT.glob("benchmarks/figures/*.json")
        for name, figure in json.loads(file.read_text("utf-8"))["figures"].items()
    }


def table(parts: list) -> str:
    headers = parts[0][0]
    if any(part[0] != headers for part in parts):
        raise ValueError(f"tables to be joined must all have the headers {headers}")
    rows = [headers, *(row for part in parts for row in part[1:])]
    lines = ["|" + "".join(f" {cell}".rstrip() + " |" for cell in row) for row in rows]
    return "\n".join([lines[0], "|---" * len(headers) + "|", *lines[1:]])


def filled(text: str, figures: dict) -> str:
    """Raises ValueError for a marker that is unknown, left open or badly placed."""

    def fill(place: re.Match) -> str:
        marker, names = f"<!--{place[1]}-->", place[1].split()
        if not names or not figures.keys() >= set(names):
            raise ValueError(f"{marker} names no figure in benchmarks/figures/")
        if not place[2]:
            raise ValueError(f"{marker} lacks its <!--/-->")
        if isinstance(figures[names[0]], list):
            return f"{marker}\n\n{table([figures[name] for name in names])}\n\n<!--/-->"
        # Markdown takes a line that starts with a comment for HTML, and ends the paragraph there.
        if not text[: place.start()].rpartition("\n")[2].strip(" -"):
            raise ValueError(f"{marker} starts a line; put a word before it")
        return f"{marker}{figures[place[1]]}<!--/-->"

    return PLACE.sub(fill, text)


if __name__ == "__main__":
    for page in PAGES:
        try:
            page.write_text(filled(page.read_text("utf-8"), stored_figures()), encoding="utf-8")
        except ValueError as error:
            raise SystemExit(f"{page}: {error}") from None
