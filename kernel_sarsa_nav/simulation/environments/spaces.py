"""Opening a Gymnasium environment, and finding the scale of its observations and rewards."""

import math
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError

MAX_DIMENSIONS = 256
MAX_ACTIONS = 256
UNBOUNDED = 1e6  # many environments write "no bound" as the largest float32
MARGIN = 0.1  # of the range seen in random play, added at an unbounded end


class Shape(NamedTuple):
    """An environment's observation bounds and actions."""

    low: Array  # flattened, infinite where there is no bound
    high: Array
    actions: int
    first_action: int


def open_environment(name: str) -> gym.Env:
    """By its id. `module:Id` imports the module that registers it first."""
    try:
        return gym.make(name)
    except (gym.error.Error, ImportError, ValueError) as error:
        raise InputError(f"cannot make {name!r}: {' '.join(str(error).split())}") from error


def name_of(env: gym.Env) -> str:
    """The environment's id, or its class's name if it was never registered."""
    return env.spec.id if env.spec else type(env.unwrapped).__name__


def shape_of(env: gym.Env) -> Shape:
    """Refuses all but Box observations and Discrete actions."""
    observations, actions, name = env.observation_space, env.action_space, name_of(env)
    if not isinstance(observations, gym.spaces.Box):
        raise InputError(
            f"{name} has {type(observations).__name__} observations, and Kernel-SARSA(λ) needs "
            "Box; wrap it, as with gymnasium.wrappers.FlattenObservation"
        )
    if not isinstance(actions, gym.spaces.Discrete):
        raise InputError(
            f"{name} has {type(actions).__name__} actions, and Kernel-SARSA(λ) needs Discrete; "
            "wrap it in an ActionWrapper that offers a few of them"
        )
    if not 1 <= math.prod(observations.shape) <= MAX_DIMENSIONS or actions.n > MAX_ACTIONS:
        raise InputError(
            f"{name} has {math.prod(observations.shape)} observed values and {actions.n} actions; "
            f"the limits are {MAX_DIMENSIONS} and {MAX_ACTIONS}, so wrap it to give fewer"
        )
    low, high = (bound.astype(float).ravel() for bound in (observations.low, observations.high))
    wide = high / 2 - low / 2 >= UNBOUNDED / 2
    low[wide & (low <= -UNBOUNDED)], high[wide & (high >= UNBOUNDED)] = -np.inf, np.inf
    return Shape(low, high, int(actions.n), int(actions.start))


def finite_box(shape: Shape, seen: Array) -> tuple[Array, Array]:
    """The declared bounds, and where there are none, a little beyond the observations (p, n)."""
    smallest, largest = seen.min(axis=0), seen.max(axis=0)
    margin = np.where(largest > smallest, MARGIN * (largest - smallest), 1.0)
    low = np.where(np.isfinite(shape.low), shape.low, smallest - margin)
    high = np.where(np.isfinite(shape.high), shape.high, largest + margin)
    return low, np.where(high > low, high, low + 1.0)  # a constant value still needs a span
