"""What scans mark and clear, against the geometry of the simulated world."""

import math

import numpy as np
import pytest
from scene import LASER, ROOM, Scene

from kernel_sarsa_nav import Scan
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.perception.beams import Beams, scan_ranges
from kernel_sarsa_nav.simulation.obstacles import Box, Disc


def test_ranges_mean_what_rep_117_and_nav2_say():
    given = [math.inf, math.nan, -math.inf, 2.0, 11.0, 10.0, 0.0, 0.05]
    meant = [math.inf, math.nan, -math.inf, 2.0, math.inf, math.inf, math.nan, math.nan]
    ranges = scan_ranges(Scan(0.0, np.array(given), -math.pi, math.pi / 2, 0.1, 10.0))
    assert ranges == pytest.approx(meant, nan_ok=True)


@pytest.mark.parametrize(("upside_down", "y"), [(False, 2), (True, -2)])
def test_a_return_is_placed_by_the_lasers_mount(upside_down, y):
    scan = Scan(0.0, np.array([1.0, 2.0]), 0.0, math.pi / 2, 0.1, 10.0)
    beams = Beams(scan, scan.ranges, Pose(LASER, 0, 0), upside_down)
    assert beams.points(np.array([1])) == pytest.approx([complex(LASER, y)])


def test_every_mark_lies_on_a_wall_after_a_tour():
    scene = Scene([(0, 0), (2, 0), (2, 0.6), (0, 0.6)], [Box(-0.9, -0.6, until=3)], ROOM)
    scene.arrives()
    x, y = (marks := scene.state.pose.points_to_parent(scene.remembered())).real, marks.imag
    assert np.abs([x + 1.5, x - 3, y + 1, y - 1.4]).min(axis=0).max() < 0.04


@pytest.mark.parametrize(("walls", "least", "most"), [((), 0.015, 0.04), (ROOM, 0.0, 0.01)])
def test_a_mark_out_of_view_grows_by_the_drift_that_scans_cannot_measure(walls, least, most):
    scene = Scene([(0, 0), (2, 0)], [Disc(0.8, 0.6, 0.02)], walls)
    scene.arrives()
    perception = scene.navigator.guide.perception
    misses = np.abs(scene.state.pose.points_to_parent(scene.remembered()) - complex(0.8, 0.6))
    radii = perception.memory.radii(perception.estimator.uncertainty)[misses < 0.2]
    assert least < radii.min() < most
    assert (misses[misses < 0.2] < 0.02 + radii + 0.01).all()


def test_the_planner_goes_round_what_the_guard_remembers_and_nothing_else():
    scene = Scene([(0, 0)], [Box(2, 0, until=3)])
    scene.navigator.go_to(0.3, 0)
    scene.run(2.5)
    planned_round = scene.navigator.planner.obstacles @ (1, 1j)
    remembered = scene.state.pose.points_to_parent(scene.remembered())
    assert np.abs(np.subtract.outer(planned_round, remembered)).min(axis=1).max() < 0.03
    scene.run(2.5)
    assert len(scene.remembered()) == len(scene.navigator.planner.obstacles) == 0
