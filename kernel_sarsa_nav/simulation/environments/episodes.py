"""Whole episodes of the papers' tasks in compiled code, for experiments of millions of steps."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning import linear_sarsa, projectron, sparse_svr
from kernel_sarsa_nav.learning.compiled import compiled, inner
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa
from kernel_sarsa_nav.learning.learner import DivergenceError, Learner
from kernel_sarsa_nav.simulation.environments.tasks import REACHED, RUNNING, Task, advance, start


class Episode(NamedTuple):
    """The length, summed reward and outcome of one episode."""

    steps: int
    reward: float
    reached: bool


def run_episode(
    learner: Learner,
    task: Task,
    random: np.random.Generator,
    exploration: float = 0.0,
    learn: bool = True,
) -> Episode:
    """One ε-greedy episode. A learner with one column holds V, and looks ahead with a model."""
    if not isinstance(learner, KernelSarsa | linear_sarsa.LinearSarsa | sparse_svr.SvrSarsa):
        raise InputError(f"{type(learner).__name__} is not compiled; step a Gymnasium task instead")
    if learner.dimensions != len(task.low) or learner.columns not in (1, task.actions):
        raise InputError(f"the task has {len(task.low)} dimensions and {task.actions} actions")
    loop = _model_based_sarsa if learner.columns == 1 else _sarsa
    eta = float(learner.learning_rate) if learn else 0.0
    steps, reward, ending = loop(
        learner.state, task, random, float(exploration), float(learner.discount), eta
    )
    learner.end_episode()
    if math.isnan(reward):
        raise DivergenceError
    return Episode(steps, reward, ending == REACHED)


@compiled
def _sarsa(
    q: Any, task: Task, random: np.random.Generator, exploration: float, gamma: float, eta: float
) -> tuple[int, float, int]:
    state, values = _first_state(task, random), np.empty(task.actions)
    x, next_x = np.empty_like(state), np.empty_like(state)
    _scale(task, state, x)
    _values_at(q, x, values)
    action, total = _choose(values, random, exploration), 0.0
    for step in range(1, task.max_steps + 1):
        ending = advance(task.kind, state, action, random.random())
        reward, final = _outcome(task, ending, step)
        total += reward
        target, next_action = reward, 0
        if not final:
            _scale(task, state, next_x)
            _values_at(q, next_x, values)
            next_action = _choose(values, random, exploration)
            target += gamma * values[next_action]
        if eta > 0 and math.isnan(_update(q, x, action, target, eta)):
            return step, np.nan, ending
        if final:
            break
        x, next_x, action = next_x, x, next_action
    return step, total, ending


@compiled
def _model_based_sarsa(
    v: Any, task: Task, random: np.random.Generator, exploration: float, gamma: float, alpha: float
) -> tuple[int, float, int]:
    """Algorithm 1 of Jung and Uthmann. The model is the task without its noise."""
    state, values = _first_state(task, random), np.empty(task.actions)
    x, trial, total = np.empty_like(state), np.empty_like(state), 0.0
    next_value = np.empty(1)
    for step in range(1, task.max_steps + 1):
        for action in range(task.actions):  # (3)
            for axis in range(len(state)):
                trial[axis] = state[axis]
            ending = advance(task.kind, trial, action, 0.5)
            values[action] = task.rewards[ending]
            if ending == RUNNING:
                _scale(task, trial, trial)
                _values_at(v, trial, next_value)
                values[action] += gamma * next_value[0]
        _scale(task, state, x)
        ending = advance(task.kind, state, _choose(values, random, exploration), random.random())
        reward, final = _outcome(task, ending, step)
        total += reward
        if alpha > 0:
            _scale(task, state, trial)
            _values_at(v, trial, next_value)
            target = reward if final else reward + gamma * next_value[0]
            if math.isnan(_update(v, x, 0, target, alpha)):
                return step, np.nan, ending
        if final:
            break
    return step, total, ending


@inner
def _first_state(task: Task, random: np.random.Generator) -> Array:
    state = np.empty(len(task.low))
    for axis in range(len(state)):
        state[axis] = random.random()
    start(task, state, state)
    return state


@inner
def _scale(task: Task, state: Array, out: Array) -> None:
    for axis in range(len(state)):
        share = (state[axis] - task.low[axis]) / (task.high[axis] - task.low[axis])
        out[axis] = min(max(share, 0.0), 1.0)


@inner
def _outcome(task: Task, ending: int, step: int) -> tuple[float, bool]:
    """The reward, and whether nothing follows it."""
    if ending == RUNNING and step == task.max_steps and task.timeout_reward != 0:
        return task.rewards[ending] + task.timeout_reward, True
    return task.rewards[ending], ending != RUNNING


@inner
def _choose(values: Array, random: np.random.Generator, exploration: float) -> int:
    """ε-greedy, with ties broken at random."""
    if exploration > 0 and random.random() < exploration:
        return int(random.random() * len(values))
    best, ties = 0, 1
    for action in range(1, len(values)):
        if values[action] > values[best]:
            best, ties = action, 1
        elif values[action] == values[best]:
            ties += 1
            if random.random() * ties < 1:
                best = action
    return best


# Numba picks these by the type of the learner's state, when it compiles the loop.
def _values_at(q: Any, x: Array, out: Array) -> None:
    raise NotImplementedError("only for compiled code")


def _update(q: Any, x: Array, column: int, target: float, eta: float) -> float:
    raise NotImplementedError("only for compiled code")


@overload(_values_at, strict=False)
def _pick_values_at(q: Any, x: Any, out: Any) -> Any:
    if q.instance_class is linear_sarsa.LinearState:
        return lambda q, x, out: linear_sarsa.values_at(q, x, out)
    if q.instance_class is sparse_svr.SvrState:
        return lambda q, x, out: out.fill(sparse_svr.value(q, x))
    return lambda q, x, out: projectron.values_at(q, x, out)


@overload(_update, strict=False)
def _pick_update(q: Any, x: Any, column: Any, target: Any, eta: Any) -> Any:
    if q.instance_class is linear_sarsa.LinearState:
        return lambda q, x, column, target, eta: linear_sarsa.update(q, x, column, target, eta)
    if q.instance_class is sparse_svr.SvrState:
        return lambda q, x, column, target, eta: sparse_svr.update(q, x, column, target, eta)
    return lambda q, x, column, target, eta: (
        projectron.update(q, x, column, target, eta)
        if len(q.novelty) == 1
        else projectron.update_deferred(q, x, column, target, eta)
    )
