"""ksnav policy"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.cli.output import add_json_flag, print_json, print_table
from kernel_sarsa_nav.task.policy import Policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("file", type=Path, nargs="?", help="default: the shipped policy")
    add_json_flag(parser)


def summary(policy: Policy) -> dict[str, Any]:
    """What `--json` prints of a policy."""
    return {
        "samples": len(policy.expansion.samples),
        "kernel": {
            "kind": policy.expansion.kernel_kind,
            "widths": policy.expansion.widths.tolist(),
        },
        "task": {"kind": policy.task.kind, **policy.task.describe()},
        "correction": policy.correction is not None,
        "training": policy.training,
    }


def run(args: argparse.Namespace) -> int:
    """Print the policy. Returns the exit status."""
    document = summary(Policy.load(args.file))
    if args.json:
        print_json(document)
    else:
        print_table(("", ""), _rows(document, ""))
    return 0


def _rows(document: dict[str, Any], indent: str) -> Iterator[tuple[str, object]]:
    for name, value in document.items():
        if name == "curve":
            continue
        if name == "earlier_stages":
            value = {f"stage {number}": stage for number, stage in enumerate(value, 1)}
        if isinstance(value, dict):
            yield indent + name, ""
            yield from _rows(value, indent + "  ")
        else:
            yield indent + name, value
