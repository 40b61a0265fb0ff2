"""Keeps a benchmark's figures in figures/, from which scripts/fill_figures.py fills the manual.

A benchmark's defaults are its published settings, so any other run only prints its figures.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.tables import print_markdown

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"  # the public maps and worlds, where the tests look too


def publish(figures):
    """Prints the running script's figures, and stores them if it has its default settings.

    Each figure is a text or a table, which is a list of rows with the headers first. Numbers are
    formatted as the manual is to show them. Returns whether they were stored.
    """
    figures = {name: as_text(figure) for name, figure in figures.items()}
    for name, figure in figures.items():
        if isinstance(figure, str):
            print(f"{name} = {figure}")
        else:
            print(f"{name} =")
            print_markdown(figure[0], figure[1:])
    if changes_settings(sys.argv[1:]):
        return False
    script = Path(sys.argv[0]).resolve().relative_to(ROOT)
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=ROOT, text=True)
    command = " ".join(["python", str(script), *sys.argv[1:]])
    file = ROOT / "benchmarks" / "figures" / f"{script.stem}.json"
    file.write_text(as_json(command, commit.strip(), figures), encoding="utf-8")
    print(f"Wrote {file}. Now run scripts/fill_figures.py.")
    return True


def as_text(figure):
    return [as_text(part) for part in figure] if isinstance(figure, list | tuple) else str(figure)


def changes_settings(arguments):
    harmless = argparse.ArgumentParser(allow_abbrev=False)
    harmless.add_argument("--jobs")
    harmless.add_argument("--verbose", action="store_true")
    return bool(harmless.parse_known_args(arguments)[1])


def as_json(command, commit, figures):
    """With a line for each row of a table, so that two runs are easy to compare."""
    record = {"command": command, "commit": commit, "figures": figures}
    text = json.dumps(record, ensure_ascii=False, indent=2)
    cell, row = "\n" + 8 * " ", "\n" + 6 * " "
    return text.replace(f"[{cell}", "[").replace(cell, " ").replace(f"{row}]", "]") + "\n"
