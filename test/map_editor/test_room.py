"""What the page shows of a cell holds for the planner, anywhere on that cell."""

from dataclasses import replace

import numpy as np
import pytest
from floor_plans import DOOR, PR2, drawn

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import UNKNOWN
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.map_editor import room
from kernel_sarsa_nav.map_editor.room import Room, room_grid
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.places import Destination, check_place
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.planning.static_layer import StaticLayer

CELLS = np.where(drawn((8, 0, 12, 8)).free, UNKNOWN, DOOR.data)
GRID = replace(DOOR, data=CELLS, origin=Pose(-3, 7, 2.0))


@pytest.mark.parametrize(
    ("robot", "most_cells"), [(PR2, 10**6), (load_robot("turtlebot"), 10**6), (PR2, 5000)]
)
def test_the_planner_accepts_what_has_room_and_refuses_what_is_too_close(
    robot, most_cells, monkeypatch
):
    monkeypatch.setattr(room, "MAX_CELLS", most_cells)
    costmap, random = Costmap(robot.guard, StaticLayer(GRID)), np.random.default_rng(0)
    shown = room_grid(GRID, costmap)
    assert shown.data.size <= most_cells
    assert set(shown.data.ravel()) == set(Room)

    def samples(kind):
        cells = random.choice(np.argwhere(shown.data == kind), 150)
        return shown.centres(*(cells + random.uniform(-0.5, 0.5, cells.shape)).T).tolist()

    for x, y in samples(Room.TURNS):
        check_place(costmap, Destination(x, y, random.uniform(-3, 3)))
    for x, y in samples(Room.TOO_CLOSE):
        with pytest.raises(NoRouteError, match="too close"):
            check_place(costmap, Destination(x, y), suggest=False)
