"""Practice for training: a follower that sets itself goals and paths, relative to the robot."""

import math
from random import Random

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_pairs
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry, Phase, TrackingState
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.navigation_task import ARRIVING, NavigationTask
from kernel_sarsa_nav.tracking.goal_checker import at_rest
from kernel_sarsa_nav.tracking.plan import Plan

NEAREST_GOAL = 0.10  # m
STRAY_FROM_PATH = 0.6  # m
PATH_SPACING = 0.1  # m
PATH_PIECES = 6
REST_PATIENCE = 30  # ticks of braking after which noisy odometry is taken to be at rest


def random_goal(random: Random, max_distance: float) -> Array:
    """(1, 2) in the base frame: any bearing, and more often near than far."""
    distance = NEAREST_GOAL + (0.9 * max_distance - NEAREST_GOAL) * random.random() ** 1.75
    bearing = random.uniform(-math.pi, math.pi)
    return np.array([[distance * math.cos(bearing), distance * math.sin(bearing)]])


def random_path(random: Random) -> Array:
    """(N, 2) in the base frame: straights, arcs and corners, mostly from straight ahead."""
    askew = random.random() < 0.15
    turns = [random.uniform(-math.pi, math.pi) if askew else random.gauss(0.0, 0.1)]
    for _ in range(PATH_PIECES):
        steps = random.randint(5, 15)
        curvature = random.choice((0.0, 0.3, 0.8)) * random.gauss(0.0, 1.0)  # 1/m
        corner = random.choices((0.0, 0.8, 2.0), (6, 1, 1))[0] * random.uniform(-1.0, 1.0)  # rad
        turns += [curvature * PATH_SPACING] * steps + [corner]
    z = np.cumsum(PATH_SPACING * np.exp(1j * np.cumsum(turns[:-1])))
    return as_pairs(z) - [z[0].real, z[0].imag]


class EpisodeSampler:
    """An episode ends as ARRIVED, STRAYED or EXPIRED; the next begins once the base is at rest."""

    def __init__(self, task: NavigationTask, seed: int = 0, robot: Robot | None = None) -> None:
        self._settings = task.settings
        self._random = Random(f"practice {seed}")
        self._follower = follower_for(task, robot, practice=True)
        self._ending: Phase | None = Phase.IDLE
        self._ticks = 0

    @property
    def plan(self) -> Plan | None:
        """The episode's goal or path, in the odometry's frame."""
        return self._follower.plan

    def local_plan(self) -> Array:
        """(k, 2) points of the piece just ahead."""
        return self._follower.local_plan()

    def note_command(self, linear: float, angular: float) -> None:
        """Take the command, in m/s and rad/s, that the base was sent after the last tick."""
        self._follower.note_command(linear, angular)

    def update(self, odometry: Odometry, located: bool = True) -> TrackingState:
        """One tick, as the follower's. The phase says how an episode has ended."""
        resting = at_rest(odometry) or self._ticks > REST_PATIENCE
        if self._ending is not None and resting and located and odometry.finite:
            self._place(odometry.pose)
        if located and odometry.finite:
            self._follower.base.observe(odometry)
        state = self._follower.update(odometry, located)
        self._ticks += 1
        if self._ending is None:
            self._ending = self._ending_of(state)
            if self._ending is None:
                return state
            self._ticks = 0
        return state._replace(phase=self._ending)

    def _place(self, pose: Pose) -> None:
        if self._random.random() < self._settings.path_share:
            local = random_path(self._random)
        else:
            local = random_goal(self._random, self._settings.max_distance)
        self._follower.cancel()  # a goal near the last one is a new episode too
        self._follower.follow([pose.to_parent(x, y) for x, y in local.tolist()])
        self._ending, self._ticks = None, 0

    def _ending_of(self, state: TrackingState) -> Phase | None:
        if state.phase in ARRIVING:
            return Phase.ARRIVED
        if (
            state.cross_track > STRAY_FROM_PATH
            or math.hypot(state.x, state.y) > self._settings.max_distance
        ):
            return Phase.STRAYED
        return Phase.EXPIRED if self._ticks > self._settings.episode_steps else None
