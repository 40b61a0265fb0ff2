"""The way driven on frozen odometry outlasts the follower, the controller, and both."""

import math

import numpy as np
import pytest
from rig import POLICY

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Command, Decision, Odometry
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.tracking.blind_way import BlindWay
from kernel_sarsa_nav.tracking.plan_manager import PlanManager


def manager_after(way):
    blind_way = BlindWay()
    blind_way.keep(way, Pose(3, 4))
    return PlanManager(follower_for(POLICY.navigation_task(), Robot()), blind_way=blind_way)


def told(manager, x):
    return manager.tick(Odometry(1.0, x, 4, 0, 0, 0))[1].unanswered


@pytest.mark.parametrize(
    ("way", "x", "expected"),
    [(0.6, 3.05, 0.6), (0.6, math.nan, 0.6), (0.6, 3.5, 0.0), (0.05, 3.0, 0.0)],
)
def test_it_is_passed_on_unless_the_pose_has_moved_since(way, x, expected):
    assert told(manager_after(way), x) == expected


def test_a_controller_that_has_had_no_tick_does_not_clear_it():
    manager = manager_after(0.6)
    manager.hear(Decision(math.nan, 0, Command()))
    assert told(manager, 3.0) == 0.6


@pytest.mark.parametrize("content", [b"", b"short", b"\xff" * 99, np.full(3, 1e300).tobytes()])
def test_a_damaged_file_says_nothing_and_is_used_again(tmp_path, content):
    (path := tmp_path / "way").write_bytes(content)
    assert BlindWay(path).way == 0
    BlindWay(path).keep(0.5, Pose(1, 2))
    assert BlindWay(path).way == 0.5
    assert BlindWay(path).holds_at(Pose(1, 2))
