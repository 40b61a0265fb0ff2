"""A Navigator on the built-in base, stepped by a test. Every tick checks the limits."""

import math

import numpy as np

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Command
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.experiments.campaign.faults import FaultyBase, InjectedFault
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.paper_placement import PaperPlacement

POLICY = Policy.load()


def paper_follower(lookahead=0.5):
    return WaypointFollower(PaperPlacement(lookahead), Robot(), LearnedBase(Robot()))


def assert_within_limits(before, command):
    assert 0 <= command.linear <= 0.55
    assert abs(command.angular) <= 1.0
    assert abs(command.linear - before.linear) <= 0.1 + 1e-9
    assert abs(command.angular - before.angular) <= 0.1 + 1e-9


class Rig:
    def __init__(self, plan, start=(0, 0, 0), seed=0, tracking=None, **response):
        self.robot = Robot(tracking=tracking or TrackingSettings())
        self.navigator = Navigator(POLICY, self.robot)
        self.base = FaultyBase(response=BaseResponse(**response), seed=seed)
        self.base.reset(Pose(*start))
        self.command = Command()
        self.commands, self.positions, self.yaws = [], [], []
        self.navigator.follow(plan)

    @property
    def state(self):
        return self.base.true_state()

    @property
    def seconds(self):
        return len(self.commands) * TICK

    def inject(self, kind, size=0.0, seconds=TICK):
        """From the next sample on."""
        self.base.faults.append(
            InjectedFault(kind, self.base.tick + 1, round(seconds / TICK), size)
        )
        self.run(TICK)

    def localised(self):
        """The wheels' report, faults and all, put on the map by an exact localiser."""
        odometry, (truth, wheels) = self.base.odometry(), self.base.shown
        if not odometry.finite:
            return odometry
        pose = truth.pose.compose(wheels.pose.inverse()).compose(odometry.pose)
        return odometry._replace(**pose._asdict())

    def run(self, seconds):
        """The commands of that time."""
        first = len(self.commands)
        for _ in range(round(seconds / TICK)):
            before, self.command = self.command, self.navigator.step(*self.localised())
            assert_within_limits(before, self.command)
            self.commands.append(self.command)
            self.positions.append(self.state[1:3])
            self.yaws.append(self.state.yaw)
            self.base.command(*self.command[:2])
            self.base.advance(TICK)
        return self.commands[first:]

    def run_until(self, condition, seconds=60):
        for _ in range(round(seconds / TICK)):
            self.run(TICK)
            if condition():
                return
        raise AssertionError(f"still waiting after {seconds} s: {self.command}, {self.state}")

    def arrive_at(self, goal, seconds=60):
        self.run_until(lambda: self.command.status in ("arrived", "failed"), seconds)
        assert self.command.status == "arrived", self.command.reason
        assert math.dist(self.state[1:3], goal[:2]) < self.robot.tracking.xy_goal_tolerance
        assert abs(self.state.v) < 0.05
        if len(goal) == 3:
            error = math.remainder(self.state.yaw - goal[2], math.tau)
            assert abs(error) < self.robot.tracking.yaw_goal_tolerance

    @property
    def turned(self):
        """Radians that the base has turned in all, either way."""
        return np.abs(np.diff(np.unwrap(self.yaws))).sum()

    def visits(self, corners, within=0.3):
        """Whether it passed each of them, in this order."""
        positions = iter(self.positions)
        return all(any(math.dist(at, corner) < within for at in positions) for corner in corners)

    def errors(self, plan):
        return distances_to_line(np.array(self.positions), np.array(plan, dtype=float))
