"""Kernel-SARSA(λ) on any Gymnasium environment with Box observations and Discrete actions."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import gymnasium as gym
import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import setting
from kernel_sarsa_nav.learning.encoding import BoxEncoding
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.simulation.environments.play import EPISODE_STEPS, learn_episode, play
from kernel_sarsa_nav.simulation.environments.spaces import (
    finite_box,
    name_of,
    open_environment,
    shape_of,
)
from kernel_sarsa_nav.task.policy import Policy

SURVEY_STEPS = 2000  # of random play, and at most a tenth of the budget
WIDTH_PER_DIMENSION = 0.04
STRETCHES = 20  # of learning, each followed by a checkpoint
LEARNING_PER_CHECK = 3  # steps of learning for each step spent on checking the greedy policy
FURTHER_STAGE_SLOWDOWN = 5  # of η, when a finished training is resumed


@dataclass(frozen=True)
class GymSettings(SarsaSettings):
    """The settings of training on a Gymnasium environment."""

    learning_rate: float = setting(0.3, "η at first", limits=(0, 10))
    trace_decay: float = setting(0.75, "λ, how far back an error is passed", limits=(0, 1))
    tolerance: float = setting(0.05, "ε, the threshold of admission", limits=(0, 1e6))
    projection_interval: int = setting(32, "updates that share one projection", limits=(1, 1000))
    steps: int = setting(100_000, "the whole budget of environment steps", limits=(0, 1e10))
    width: float = setting(0.0, "of the kernel; 0 is 0.04 × the dimensions", limits=(0, 100))
    exploration: float = setting(0.02, "share of random actions at first", limits=(0, 1))
    rate_decay: float = setting(10.0, "η and exploration fall by this factor", limits=(1, 1e4))
    check_episodes: int = setting(
        10, "greedy episodes that pick the policy to keep; 0 keeps the last", limits=(0, 1000)
    )
    low: tuple[float, ...] = setting((), "the observation that maps to 0, if not the space's own")
    high: tuple[float, ...] = setting((), "the observation that maps to 1")


class GymAgent:
    """Learns in stretches, and keeps the greedy policy that has checked best so far."""

    def __init__(
        self,
        env: gym.Env,
        settings: GymSettings,
        learner: KernelSarsa,
        encoding: BoxEncoding,
        record: dict[str, Any],
    ) -> None:
        self.env, self.settings, self.learner, self.encoding = env, settings, learner, encoding
        self.seed: int = record["seed"]
        self.steps: int = record["steps"]
        self.episodes: int = record.get("episodes", 0)
        self.best_return: float | None = record.get("best_return")
        self._best = None if self.best_return is None else learner.expansion()
        self._record = record
        self._random = Random(f"gym trainee {self.seed} {self.steps}")

    @classmethod
    def new(cls, env: gym.Env, settings: GymSettings, seed: int = 0) -> "GymAgent":
        """An agent that knows nothing, after a short survey of the environment by random play."""
        steps = min(SURVEY_STEPS, settings.steps // 10)
        encoding = _survey(env, settings, Random(f"survey {seed}"), steps)
        width = settings.width or WIDTH_PER_DIMENSION * len(encoding.low)
        learner = KernelSarsa(np.full(len(encoding.low), width), encoding.actions, settings)
        return cls(env, settings, learner, encoding, {"seed": seed, "steps": steps})

    @classmethod
    def resume(
        cls, env: gym.Env, policy: Policy, changes: dict[str, Any], seed: int | None = None
    ) -> "GymAgent":
        """Finish an interrupted training, or add a gentler stage to a finished one."""
        encoding, record, shape = policy.task, dict(policy.training), shape_of(env)
        if not isinstance(encoding, BoxEncoding):
            raise InputError("that policy drives a robot; resume it without --env")
        if (len(encoding.low), encoding.actions) != (len(shape.low), shape.actions):
            raise InputError(f"the policy is for {encoding.environment}, not for {name_of(env)}")
        if not {"settings", "steps", "seed"} <= record.keys():
            raise InputError("the policy does not record how it was trained")
        before = GymSettings().updated(record["settings"])
        if record["steps"] >= before.steps > 0:
            earlier = record.get("earlier_steps", 0) + record["steps"]
            record |= {"earlier_steps": earlier, "steps": 0}
            before = replace(before, learning_rate=before.learning_rate / FURTHER_STAGE_SLOWDOWN)
        settings = before.updated(changes)
        for name in ("width", "low", "high", "discount"):
            if getattr(settings, name) != getattr(before, name):
                raise InputError(f"a policy's {name} cannot change; train a new policy")
        if seed is not None:
            record["seed"] = seed
        if name_of(env) != encoding.environment:  # its score there says nothing of this one
            record["best_return"] = None
        encoding = replace(encoding, environment=name_of(env), first_action=shape.first_action)
        return cls(env, settings, KernelSarsa.resume(policy.expansion, settings), encoding, record)

    def policy(self) -> Policy:
        """The best policy so far, with the record that resuming needs."""
        training = self._record | {
            "steps": self.steps,
            "episodes": self.episodes,
            "best_return": self.best_return,
            "settings": self.settings.as_dict(),
        }
        return Policy(self._best or self.learner.expansion(), self.encoding, training)

    def train(
        self, out: Path | None = None, progress: Callable[[int], None] = lambda steps: None
    ) -> Policy:
        """Spend the budget. However it ends, `out` holds the best policy so far."""
        check_steps = 0
        if out is not None:
            self.policy().save(out)
        try:
            while self._left:
                stretch = max(self.settings.steps // STRETCHES, LEARNING_PER_CHECK * check_steps, 1)
                # The last stretch leaves room for its check.
                end = self.steps + max(min(stretch, self._left - check_steps * 5 // 4), 1)
                while self.steps < end:
                    self._learn()
                    progress(self.steps)
                checked_from = self.steps
                self._check(self.learner.expansion())
                check_steps = self.steps - checked_from
                progress(self.steps)
                if out is not None:
                    self.policy().save(out)
        finally:
            if out is not None:
                self.policy().save(out)
        return self.policy()

    @property
    def _left(self) -> int:
        return max(self.settings.steps - self.steps, 0)

    def _learn(self) -> None:
        settings = self.settings
        fading = settings.rate_decay ** -(self.steps / settings.steps)
        self.learner.learning_rate = settings.learning_rate * fading
        exploration, limit = settings.exploration * fading, min(self._left, EPISODE_STEPS)
        played = learn_episode(
            self.learner, self.env, self.encoding, self._random, exploration, limit
        )
        self.steps += played.steps
        self.episodes += 1

    def _check(self, expansion: KernelExpansion) -> None:
        """Every check plays the same episodes, so that luck favours no policy."""
        policy, seeds, returns = Policy(expansion, self.encoding), Random(f"check {self.seed}"), []
        for _ in range(self.settings.check_episodes):
            limit = min(self._left, EPISODE_STEPS)
            played = play(self.env, policy.act, seeds.getrandbits(31), limit)
            self.steps += played.steps
            if not played.complete and limit < EPISODE_STEPS:
                return
            returns.append(played.reward)
        if returns and (self.best_return is None or np.mean(returns) >= self.best_return):
            self._best, self.best_return = expansion, float(np.mean(returns))


def train_policy(env: gym.Env | str, seed: int = 0, **settings: Any) -> Policy:
    """Train from nothing, and return the policy that checked best.

    Args:
        env: A Gymnasium environment, or its id, with Box observations and Discrete actions.
        seed: Equal seeds give equal policies on one machine.
        settings: Any of the settings for Gymnasium tasks, such as `steps`.

    Raises:
        InputError: The environment's spaces or a setting cannot be used.
    """
    if isinstance(env, str):
        with closing(open_environment(env)) as opened:
            return train_policy(opened, seed, **settings)
    return GymAgent.new(env, GymSettings().updated(settings), seed).train()


def _survey(env: gym.Env, settings: GymSettings, random: Random, steps: int) -> BoxEncoding:
    """Random play shows the range of unbounded observations, and what a step usually pays."""
    shape, reward = shape_of(env), 0.0
    seen = [np.array(env.reset(seed=random.getrandbits(31))[0], dtype=float).ravel()]

    def act(observation: Any) -> int:
        seen.append(np.array(observation, dtype=float).ravel())
        return shape.first_action + random.randrange(shape.actions)

    while len(seen) <= steps:
        reward += play(env, act, random.getrandbits(31), steps + 1 - len(seen)).reward
    if any(row.shape != shape.low.shape or not np.isfinite(row).all() for row in seen):
        raise InputError(f"{name_of(env)} gave an observation that is not finite or not its shape")
    low, high = finite_box(shape, np.array(seen))
    low, high = np.array(settings.low or low), np.array(settings.high or high)
    if not low.shape == high.shape == shape.low.shape:
        raise InputError(f"low and high need {len(shape.low)} numbers each for {name_of(env)}")
    # Untried actions must look good, or a greedy learner never tries them. With negative
    # rewards zero does that; with positive ones it takes the value of being paid for ever.
    horizon = 1 / max(1 - settings.discount, 1 / EPISODE_STEPS)
    prior = max(reward / max(steps, 1), 0.0) * horizon
    return BoxEncoding(name_of(env), low, high, shape.actions, shape.first_action, prior)
