"""What the manual of the last release showed is still there, less the breaks in the changelog.

Stored files have tests beside their readers.
"""

import argparse
import importlib
import inspect
import json
import runpy
from operator import attrgetter
from pathlib import Path

import gymnasium
import pytest

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.robot import load_robot

ROOT = Path(__file__).resolve().parents[1]
RELEASED = json.loads((ROOT / "test/data/surface.json").read_text())


def key_paths(document, prefix=""):
    """Such as runs.status, to a depth of two."""
    if isinstance(document, list):
        return {path for item in document for path in key_paths(item, prefix)}
    if not isinstance(document, dict):
        return set()
    inner = [] if prefix else [key_paths(value, f"{key}.") for key, value in document.items()]
    return {prefix + key for key in document}.union(*inner)


@pytest.mark.parametrize("module", RELEASED["names"])
def test_import_paths(module):
    names = RELEASED["names"][module].split()
    assert None not in [attrgetter(name)(importlib.import_module(module)) for name in names]


@pytest.mark.parametrize("function", RELEASED["arguments"])
def test_arguments_keep_their_names_and_order_and_new_ones_are_optional(function):
    module, name = function.split(":")
    signature = inspect.signature(attrgetter(name)(importlib.import_module(module)))
    now = [each for each in signature.parameters.values() if each.name != "self"]
    released = RELEASED["arguments"][function].split()
    assert [each.name for each in now[: len(released)]] == released
    assert [each.name for each in now[len(released) :] if each.default is each.empty] == []


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"kernel_sarsa_nav.cli.{command}").add_arguments(parser)
    offered = set(parser.format_help().replace(",", " ").split())
    assert set(RELEASED["flags"][command].split()) <= offered


@pytest.mark.parametrize("command", RELEASED["json"])
def test_json_keys(command, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main([*command.split(), "--json"]) == 0
    printed = key_paths(json.loads(capsys.readouterr().out))
    assert set(RELEASED["json"][command].split()) - printed == set()


@pytest.mark.parametrize("section", RELEASED["settings"])
def test_arguments_parameters_and_settings(section):
    page = runpy.run_path(str(ROOT / "scripts/settings_page.py"))["page"]()
    text = page.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    assert [name for name in RELEASED["settings"][section].split() if f"`{name}`" not in text] == []


@pytest.mark.parametrize("name", RELEASED["robots"].split())
def test_bundled_robots(name):
    assert load_robot(name).name == name


def test_environments():
    importlib.import_module("kernel_sarsa_nav.simulation.environments")
    ids = {f"KernelSarsaNav/{name}" for name in RELEASED["environments"].split()}
    assert ids <= gymnasium.registry.keys()
