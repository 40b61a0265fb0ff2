"""The parts of localisation, each against another way of working the same thing out."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.estimation.map_fit import MapFit, MapFitter, View
from kernel_sarsa_nav.estimation.motion_estimator import Motion
from kernel_sarsa_nav.estimation.odometry_gate import Step
from kernel_sarsa_nav.estimation.place_search import PlaceSearch, distinct
from kernel_sarsa_nav.estimation.pose_filter import PoseFilter
from kernel_sarsa_nav.estimation.wall_map import WallMap
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

TURNED = Pose(3.0, -2.0, 0.7)  # the office, on a map whose origin has a yaw
UPRIGHT = read_map(OFFICE_MAP)
GRID = replace(UPRIGHT, origin=TURNED.compose(UPRIGHT.origin))
WALLS, WORLD = WallMap(GRID), World(Walls(grid=GRID))
POSES = [TURNED.compose(Pose(*each)) for each in ((0, 0, 0), (4, 0.3, 2.0), (7, -3, -1.0))]


def seen_from(pose):
    """Every eighth return of the simulator's laser, which meets polygons and not cells."""
    scan = PlanarLaser().scan(WORLD, pose, 0.0)
    beams = np.exp(1j * (scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))))
    points = (scan.ranges[::8] * beams[::8])[np.isfinite(scan.ranges[::8])]
    return View(points, np.zeros_like(points))


@pytest.mark.parametrize("pose", POSES)
def test_beams_end_where_the_simulators_do(pose):
    view = seen_from(pose).moved(pose)
    rays = view.points - view.origins
    errors = WALLS.cast(view.origins, rays / np.abs(rays), 12.0, False) - np.abs(rays)
    assert np.mean(np.abs(errors) < GRID.resolution) > 0.95


@pytest.mark.parametrize("pose", POSES)
def test_a_rough_guess_is_fitted_to_the_truth(pose):
    fit = MapFitter(WALLS).fit_roughly(seen_from(pose), pose.compose(Pose(0.12, -0.1, 0.04)))
    assert np.abs(pose.step_to(fit.pose)).max() < 0.02
    assert (fit.through, fit.hits > 0.9 * fit.returns) == (0, True)


@pytest.mark.parametrize("pose", POSES)
def test_the_search_of_the_whole_map_puts_the_true_place_first(pose):
    places = []

    def search():
        places.extend((yield from PlaceSearch(WALLS).everywhere(seen_from(pose).points, 5)))

    assert len(list(search())) > 100
    assert not distinct(places[0], pose)


def test_it_learns_how_deep_in_their_cells_the_walls_lie():
    solid = GRID.occupied
    fat = solid | np.roll(solid, 1, 0) | np.roll(solid, -1, 0)
    fat = fat | np.roll(fat, 1, 1) | np.roll(fat, -1, 1)
    fitter = MapFitter(WallMap(replace(GRID, data=np.where(fat, np.int8(100), GRID.data))))
    for pose in POSES * 3:
        fit = fitter.fit(seen_from(pose), pose, np.full(3, 0.03**2))
        fitter.learn_depth(fit.match)
    assert fitter.depth == pytest.approx(GRID.resolution, abs=0.005)
    assert math.dist(fit.pose[:2], pose[:2]) < 0.005


def positive(seed):
    root = np.random.default_rng(seed).normal(0, 0.1, (3, 3))
    return root @ root.T + 1e-4 * np.eye(3)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.floats(-3, 3))
def test_a_correction_is_the_product_of_two_gaussians(seed, yaw):
    prior, noise, innovation = positive(seed), positive(seed + 1), np.array([0.03, -0.02, 0.01])
    filter_ = PoseFilter()
    filter_.reset(Pose(1, 2, yaw), prior)
    change = filter_.correct(innovation, np.linalg.inv(noise))
    cos, sin = math.cos(yaw), math.sin(yaw)
    axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    precision = np.linalg.inv(axes @ noise @ axes.T)
    posterior = np.linalg.inv(np.linalg.inv(prior) + precision)
    np.testing.assert_allclose(filter_.covariance, posterior, atol=1e-10)
    np.testing.assert_allclose(change, posterior @ precision @ axes @ innovation, atol=1e-10)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_a_direction_that_is_not_measured_neither_moves_nor_gets_surer(seed):
    filter_, across = PoseFilter(), np.diag([0.0, 1.0, 1.0])
    filter_.reset(Pose(), prior := positive(seed))
    assert filter_.correct(np.array([0.5, 0.03, 0.01]), 1e4 * across, across)[0] == 0
    assert filter_.covariance[0, 0] == pytest.approx(prior[0, 0])
    assert np.linalg.eigvalsh(filter_.covariance).min() > 0


def test_the_drift_that_it_has_learned_carries_it_on_without_landmarks():
    filter_, truth, counted = PoseFilter(), Pose(), Step(0.051, 0.0, 0.001)
    for tick in range(600):
        truth = truth.stepped(0.05, 0.0, 0.0)
        filter_.predict(Motion(counted, counted))
        if tick < 400:
            filter_.correct(np.array(filter_.pose.inverse().compose(truth)), 1e4 * np.eye(3))
    assert math.dist(filter_.pose[:2], truth[:2]) < 0.1  # the wheels alone: 1 m


def test_a_place_beats_the_believed_one_only_by_turning_beams_into_hits():
    believed = MapFit(Pose(), None, 200, hits=150, through=30, short=0, blocked=0, on_floor=True)
    true_place = believed._replace(hits=180, through=0)
    suits_moved_furniture = believed._replace(through=0, short=30)
    assert suits_moved_furniture.score > believed.lenient_score + 0.2
    assert true_place.beats(believed, 0.2)
    assert not suits_moved_furniture.beats(believed, 0.2)
