"""The navigation task: state (d, θ, ẋ, θ̇), actions (ẍ, θ̈), rewards, and what the kernel sees."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Phase, TrackingState
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.task.features import FEATURES, Velocities
from kernel_sarsa_nav.task.pursuit_geometry import PursuitGeometry
from kernel_sarsa_nav.task.settings import TaskSettings

ARRIVING = (Phase.SETTLE, Phase.TURN, Phase.ARRIVED)
ASKEW = 0.45  # rad; along a plan, only turning from a wider bearing than this earns a reward
ABEAM = 1.2  # rad; practice on paths seldom meets a wider bearing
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
        # Known exactly, so added to the learned values rather than learned.
        self.action_rewards = -settings.steering_cost * shares[:, 1] ** 2
        self._changes: list[list[float]] = (self.actions * TICK).tolist()
        self.pursuit = PursuitGeometry(
            settings.lookahead, settings.foresight, settings.oversteer, self.top[0]
        )
        features = FEATURES[settings.features](
            settings, self.pursuit, self.actions * TICK, self.top
        )
        self._features, self.widths, self.columns = features, features.widths, features.columns

    def observe(self, guidance: TrackingState, odometry: Odometry, command: Velocities) -> Array:
        """(d, θ, ẋ, θ̇)."""
        d, theta = math.hypot(guidance.x, guidance.y), math.atan2(guidance.y, guidance.x)
        if self.pursuit.moving(d):
            theta = self.pursuit.bearing(theta, odometry.v, odometry.omega)
        measured = self.settings.velocities == "measured"
        v, omega = (odometry.v, odometry.omega) if measured else command
        return np.array([min(d, self.settings.max_distance), theta, v, omega])

    def as_goal_if_abeam(self, guidance: TrackingState) -> TrackingState:
        """A moving waypoint beside or behind the robot, put just off its circle.

        There it counts as a fixed goal, which is practised at every bearing.
        """
        x, y = guidance.x, guidance.y
        if abs(math.atan2(y, x)) > ABEAM and self.pursuit.moving(math.hypot(x, y)):
            return guidance._replace(x=1.01 * x, y=1.01 * y)
        return guidance

    def apply(self, command: Velocities, action: int, top: Velocities | None = None) -> Velocities:
        """The command after `command`: one tick of the action's acceleration."""
        top_v, top_omega = top or self.top
        dv, domega = self._changes[action]
        return clamp(command[0] + dv, 0.0, top_v), clamp(command[1] + domega, -top_omega, top_omega)

    def reward(
        self, observation: Array, before: TrackingState, after: TrackingState, odometry: Odometry
    ) -> float:
        """For the tick from `observation` to `odometry`, but for the action's `action_rewards`."""
        settings, (top_v, top_omega) = self.settings, self.top
        d, theta, _, _ = observation.tolist()
        if self.pursuit.moving(d):
            gained = self._paid_progress(theta, odometry)
            turned = _askew(before) - _askew(after)
        else:
            gained = before.remaining - after.remaining
            turned = _misalignment(before) - _misalignment(after)
        reward = (
            -1.0
            + settings.progress_reward * gained / (top_v * TICK)
            + settings.heading_reward * turned / (top_omega * TICK)
        )
        if after.phase in ARRIVING:
            return reward + settings.arrival_reward
        if after.phase is Phase.STRAYED:
            return reward - settings.stray_cost
        return reward - settings.timeout_cost * (after.phase is Phase.EXPIRED)

    def _paid_progress(self, theta: float, odometry: Odometry) -> float:
        """Metres gained on a moving waypoint, worth less the further the base was off the arc.

        The state does not tell how far off the plan the robot is, so a cost on that is mostly
        noise to the learner. As a factor on progress, a miss never makes standing still pay.
        """
        settings, gained = self.settings, odometry.v * TICK * math.cos(theta)
        miss = self.pursuit.miss(theta, odometry.v, odometry.omega) / settings.arc_tolerance
        share = settings.off_arc_share + (1 - settings.off_arc_share) / (1 + miss**2)
        return min(gained, gained * share)

    def ending(self, guidance: TrackingState) -> tuple[bool, bool]:
        """Terminated and truncated, in Gymnasium's sense."""
        if guidance.phase is Phase.EXPIRED and self.settings.timeout_cost == 0:
            return False, True
        return guidance.phase in (*ARRIVING, Phase.STRAYED, Phase.EXPIRED), False

    def points(self, observation: Array, top: Velocities | None = None) -> Array:
        """The kernel's inputs for all actions in a state."""
        d, theta, v, omega = observation.tolist()
        return self._features.points(d, theta, v, omega, top or self.top)

    def address(self, action: int) -> tuple[int, int]:
        """An action's row in `points`, and its column of weights."""
        return divmod(action, self.columns)

    def action_values(self, outputs: Array) -> Array:
        """Q of each action, from the learned function at `points`."""
        return outputs.ravel() + self.action_rewards

    def values(self, expansion: KernelExpansion, observation: Array) -> Array:
        if observation.shape != (4,) or not np.isfinite(observation).all():
            raise InputError(f"an observation is four finite numbers, not {observation.tolist()}")
        return self.action_values(expansion.values(self.points(observation)))

    def action(self, index: int) -> int:
        return index

    def state_of(self, samples: Array) -> Array:
        """(m, 4): the (d, θ, ẋ, θ̇) that stored samples stand for."""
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
        if (len(expansion.widths), expansion.weights.shape[1]) != (len(self.widths), self.columns):
            raise InputError("its samples or weights do not have the shape that its task needs")

    def describe(self) -> dict[str, Any]:
        return {
            "time_step": TICK,
            "limits": self.limits.as_dict(),
            "settings": self.settings.as_dict(),
        }

    @classmethod
    def from_description(cls, description: Mapping[str, Any]) -> "NavigationTask":
        if description["time_step"] != TICK:
            raise InputError(f"it decides every {description['time_step']} s, not every {TICK} s")
        return cls(Limits(**description["limits"]), TaskSettings(**description["settings"]))


def _askew(guidance: TrackingState) -> float:
    return max(abs(math.atan2(guidance.y, guidance.x)) - ASKEW, 0.0)


def _misalignment(guidance: TrackingState) -> float:
    fade = min(math.hypot(guidance.x, guidance.y) / BEARING_FADE, 1.0)
    return abs(math.atan2(guidance.y, guidance.x)) * fade
