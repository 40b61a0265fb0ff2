"""What the follower node learns of a real base outlasts it."""

import shutil
import signal
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

from nodes.bench import Bench

SAMPLE = Path(__file__).parents[1] / "data" / "learned_base_v1.json"


def test_a_real_robot_starts_from_its_file(rig):
    file = Path(rig.variables["ROS_HOME"], "learned_base", "pr2.json")
    file.parent.mkdir()
    shutil.copy(SAMPLE, file)
    reports = rig.listen(DiagnosticArray, "/diagnostics")
    rig.start("waypoint_follower", robot="pr2")
    rig.wait_for_log("waypoint_follower", f"is kept in {file}")
    rig.wait_until(lambda: reports)
    shown = {pair.key: pair.value for pair in reports[-1].status[0].values}
    assert float(shown["veer"]) == pytest.approx(0.06, abs=0.003)


def test_a_damaged_file_is_set_aside_and_a_new_one_is_written(rig, tmp_path):
    (file := tmp_path / "base.json").write_text("{")
    rig.start("learner", lockstep=True)
    rig.start("waypoint_follower", lockstep=True, base_file=str(file))
    bench = Bench(rig, base=BuiltinBase(BaseResponse(veer=0.1)))
    bench.follow([(0, 0), (9, 0)])
    bench.run(130)
    rig.process("waypoint_follower").send_signal(signal.SIGINT)
    assert rig.process("waypoint_follower").wait(60) == 0
    assert (tmp_path / "base.unused.json").read_text() == "{"
    navigator = Navigator.load()
    navigator.load_base(file)
    straight_on = navigator.guide.follower.base.near(0.55, 0).command(0.55, 0.0)
    assert straight_on == pytest.approx((0.55, -0.055), abs=0.005)
