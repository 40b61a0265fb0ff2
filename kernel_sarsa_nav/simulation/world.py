"""A flat world of walls and obstacles, with a clock."""

import math
from collections.abc import Iterable

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.simulation.obstacles import Box, Disc, Obstacle
from kernel_sarsa_nav.simulation.walls import Points, Walls


class World:
    """Everything that a simulated robot can see or touch.

    Attributes:
        walls: What never moves.
        obstacles: Discs, boxes and people. The list may be changed at any time.
        time: Seconds for which the world has run.
    """

    def __init__(self, walls: Walls | None = None, obstacles: Iterable[Obstacle] = ()) -> None:
        self.walls = walls or Walls()
        self.obstacles = list(obstacles)
        self.time = 0.0

    def present(self) -> list[Obstacle]:
        """The obstacles that have come and not yet gone."""
        return [each for each in self.obstacles if each.since <= self.time < each.until]

    def advance(self, seconds: float, robot: complex, robot_radius: float) -> None:
        """Let time pass, given the centre and radius of the circle round the robot, in m."""
        for obstacle in self.present():
            obstacle.advance(seconds, robot, robot_radius)
        self.time = round(self.time + seconds, 9)

    def is_clear(self, point: complex, reach: float) -> bool:
        """Whether nothing is within `reach` metres of `point`. If in doubt, false."""
        return self.walls.are_beyond(point, reach) and all(
            abs(complex(each.x, each.y) - point) > reach + each.reach for each in self.present()
        )

    def shapes_near(
        self,
        point: complex,
        reach: float,
        heights: tuple[float, float] = (-math.inf, math.inf),
        holes: bool = False,
    ) -> tuple[Points, Array]:
        """(2, F) faces and (M, 3) discs: all within `reach` metres of `point`, and some beyond.

        Obstacles count only if they reach between those `heights`, in m, or are wanted `holes`.
        """
        faces, discs = self.walls.near(point, reach)
        boxes, round_ones = [], []
        for each in self.present():
            if abs(complex(each.x, each.y) - point) >= reach + each.reach:
                continue
            low, high = each.heights
            if (low > heights[1] or high < heights[0]) and not (holes and low < 0):
                continue
            if isinstance(each, Box):
                boxes.append(each.faces())
            elif isinstance(each, Disc):
                round_ones += [(disc.x, disc.y, disc.reach) for disc in each.seen_below(heights[1])]
        if boxes:
            faces = np.concatenate([faces, *boxes], axis=1)
        if round_ones:
            discs = np.concatenate([discs, round_ones])
        return faces, discs
