"""The rules of CONTRIBUTING.md that no linter knows."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE, TESTS = ROOT / "kernel_sarsa_nav", ROOT / "test"
CLASSES = [
    (path.relative_to(ROOT), node)
    for path in PACKAGE.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_bytes()))
    if isinstance(node, ast.ClassDef)
]


def test_no_two_classes_share_a_name():
    counts = Counter(node.name.lstrip("_") for _, node in CLASSES)
    assert [f"{path}: {c.name}" for path, c in CLASSES if counts[c.name.lstrip("_")] > 1] == []


def test_every_class_has_a_docstring():
    assert [f"{path}: {node.name}" for path, node in CLASSES if not ast.get_docstring(node)] == []


def test_test_folders_mirror_the_package():
    tested = {path.parent.relative_to(TESTS).as_posix() for path in TESTS.rglob("test_*.py")}
    layers = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert layers <= tested
    # One tests a single module, and one needs a ROS 1 installation.
    assert {name for name in tested if not (PACKAGE / name).is_dir()} == {"navigator", "ros1"}
