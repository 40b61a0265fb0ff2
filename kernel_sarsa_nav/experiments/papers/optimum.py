"""Optimal values of the gridworld and the mountain car, by value iteration on a grid."""

import numpy as np
from scipy import ndimage

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.simulation.environments.tasks import RUNNING, Task, advance

SETTLED = 1e-3  # steps; the largest change of a sweep at which the iteration ends
MAX_SWEEPS = 2000


def unit_grid(side: int) -> Array:
    """Points of the unit square, (side², 2), with the second coordinate varying fastest."""
    return np.indices((side, side)).reshape(2, -1).T / (side - 1)


class Lookahead:
    """Where each action leads from some points of the unit square, and what it pays."""

    def __init__(self, task: Task, points: Array) -> None:
        span = task.high - task.low
        states = np.repeat((task.low + points * span)[:, None], task.actions, axis=1)
        endings = np.array(
            [[advance(task.kind, s, a, 0.5) for a, s in enumerate(row)] for row in states]
        )
        self.points = ((states - task.low) / span).reshape(-1, 2)  # (p · actions, 2)
        self._rewards, self._running = np.array(task.rewards)[endings], endings == RUNNING

    def action_values(self, next_values: Array) -> Array:
        """Undiscounted Q, (p, actions), given V at `self.points`."""
        return self._rewards + self._running * next_values.reshape(self._running.shape)


def interpolated(values: Array, points: Array) -> Array:
    """Bilinear values of a (side, side) grid at points (p, 2) of the unit square."""
    return ndimage.map_coordinates(values, points.T * (len(values) - 1), order=1, mode="nearest")


def optimal_values(task: Task, side: int) -> Array:
    """V*, (side, side). Between the grid's points it is bilinear."""
    lookahead, values = Lookahead(task, unit_grid(side)), np.zeros((side, side))
    for _ in range(MAX_SWEEPS):
        before = values
        best = lookahead.action_values(interpolated(values, lookahead.points)).max(axis=1)
        values = best.reshape(side, side)
        if np.abs(values - before).max() < SETTLED:
            break
    return values


def optimal_steps(task: Task, values: Array, start: Array) -> int:
    """How long the policy that is greedy in `values` takes from a state."""
    state = start.copy()
    for step in range(1, task.max_steps + 1):
        lookahead = Lookahead(task, ((state - task.low) / (task.high - task.low))[None])
        action = int(lookahead.action_values(interpolated(values, lookahead.points)).argmax())
        if advance(task.kind, state, action, 0.5) != RUNNING:
            return step
    return task.max_steps
