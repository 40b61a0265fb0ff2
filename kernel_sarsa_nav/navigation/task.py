"""The navigation task: state (d, θ, ẋ, θ̇), actions (ẍ, θ̈), rewards, and what the kernel sees."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from kernel_sarsa_nav.arrays import Array
from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.navigation.features import FEATURES
from kernel_sarsa_nav.navigation.limits import Limits, clamp
from kernel_sarsa_nav.navigation.signals import TICK, Guidance, Odometry, Phase
from kernel_sarsa_nav.settings import Settings, setting

Velocities = tuple[float, float]  # m/s, rad/s
ARRIVING = (Phase.SETTLE, Phase.TURN, Phase.ARRIVED)


@dataclass(frozen=True)
class TaskSettings(Settings):
    lookahead: float = setting(0.5, "Distance to the moving waypoint", "m", (0.2, 3.0))
    linear_actions: tuple[float, ...] = setting(
        (0.0, -1.0, 1.0), "Forward accelerations, as shares of the limit", "", (-1.0, 1.0)
    )
    angular_actions: tuple[float, ...] = setting(
        (0.0, -0.1, 0.1, -0.25, 0.25, -0.55, 0.55, -1.0, 1.0), "The same, turning", "", (-1.0, 1.0)
    )
    velocities: str = setting(
        "commanded", "Which velocities are in the state", choices=("commanded", "measured")
    )
    features: str = setting("afterstate", "What the kernel compares", choices=tuple(FEATURES))
    widths: tuple[float, ...] = setting(
        (0.5, 0.8, 1.2, 1.0), "Kernel widths for d, θ, ẋ and θ̇, once warped", "", (0.01, 100.0)
    )
    max_distance: float = setting(3.0, "Farther goals look this far", "m", (1.0, 20.0))
    episode_steps: int = setting(300, "Length at which practice is cut off", "ticks", (10, 100_000))
    path_share: float = setting(0.4, "Practice episodes that follow a path", "", (0.0, 1.0))
    progress_reward: float = setting(1.0, "For a tick's progress at top speed", "", (0.0, 100.0))
    heading_reward: float = setting(0.5, "For a tick's turn to a goal, likewise", "", (0.0, 100.0))
    cross_track_cost: float = setting(0.0, "Of being off the plan", "1/m", (0.0, 1000.0))
    steering_cost: float = setting(0.1, "Of the top angular acceleration", "", (0.0, 100.0))
    arrival_reward: float = setting(0.0, "For arriving", "", (0.0, 1000.0))
    stray_cost: float = setting(20.0, "Of leaving the goal or the plan", "", (0.0, 1000.0))
    timeout_cost: float = setting(0.0, "If above 0, running out of time is final", "", (0, 1000))


class NavigationTask:
    """Everything but the weights that it takes to turn a state into a command."""

    kind = "navigation"

    def __init__(self, limits: Limits | None = None, settings: TaskSettings | None = None) -> None:
        self.limits = limits = limits or Limits()
        self.settings = settings = settings or TaskSettings()
        shares = np.array(list(product(settings.linear_actions, settings.angular_actions)))
        if len(settings.widths) != 4 or not 2 <= len(shares) <= 1000:
            raise InputError("a task needs four widths, and from 2 to 1000 actions")
        self.top = limits.max_linear_velocity, limits.max_angular_velocity
        # (n, 2), in m/s² and rad/s²
        self.actions = shares * [limits.max_linear_acceleration, limits.max_angular_acceleration]
        # Known exactly, so added to the learned values rather than learned.
        self.action_rewards = -settings.steering_cost * shares[:, 1] ** 2
        self._changes: list[list[float]] = (self.actions * TICK).tolist()
        self._features = FEATURES[settings.features](
            self.actions * TICK, self.top, settings.lookahead, settings.max_distance
        )
        self.widths = self._features.kernel_widths(settings.widths)
        self.columns = self._features.columns

    def observe(self, guidance: Guidance, odometry: Odometry, command: Velocities) -> Array:
        """(d, θ, ẋ, θ̇)."""
        measured = self.settings.velocities == "measured"
        v, omega = (odometry.v, odometry.omega) if measured else command
        distance = min(math.hypot(guidance.x, guidance.y), self.settings.max_distance)
        return np.array([distance, math.atan2(guidance.y, guidance.x), v, omega])

    def apply(self, command: Velocities, action: int, top: Velocities | None = None) -> Velocities:
        """The command after `command`: one tick of the action's acceleration."""
        top_v, top_omega = top or self.top
        dv, domega = self._changes[action]
        return clamp(command[0] + dv, 0.0, top_v), clamp(command[1] + domega, -top_omega, top_omega)

    def reward(self, before: Guidance, after: Guidance, odometry: Odometry) -> float:
        """For the tick between two records, but for the action's own `action_rewards` entry."""
        settings, (top_v, top_omega) = self.settings, self.top
        if before.final:
            gained = before.remaining - after.remaining
            turned = _misalignment(before) - _misalignment(after)
        else:  # closing speed on the waypoint: unlike arc length, it does not pay for short cuts
            gained = odometry.v * TICK * math.cos(math.atan2(after.y, after.x))
            miss = odometry.omega - 2 * odometry.v * after.y / settings.lookahead**2
            gained /= 1 + 5 * miss**2 if gained > 0 else 1
            turned = _misalignment(before) - _misalignment(after)
            turned *= abs(math.atan2(after.y, after.x)) > 0.8
        reward = (
            -1.0
            + settings.progress_reward * gained / (top_v * TICK)
            + settings.heading_reward * turned / (top_omega * TICK)
            - settings.cross_track_cost * after.cross_track
        )
        if after.phase in ARRIVING:
            return reward + settings.arrival_reward
        if after.phase is Phase.STRAYED:
            return reward - settings.stray_cost
        return reward - settings.timeout_cost * (after.phase is Phase.EXPIRED)

    def ending(self, guidance: Guidance) -> tuple[bool, bool]:
        """Terminated and truncated, in Gymnasium's sense."""
        if guidance.phase is Phase.EXPIRED and self.settings.timeout_cost == 0:
            return False, True
        return guidance.phase in (*ARRIVING, Phase.STRAYED, Phase.EXPIRED), False

    def points(self, observation: Array, top: Velocities | None = None) -> Array:
        """The kernel's inputs for all actions in a state."""
        return self._features.points(*observation.tolist(), top or self.top)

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


def _misalignment(guidance: Guidance) -> float:
    """|θ| in rad, fading out close to the goal, where the bearing means little."""
    closeness = min(math.hypot(guidance.x, guidance.y) / 0.3, 1.0)
    return abs(math.atan2(guidance.y, guidance.x)) * closeness
