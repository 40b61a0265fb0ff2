"""Where a world's obstacles have been, for a report to draw."""

import numpy as np

from kernel_sarsa_nav.core.run import ObstacleTrack
from kernel_sarsa_nav.simulation.obstacles import Obstacle
from kernel_sarsa_nav.simulation.people import Pedestrian
from kernel_sarsa_nav.simulation.world import World


class ObstacleLog:
    """Samples the obstacles of `world`. One that stands still takes two rows, however long."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._rows: dict[Obstacle, list[tuple[float, float, float]]] = {}

    def sample(self, time: float) -> None:
        """Note where each obstacle now is, at `time` in s on the run's clock."""
        for each in self._world.present():
            rows = self._rows.setdefault(each, [])
            if len(rows) > 1 and rows[-2][1:] == rows[-1][1:] == (each.x, each.y):
                rows.pop()
            rows.append((time, each.x, each.y))

    def tracks(self) -> tuple[ObstacleTrack, ...]:
        """One for each obstacle that has been present."""
        return tuple(
            ObstacleTrack(each.outline(), np.array(rows), isinstance(each, Pedestrian))
            for each, rows in self._rows.items()
        )
