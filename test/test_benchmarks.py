"""Every benchmark still runs. What it measures is not judged here."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "benchmarks"
SCRIPTS = [path for path in sorted(FOLDER.glob("*/*.py")) if b'"__main__"' in path.read_bytes()]
NEEDS = {"gazebo_": "gz", "node_": "rclpy", "ros1_": "rclpy"}  # by the start of the name


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_smoke_run(script, tmp_path):
    for prefix, module in NEEDS.items():
        if script.name.startswith(prefix) and not find_spec(module):
            pytest.skip(f"{module} is not installed; `./run test` installs it")
    command = [sys.executable, script, "--smoke"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
