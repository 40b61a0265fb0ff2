"""A refused place comes with the nearest one that fits."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from floor_plans import HALL, PR2, RING, dead_end, drawn
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.places import Destination, check_place
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.planning.static_layer import StaticLayer

ZONE = drawn((4, 2, 8, 6), value=OCCUPIED, background=FREE)
TURNING = 0.46 + 0.04  # m: the PR2's nose and its margin


def suggested(costmap, *place):
    with pytest.raises(NoRouteError) as refusal:
        check_place(costmap, Destination(*place))
    found = re.search(r"nearest place that fits is \((\S+), (\S+)\)$", str(refusal.value))
    return found and (float(found[1]), float(found[2]))


@pytest.mark.parametrize(
    ("place", "nearest"),
    [
        ((3, 0.7), (3, 0.5 + TURNING)),
        ((3, 0.2, 1.5), (3, 0.5 + TURNING)),
        ((0.1, 0.1), (0.5 + TURNING, 0.5 + TURNING)),
        ((900, 4), (11.5 - TURNING, 4)),
        ((6, 3.7), (6, 2 - TURNING)),
    ],
)
def test_the_nearest_place_is_named_for_a_wall_a_zone_and_a_place_off_the_map(place, nearest):
    costmap = Costmap(PR2.guard, StaticLayer(HALL, ZONE))
    assert math.dist(suggested(costmap, *place), nearest) < 0.15


def test_the_place_as_printed_is_accepted_with_any_heading_on_a_turned_and_distant_map():
    grid = replace(RING, origin=Pose(500_000.123, -5_400_000.456, 0.7))
    costmap = Costmap(PR2.guard, StaticLayer(grid))
    rows, columns = np.nonzero(grid.occupied)
    for x, y in grid.centres(rows[::997], columns[::997]).tolist():
        place = suggested(costmap, x, y)
        for yaw in np.linspace(-3, 3, 13):
            check_place(costmap, Destination(*place, yaw))


def test_a_dead_end_that_it_fits_but_cannot_turn_in_is_not_suggested():
    costmap = Costmap(PR2.guard, StaticLayer(dead_end(0.9)))
    check_place(costmap, Destination(5, 3.5))
    assert suggested(costmap, 5.6, 3.5)[1] < 1.9


def test_nothing_is_suggested_where_nothing_fits_or_for_what_the_laser_shows():
    assert suggested(Costmap(PR2.guard, StaticLayer(drawn((1, 1, 9, 1.6)))), 3, 3) is None
    marked = Costmap(PR2.guard, StaticLayer(HALL)).with_marks(cKDTree([(3.0, 3.0)]))
    assert suggested(marked, 3, 3) is None
