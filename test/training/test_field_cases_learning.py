"""The reported failures that concern a controller while it learns."""

import math

import numpy as np
import pytest

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.experiments.campaign.faults import FaultyBase, InjectedFault, Kind
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.tracking.guide import Guide
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent


def has_trace(agent):
    return bool(agent.learner.state.beta.any())


def test_each_of_a_thousand_episodes_starts_at_rest_with_an_empty_trace():
    agent = SarsaAgent.new(Limits(), steps=12_000, changes={"episode_steps": 10})
    starts, traced = [], []

    class WatchedBase(BuiltinBase):
        def vary(self):  # called as each episode begins
            starts.append((*self.true_state()[4:], has_trace(agent)))

        def advance(self, seconds):
            traced.append(has_trace(agent))
            super().advance(seconds)

    train(agent, WatchedBase())
    assert len(starts) >= 1000
    assert any(traced)
    assert (np.abs(starts).max(axis=0) <= (0.02, 0.04, False)).all()


@pytest.mark.parametrize(
    ("kind", "size"), [(Kind.GARBAGE, math.nan), (Kind.TIME_JUMP, -100), (Kind.GLITCH, 3)]
)
def test_a_bad_sample_is_not_learned_from_and_clears_the_trace(kind, size):
    agent = SarsaAgent.new(Limits())
    controller = Controller(agent, Limits(), trusting=True)
    guide = Guide(follower_for(agent.task), TransformTree())
    guide.follow([(0, 0), (10, 0)])
    base = FaultyBase([InjectedFault(kind, tick=25, size=size)])

    def tick():
        command = controller.step(guide.tick(base.odometry()))
        guide.hear(controller.decision)
        base.command(command.linear, command.angular)
        base.advance(TICK)

    while base.tick < 25:
        tick()
    assert has_trace(agent)
    weights = agent.learner.weights.copy()
    tick()
    assert not has_trace(agent)
    assert np.array_equal(agent.learner.weights, weights)
