import math

import numpy as np
import pytest
from floor_plans import CORRIDOR, DOOR, HALL, PR2, RING, dead_end, drawn
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, UNKNOWN, OccupancyGrid
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.planning.route_finder import find_way
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.planning.static_layer import StaticLayer
from kernel_sarsa_nav.simulation.contacts import Body
from kernel_sarsa_nav.simulation.walls import Walls

CART = GuardSettings(footprint=(-0.7, -0.25, 0.7, -0.25, 0.7, 0.25, -0.7, 0.25))


def way(grid, start, goal, guard=PR2.guard, **masks):
    costmap = Costmap(guard, StaticLayer(grid, **masks))
    return find_way(costmap, Pose(*start), Destination(*goal)).poses


def true_gap(grid, poses, guard=PR2.guard):
    """By the simulator's geometry, which shares no code with the planner's."""
    return Body(guard.footprint).gaps(poses, Walls(grid=grid).faces, np.empty((0, 3))).min()


def test_open_floor_is_crossed_in_a_straight_line():
    poses = way(None, (0, 0, 0.4), (7, 3))
    assert arc_lengths(poses)[-1] == pytest.approx(math.hypot(7, 3), rel=0.003)


def test_a_route_keeps_to_the_middle_of_a_corridor():
    poses = way(CORRIDOR, (1.5, 1.0, 0), (10.5, 1.0))
    assert poses[(poses[:, 0] > 4.5) & (poses[:, 0] < 7.5), 1] == pytest.approx(1.3, abs=0.04)


def test_a_route_squares_up_to_a_door_and_asks_for_close_tracking_there():
    costmap = Costmap(PR2.guard, StaticLayer(DOOR))
    poses = way(DOOR, (2, 1.2, 0), (5.5, 4))
    door = np.abs(poses[:, 1] - 2.0).argmin()
    assert poses[door, 0] == pytest.approx(5.0, abs=0.03)
    assert poses[door, 2] == pytest.approx(math.pi / 2, abs=0.2)
    tolerances = Course.measured(poses, costmap).route(costmap, PR2, None).tolerances
    assert tolerances[door] < 0.05
    assert tolerances[-1] == math.inf


def test_a_long_robot_takes_a_door_that_its_circle_could_not():
    grid = drawn((0.5, 0.5, 5, 7), (5, 3.6, 5.2, 4.4), (5.2, 0.5, 11, 7))
    assert true_gap(grid, way(grid, (2, 2, 0), (9, 6), CART), CART) > 0.03


def test_a_long_robot_avoids_a_bend_that_only_its_width_fits():
    bend = (3, 1.6, 6.4, 2.35), (5.65, 1.6, 6.4, 5)
    rooms = (0.5, 0.5, 3, 7.5), (4.5, 5, 9, 7.5)
    with pytest.raises(NoRouteError, match="does not fit"):
        way(drawn(*bend, *rooms), (2, 2, 0), (6.5, 6.2), CART)
    grid = drawn(*bend, *rooms, (3, 6.5, 4.5, 7.3))
    assert true_gap(grid, way(grid, (2, 2, 0), (6.5, 6.2), CART), CART) > 0.03


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(-math.pi, math.pi), st.floats(-1e5, 1e5), st.floats(-1e5, 1e5))
def test_a_door_is_found_however_the_map_lies(yaw, x, y):
    origin = Pose(x, y, yaw)
    grid = OccupancyGrid(DOOR.data, DOOR.resolution, origin)
    poses = way(grid, origin.compose(Pose(2, 1.2, 0)), origin.to_parent(6, 4))
    assert true_gap(grid, poses) > 0.035


@pytest.mark.parametrize("kind", ["unknown", "keepout", "speed_mask"])
def test_the_long_way_is_taken_round_what_is_unknown_forbidden_or_very_slow(kind):
    zone, grid, masks = (3, 0, 7, 3), RING, {}
    if kind == "unknown":
        grid = OccupancyGrid(np.where(drawn(zone).free, UNKNOWN, RING.data), RING.resolution)
    else:
        masks[kind] = drawn(zone, value=OCCUPIED if kind == "keepout" else 90, background=FREE)
    assert way(RING, (1.3, 1.3, 0), (8.7, 1.3))[:, 1].max() < 2
    assert way(grid, (1.3, 1.3, 0), (8.7, 1.3), **masks)[:, 1].max() > 4.4


def test_the_whole_footprint_stays_out_of_a_keep_out_zone():
    mask = drawn((5, 3, 6, 5), value=OCCUPIED, background=FREE)
    assert true_gap(mask, way(HALL, (2, 4, 0), (9, 4), keepout=mask)) > 0.04


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ((5, 3), "in a wall"),
        ((50, 3), "off the map"),
        ((5, 0.7), "too close to a wall"),
        ((8.7, 5), "in a keep-out zone"),
        ((11, 7), "in unknown space"),
        ((math.nan, 1), "not finite"),
    ],
)
def test_a_bad_goal_is_refused_with_the_reason(goal, reason):
    cells = np.where(drawn((10, 6, 12, 8)).free, UNKNOWN, RING.data)
    mask = drawn((8, 4, 10, 6), value=OCCUPIED, background=FREE)
    with pytest.raises(NoRouteError, match=reason):
        way(OccupancyGrid(cells, RING.resolution), (1.3, 1.3, 0), goal, keepout=mask)


def test_a_door_narrower_than_the_robot_puts_a_room_out_of_reach():
    grid = drawn((0.5, 0.5, 5, 7), (5, 3.7, 5.2, 4.35), (5.2, 0.5, 11, 7))
    with pytest.raises(NoRouteError, match="wide enough"):
        way(grid, (2, 2, 0), (9, 6))


def test_a_final_yaw_that_needs_a_turn_with_no_room_is_refused():
    assert len(way(dead_end(0.9), (2, 1.2, 0), (5, 2.7, math.pi / 2)))
    with pytest.raises(NoRouteError, match="no room to turn"):
        way(dead_end(0.9), (2, 1.2, 0), (5, 2.7, -math.pi / 2))


def test_a_floor_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit is 160,000"):
        StaticLayer(OccupancyGrid(np.zeros((500, 500), dtype=np.int8), 1.0))
