"""What a user's reward function is told of each tick."""

import math
from collections.abc import Callable
from typing import NamedTuple

from kernel_sarsa_nav.core.records import Phase
from kernel_sarsa_nav.task.navigation_task import ARRIVING, NavigationTask
from kernel_sarsa_nav.task.observation import Transition
from kernel_sarsa_nav.tracking.moving_goal import PIVOT_SPEED, arc_of


class RewardStep(NamedTuple):
    """One tick of practice: the state, the command that was chosen in it, and what came of it."""

    d: float  # m to the goal
    theta: float  # rad, its bearing; positive to the left
    v: float  # m/s
    omega: float  # rad/s
    moving: bool  # the goal slides along a plan; otherwise it is a place to stop at
    linear: float  # m/s, commanded
    angular: float  # rad/s, commanded
    top_speed: float  # m/s that was allowed
    turn_error: float  # rad/s by which the command turns left of the arc to the goal
    progress: float  # m by which the distance to go fell
    cross_track: float  # m from the plan afterwards; 0 for a point goal
    arrived: bool
    strayed: bool
    default: float  # the preset's own reward


RewardFunction = Callable[[RewardStep], float]


def reward_step(task: NavigationTask, transition: Transition) -> RewardStep:
    """A transition of `task`, as a user's reward function takes it."""
    observation, before, after = transition.observation, transition.before, transition.after
    d, theta, (linear, angular) = observation.d, observation.theta, transition.command
    if observation.moving and task.from_reference:
        speed, curvature = arc_of(d, theta)
        on_arc = curvature * (min(linear, speed) + PIVOT_SPEED)
    else:
        on_arc = 2 * linear * math.sin(theta) / d if d else 0.0
    return RewardStep(
        *observation,
        linear,
        angular,
        top_speed=transition.top[0],
        turn_error=angular - on_arc,
        progress=before.remaining - after.remaining,
        cross_track=after.cross_track,
        arrived=after.phase in ARRIVING,
        strayed=after.phase is Phase.STRAYED,
        default=task.reward(transition),
    )
