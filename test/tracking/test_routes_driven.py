"""What a planner asks of the follower: routes with limits, in reverse, and replaced at speed."""

import math

import numpy as np
import pytest
from rig import Rig, paper_follower

from kernel_sarsa_nav.core.records import Odometry, Route


def line(start, end):
    return np.linspace(start, end, round(math.dist(start, end) / 0.05) + 1)


def test_a_route_that_replaces_the_present_one_is_taken_up_without_a_stop():
    rig = Rig([(0, 0), (9, 0)])
    rig.run(3)
    for swerve in (0.15, 0.3, 0.15, 0.0):
        x, y = rig.state.x - 0.1, rig.state.y  # planned from where the robot was a moment ago
        poses = np.vstack([line((x, y), (x + 2, swerve)), line((x + 2, swerve), (9, 0))])
        rig.navigator.guide.follow(Route(poses), repeats=False)
        assert min(command.linear for command in rig.run(1.5)) > 0.3
    rig.arrive_at((9, 0))


def test_a_speed_limit_is_passed_on_before_its_zone_begins():
    poses, follower = line((0, 0), (4, 0)), paper_follower()
    follower.follow(Route(poses, speed_limits=np.where(abs(poses[:, 0] - 2.5) < 0.5, 0.2, np.inf)))
    xs = np.arange(0, 4, 0.05)
    limits = np.array([follower.update(Odometry(2 * x, x, 0, 0, 0.5, 0)).speed_limit for x in xs])
    assert (limits[(xs > 1.8) & (xs < 2.95)] == 0.2).all()
    assert (limits[(xs < 1.0) | (xs > 3.1)] > 1).all()


def test_in_reverse_the_goal_is_placed_for_the_mirrored_robot():
    follower = paper_follower()
    follower.follow(Route(np.array([(0, 0), (-0.3, -0.1)]), reverse=True))
    state = follower.update(Odometry(0, 0, 0, 0, 0, 0))
    assert state.reverse
    assert (state.x, state.y) == pytest.approx((0.3, 0.1))
