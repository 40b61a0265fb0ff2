"""What a follower has learned and driven, copied so that practice can run in another process."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_pairs
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.estimation.learned_base import BaseMemory, LearnedBase
from kernel_sarsa_nav.estimation.motion_windows import WINDOW_TICKS
from kernel_sarsa_nav.tracking.correction import Correction
from kernel_sarsa_nav.tracking.follower import WaypointFollower

PLAN_LENGTHS = 4.0, 20.0  # m: the least that is worth practising on, and the most that is used
STRETCH = 4  # windows over which the model has to reproduce the logged motion


class Experience(NamedTuple):
    """Plain data, which can be pickled for a worker process."""

    robot: Robot
    memory: BaseMemory
    features: Array  # (windows, n) of the latest driving
    motions: Array  # (windows, 3): ahead, left and turn on the map, in m and rad
    plans: list[Array]  # (N, 2) each, of the latest that were driven forwards
    correction: Correction | None  # the one in force

    @classmethod
    def of(cls, follower: WaypointFollower) -> "Experience":
        """A copy, which takes about a millisecond."""
        log, (least, most) = follower.base.residuals.log, PLAN_LENGTHS
        plans = [plan for plan in follower.driven_plans if plan.length > least]
        return cls(
            follower.robot,
            follower.base.memory(),
            np.array([features for features, _ in log]),
            np.array([motion for _, motion in log]),
            [plan.piece(0.0, min(plan.length, most)) for plan in plans],
            follower.corrections.in_force,
        )

    @property
    def seconds(self) -> float:
        """Of driving in the log."""
        return len(self.motions) * WINDOW_TICKS * TICK

    def modelled_robot(self) -> Robot:
        """The robot, with the estimated delay, lag, gains and pivot in its `base` section."""
        return replace(self.robot, base=self.memory.response)

    def base(self) -> LearnedBase:
        """The learned model."""
        base = LearnedBase(self.modelled_robot(), adaptive=False)
        base.recall(self.memory)
        return base

    def replayed(self, base: LearnedBase) -> tuple[Array, Array]:
        """The motion in each two seconds, (n, 3): as logged, and as `base` gives it."""
        modelled = self.features @ base.residuals.weights(base.plain).T
        logged, modelled = (
            np.diff(motions.cumsum(axis=0)[::STRETCH], axis=0)
            for motions in (self.motions, modelled)
        )
        return logged, modelled


def made_up_plans(count: int, scale: float, random: np.random.Generator) -> Iterator[Array]:
    """Plans of straights, arcs and corners, lest a robot that has seen few bends learn too little.

    They are about 12 m long, times `scale`. Every other one is a staircase, as from a grid planner.
    """
    for number in range(count):
        # Each bend is a Gaussian bump of curvature, from a sharp corner to a wide arc.
        along, middles = np.arange(0.0, 12.0, 0.05), np.arange(1.5, 11.0, 2.2)
        middles += random.uniform(-0.5, 0.5, len(middles))
        widths = np.exp(random.uniform(np.log(0.04), np.log(0.8), len(middles)))
        bumps = np.exp(-(((along[:, None] - middles) / widths) ** 2))
        turns = bumps / bumps.sum(axis=0) @ random.uniform(-1.5, 1.5, len(middles))
        points = 0.05 * scale * np.exp(1j * turns.cumsum()).cumsum()
        if number % 2:
            stride = random.integers(2, 7)
            cell = 0.05 * scale * stride
            points = cell * np.round(points[::stride] / cell)
            points = points[np.append(True, np.diff(points) != 0)]
        yield as_pairs(points)
