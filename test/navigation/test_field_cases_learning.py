"""The reported failures that concern a controller while it learns."""

import math

import numpy as np
import pytest

from kernel_sarsa_nav.evaluation.faults import Fault, FaultyBase, Kind
from kernel_sarsa_nav.navigation.controller import Controller
from kernel_sarsa_nav.navigation.follower import WaypointFollower
from kernel_sarsa_nav.navigation.limits import Limits
from kernel_sarsa_nav.navigation.signals import TICK
from kernel_sarsa_nav.navigation.trainee import Trainee
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.training import train


def has_trace(trainee):
    return bool(trainee.learner.state.beta.any())


def test_each_of_a_thousand_episodes_starts_at_rest_with_an_empty_trace():
    trainee = Trainee.new(Limits(), steps=12_000, changes={"episode_steps": 10})
    starts, traced = [], []

    class WatchedBase(BuiltinBase):
        def vary(self):  # called as each episode begins
            starts.append((*self.true_state()[4:], has_trace(trainee)))

        def advance(self, seconds):
            traced.append(has_trace(trainee))
            super().advance(seconds)

    train(trainee, WatchedBase())
    assert len(starts) >= 1000
    assert any(traced)
    assert (np.abs(starts).max(axis=0) <= (0.02, 0.04, False)).all()


@pytest.mark.parametrize(
    ("kind", "size"), [(Kind.GARBAGE, math.nan), (Kind.TIME_JUMP, -100), (Kind.GLITCH, 3)]
)
def test_a_bad_sample_is_not_learned_from_and_clears_the_trace(kind, size):
    trainee = Trainee.new(Limits())
    controller = Controller(trainee, Limits(), trusting=True)
    follower = WaypointFollower(trainee.task.settings.lookahead)
    follower.follow([(0, 0), (10, 0)])
    base = FaultyBase([Fault(kind, tick=25, size=size)])

    def tick():
        command = controller.step(base.odometry(), follower.update(base.odometry()))
        base.command(command.linear, command.angular)
        base.advance(TICK)

    while base.tick < 25:
        tick()
    assert has_trace(trainee)
    weights = trainee.learner.weights.copy()
    tick()
    assert not has_trace(trainee)
    assert np.array_equal(trainee.learner.weights, weights)
