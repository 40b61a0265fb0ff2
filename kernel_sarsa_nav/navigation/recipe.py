"""How a driving policy is trained: the task, the learner and the schedule, with their presets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.learning.kernel_sarsa import SarsaSettings
from kernel_sarsa_nav.navigation.task import TaskSettings
from kernel_sarsa_nav.settings import Settings, setting


@dataclass(frozen=True)
class Schedule(Settings):
    steps: int = setting(200_000, "The whole budget", "ticks", (0, 1e10))
    rate_decay: float = setting(20.0, "η falls by this factor over the budget", "", (1.0, 1e4))
    exploration: float = setting(0.05, "Share of random actions at first", "", (0.0, 1.0))
    exploration_decay: float = setting(3.0, "It falls by this factor", "", (1.0, 1e4))
    random_start: int = setting(8, "An episode opens with up to this many random", "ticks", (0, 50))


@dataclass(frozen=True)
class Recipe:
    task: TaskSettings = field(default_factory=TaskSettings)
    learner: SarsaSettings = field(default_factory=SarsaSettings)
    schedule: Schedule = field(default_factory=Schedule)

    def updated(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with settings changed by name, whichever part they belong to."""
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        owners = {name: part for part in parts for name in parts[part].declarations()}
        for name, value in changes.items():
            if name not in owners:
                raise InputError(f"unknown setting {name!r}; choose from {', '.join(owners)}")
            parts[owners[name]] = parts[owners[name]].updated({name: value})
        return replace(self, **parts)


PRESETS = {
    "default": Recipe(
        learner=SarsaSettings(discount=0.95, learning_rate=0.1, tolerance=0.05, projection_interval=32),
    ),
    # Table 1 of Robards et al., with their rewards, endings and 1 m waypoint.
    "paper": Recipe(
        TaskSettings(
            lookahead=1.0,
            angular_actions=(0.0, -1.0, 1.0),
            velocities="measured",
            features="unit_cube",
            widths=(math.sqrt(0.1),) * 4,
            episode_steps=1000,
            path_share=0.0,
            progress_reward=0.0,
            heading_reward=0.0,
            cross_track_cost=0.0,
            steering_cost=0.0,
            arrival_reward=10.0,
            stray_cost=100.0,
            timeout_cost=10.0,
        ),
        SarsaSettings(
            discount=0.9999, trace_decay=0.6, learning_rate=0.1, admission="error", tolerance=0.5
        ),
        Schedule(steps=200_000, rate_decay=1.0, exploration=0.0, random_start=0),
    ),
}


def preset(name: str) -> Recipe:
    if name not in PRESETS:
        raise InputError(f"no preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name]
