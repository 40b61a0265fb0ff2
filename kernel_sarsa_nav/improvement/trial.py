"""The real follower, policy and guard, driving the learned model of the base."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry, Phase, Status
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.residual_fit import LEAST_NOISE
from kernel_sarsa_nav.estimation.residual_model import LEFT, TURN
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.practice import Outcome
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.correction import Correction
from kernel_sarsa_nav.tracking.guide import Guide

LOCALISER_TICKS = 10  # between two errors of the pose
MAX_TICKS = 600  # of one plan


class ModelledBase:
    """Moves as `learned` says, and reports its pose with the noise that the real pose had."""

    def __init__(self, learned: LearnedBase, start: Pose, seed: int) -> None:
        self.pose, self._learned, self._random = start, learned, Random(seed)
        self._pulse = learned.pulse()
        self._commands = np.zeros((len(self._pulse), 2))
        noise = learned.residuals.unseen.noise
        self._noise = [
            max(noise[i] ** 2 - LEAST_NOISE[i] ** 2, 0) ** 0.5 for i in (LEFT, LEFT, TURN)
        ]
        self._ticks, self._speeds, self._error = 0, (0.0, 0.0), Pose()

    def odometry(self) -> Odometry:
        """Call it once a tick."""
        if self._ticks % LOCALISER_TICKS == 0:
            believed = self.pose.compose(Pose(*(self._random.gauss(0.0, x) for x in self._noise)))
            self._error = believed.compose(self.pose.inverse())
        return Odometry(self._ticks * TICK, *self._error.compose(self.pose), *self._speeds)

    def advance(self, linear: float, angular: float) -> None:
        """One tick, under a command in m/s and rad/s."""
        self._commands = np.vstack([(linear, angular), self._commands[:-1]])
        lagged, noise = (self._pulse @ self._commands).tolist(), self._learned.response.noise
        local, slip = self._learned.near(*lagged), [self._random.gauss(1.0, noise) for _ in lagged]
        v, omega = local.speeds(lagged[0] * slip[0], lagged[1] * slip[1])
        left = local.slide * v + local.pivot * omega
        self.pose = self.pose.stepped(v * TICK, left * TICK, omega * TICK)
        # The speeds at the tick's end lie between its mean and the next tick's.
        coming = self._pulse[1:] @ self._commands[:-1] + self._pulse[0] * self._commands[0]
        v, omega = ((coming + lagged) / 2 * slip).tolist()
        self._ticks, self._speeds = self._ticks + 1, local.speeds(v, omega)


def trial(
    policy: Policy, experience: Experience, correction: Correction | None, plans: Sequence[Array]
) -> Outcome | None:
    """The mean over `plans`, with the same slip each time. None if the guard ends any of them."""
    robot, learned, outcomes = experience.modelled_robot(), experience.base(), []
    guard = replace(robot.guard, start_enabled=True, require_scan=False, require_run_stop=False)
    robot = replace(robot, guard=guard, sensors={})  # the model's floor is empty
    for seed, points in enumerate(plans):
        follower = follower_for(policy.navigation_task(), robot)
        follower.recall(experience.memory, correction)
        guide = Guide(follower, TransformTree())
        controller = Controller(policy, robot.limits, guard)
        guide.follow(plan := guide.plans.as_plan(points))
        (x, y), (next_x, next_y) = plan.point_at(0.0), plan.point_at(0.3)
        base = ModelledBase(learned, Pose(x, y, math.atan2(next_y - y, next_x - x)), seed)
        rows = []
        for _ in range(MAX_TICKS):
            guidance = guide.tick(base.odometry())
            command = controller.step(guidance)
            guide.hear(controller.decision)
            if command.status is Status.FAILED:
                return None
            rows.append((complex(*base.pose[:2]), command.angular, guidance.tracking.remaining))
            if guidance.tracking.phase is not Phase.TRACK:
                break
            base.advance(command.linear, command.angular)
        places, turns, remaining = map(np.array, zip(*rows, strict=True))
        seconds = len(rows) * TICK
        # A slow robot is timed over as much as it drove.
        whole = seconds if len(rows) < MAX_TICKS else seconds / (1 - remaining[-1] / plan.length)
        outcomes.append((_rms(places, points), np.abs(np.diff(turns)).sum() / seconds, whole))
    return Outcome(*np.mean(outcomes, axis=0).tolist())


def _rms(places: Array, points: Array) -> float:
    corners = as_complex(points)
    edges, offsets = np.diff(corners), places[:, None] - corners[:-1]
    shares = ((offsets * edges.conj()).real / (np.abs(edges) ** 2 + 1e-18)).clip(0.0, 1.0)
    return math.sqrt((np.abs(offsets - shares * edges).min(axis=1) ** 2).mean())
