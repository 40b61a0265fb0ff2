"""Old marks stay where they are on the map, and small, while `odom` drifts under them."""

import numpy as np
import pytest
from floor_plans import HALL, loop_in
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.perception.memory import MAX_RADIUS, SETTLED_RADIUS, ObstacleMemory
from kernel_sarsa_nav.perception.pinning import Pinning
from kernel_sarsa_nav.simulation.walls import Walls

ROBOT, POST = Pose(3.0, 4.0, 1.0), 3.4 + 4.3j  # on the map


def marked(height=0.7, uncertainty=0.0):
    """A memory of the post from when `odom` was the map, and its pinning."""
    memory = ObstacleMemory()
    memory.mark_in_depth(np.array([POST]), np.array([height]), np.zeros(1), np.full(1, np.inf))
    pinning = Pinning(memory)
    pinning.fix(ROBOT, ROBOT, uncertainty)
    return memory, pinning


def error(memory, in_odom):
    """The metres from the mark to the post, both as seen from the robot."""
    return abs(in_odom.points_to_local(memory.points)[0] - ROBOT.points_to_local(POST))


@given(st.lists(st.tuples(*3 * [st.floats(-0.004, 0.004)]), min_size=30, max_size=80))
def test_a_mark_still_covers_its_thing_after_any_slow_drift(slips):
    (memory, pinning), in_odom, uncertainty = marked(), ROBOT, 0.0
    for slip in slips:
        in_odom, uncertainty = in_odom.stepped(*slip), uncertainty + 0.008
        pinning.fix(ROBOT, in_odom, uncertainty)
        assert error(memory, in_odom) <= memory.radii(uncertainty)[0] < SETTLED_RADIUS + 1e-9


def test_the_localisers_noise_does_not_move_a_young_mark():
    memory, pinning = marked()
    pinning.fix(ROBOT.stepped(0.03, 0, 0), ROBOT, 0.01)
    assert memory.points[0] == POST


def test_a_jump_of_the_pose_moves_no_mark_and_widens_it():
    memory, pinning = marked(uncertainty=0.06)
    pinning.fix(ROBOT.stepped(0.1, 0, 0), ROBOT, 0.06)
    assert (memory.points[0], memory.radii(0.06)[0]) == (POST, pytest.approx(0.16))


@pytest.mark.parametrize("case", ["a long gap", "lost", "a drop"])
def test_growth_is_kept_where_the_map_does_not_vouch_for_a_mark(case):
    memory, pinning = marked(0.0 if case == "a drop" else 0.7, uncertainty=0.06)
    uncertainty = 0.2 if case == "a long gap" else 0.08
    if case == "lost":
        pinning.release()
    pinning.fix(ROBOT.stepped(0.01, 0, 0), ROBOT, uncertainty)
    assert (memory.points[0], memory.radii(uncertainty)[0]) == (POST, pytest.approx(uncertainty))


@pytest.mark.parametrize("in_sight", [True, False], ids=["walls", "open floor"])
def test_what_is_behind_a_robot_stays_small_only_while_scans_fix_its_pose(in_sight):
    loop = loop_in(HALL, (8, 4, 0), localise=True)
    loop.driver.set_pose(8, 4, 0)
    loop.run(2)
    perception = loop.driver.guide.perception
    memory, estimator = perception.memory, perception.estimator
    behind = estimator.odometry.pose.points_to_parent(np.array([-0.8 + 0j]))
    memory.mark(behind, np.zeros(1, bool), estimator.uncertainty, 0.3)
    serial = memory.serials[0]
    if not in_sight:
        loop.base.world.walls = Walls()
    for _ in range(100):
        estimator.uncertainty += 0.003  # as if it turned to and fro
        loop.tick()
    radius = memory.radii(estimator.uncertainty)[memory.serials == serial][0]
    assert radius < SETTLED_RADIUS + 0.02 if in_sight else radius == MAX_RADIUS
