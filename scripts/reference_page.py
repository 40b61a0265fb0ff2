"""Writes docs/reference.md from the docstrings: ./run python scripts/reference_page.py"""

import inspect
import re
from enum import Enum
from pathlib import Path

from kernel_sarsa_nav import Cloud, Command, MissionExecutor, Navigator, Policy, Scan, Status
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa
from kernel_sarsa_nav.learning.sparse_svr import SparseSvr
from kernel_sarsa_nav.simulation.environments.play import evaluate
from kernel_sarsa_nav.simulation.environments.training import train_policy

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
OPENING = """# Python reference

Generated from the docstrings by `./run python scripts/reference_page.py`.
`InputError` is a `ValueError`. [python.md](python.md) has examples."""

PUBLIC = {  # by the module to import them from, each with its public members
    "kernel_sarsa_nav": {
        Navigator: "load go_to follow cancel step pose set_pose people "
        "enable disable run_stop improve",
        MissionExecutor: "start update errand pause resume cancel progress visits",
        Scan: "",
        Cloud: "",
        Command: "",
        Status: "",
        Policy: "load save act values",
    },
    KernelSarsa.__module__: {KernelSarsa: "values update end_episode size"},
    SparseSvr.__module__: {SparseSvr: "partial_fit predict size"},
    train_policy.__module__: {train_policy: ""},
    evaluate.__module__: {evaluate: ""},
}


def signature(function: object) -> str:
    """Without annotations: the docstrings say more."""
    if not callable(function):  # a property
        return ""
    parameters = inspect.signature(function).parameters.values()
    bare = [item.replace(annotation=item.empty) for item in parameters if item.name != "self"]
    return str(inspect.Signature(bare))


def markdown(item: object) -> str:
    """A Google-style docstring, with its arguments as a list."""
    return "\n\n".join(map(paragraph, (inspect.getdoc(item) or "").split("\n\n")))


def paragraph(text: str) -> str:
    heading, _, body = text.partition(":\n")
    if heading in ("Args", "Attributes"):
        body = body.replace("\n" + 8 * " ", " ")
        return re.sub(r"^ {4}([\w*, ]+): ", r"- `\1`: ", body, flags=re.MULTILINE)
    return " ".join(text.split())


def fields(kind: type) -> str:
    """Those of a named tuple or an enumeration, each with the comment beside it."""
    found = re.findall(r"^    (\w+)[: ][^#\n]*(?:# (.*))?$", inspect.getsource(kind), re.MULTILINE)
    names = getattr(kind, "_fields", None) or kind.__members__
    return "\n".join(f"- `{n}`{': ' * bool(note)}{note}" for n, note in found if n in names)


def entry(item: type, members: str) -> list[str]:
    if inspect.isclass(item) and issubclass(item, tuple | Enum):
        return [f"### {item.__name__}", markdown(item), fields(item)]
    parts = [f"### {item.__name__}", f"`{item.__name__}{signature(item)}`", markdown(item)]
    for name in members.split():
        member = getattr(item, name)
        parts += [f"#### `{name}{signature(member)}`", markdown(member)]
    return parts


def page() -> str:
    parts = [OPENING]
    for module, items in PUBLIC.items():
        parts.append(f"## `{module}`")
        for item, members in items.items():
            parts += entry(item, members)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
