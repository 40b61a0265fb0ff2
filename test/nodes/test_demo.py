"""The main job, as a new user runs it."""

import json
import subprocess
import sys
from pathlib import Path

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.nodes.bringup.processes import KSNAV


def demo(folder, *words):
    command = [sys.executable, "-c", KSNAV, "demo", "--json", "--out", folder, *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=900)


def test_demo_learns_from_nothing_and_patrols_the_office_through_the_nodes(tmp_path):
    done = demo(tmp_path)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["status"] == "arrived"
    assert [visit["status"] for visit in result["visits"]] == ["arrived"] * 4
    assert result["contacts"] == 0
    assert result["cross_track_rms_m"] < 0.05
    assert len(Policy.load(result["policy"]).expansion.samples) <= 1000
    assert "learning" in Path(result["report"]).read_text(encoding="utf-8").lower()


def test_untrained_policy_does_not_arrive(tmp_path):
    plan = tmp_path / "short.csv"
    plan.write_text("x,y\n0,0\n0.5,0\n")
    done = demo(tmp_path, "--steps", "0", "--plan", plan)
    assert done.returncode == 2
    assert "did not arrive" in done.stderr.splitlines()[-1]
    assert Path(json.loads(done.stdout)["report"]).exists()
