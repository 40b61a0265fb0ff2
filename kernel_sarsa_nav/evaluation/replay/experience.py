"""What a follower would have learned, had it been there when a bag was recorded."""

from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.replay.analysis import Asked, Replay, replay, unattended
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy


def recorded_experience(
    path: str | Path, robot: Robot, policy: Policy, asked: Asked | None = None
) -> tuple[Experience, Replay]:
    """From the pose in the plans' frame. Without plans, that is `map` if the bag's TF has it.

    Any controller may have driven.

    Raises:
        InputError: The bag cannot be read, or has no commands.
    """
    follower = follower_for(
        policy.navigation_task(), unattended(robot), correction=policy.correction
    )
    result = replay(path, robot, None, asked=asked, on_map=True, follower=follower)
    if len(result.recording.commands) == 0:
        raise InputError(
            f"{path} has no velocity commands to learn from; record them, or give --command-topic"
        )
    return Experience.of(follower), result
