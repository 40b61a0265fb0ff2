"""`./run test` on a fresh machine, whose package tools are scripts that log their calls."""

import shutil
import subprocess
from pathlib import Path

import pytest

RUN = Path(__file__).resolve().parents[1] / "run"
FRESH = {
    "id": "echo 0",
    "dpkg-query": "[[ $3 == make ]] && echo installed",
    "apt-cache": '[[ $2 == chromium ]] && echo "Candidate: (none)" || echo "Candidate: 1.0"',
    "apt-get": 'echo "called apt-get $*"',
    "sudo": 'echo "called sudo"; "$@"',
}


@pytest.fixture
def run_test(tmp_path):
    """The machine has no Python, so the script ends after the system packages."""

    def run(changes):
        for name in ("bash", "env", "dirname", "readlink"):
            (tmp_path / name).symlink_to(shutil.which(name))
        for name, script in (FRESH | changes).items():
            if script is not None:
                (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
                (tmp_path / name).chmod(0o755)
        environment = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
        return subprocess.run([RUN, "test"], env=environment, capture_output=True, text=True).stderr

    return run


@pytest.mark.parametrize(("user", "sudo_calls"), [(0, 0), (1000, 2)])
def test_it_installs_what_is_missing_and_offered(run_test, user, sudo_calls):
    said = run_test({"id": f"echo {user}"})
    update, install = (line.split() for line in said.splitlines() if "called apt-get" in line)
    assert "update" in update
    assert {"g++", "python3-rospy", "make", "chromium"} & set(install) == {"g++", "python3-rospy"}
    assert "has no chromium" in said
    assert said.count("called sudo") == sudo_calls
    assert "need Python" in said


def test_it_leaves_apt_alone_once_everything_is_there(run_test):
    said = run_test({"dpkg-query": "echo installed"})
    assert "apt" not in said
    assert "need Python" in said


def test_without_apt_it_names_the_packages_and_goes_on(run_test):
    said = run_test({"apt-get": None})
    assert "there is no apt here" in said
    assert "g++" in said
    assert "need Python" in said


def test_without_sudo_it_gives_the_command_for_root(run_test):
    said = run_test({"id": "echo 1000", "sudo": None})
    assert "as root, run: apt-get update && apt-get install python3-venv g++" in said
    assert "need Python" not in said
