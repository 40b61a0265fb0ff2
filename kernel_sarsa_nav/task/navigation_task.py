"""The navigation task: state (d, θ, ẋ, θ̇), actions (ẍ, θ̈), rewards, and what the kernel sees."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Phase, TrackingState, Velocities
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.task.arc_following import ArcFollowing
from kernel_sarsa_nav.task.features import FEATURES, Following
from kernel_sarsa_nav.task.observation import Observation, Transition
from kernel_sarsa_nav.task.pursuit_geometry import PursuitGeometry
from kernel_sarsa_nav.task.settings import TaskSettings
from kernel_sarsa_nav.tracking.paper_placement import ON_CIRCLE

ARRIVING = (Phase.SETTLE, Phase.TURN, Phase.ARRIVED)
BEARING_FADE = 0.25  # m from a goal, within which its bearing means less and less


class NavigationTask:
    """Everything but the weights that it takes to turn a state into a command."""

    kind = "navigation"

    def __init__(self, limits: Limits | None = None, settings: TaskSettings | None = None) -> None:
        self.limits = limits = limits or Limits()
        self.settings = settings = settings or TaskSettings()
        shares = np.array(list(product(settings.linear_actions, settings.angular_actions)))
        self.top = limits.max_linear_velocity, limits.max_angular_velocity
        # (n, 2), in m/s² and rad/s²
        self.actions = shares * [limits.max_linear_acceleration, limits.max_angular_acceleration]
        self.from_reference = settings.placement == "reference"
        # Known exactly, so added to the learned values rather than learned.
        self.action_rewards = -settings.steering_cost * shares[:, 1] ** 2
        self._changes: list[list[float]] = (self.actions * TICK).tolist()
        following = ArcFollowing if self.from_reference else PursuitGeometry
        self.following: Following = following(settings, limits)
        features = FEATURES[settings.features](
            settings, self.following, self.actions * TICK, self.top
        )
        self._features, self.widths, self.columns = features, features.widths, features.columns

    def observe(self, state: TrackingState, odometry: Odometry, command: Velocities) -> Observation:
        """What the policy sees of the follower's goal, after `command` in m/s and rad/s."""
        d, theta = math.hypot(state.x, state.y), math.atan2(state.y, state.x)
        if state.moving:
            d, theta = self.following.observe(d, theta, odometry)
        measured = self.settings.velocities == "measured"
        v, omega = (odometry.v, odometry.omega) if measured else command
        return Observation(min(d, self.settings.max_distance), theta, v, omega, bool(state.moving))

    def top_speeds(self, observation: Observation, top: Velocities | None = None) -> Velocities:
        """The top m/s and rad/s in a state: `top` or the limits, and what a moving goal allows."""
        top = top or self.top
        return self.following.top(observation, top) if observation.moving else top

    def apply(self, command: Velocities, action: int, top: Velocities | None = None) -> Velocities:
        """The command after `command`: one tick of the action's acceleration, up to `top`."""
        top_v, top_omega = top or self.top
        dv, domega = self._changes[action]
        return clamp(command[0] + dv, 0.0, top_v), clamp(command[1] + domega, -top_omega, top_omega)

    def reward(self, transition: Transition) -> float:
        """For one tick, but for the action's `action_rewards`."""
        settings, phase = self.settings, transition.after.phase
        if transition.observation.moving:
            reward = self.following.reward(transition)
        else:
            reward = self._approach_reward(transition.before, transition.after)
        if phase in ARRIVING:
            return reward + settings.arrival_reward
        if phase is Phase.STRAYED:
            return reward - settings.stray_cost
        return reward - settings.timeout_cost * (phase is Phase.EXPIRED)

    def _approach_reward(self, before: TrackingState, after: TrackingState) -> float:
        """Each tick costs 1, and nearing a fixed goal or turning to it earns some of that back."""
        if self.from_reference:  # by the predicted pose, which answers an action at once
            gained = math.hypot(before.x, before.y) - math.hypot(after.x, after.y)
        else:
            gained = before.remaining - after.remaining
        turned = _misalignment(before) - _misalignment(after)
        return (
            -1.0
            + self.settings.progress_reward * gained / (self.top[0] * TICK)
            + self.settings.heading_reward * turned / (self.top[1] * TICK)
        )

    def continuation(self, observation: Observation) -> float:
        """The share of the discounted future that counts. A reference has looked ahead already."""
        return self.settings.arc_discount if observation.moving and self.from_reference else 1.0

    def ending(self, state: TrackingState) -> tuple[bool, bool]:
        """Terminated and truncated, in Gymnasium's sense."""
        if state.phase is Phase.EXPIRED and self.settings.timeout_cost == 0:
            return False, True
        return state.phase in (*ARRIVING, Phase.STRAYED, Phase.EXPIRED), False

    def points(self, observation: Observation, top: Velocities | None = None) -> Array:
        """The kernel's inputs for all actions in a state, whose `top_speeds` are `top`."""
        return self._features.points(observation, top or self.top_speeds(observation))

    def address(self, action: int) -> tuple[int, int]:
        """An action's row in `points`, and its column of weights."""
        return divmod(action, self.columns)

    def action_values(self, outputs: Array) -> Array:
        """Q of each action, from the learned function at `points`."""
        return outputs.ravel() + self.action_rewards

    def values(self, expansion: KernelExpansion, observation: Array) -> Array:
        """Q of each action for (d, θ, ẋ, θ̇), or for an `Observation`. Raises InputError.

        Four numbers mean a fixed goal, except that a policy with a lookahead takes one at
        exactly that distance to be moving.
        """
        if observation.shape not in ((4,), (5,)) or not np.isfinite(observation).all():
            raise InputError(f"an observation is four finite numbers, not {observation.tolist()}")
        d, theta, v, omega, *told = observation.tolist()
        on_circle = not self.from_reference and abs(d - self.settings.lookahead) < ON_CIRCLE
        state = Observation(d, theta, v, omega, bool(told[0]) if told else on_circle)
        return self.action_values(expansion.values(self.points(state)))

    def action(self, index: int) -> int:
        """The action as `Policy.act` gives it: its row in `actions`."""
        return index

    def state_of(self, samples: Array) -> Array:
        """(m, 5): the `Observation` that each stored sample stands for."""
        return self._features.states(samples)

    def check_fits(self, limits: Limits) -> None:
        """A policy may be gentler than its robot, never bolder."""
        for name, declaration in limits.declarations().items():
            trained, allowed = getattr(self.limits, name), getattr(limits, name)
            if trained > allowed:
                raise InputError(
                    f"the policy was trained for {name} {trained:g} {declaration.unit} but the "
                    f"robot allows {allowed:g}; train one for it with `ksnav train --robot`"
                )

    def check_shapes(self, expansion: KernelExpansion) -> None:
        """Raise InputError unless `expansion` is over this task's features."""
        if (len(expansion.widths), expansion.weights.shape[1]) != (len(self.widths), self.columns):
            raise InputError("its samples or weights do not have the shape that its task needs")

    def describe(self) -> dict[str, Any]:
        """The task as JSON, for a policy file."""
        return {
            "time_step": TICK,
            "limits": self.limits.as_dict(),
            "settings": self.settings.as_dict(),
        }

    @classmethod
    def from_description(cls, description: Mapping[str, Any]) -> "NavigationTask":
        """The inverse of `describe`. A setting that a file lacks has the default of format 1."""
        if description["time_step"] != TICK:
            raise InputError(f"it decides every {description['time_step']} s, not every {TICK} s")
        return cls(Limits(**description["limits"]), TaskSettings(**description["settings"]))


def _misalignment(state: TrackingState) -> float:
    fade = min(math.hypot(state.x, state.y) / BEARING_FADE, 1.0)
    return abs(math.atan2(state.y, state.x)) * fade
