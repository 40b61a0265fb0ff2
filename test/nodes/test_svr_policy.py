"""The second paper's learner, from `ksnav train` to a drive through the nodes."""

import numpy as np

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.evaluation.metrics import cross_track
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.session import drive_through_nodes


def test_it_follows_a_plan_through_the_nodes(tmp_path):
    policy, robot = str(tmp_path / "svr.npz"), tmp_path / "robot.yaml"
    robot.write_text("base: {scale_drift: 0, heading_drift: 0}")  # no localiser corrects it here
    assert main(["train", "--preset=svr", f"--out={policy}"]) == 0
    arguments = LaunchArguments(plan=str(PLANS / "corners.csv"), policy=policy, robot=str(robot))
    run = drive_through_nodes(arguments, lambda metres: None)
    assert run.status == "arrived"
    assert np.sqrt(np.mean(cross_track(run) ** 2)) < 0.05
