"""The controllers that are compared, and the conditions under which they drive."""

import math
from dataclasses import replace
from typing import NamedTuple

from kernel_sarsa_nav import Command, Navigator, Policy
from kernel_sarsa_nav.control.greedy_agent import GreedyAgent
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.map_to_odom import MapToOdom
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.baselines import BASELINES
from kernel_sarsa_nav.evaluation.comparison import rows_of, summarise
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.perception.perception import Perception
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.scene import start_pose
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase
from kernel_sarsa_nav.tracking.moving_goal import PIVOT_SPEED, arc_of

ROBOT = Robot()
FIRST_ERROR = Pose(0.1, -0.1, 0.1)
FIRST_PLAN = routes.curve(2)  # a tuning plan, on which a base is first met


class Condition(NamedTuple):
    """How the world differs from the robot file."""

    response: BaseResponse | None = None  # the true base
    met: bool = True  # that base has been driven on one plan beforehand
    localised: bool = False  # the pose is off by 2 cm and 1°, redrawn each second
    walls: bool = False  # office plans only, among their own walls, with the laser
    mapped: bool = False  # there, the pose comes from our own localisation on the map


IDEAL = Condition(BaseResponse(delay=0.0, lag=0.0, noise=0.0), met=False)


class HandWrittenLaw(GreedyAgent):
    """In the policy's place: exactly the speeds that the moving goal asks for, within limits."""

    def decide(self, state, odometry, command, top):
        observation = self.task.observe(state, odometry, command)
        limits, top = self.task.limits, self.task.top_speeds(observation, top)
        speed, curvature = arc_of(observation.d, observation.theta)
        v = min(top[0], command[0] + limits.max_linear_acceleration * TICK)
        omega = curvature * (min(v, speed) + PIVOT_SPEED)
        return limits.ramp(command, v, clamp(omega, -top[1], top[1]))

    def coverage(self):
        return 1.0


def hand_written(policy, robot, **on_map):
    """The policy's follower and guard, with no use of its values. It homes on a point goal."""
    tolerance = math.nextafter(robot.tracking.xy_goal_tolerance, 0)
    tracking = replace(robot.tracking, xy_goal_tolerance=tolerance)
    navigator = Navigator(policy, replace(robot, tracking=tracking), **on_map)
    navigator.controller.driver = HandWrittenLaw(policy)
    return navigator


class Filtered:
    """A baseline behind the follower's motion estimator, with the corrections blended in."""

    def __init__(self, baseline):
        self._baseline, self.follow = baseline, baseline.follow
        self._perception, self._blend = Perception(ROBOT, LearnedBase(ROBOT)), MapToOdom()

    def step(self, *sample, scan=None):
        sample, estimator = Odometry(*sample), self._perception.estimator
        if scan is not None:
            self._perception.see(scan, Pose(*ROBOT.interface.laser_pose))
        self._perception.update(sample)
        pose = self._blend.update(sample.pose, estimator.motion)
        command = self._baseline.step(sample.time, *pose, sample.v, sample.omega)
        estimator.note_command(command.linear, command.angular)
        return command


class Localised:
    """A baseline that steers from the pose of a `Navigator`'s localisation."""

    localises = True

    def __init__(self, baseline, robot, **on_map):
        self._baseline, self.follow = baseline, baseline.follow
        self._navigator = Navigator(Policy.load(), robot, **on_map)
        self.set_pose = self._navigator.set_pose

    def step(self, *sample, scan=None):
        sample, command = Odometry(*sample), Command()
        self._navigator.sense(sample, scan, None)
        if pose := self._navigator.pose:
            command = self._baseline.step(sample.time, *pose, sample.v, sample.omega)
        self._navigator.guide.perception.estimator.note_command(command.linear, command.angular)
        return command


def baseline(name, filtered=False):
    """What builds that baseline from a robot, and from any map that it is to localise on."""

    def make(robot, **on_map):
        driver = BASELINES[name](robot.limits)
        if on_map:
            return Localised(driver, robot, **on_map)
        return Filtered(driver) if filtered else driver

    return make


def runs(make, plans, condition=None, robot=ROBOT):
    """Of the controller that `make(robot)` builds, new for each plan."""
    condition = condition or Condition()
    response = condition.response or robot.base
    for seed, (name, plan) in enumerate(plans.items()):
        driver, base = make(robot), BuiltinBase(response, seed)
        if condition.walls:
            if not name.startswith("office"):
                continue
            floor = routes.office_floor(int(name.split("_")[1]))
            base = WorldBase(replace(robot, base=response), World(Walls(grid=floor)), seed)
        if condition.mapped:
            driver = make(robot, map=floor, localise=True)
            driver.set_pose(*start_pose(plan).compose(FIRST_ERROR))
        if condition.response and condition.met and isinstance(driver, Navigator):
            drive(driver, base, FIRST_PLAN, robot.limits)
        localiser = Localiser(seed) if condition.localised else None
        yield drive(driver, base, plan, robot.limits, name, localiser=localiser)


def total(make, plans, condition=None, robot=ROBOT):
    """The summary of those runs."""
    return summarise(rows_of(runs(make, plans, condition, robot), robot.limits))
