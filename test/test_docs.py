"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from kernel_sarsa_nav.cli.main import main, parse
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text("utf-8")) if kind == language]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path):
    """In an empty folder, each after those above it on its page."""
    program = [sys.executable, "-c", "\n".join(blocks(page, "python"))]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


@each_page
def test_commands_take_the_flags_and_arguments_shown(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for command in re.findall(r"^ *(?:\./run )?(?:--gazebo )?ksnav (\w[^#|&>\n]*)", lines, re.M):
        if "--help" not in command:
            assert callable(parse(shlex.split(command)).run)
    for command in re.findall(r"ros2 launch kernel_sarsa_nav navigate.launch.py(.*)", lines):
        assert set(re.findall(r"(\w+):=", command)) <= LaunchArguments.declarations().keys()


def test_the_tutorials_rehearsal_runs_as_written(tmp_path, monkeypatch, capsys):
    page = ROOT / "docs" / "tutorial.md"
    monkeypatch.chdir(tmp_path)
    for folder in ("config", "worlds"):
        Path(folder).symlink_to(ROOT / folder)
    Path("mission.yaml").write_text(blocks(page, "yaml")[0])
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for command in re.findall(r"^ksnav (?!replay)(.*)", lines, re.M):
        assert main(shlex.split(command)) == 0
    assert "3 of 3 visits made" in capsys.readouterr().out
    assert {"office.html", "patrol.html"} <= {file.name for file in tmp_path.iterdir()}


@each_page
def test_links_and_named_scripts_exist(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    scripts = re.findall(r"\b(?:benchmarks|scripts|test)/[\w/]+\.py", page.read_text("utf-8"))
    assert broken + [script for script in scripts if not (ROOT / script).exists()] == []


def test_pages_that_the_code_sends_users_to_exist():
    folders = ("kernel_sarsa_nav/**/*.py", "launch/*.py", "config/**/*.yaml", "benchmarks/**/*.py")
    named = {
        (path.name, page)
        for folder in folders
        for path in ROOT.glob(folder)
        for page in re.findall(r"docs/\w+\.md", path.read_text("utf-8"))
    }
    assert {(file, page) for file, page in named if not (ROOT / page).exists()} == set()


@pytest.mark.parametrize("name", ["settings_page.py", "reference_page.py"])
def test_generated_page_is_current(name):
    script = runpy.run_path(str(ROOT / "scripts" / name))
    stale = script["PAGE"].read_text("utf-8") != script["page"]()
    assert not stale, f"renew it: ./run python scripts/{name}"
