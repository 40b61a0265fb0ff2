"""Training on a simulated base, through the same follower and controller that drive."""

from collections.abc import Callable
from pathlib import Path

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.training.episode_sampler import EpisodeSampler
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

PROGRESS_STEPS = 500
CHECKPOINT_STEPS = 5_000


def train(
    agent: SarsaAgent,
    base: Base,
    out: Path | None = None,
    progress: Callable[[int], None] | None = None,
    robot: Robot | None = None,
) -> Policy:
    """Spend the agent's budget. However it ends, `out` holds the last sound policy.

    `progress` is called with the steps so far. `robot` is the file that describes `base`;
    without it, the base's delay and lag are estimated on the way.
    """
    episodes = EpisodeSampler(agent.task, agent.record["seed"] + agent.steps, robot)
    controller = Controller(agent, agent.task.limits, trusting=True)
    episode, reported, saved = None, agent.steps, agent.steps
    if out is not None:
        agent.policy().save(out)
    try:
        while not agent.finished:
            odometry = base.true_state()
            state = episodes.update(odometry)
            if state.episode != episode:
                episode = state.episode
                base.vary()
            command = controller.step(Guidance(odometry, state))
            episodes.note_command(command.linear, command.angular)
            base.command(command.linear, command.angular)
            base.advance(TICK)
            if progress is not None and agent.steps >= reported + PROGRESS_STEPS:
                reported = agent.steps
                progress(reported)
            if out is not None and agent.steps >= saved + CHECKPOINT_STEPS:
                saved = agent.steps
                agent.policy().save(out)
    finally:
        if out is not None:
            agent.policy().save(out)
    if progress is not None:
        progress(agent.steps)
    return agent.policy()
