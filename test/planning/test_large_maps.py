"""Long searches: the coarse pass, the limits, and what a moving robot does about them."""

import math
import subprocess
import sys

import numpy as np
import pytest
from floor_plans import HALL, PR2, loop_in
from scipy.ndimage import binary_dilation, label
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, OccupancyGrid
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, State, Status
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.planning import search as search_module
from kernel_sarsa_nav.planning import static_layer
from kernel_sarsa_nav.planning.coarse_search import CoarseSearch
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course_keeper import Situation
from kernel_sarsa_nav.planning.journey import Journey
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.planning.route_finder import find_way
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.planning.static_layer import StaticLayer
from kernel_sarsa_nav.simulation.obstacles import Box


def building(*rectangles, origin=(0.0, 0.0, 0.0)):
    """A grid of 60 × 60 m at 10 cm, with these rectangles x0, y0, x1, y1 of floor."""
    cells = np.full((600, 600), OCCUPIED, dtype=np.int8)
    for x0, y0, x1, y1 in np.rint(np.array(rectangles) * 10).astype(int):
        cells[y0:y1, x0:x1] = FREE
    return OccupancyGrid(cells, 0.1, Pose(*origin))


# Aisles along y = 2 and y = 8 are joined at both ends, and lead to a large hall.
AISLES = (1, 1, 59, 3), (1, 7, 59, 9), (1, 1, 3, 9), (57, 1, 59, 12), (1, 12, 59, 59)
DEPOT = building(*AISLES)


def route(grid, start, goal, marks=()):
    costmap = Costmap(PR2.guard, StaticLayer(grid)).with_marks(cKDTree(np.reshape(marks, (-1, 2))))
    return find_way(costmap, Pose(*start, math.nan), Destination(*goal)).poses


@pytest.mark.parametrize("seed", range(4))
def test_the_coarse_search_joins_exactly_the_nodes_that_the_lattice_joins(seed):
    random, eight = np.random.default_rng(seed), np.ones((3, 3))
    is_open = random.random((233, 417)) < 0.41  # where clusters of every size occur
    costs = np.where(is_open, 1.0, np.inf).astype(np.float16)
    coarse, clusters = CoarseSearch(costs), label(is_open, eight)[0].ravel()
    large = np.flatnonzero(np.isin(clusters, np.argsort(np.bincount(clusters)[1:])[-2:] + 1))
    outcomes = set()
    for source, target in random.choice(large, (16, 2)):
        corridor = coarse.corridor(costs, source, target)
        outcomes.add(corridor is None)
        assert (corridor is not None) == (clusters[source] == clusters[target])
        if corridor is not None:
            inside = np.isin(np.arange(costs.size), corridor).reshape(costs.shape)
            parts = label(inside, eight)[0].ravel()
            assert parts[source] == parts[target] != 0
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(3))
def test_a_long_route_is_as_short_as_that_of_a_search_of_every_node(seed, monkeypatch):
    posts = np.random.default_rng(seed).random((600, 600)) < 0.0004
    posts[:60, :60] = posts[-260:, -60:] = False
    walls = binary_dilation(posts, np.ones((25, 5)))
    grid = OccupancyGrid(np.where(walls, OCCUPIED, FREE).astype(np.int8), 0.1)
    length = arc_lengths(route(grid, (2, 2), (58, 38)))[-1]
    monkeypatch.setattr(search_module, "DIRECT_NODES", math.inf)
    assert length == pytest.approx(arc_lengths(route(grid, (2, 2), (58, 38)))[-1], rel=0.02)


@pytest.mark.parametrize("yaw", [0.0, 0.3, math.pi / 4])
def test_a_long_search_finds_a_narrow_door_and_jumps_no_thin_wall(yaw):
    origin = Pose(3.03, -7.01, yaw)
    halves = (1, 1, 30, 59), (30.1, 1, 59, 59)
    start, goal = origin.to_parent(2, 2), origin.to_parent(58, 2)
    poses = route(building(*halves, (30, 50, 30.1, 50.9), origin=origin), start, goal)
    assert np.hypot(*(poses[:, :2] - origin.to_parent(30.05, 50.45)).T).min() < 0.1
    with pytest.raises(NoRouteError, match="wide enough"):
        route(building(*halves, (30, 50, 30.1, 50.6), origin=origin), start, goal)


def test_a_long_search_goes_round_marks_with_a_map_or_without():
    fence = [(20, y) for y in np.arange(-5, 4, 0.03)]
    assert np.hypot(*(route(DEPOT, (5, 2), (30, 55))[:, :2] - (20, 2)).T).min() < 0.2
    assert np.hypot(*(route(DEPOT, (5, 2), (30, 55), fence)[:, :2] - (20, 8)).T).min() < 0.2
    poses = route(None, (0, -20), (50, 30), fence)
    assert cKDTree(fence).query(poses[:, :2])[0].min() > 0.365
    assert arc_lengths(poses)[-1] < 1.03 * math.hypot(50, 50)


@pytest.mark.parametrize("resolution", [0.05, 0.1, 0.13])
def test_the_outline_does_not_depend_on_the_strips_that_it_is_made_in(resolution, monkeypatch):
    cells = np.full((30, 40), OCCUPIED, dtype=np.int8)
    cells[5:25, 10:30] = FREE
    monkeypatch.setattr(static_layer, "STRIP", 100)
    points = StaticLayer(OccupancyGrid(cells, resolution)).walls.data / resolution
    assert np.abs(points - (20, 15)).max(axis=1) == pytest.approx(10)
    assert len(np.unique(points.round(6), axis=0)) == len(points)
    assert len(points) == 80 * math.ceil(round(resolution / 0.05, 6))


def test_a_map_of_speckles_is_refused():
    cells = np.tile(np.array([[FREE, OCCUPIED], [OCCUPIED, FREE]], dtype=np.int8), (1200, 1200))
    with pytest.raises(InputError, match="250 km of wall"):
        StaticLayer(OccupancyGrid(cells, 0.05))


def test_a_floor_too_large_for_a_tiny_robot_is_refused():
    toy = GuardSettings(footprint=(-0.02, -0.02, 0.02, -0.02, 0.02, 0.02, -0.02, 0.02))
    floor = OccupancyGrid(np.zeros((390, 390), dtype=np.int8), 1.0)
    with pytest.raises(InputError, match="so narrow a robot"):
        Costmap(toy, StaticLayer(floor))


def drive_watching_searches(loop, monkeypatch, until):
    """Drive on. Gives the statuses shown, and the speed and size of each search of the lattice."""
    searches, statuses, cheapest_path = [], set(), search_module.cheapest_path

    def watched(graph, source, target):
        searches.append((abs(loop.state.v), graph.shape[0]))
        return cheapest_path(graph, source, target)

    monkeypatch.setattr(search_module, "cheapest_path", watched)
    assert loop.run(60, lambda: statuses.add(loop.command.status) or until())
    return statuses, np.array(searches)


def at_full_speed(grid, start, goal):
    loop = loop_in(grid, start)
    loop.driver.go_to(*goal)
    assert loop.run(5, lambda: loop.state.v > 0.5)
    return loop


def test_a_far_goal_given_at_speed_is_planned_at_rest_and_is_no_stop(monkeypatch):
    loop = at_full_speed(DEPOT, (5, 2, 0), (20, 2))
    loop.driver.go_to(5, 55)
    statuses, searches = drive_watching_searches(loop, monkeypatch, lambda: loop.distance > 3)
    assert searches[:, 0].max() < 0.05
    assert statuses == {Status.FOLLOWING}
    assert loop.driver.route.poses[-1] == pytest.approx((5, 55))


def test_a_closed_aisle_is_planned_round_at_rest_and_is_no_stop(monkeypatch):
    loop = at_full_speed(DEPOT, (5, 2, 0), (30, 55))
    loop.base.world.obstacles.append(Box(12, 2, 0.5, 2.0))
    statuses, searches = drive_watching_searches(loop, monkeypatch, lambda: loop.state.y > 5)
    moving = searches[:, 0] >= 0.05
    assert searches[moving, 1].max(initial=0) < 10_000 < searches[~moving, 1].max()
    assert statuses == {Status.FOLLOWING}
    assert loop.driver.planner.recoveries == loop.base.contacts == 0


@pytest.mark.parametrize(("grid", "y"), [(HALL, 4), (DEPOT, 30)])
def test_a_box_or_a_near_goal_is_planned_for_without_stopping(grid, y):
    loop, speeds = at_full_speed(grid, (2, y, 0), (6, y)), []
    loop.driver.go_to(10.5, y)
    loop.run(1, lambda: speeds.append(loop.state.v))
    loop.base.world.obstacles.append(Box(7, y))
    assert loop.run(20, lambda: speeds.append(loop.state.v) or loop.state.x > 9)
    assert min(speeds) > 0.3


def test_a_long_taught_route_given_at_speed_is_taken_up_at_rest():
    loop = at_full_speed(None, (0, 0, 0), (9, 0))
    loop.driver.follow([loop.state[1:3], (2000, 0)], avoid=True)
    assert loop.run(5, lambda: loop.driver.route is not None)
    assert loop.state.v < 0.1
    assert loop.driver.route.poses[-1, 0] == 2000


def test_it_stops_once_to_search_in_vain_and_then_drives_up_to_the_obstacle():
    loop, speeds = at_full_speed(building(AISLES[0], *AISLES[3:]), (5, 2, 0), (30, 55)), []
    loop.base.world.obstacles.append(Box(13, 2, 0.5, 2.0))
    loop.run(30, lambda: speeds.append(loop.state.v) or loop.command.status is Status.STOPPED)
    assert loop.state.x > 10
    assert np.count_nonzero(np.diff(np.array(speeds) > 0.1)) == 2


@pytest.mark.parametrize(("speed", "turn_rate"), [(0.2, 0.0), (0.0, 0.5)])
def test_speeds_that_never_read_zero_delay_the_search_only_as_long_as_braking(speed, turn_rate):
    journey = Journey(PR2, Trail(), Destination(5, 55))
    costmap, ticks = Costmap(PR2.guard, StaticLayer(DEPOT)), 0
    while journey.route is None and ticks < 100:
        now = Situation(ticks * TICK, Pose(5, 2, 0), speed, costmap, turn_rate)
        journey.update(now, TICK, State(Status.FOLLOWING))
        ticks += 1
    assert 10 < ticks < 30
    assert (journey.state.status, journey.recoveries) == ("following", 0)


FAR_TRIP = """
import numpy as np
from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.grid import OccupancyGrid
cells = np.zeros((4000, 4000), dtype=np.int8)
cells.reshape(50, 80, 8, 500)[:, 56:, :, 60:] = 100
navigator = Navigator.load(map=OccupancyGrid(cells, 0.05))
navigator.go_to(198.5, 197.4)
navigator.step(0.0, 1.5, 1.5, 0.0, 0.0, 0.0)
assert len(navigator.route.poses) > 3000
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def test_a_far_goal_in_a_200_m_warehouse_needs_under_500_mb():
    assert int(subprocess.check_output([sys.executable, "-c", FAR_TRIP])) * 1024 < 500e6
