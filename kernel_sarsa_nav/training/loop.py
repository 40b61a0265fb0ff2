"""Training on a simulated base, through the same follower and controller that drive."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.learning.kernel_profile import KernelFunction
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.task.user_reward import RewardFunction
from kernel_sarsa_nav.training.episode_sampler import EpisodeSampler
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

PROGRESS_STEPS = 500
CHECKPOINT_STEPS = 5_000


def train_to_drive(
    robot: Robot | str | Path = "builtin",
    preset: str = "default",
    seed: int = 0,
    reward: RewardFunction | None = None,
    kernel: KernelFunction | None = None,
    **settings: Any,
) -> Policy:
    """Train a driving policy from nothing, as `ksnav train` does.

    Args:
        robot: A robot, a bundled robot's name, or a robot file.
        preset: The settings to start from, such as `default`, `paper` or `svr`.
        seed: Equal seeds give equal policies on one machine.
        reward: Takes a `RewardStep` and returns a number, in place of the preset's reward.
        kernel: Takes a distance in kernel widths and returns a similarity, in place of exp(−r²).
        settings: Any of the settings of training, such as `steps`.

    Raises:
        InputError: A setting or a function cannot be used.
    """
    robot = robot if isinstance(robot, Robot) else load_robot(robot)
    slowness = robot.base.slowness
    agent = SarsaAgent.new(robot.limits, preset, seed, None, settings, slowness, reward, kernel)
    return train_on_robot(agent, robot)


def train_on_robot(
    agent: SarsaAgent,
    robot: Robot,
    out: Path | None = None,
    progress: Callable[[int], None] | None = None,
) -> Policy:
    """`train` in the simulator of a robot file, which the policy then records."""
    agent.record["robot"] = {
        "name": robot.name,
        "simulator": "gazebo" if robot.simulator == "gazebo" else "builtin",
        "base": robot.base.as_dict(),
    }
    with closing(open_base(robot, agent.record["seed"] + agent.steps)) as base:
        return train(agent, base, out, progress, robot)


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
