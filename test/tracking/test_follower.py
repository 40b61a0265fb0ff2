import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import paper_follower

from kernel_sarsa_nav.core.records import Odometry, Phase

CORNER = [(0, 0), (2, 0), (2, 2)]


class Walk:
    """A follower, shown poses by hand."""

    def __init__(self, plan):
        self.follower, self.time = paper_follower(), 0.0
        self.follower.follow(plan)

    def at(self, x, y, yaw=0.0, v=0.0, ticks=1):
        for _ in range(ticks):
            self.time += 0.1
            guidance = self.follower.update(Odometry(self.time, x, y, yaw, v, 0.0))
        return guidance


def test_the_waypoint_is_interpolated_at_the_lookahead_in_the_base_frame():
    guidance = Walk(CORNER).at(1.7, 0, yaw=math.pi / 2)
    assert (guidance.x, guidance.y) == pytest.approx((0.4, -0.3))


def test_the_stairs_of_a_grid_planner_are_aimed_along_and_not_followed():
    stairs = np.cumsum([(0, 0), *[(0.1, 0), (0, 0.1)] * 30], axis=0)
    walk = Walk(stairs)
    for x in np.arange(0.05, 2, 0.03):
        guidance = walk.at(x, x - 0.05, yaw=math.pi / 4)  # up the middle; the stairs are ±3.5 cm
        assert (guidance.x, guidance.y) == pytest.approx((0.5, 0), abs=0.01)


def test_the_waypoint_stops_at_the_end():
    walk = Walk([(0, 0), (1, 0)])
    guidance = [walk.at(x, 0) for x in (0, 0.4, 0.8)][-1]
    assert (guidance.x, guidance.final, guidance.remaining) == pytest.approx((0.2, True, 0.2))


@given(st.lists(st.tuples(st.floats(-0.3, 0.3), st.floats(-0.3, 0.3)), max_size=40))
def test_progress_only_moves_forward(steps):
    walk, passed = Walk(CORNER), 0.0
    for x, y in np.cumsum([(0, 0), *steps], axis=0):
        walk.at(x, y)
        s = walk.follower.local_plan()[0].sum()  # on this plan, the arc length is x + y
        assert s >= passed - 1e-12
        passed = s


def test_passing_the_goal_at_speed_is_no_arrival():
    assert Walk([(1, 0)]).at(1, 0, v=0.3, ticks=30).phase is Phase.TRACK


def test_it_arrives_only_after_the_turn_to_the_final_yaw():
    walk = Walk([(1, 0, 2.0)])
    guidance = walk.at(1, 0, ticks=10)
    assert (guidance.phase, guidance.yaw_error) == (Phase.TURN, pytest.approx(2.0))
    assert walk.at(1, 0, yaw=2.0, ticks=30).phase is Phase.ARRIVED


def test_coming_to_rest_outside_the_tolerance_goes_back_to_driving():
    walk = Walk([(1, 0)])
    assert walk.at(0.95, 0, v=0.1).phase is Phase.SETTLE
    assert walk.at(1.12, 0, ticks=6).phase is Phase.TRACK
