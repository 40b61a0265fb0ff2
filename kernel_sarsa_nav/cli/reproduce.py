"""ksnav reproduce: a paper's experiments, its figures, and its claims beside our measurements."""

import argparse
import importlib
import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from joblib import Parallel, delayed

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table, progress_bar
from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.extras import require
from kernel_sarsa_nav.core.files import atomic_write

PAPERS = {"kernel-sarsa": "kernel_sarsa", "sparse-svr": "sparse_svr"}
HEADERS = ("Claim", "Published", "Measured", "Holds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's flags."""
    parser.add_argument("paper", type=str.lower, choices=PAPERS)
    parser.add_argument("--quick", action="store_true", help="fewer seeds and shorter runs")
    parser.add_argument("--out", type=Path, help="folder for the results (reproduce-PAPER)")
    parser.add_argument("--jobs", type=int, help="processes to use (all cores)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Run one paper's experiments, and write its figures and claims to a folder."""
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {args.jobs}")
    require("joblib")
    if numba.__version__.startswith("0.55."):  # it cannot compile NumPy's Generator
        raise KsnavError("this needs a newer Numba than Ubuntu 22.04's; use ./run in a checkout")
    out = args.out or Path(f"reproduce-{args.paper}{'-quick' * args.quick}")
    check_destinations([out / "claims.md", out / "results.json"], [])
    paper = importlib.import_module(f"kernel_sarsa_nav.experiments.papers.{PAPERS[args.paper]}")
    findings = paper.reproduce(paper.QUICK if args.quick else paper.FULL, partial(_map, args.jobs))

    document = {
        "paper": args.paper,
        "quick": args.quick,
        "claims": [claim._asdict() for claim in findings.claims],
        "figures": [str(out / f"{name}.png") for name in findings.figures],
        "tables": findings.tables,
        **findings.details,
    }
    rows = [(*claim[:3], "yes" if claim.holds else "no") for claim in findings.claims]
    tables = {"Claims": [HEADERS, *rows], **findings.tables}
    page = "\n".join(_markdown(title, table) for title, table in tables.items())
    for name, text in (("claims.md", page), ("results.json", json.dumps(document, indent=2))):
        with atomic_write(out / name) as stream:
            stream.write(text.encode())
    for name, figure in findings.figures.items():
        with atomic_write(out / f"{name}.png") as stream:
            figure.savefig(stream, format="png", dpi=90, bbox_inches="tight")
    if args.json:
        print_json(document)
    else:
        print_table(HEADERS, rows)
    note(f"Figures, claims.md and results.json are in {out}")
    return 0


def _markdown(title: str, table: list[tuple[str, ...]]) -> str:
    rows = (table[0], ("---",) * len(table[0]), *table[1:])
    return f"## {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _map(
    jobs: int | None, title: str, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]
) -> list[Any]:
    work, results = [delayed(function)(*arguments) for arguments in calls], []
    with progress_bar(title, len(work)) as progress:
        for result in Parallel(jobs or -1, return_as="generator", batch_size=1)(work):
            results.append(result)
            progress(len(results))
    return results
