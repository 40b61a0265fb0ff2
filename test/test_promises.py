"""What release 0.1.0 documented is still there. Stored files have tests beside their readers."""

import argparse
import importlib
import json
import runpy
from operator import attrgetter
from pathlib import Path

import gymnasium
import pytest

ROOT = Path(__file__).resolve().parents[1]
RELEASED = json.loads((ROOT / "test/data/surface_0.1.0.json").read_text())


@pytest.mark.parametrize("module", RELEASED["names"])
def test_import_paths(module):
    names = RELEASED["names"][module].split()
    assert None not in [attrgetter(name)(importlib.import_module(module)) for name in names]


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"kernel_sarsa_nav.cli.{command}").add_arguments(parser)
    offered = set(parser.format_help().replace(",", " ").split())
    assert set(RELEASED["flags"][command].split()) <= offered


@pytest.mark.parametrize("section", RELEASED["settings"])
def test_arguments_parameters_and_settings(section):
    page = runpy.run_path(str(ROOT / "scripts/settings_page.py"))["page"]()
    text = page.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    assert [name for name in RELEASED["settings"][section].split() if f"`{name}`" not in text] == []


def test_environments():
    importlib.import_module("kernel_sarsa_nav.simulation.environments")
    ids = {f"KernelSarsaNav/{name}" for name in RELEASED["environments"].split()}
    assert ids <= gymnasium.registry.keys()
