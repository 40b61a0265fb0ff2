import math

import numpy as np
import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.scene import Scene

OFFICE = read_map(OFFICE_MAP)
KITCHEN = [(7.0, -3.0)]


def corridor(width, x=-1.0):
    """12 m long, from `x` on."""
    return OccupancyGrid(np.zeros((round(width / 0.1), 120), np.int8), 0.1, Pose(x, -width / 2))


def test_the_robot_starts_at_the_origin_or_else_where_it_has_room():
    assert Scene(Robot(), OFFICE, KITCHEN).start == Pose()
    assert Scene(Robot(), corridor(2, x=5), [(0, 0), (9, 0)]).start == Pose(9, 0)
    x, y, _ = Scene(Robot(), corridor(2, x=5)).start
    assert (5.5 < x < 16.5, abs(y) < 0.1) == (True, True)
    with pytest.raises(InputError, match="give it a start"):
        Scene(Robot(), corridor(0.8))


def test_boxes_stand_on_the_way_and_clear_of_its_ends():
    world = Scene(Robot(), corridor(3), [(10, 0)]).world(SceneSettings(boxes=3))
    assert len(world.obstacles) == 3
    assert all(1.3 < box.x < 8.7 and abs(box.y) < 0.5 for box in world.obstacles)


def test_no_box_cuts_a_place_off():
    with pytest.raises(InputError, match="no room"):
        Scene(Robot(), corridor(1.4), [(10, 0)]).world(SceneSettings(boxes=1))


@pytest.mark.parametrize("places", [KITCHEN, ()])
def test_people_keep_to_the_floor_and_equal_seeds_give_equal_scenes(places):
    settings = SceneSettings(people=3, boxes=1)
    worlds = [Scene(Robot(), OFFICE, places, seed=seed).world(settings) for seed in (1, 1, 2)]
    starts = [[(each.x, each.y) for each in world.obstacles] for world in worlds]
    assert starts[0] == starts[1] != starts[2]
    world, walked = worlds[0], 0.0
    for _ in range(100):
        before = world.obstacles[-1].x, world.obstacles[-1].y
        world.advance(0.2, 100j, 0.5)
        now = [(each.x, each.y) for each in world.obstacles]
        assert not OFFICE.values_at(now).any()
        walked += math.dist(before, now[-1])
    assert walked > 3


def test_a_box_with_a_lifetime_moves_on_but_never_onto_the_robot():
    world = Scene(Robot(), corridor(3), [(10, 0)]).world(SceneSettings(boxes=1, box_lifetime=2))
    places = set()
    for _ in range(40):
        world.advance(1.0, 5 + 0j, 0.5)
        places.add(world.obstacles[0].x)
    assert len(places) == 21
    assert sum(abs(x - 5) < 1.2 for x in places) <= 1  # the first was put there without the robot


@pytest.mark.parametrize("grid", [corridor(5), None])
def test_a_person_crosses_the_way_and_rests_out_of_it(grid):
    (person,) = Scene(Robot(), grid, [(8, 0)]).world(SceneSettings(people=1)).obstacles
    sideways = []
    for _ in range(400):
        person.advance(0.2, 100j, 0.5)
        sideways.append(abs(complex(person.x - np.clip(person.x, 0, 8), person.y)))
    resting = np.array(sideways[1:])[np.diff(sideways) == 0]
    assert min(sideways) < 0.2
    assert (resting > 0.9).sum() >= 25
