"""Every benchmark still runs, and gives the figures that are stored for it. None is judged here."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "benchmarks"
SCRIPTS = [path for path in sorted(FOLDER.glob("*/*.py")) if b'"__main__"' in path.read_bytes()]
NEEDS = {"gazebo_": "gz", "node_": "rclpy", "ros1_": "rclpy"}  # by the start of the name
PRINTED = re.compile(r"^(\w+) =(?: .*|\n\| (.*) \|)$", re.MULTILINE)  # a figure, and its headers


def stored(script):
    file = FOLDER / "figures" / f"{script.stem}.json"
    return json.loads(file.read_text("utf-8")) if file.exists() else {"figures": {}}


def smoke_run(script, folder, *flags):
    """What it prints."""
    search = os.pathsep.join([str(ROOT), os.getenv("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, script, "--smoke", *flags],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": search},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_smoke_run(script, tmp_path):
    for prefix, module in NEEDS.items():
        if script.name.startswith(prefix) and not find_spec(module):
            pytest.skip(f"{module} is not installed; `./run test` installs it")
    before = stored(script)
    printed = smoke_run(script, tmp_path)
    assert stored(script) == before
    headers = {
        name: "" if isinstance(figure, str) else " | ".join(figure[0])
        for name, figure in before["figures"].items()
    }
    assert dict(PRINTED.findall(printed)) == headers, "renew its figures with a full run"


def test_a_marathon_counts_a_rescue_as_help_and_drives_on(tmp_path):
    printed = smoke_run(FOLDER / "missions" / "marathon.py", tmp_path, "--battery", "0.0001")
    assert "needs help: stranded with the battery at 0%" in printed
    assert "help = 1\n" in printed
    stranded, carried, *_ = re.findall(r" s, at \((.*?)\):", printed)
    assert stranded != carried
    assert "'arrived'" in printed


def test_each_file_of_figures_has_one_benchmark():
    names = [script.stem for script in SCRIPTS]
    assert [file for file in FOLDER.glob("figures/*") if names.count(file.stem) != 1] == []
