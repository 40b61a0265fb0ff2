"""Training on a simulated base, through the same follower and controller that drive."""

from collections.abc import Callable
from pathlib import Path

from kernel_sarsa_nav.navigation.controller import Controller
from kernel_sarsa_nav.navigation.policy import Policy
from kernel_sarsa_nav.navigation.practice import Practice
from kernel_sarsa_nav.navigation.signals import TICK
from kernel_sarsa_nav.navigation.trainee import Trainee
from kernel_sarsa_nav.simulation.base import Base

PROGRESS_STEPS = 500
CHECKPOINT_STEPS = 20_000


def train(
    trainee: Trainee,
    base: Base,
    out: Path | None = None,
    progress: Callable[[int], None] | None = None,
) -> Policy:
    """Spend the trainee's budget. However it ends, `out` holds the last sound policy."""
    practice = Practice(trainee.task, trainee.record["seed"] + trainee.steps)
    controller = Controller(trainee, trainee.task.limits, trusting=True)
    episode, reported, saved = None, trainee.steps, trainee.steps
    if out is not None:
        trainee.policy().save(out)
    try:
        while not trainee.finished:
            odometry = base.odometry()
            guidance = practice.update(odometry)
            if guidance.episode != episode:
                episode = guidance.episode
                base.vary()
            command = controller.step(odometry, guidance)
            base.command(command.linear, command.angular)
            base.advance(TICK)
            if progress is not None and trainee.steps >= reported + PROGRESS_STEPS:
                reported = trainee.steps
                progress(reported)
            if out is not None and trainee.steps >= saved + CHECKPOINT_STEPS:
                saved = trainee.steps
                trainee.policy().save(out)
    finally:
        if out is not None:
            trainee.policy().save(out)
    if progress is not None:
        progress(trainee.steps)
    return trainee.policy()
