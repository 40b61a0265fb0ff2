"""A Navigator in a simulated world, whose odometry and scans a test may tamper with."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

NOSE, SIDE, LASER = 0.46, 0.325, 0.275  # m from the PR2's centre
shipped = cache(Policy.load)


def pr2(**sections):
    """The built-in PR2, with changes such as guard={"corridor": 1}."""
    robot = Robot()
    return replace(robot, **{k: getattr(robot, k).updated(v) for k, v in sections.items()})


ROOM = [(-1.5, -1, 3, -1), (3, -1, 3, 1.4), (3, 1.4, -1.5, 1.4), (-1.5, 1.4, -1.5, -1)]


def corridor(width, length=20):
    return [(-2, side * width / 2, length, side * width / 2) for side in (-1, 1)]


class Scene(ClosedLoop):
    """`odometry` and `scan` are functions from what is true to what the robot is told.

    `robot` is the one that is simulated, and `told` its file, if that says something else.
    """

    def __init__(
        self, plan, obstacles=(), walls=(), robot=None, start=(0, 0, 0), seed=0, told=None, **loop
    ):
        robot = robot or pr2()
        self.navigator = Navigator(shipped(), told or robot)
        self.odometry = self.scan = lambda given: given
        self.world = World(Walls(segments=walls), obstacles)
        super().__init__(self, WorldBase(robot, self.world, seed), Pose(*start), **loop)
        self.navigator.follow(plan)

    def step(self, *odometry, scan=None):
        return self.navigator.step(*self.odometry(Odometry(*odometry)), scan=self.scan(scan))

    def set_ranges(self, value, beams=slice(None), **fields):
        """From now on."""

        def tamper(scan):
            scan.ranges[beams] = value
            return scan._replace(**fields)

        self.scan = tamper

    def drive(self, seconds):
        """The commands of that time."""
        first = len(self.commands)
        self.run(seconds)
        return list(self.commands)[first:]

    def stands(self, seconds):
        """Whether every command of that time is zero, and says that it has stopped."""
        return {command[:3] for command in self.drive(seconds)} == {(0, 0, "stopped")}

    def arrives(self, seconds=40):
        self.run(seconds, lambda: self.command.status in ("arrived", "failed"))
        assert (self.command.status, self.base.contacts) == ("arrived", 0), self.command.reason

    def ahead(self, x, y=0.0):
        """A point of the base frame, in the world."""
        return self.state.pose.to_parent(x, y)

    def remembered(self):
        """The obstacle memory's marks, in the base frame."""
        marks = self.navigator.guide.perception.marks()
        return marks.base.points_to_local(marks.points)

    def hold(self, seconds):
        """Keep the commands from the base for so long."""
        self.base.command, obey = lambda *_: None, self.base.command
        self.run(seconds)
        self.base.command = obey

    def drive_by_joystick(self, linear, angular, seconds):
        self.base.command, obey = lambda *_: obey(linear, angular), self.base.command
        self.run(seconds)
        self.base.command = obey

    @property
    def stops(self):
        return sum(self.stop_counts.values())

    def restarts(self):
        return sum(
            (a.status, b.status) == ("stopped", "following") for a, b in pairwise(self.commands)
        )

    def speeds(self):
        return np.array([command.linear for command in self.commands])
