"""What the nodes say of the robot file, and save as one."""

import shutil

from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.resources import SHIPPED_POLICY
from kernel_sarsa_nav.core.robot import load_robot


def test_learner_names_the_policy_that_the_robot_file_names(rig, tmp_path):
    shutil.copy(SHIPPED_POLICY, tmp_path / "own.npz")
    (tmp_path / "mine.yaml").write_text("extends: builtin\npolicy: own.npz\n")
    rig.start("learner", robot=str(tmp_path / "mine.yaml"))
    rig.wait_for_log("learner", f"with {tmp_path / 'own.npz'}")


def test_base_estimate_is_in_diagnostics_and_save_robot_overwrites_nothing(
    rig, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / "mine.yaml", tmp_path / "mine.estimated.yaml"]
    text = "# mine\nextends: builtin\nbase: {delay: 0.3}\n"
    for file in files:
        file.write_text(text)
    reports = rig.listen(DiagnosticArray, "/diagnostics")
    rig.start("waypoint_follower", robot=str(files[0]))
    answer = rig.call(Trigger, "waypoint_follower/save_robot")
    rig.wait_until(lambda: reports)
    shown = {pair.key: pair.value for pair in reports[-1].status[0].values}
    assert answer.success
    assert load_robot(answer.message).base.delay == float(shown["delay"]) == 0.3
    assert shown.keys() >= {"lag", "linear_gain", "angular_gain"}
    assert [file.read_text() for file in files] == [text, text]
