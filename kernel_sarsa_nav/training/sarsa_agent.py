"""The agent that learns: SARSA(λ), one transition a tick."""

from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

import numpy as np

from kernel_sarsa_nav.control.greedy_agent import GreedyAgent
from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Odometry, TrackingState, Velocities
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_profile import KernelFunction, profile_of
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa
from kernel_sarsa_nav.learning.least_squares import LstdRefinement
from kernel_sarsa_nav.learning.user_function import number_from
from kernel_sarsa_nav.task import presets
from kernel_sarsa_nav.task.navigation_task import ARRIVING, NavigationTask
from kernel_sarsa_nav.task.observation import Observation, Transition
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.task.presets import Schedule, TrainingConfig
from kernel_sarsa_nav.task.user_reward import RewardFunction, reward_step
from kernel_sarsa_nav.training.learners import DrivingLearner, learner_for
from kernel_sarsa_nav.training.learning_curve import LearningCurve
from kernel_sarsa_nav.training.stages import next_stage


class _Choice(NamedTuple):
    """A decision whose outcome is not known yet."""

    observation: Observation
    top: Velocities
    command: Velocities
    point: Array
    column: int
    action_reward: float
    state: TrackingState


class SarsaAgent(GreedyAgent):
    """Drives, explores and learns. Make one with `new` or `resume`; it is compiled by then."""

    def __init__(
        self,
        task: NavigationTask,
        learner: DrivingLearner,
        schedule: Schedule,
        record: dict[str, Any],
        reward: RewardFunction | None = None,
    ) -> None:
        self.task, self.learner, self.schedule = task, learner, schedule
        self.record = record  # what the policy file says of this training, beyond its progress
        if reward is not None:
            record["reward"] = getattr(reward, "__name__", type(reward).__name__)
        self._user_reward = reward
        self.steps: int = record.get("steps", 0)
        self.curve = LearningCurve(record.get("curve"), record.get("episodes", 0))
        self._random = Random(f"trainee {record['seed']} {self.steps}")
        self._pending: _Choice | None = None
        self._refinement: LstdRefinement | None = None
        self._point = np.zeros(len(task.widths))  # of the last decision
        self._episode: int | None = None
        self._reward, self._transitions = 0.0, 0  # in this episode
        self._opening_ticks = self._opening_action = 0

    @classmethod
    def new(
        cls,
        limits: Limits,
        preset: str = "default",
        seed: int = 0,
        steps: int | None = None,
        changes: Mapping[str, Any] | None = None,
        slowness: float = 0.0,
        reward: RewardFunction | None = None,
        kernel: KernelFunction | None = None,
    ) -> "SarsaAgent":
        """Begin from nothing.

        Args:
            limits: The robot's.
            preset: The name of the settings to start from, and `changes` are made to them.
            steps: The budget in ticks, if not the preset's.
            slowness: The base's delay and lag in s, which only a fixed lookahead depends on.
            reward, kernel: The user's own, in place of the preset's reward and the Gaussian.

        Raises:
            InputError: A setting is unknown or out of range, or `kernel` is no kernel.
        """
        config = _changed(presets.preset(preset, limits), changes, steps)
        if config.task.placement == "lookahead":
            limits = presets.braking_in_sight(limits, config.task.lookahead, slowness)
        task = NavigationTask(limits, config.task)
        size = len(task.widths)
        nothing = KernelExpansion(
            np.empty((0, size)), np.empty((0, task.columns)), task.widths, profile_of(kernel, size)
        )
        record = {"preset": preset, "seed": seed}
        return cls(task, learner_for(config, nothing), config.schedule, record, reward)

    @classmethod
    def resume(
        cls,
        policy: Policy,
        seed: int | None = None,
        steps: int | None = None,
        changes: Mapping[str, Any] | None = None,
        reward: RewardFunction | None = None,
    ) -> "SarsaAgent":
        """Finish an interrupted training, or add a gentler stage to a finished one.

        The policy keeps its kernel. Its file holds no code, so a user's `reward` is needed again.
        """
        task, earlier = policy.navigation_task(), policy.training.get("reward")
        if earlier and reward is None:
            raise InputError(
                f"the policy was trained with your own function {earlier!r}, which its "
                "file does not hold; name it again, with `ksnav train --resume FILE --reward FILE`"
            )
        config, record = next_stage(policy)
        config = _changed(config, changes, steps)
        if config.task != task.settings:
            raise InputError("a policy's task cannot change; train a new policy")
        if seed is not None:
            record["seed"] = seed
        return cls(task, learner_for(config, policy.expansion), config.schedule, record, reward)

    @property
    def finished(self) -> bool:
        """Whether the budget is spent."""
        return self.steps >= self.schedule.steps

    def policy(self) -> Policy:
        """A snapshot, which further learning does not change."""
        training = self.record | {
            "steps": self.steps,
            "episodes": self.curve.episodes,
            "learner": self.learner.settings.as_dict(),
            "schedule": self.schedule.as_dict(),
            "curve": self.curve.columns(),
        }
        return Policy(self.learner.expansion(), self.task, training)

    def decide(
        self, state: TrackingState, odometry: Odometry, command: Velocities, top: Velocities
    ) -> Velocities:
        """Choose ε-greedily, and learn from the tick that has just ended."""
        task, schedule, random = self.task, self.schedule, self._random
        if state.episode != self._episode:
            self._begin(state.episode)
        observation = task.observe(state, odometry, command)
        top = task.top_speeds(observation, top)
        points = task.points(observation, top)
        values = task.action_values(self.learner.values(points))
        spent = min(self.steps / max(schedule.steps, 1), 1.0)
        if self._opening_ticks > 0:
            action = self._opening_action
        elif random.random() < schedule.exploration / schedule.exploration_decay**spent:
            action = random.randrange(len(values))
        else:
            action = int(values.argmax())
        row, column = task.address(action)
        self._point = points[row]
        command = task.apply(command, action, top)
        decision = _Choice(
            observation,
            top,
            command,
            self._point,
            column,
            float(task.action_rewards[action]),
            state,
        )

        self._learn(state, odometry, decision, float(values[action]))
        # The random opening only varies the starting speeds; it is not learned from.
        self._opening_ticks -= 1
        if not self.finished:
            self._pending = decision if self._opening_ticks <= 0 else None
            self._count_step()
        return command

    def coverage(self) -> float:
        """See `GreedyAgent.coverage`."""
        return float(self.learner.kernel(self._point[None]).max(initial=0.0))

    def conclude(self, state: TrackingState, odometry: Odometry) -> None:
        """Learn from an episode's last tick, and add the episode to the curve."""
        terminated, truncated = self.task.ending(state)
        if state.episode != self._episode or not (terminated or truncated):
            return
        if terminated:
            self._learn(state, odometry, following=None, next_value=0.0)
        mean_reward = self._reward / max(self._transitions, 1)
        self.curve.add(self.steps, state.phase in ARRIVING, mean_reward, self.learner.size)
        self._episode = None

    def interrupt(self) -> None:
        """Learn nothing from the last decision, and clear the trace."""
        self._pending = None
        self.learner.end_episode()
        if self._refinement is not None:
            self._refinement.end_episode()

    def _begin(self, episode: int) -> None:
        self._episode, self._reward, self._transitions = episode, 0.0, 0
        self._opening_ticks = self._random.randint(0, self.schedule.random_start)
        self._opening_action = self._random.randrange(len(self.task.actions))

    def _count_step(self) -> None:
        schedule = self.schedule
        self.steps += 1
        if self._refinement is not None:
            if (schedule.steps - self.steps) % schedule.finish_round == 0:
                self._refinement.solve()
        elif schedule.finish_start <= self.steps < schedule.steps and isinstance(
            self.learner, KernelSarsa
        ):
            self._refinement = LstdRefinement(
                self.learner, schedule.finish_memory, schedule.finish_anchor
            )

    def _learn(
        self,
        state: TrackingState,
        odometry: Odometry,
        following: _Choice | None,
        next_value: float,
    ) -> None:
        """Update the pending decision, now that its outcome is known."""
        pending, learner, schedule = self._pending, self.learner, self.schedule
        if pending is None or self.finished:
            return
        if abs(state.time - pending.state.time - TICK) > TICK / 2:
            self.interrupt()
            return
        if pending.observation.moving and (
            not following.observation.moving if following else state.phase in ARRIVING
        ):
            self.interrupt()  # the state cannot foresee a plan's end, so it is a time limit
            return
        transition = Transition(
            pending.observation, pending.top, pending.command, pending.state, state, odometry
        )
        if self._user_reward is None:
            reward = self.task.reward(transition)
        else:
            reward = number_from(self._user_reward, reward_step(self.task, transition), "reward")
        discount = learner.discount * self.task.continuation(pending.observation)
        if self._refinement is None:
            spent = self.steps / max(schedule.finish_start, 1)
            learner.learning_rate = learner.settings.learning_rate / schedule.rate_decay**spent
            learner.update(pending.point, pending.column, reward + discount * next_value)
        elif following is None:
            self._refinement.add(pending.point, reward, None)
        else:
            known = reward + discount * following.action_reward
            self._refinement.add(pending.point, known, following.point, discount)
        self._pending = None
        self._reward += reward
        self._transitions += 1


def _changed(
    config: TrainingConfig, changes: Mapping[str, Any] | None, steps: int | None
) -> TrainingConfig:
    return config.updated({**(changes or {}), **({} if steps is None else {"steps": steps})})
