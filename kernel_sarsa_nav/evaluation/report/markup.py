"""Pieces of HTML. All text that they are given is escaped, unless it is `Markup` already."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

from matplotlib.figure import Figure

LONG_WORD = 16  # letters; a longer one may be broken, so that its table fits a phone
NARROW_TABLE = 5  # columns; on a phone, each row of a wider table becomes a labelled block


class Markup(str):
    """HTML that was made here, and is not escaped again."""


def tag(name: str, *content: object, **attributes: str) -> Markup:
    """An element. `kind` is its class, and an empty attribute is left out."""
    names = {"kind": "class", "label": "data-label"}
    given = "".join(f' {names.get(k, k)}="{escape(v)}"' for k, v in attributes.items() if v)
    inner = "".join(each if isinstance(each, Markup) else escape(str(each)) for each in content)
    return Markup(f"<{name}{given}>{inner}</{name}>")


def paragraph(text: str) -> str:
    """Nothing if there is no text."""
    return tag("p", text) if text else ""


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """Nothing if there are no rows. Without headers, each row is a name and a value."""
    wide = len(headers) > NARROW_TABLE

    def cell(column: int, content: object) -> Markup:
        words = () if isinstance(content, Markup) else str(content).split()
        long = any(len(word) > LONG_WORD for word in words)
        return tag("td", content, kind="long" * long, label=headers[column] if wide else "")

    body = [tag("tr", *(cell(*each) for each in enumerate(row))) for row in rows]
    head = [tag("tr", *(tag("th", each) for each in headers))] if headers else []
    return tag("table", *head, *body, kind="wide" * wide) if body else Markup()


def pictures(figures: Iterable[tuple[Figure, str]], kind: str = "panels") -> Markup:
    """Figures with their descriptions, side by side as far as there is room."""
    return tag("div", *(_image(*each) for each in figures), kind=kind)


def _image(figure: Figure, description: str) -> Markup:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    encoded = base64.b64encode(drawing.getvalue()).decode()
    return Markup(f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{encoded}">')
