"""One trial: train as `ksnav train` would, then score the greedy policy."""

import hashlib
import json
from contextlib import closing
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

from threadpoolctl import threadpool_limits

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation.comparison import policy_runs, rows_of, summarise
from kernel_sarsa_nav.evaluation.routes import mixed_routes
from kernel_sarsa_nav.learning.learner import DivergenceError
from kernel_sarsa_nav.simulation.environments.play import evaluate
from kernel_sarsa_nav.simulation.environments.spaces import open_environment
from kernel_sarsa_nav.simulation.environments.training import GymSettings, train_policy
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.task import presets
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent
from kernel_sarsa_nav.version import __version__

FIRST_SCORING_SEED = 0  # later evaluations then meet episodes and plans that chose nothing

Scores = dict[str, float]


@dataclass(frozen=True)
class GymTask:
    """A sweep's target: a Gymnasium environment, scored on `episodes` greedy episodes."""

    measures: ClassVar[tuple[str, ...]] = ("return", "samples")

    env: str
    episodes: int

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings as training would take them. Raises InputError for a bad one."""
        whole = GymSettings().updated(settings).as_dict()
        return {name: whole[name] for name in settings}

    def settings_file(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The content of a file for `ksnav train --settings`."""
        return settings

    def train_arguments(self) -> list[str]:
        """The flags with which `ksnav train` trains on this target."""
        return ["--env", self.env]

    def describe(self) -> dict[str, Any]:
        """All of the target that a result depends on, as JSON."""
        return asdict(self)

    def score(self, settings: dict[str, Any], seed: int) -> Scores:
        """Train from nothing, and measure the greedy policy."""
        with closing(open_environment(self.env)) as env:
            policy = train_policy(env, seed, **settings)
            returns = evaluate(policy, env, self.episodes, FIRST_SCORING_SEED)
        return {"return": float(returns.mean()), "samples": len(policy.expansion.samples)}


@dataclass(frozen=True)
class Driving:
    """A sweep's target: the driving task on the built-in base, scored on `plans` routes."""

    measures: ClassVar[tuple[str, ...]] = (
        "mean_rms_m",
        "worst_m",
        "mean_time_s",
        "mean_steering_change_rad_s2",
        "samples",
    )

    robot_name: str
    robot: Robot  # whole, so that a worker needs no copy of its file
    preset: str
    plans: int

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings as training would take them. Raises InputError for a bad one."""
        preset = presets.preset(self.preset, self.robot.limits)
        updated, whole = preset.updated(settings), {}
        for part in fields(updated):
            whole.update(getattr(updated, part.name).as_dict())
        return {name: whole[name] for name in settings}

    def settings_file(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The content of a file for `ksnav train --settings`."""
        return {"preset": self.preset, **settings}

    def train_arguments(self) -> list[str]:
        """The flags with which `ksnav train` trains on this target."""
        return ["--robot", self.robot_name]

    def describe(self) -> dict[str, Any]:
        """All of the target that a result depends on, as JSON."""
        parts = {name: getattr(self.robot, name).as_dict() for name in ("limits", "guard", "base")}
        return {"preset": self.preset, "plans": self.plans, **parts}

    def score(self, settings: dict[str, Any], seed: int) -> Scores:
        """Train from nothing, and measure the greedy policy."""
        agent = SarsaAgent.new(
            self.robot.limits,
            self.preset,
            seed,
            changes=settings,
            slowness=self.robot.base.slowness,
        )
        with closing(open_base(self.robot, seed)) as base:
            policy = train(agent, base, robot=self.robot)
        plans = mixed_routes(self.plans, FIRST_SCORING_SEED)
        with closing(open_base(self.robot, FIRST_SCORING_SEED)) as base:
            runs = policy_runs(policy, self.robot, base, plans)
            summary = summarise(rows_of(runs, self.robot.limits))
        summary["samples"] = len(policy.expansion.samples)
        scores = {name: summary[name] for name in self.measures}
        return {"arrived": summary["arrivals"] / self.plans, **scores}


Target = GymTask | Driving


@dataclass(frozen=True)
class Trial:
    """One training of a sweep."""

    target: Target
    settings: dict[str, Any]
    seed: int
    release: str = __version__  # a release may change the defaults of the other settings

    def describe(self) -> dict[str, Any]:
        """All that its result depends on."""
        return {
            "target": self.target.describe(),
            "settings": self.settings,
            "seed": self.seed,
            "release": self.release,
        }

    @property
    def key(self) -> str:
        """The name of its file: a digest of `describe`."""
        return hashlib.sha256(json.dumps(self.describe(), sort_keys=True).encode()).hexdigest()[:20]


def run_trial(trial: Trial) -> tuple[Trial, Scores | None]:
    """The scores are None if learning diverged."""
    if trial.release != __version__:
        raise KsnavError(
            f"a worker has kernel_sarsa_nav {__version__}; install {trial.release} on every worker"
        )
    with threadpool_limits(1):  # BLAS rounds differently with more threads
        try:
            return trial, trial.target.score(trial.settings, trial.seed)
        except DivergenceError:
            return trial, None
