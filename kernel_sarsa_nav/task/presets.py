"""How a driving policy is trained: the task, the learner and the schedule, with their presets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.settings import Settings, as_listed, setting
from kernel_sarsa_nav.learning.kernel_sarsa import SarsaSettings
from kernel_sarsa_nav.learning.sparse_svr import SvrSarsaSettings
from kernel_sarsa_nav.task.settings import TaskSettings

REACTION = (0.25, 1.0)  # s; the least and most delay and lag that a braking distance allows for
FINEST_TURN = 0.025  # rad/s; a nimble base needs an action that changes its turning this little
GOAL_ROOM = 3.0  # braking distances up to which goals are told apart
MIN_ROUNDS = 3  # a solve judges the policy before it, so one or two can leave a worse one
FURTHER_STAGE = {
    "steps": 100_000,
    "learning_rate": 0.005,
    "exploration": 0.12,
    "exploration_decay": 2.0,
    "finish_share": 0.9,
    "finish_anchor": 3.0,
}


@dataclass(frozen=True)
class Schedule(Settings):
    """How a budget of ticks is spent: on-line SARSA(λ) first, then least-squares refinement."""

    steps: int = setting(21_000, "The whole budget", "ticks", (0, 1e10))
    rate_decay: float = setting(2.0, "Factor by which the step size falls", "", (1.0, 1e4))
    exploration: float = setting(0.12, "Share of random actions at first", "", (0.0, 1.0))
    exploration_decay: float = setting(3.0, "Factor by which that falls", "", (1.0, 1e4))
    random_start: int = setting(8, "Longest random opening of an episode", "ticks", (0, 50))
    finish_share: float = setting(0.76, "Share of the budget for least squares", "", (0.0, 0.95))
    finish_round: int = setting(1_500, "Time between two solves", "ticks", (100, 1e9))
    finish_memory: float = setting(0.75, "Weight that earlier rounds keep", "", (0.0, 1.0))
    finish_anchor: float = setting(0.6, "Weight of the values so far", "ticks", (1e-3, 1e6))

    @property
    def finish_start(self) -> int:
        """The step at which least squares take over; `steps` if the budget is too small."""
        rounds = int(self.steps * self.finish_share / self.finish_round)
        return self.steps - rounds * self.finish_round if rounds >= MIN_ROUNDS else self.steps


@dataclass(frozen=True)
class TrainingConfig:
    """All the settings of one training."""

    task: TaskSettings = field(default_factory=TaskSettings)
    learner: SarsaSettings | SvrSarsaSettings = field(default_factory=SarsaSettings)
    schedule: Schedule = field(default_factory=Schedule)

    def updated(self, changes: Mapping[str, Any]) -> "TrainingConfig":
        """A copy with settings changed by name, whichever part they belong to."""
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        owners = {name: part for part in parts for name in parts[part].declarations()}
        for name, value in changes.items():
            if name not in owners:
                raise InputError(f"unknown setting {name!r}; choose from {', '.join(owners)}")
            parts[owners[name]] = parts[owners[name]].updated({name: value})
        return replace(self, **parts)

    def further_stage(self) -> "TrainingConfig":
        """For a policy that has finished its training: change it gently, by least squares."""
        if self.schedule.finish_share == 0:
            return self.updated({"steps": FURTHER_STAGE["steps"]})
        return self.updated(FURTHER_STAGE)


DEFAULT = TrainingConfig(
    TaskSettings(
        placement="reference",
        widths=(0.7, 1.2, 1.5, 2.0),
        goal_horizon=0.2,
        braking_share=0.7,
        path_share=0.08,
        arrival_reward=6.0,
    ),
    SarsaSettings(
        discount=0.92,
        trace_decay=0.6,
        learning_rate=0.1,
        tolerance=0.035,
        projection_interval=32,
    ),
)
# Table 1 of Robards et al., with their rewards, endings and 1 m waypoint. It does not drive.
TABLE_1 = TrainingConfig(
    TaskSettings(
        lookahead=1.0,
        foresight=0.0,
        angular_actions=(0.0, -1.0, 1.0),
        velocities="measured",
        features="unit_cube",
        widths=(math.sqrt(0.1),) * 4,
        episode_steps=1000,
        path_share=0.0,
        progress_reward=0.0,
        heading_reward=0.0,
        steering_cost=0.0,
        arrival_reward=10.0,
        stray_cost=100.0,
        timeout_cost=10.0,
    ),
    SarsaSettings(
        discount=0.9999, trace_decay=0.6, learning_rate=0.1, admission="error", tolerance=0.5
    ),
    Schedule(steps=200_000, rate_decay=1.0, exploration=0.0, random_start=0, finish_share=0.0),
)
PRESETS = {
    "default": DEFAULT,
    # Table 1 with other inputs for the kernel, and a lower ε. The paper states no budget.
    "paper": TABLE_1.updated(
        {
            "features": "goal_afterstate",
            "widths": TaskSettings().widths,
            "tolerance": 0.001,
            "steps": 60_000,
        }
    ),
    "table1": TABLE_1,
    # Jung and Uthmann's learner, as repaired, on the default task.
    "svr": TrainingConfig(
        DEFAULT.task,
        SvrSarsaSettings(
            cost=1e4, tube=0.0, instance_tolerance=0.2, tolerance=0.035, discount=0.92
        ),
        Schedule(rate_decay=10.0, finish_share=0.0),
    ),
}


def preset(name: str, limits: Limits | None = None) -> TrainingConfig:
    """The settings of that name, or InputError. Those with a reference are fitted to `limits`."""
    name = as_listed(name, PRESETS)
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"no preset {name!r}; choose from {', '.join(PRESETS)}")
    config = PRESETS[name]
    if config.task.placement != "reference" or limits is None:
        return config
    task = config.task
    braking = limits.max_linear_velocity**2 / (2 * limits.max_linear_acceleration)
    changes: dict[str, Any] = {
        "max_distance": round(clamp(GOAL_ROOM * braking, task.max_distance, 20.0), 1)
    }
    step = limits.max_angular_acceleration * TICK
    finest = min(abs(share) for share in task.angular_actions if share)
    # Raising the shares to a power keeps the largest, and spreads the others evenly below it.
    power = max(math.log(FINEST_TURN / step) / math.log(finest), 1.0)
    shares = [math.copysign(round(abs(share) ** power, 3), share) for share in task.angular_actions]
    changes["angular_actions"] = shares
    changes["turn_tolerance"] = round(2 * finest**power * step, 4)
    return config.updated(changes)


def braking_in_sight(limits: Limits, lookahead: float, slowness: float = 0.0) -> Limits:
    """The limits with a top speed from which the base can stop within the lookahead.

    A policy with a goal at a fixed distance sees nothing of a plan's end before that, and from a
    higher speed would overshoot it. `slowness` is the base's delay and lag, in s.
    """
    braking, reaction = limits.max_linear_acceleration, clamp(slowness, *REACTION)
    speed = braking * (math.sqrt(reaction**2 + 2 * lookahead / braking) - reaction)
    if speed + 1e-9 >= limits.max_linear_velocity:
        return limits
    return replace(limits, max_linear_velocity=math.floor(100 * speed) / 100)
