"""The papers' tasks as compiled functions, for the Gymnasium wrappers and the episode loop."""

import math
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.learning.compiled import compiled, inner

CAR, POLE, GRID, POINT_GOAL = range(4)
RUNNING, REACHED, FAILED = range(3)

GRID_LAST = 20  # cells are numbered 0 … 20 along each axis
BARRIER_COLUMN, BARRIER_FOOT = 10, 6  # it stands to the right of x = 0.5, from y = 0.3 up
POLE_ANGLE, POLE_TRACK = math.radians(12), 2.4  # rad, m
GOAL_RADIUS, ARENA_RADIUS = 0.25, 3.0  # m
TOP_SPEED, TOP_TURN_RATE = 0.55, 1.0  # m/s, rad/s


class Task(NamedTuple):
    """Which dynamics a task has, with its starts, time limit and rewards."""

    kind: int
    actions: int
    low: Array  # the box that learners see as the unit cube
    high: Array
    start_low: Array  # episodes start uniformly in this box
    start_high: Array
    max_steps: int
    rewards: tuple[float, float, float]  # of a step that ends RUNNING, REACHED or FAILED
    timeout_reward: float = 0.0  # if not zero, running out of time is final and pays this too

    def starting_in(self, low: Array | list[float], high: Array | list[float]) -> "Task":
        """The same task, with episodes that start in another box."""
        return self._replace(start_low=np.array(low, float), start_high=np.array(high, float))


def _boxes(*corners: list[float]) -> tuple[Array, Array, Array, Array]:
    low, high, start_low, start_high = np.array(corners, dtype=float)
    return low, high, start_low, start_high


# Position and velocity; at rest anywhere on the hill.
MOUNTAIN_CAR = Task(
    CAR, 3, *_boxes([-1.2, -0.07], [0.5, 0.07], [-1.2, 0], [0.5, 0]), 1000, (-1.0, 1.0, 0.0)
)
# Position, velocity, angle and angular velocity; the pole within 3° of upright.
CART_POLE = Task(
    POLE,
    2,
    *_boxes(
        [-POLE_TRACK, -2, -POLE_ANGLE, -2],
        [POLE_TRACK, 2, POLE_ANGLE, 2],
        [0, 0, -math.radians(3), 0],
        [0, 0, math.radians(3), 0],
    ),
    1000,
    (0.0, 0.0, -1.0),
)
# x and y; in the bottom row.
GRIDWORLD = Task(GRID, 4, *_boxes([0, 0], [1, 1], [0, 0], [1, 0]), 1000, (-1.0, 0.0, 0.0))
# (d, θ, ẋ, θ̇) of an ideal base; at rest, with the goal at any bearing.
POINT_GOALS = Task(
    POINT_GOAL,
    9,
    *_boxes(
        [0, -math.pi, 0, -TOP_TURN_RATE],
        [ARENA_RADIUS, math.pi, TOP_SPEED, TOP_TURN_RATE],
        [0.5, -math.pi, 0, 0],
        [2.5, math.pi, 0, 0],
    ),
    1000,
    (-1.0, 9.0, -101.0),
    -10.0,
)


@compiled
def start(task: Task, draws: Array, state: Array) -> None:
    """Write a first state, from one uniform draw in [0, 1) for each dimension."""
    for axis in range(len(state)):
        low, span = task.start_low[axis], task.start_high[axis] - task.start_low[axis]
        if task.kind == GRID:
            state[axis] = low + int(draws[axis] * (span * GRID_LAST + 1)) / GRID_LAST
        else:
            state[axis] = low + draws[axis] * span


@compiled
def advance(kind: int, state: Array, action: int, draw: float) -> int:
    """Take one step, in place, and say how it ends. `draw`, uniform in [0, 1), is the noise."""
    if kind == CAR:
        return _car(state, action)
    if kind == POLE:
        return _pole(state, action, draw)
    if kind == GRID:
        return _grid(state, action)
    return _point_goal(state, action)


@inner
def _car(state: Array, action: int) -> int:
    """Sutton and Barto's dynamics. Actions: backward, coast, forward."""
    velocity = state[1] + 0.001 * (action - 1) - 0.0025 * math.cos(3 * state[0])
    velocity = min(max(velocity, -0.07), 0.07)
    state[0] = min(max(state[0] + velocity, -1.2), 0.5)
    state[1] = 0.0 if state[0] <= -1.2 else velocity
    return REACHED if state[0] >= 0.5 else RUNNING


@inner
def _pole(state: Array, action: int, draw: float) -> int:
    """Barto, Sutton and Anderson's dynamics, with ±50% noise on the push. Actions: left, right."""
    gravity, total_mass, pole_mass, half_length, dt = 9.8, 1.1, 0.1, 0.5, 0.02
    force = (10.0 if action else -10.0) * (0.5 + draw)
    sin, cos = math.sin(state[2]), math.cos(state[2])
    push = (force + pole_mass * half_length * state[3] ** 2 * sin) / total_mass
    spin = (gravity * sin - cos * push) / (half_length * (4 / 3 - pole_mass * cos**2 / total_mass))
    state[0] += dt * state[1]
    state[1] += dt * (push - pole_mass * half_length * spin * cos / total_mass)
    state[2] += dt * state[3]
    state[3] += dt * spin
    return FAILED if abs(state[0]) > POLE_TRACK or abs(state[2]) > POLE_ANGLE else RUNNING


@inner
def _grid(state: Array, action: int) -> int:
    """Actions: north, east, south, west."""
    x, y = int(state[0] * GRID_LAST + 0.5), int(state[1] * GRID_LAST + 0.5)
    new_x = min(max(x + (0, 1, 0, -1)[action], 0), GRID_LAST)
    new_y = min(max(y + (1, 0, -1, 0)[action], 0), GRID_LAST)
    if y >= BARRIER_FOOT and (x > BARRIER_COLUMN) != (new_x > BARRIER_COLUMN):
        new_x = x
    state[0], state[1] = new_x / GRID_LAST, new_y / GRID_LAST
    return REACHED if new_x == new_y == GRID_LAST else RUNNING


@inner
def _point_goal(state: Array, action: int) -> int:
    """Actions: ẍ and θ̈, each −1, 0 or 1, for 0.1 s."""
    dt = 0.1
    v = min(max(state[2] + dt * (action // 3 - 1), 0.0), TOP_SPEED)
    omega = min(max(state[3] + dt * (action % 3 - 1), -TOP_TURN_RATE), TOP_TURN_RATE)
    bearing = state[1] - omega * dt / 2  # half the turn before the advance, half after
    x, y = state[0] * math.cos(bearing) - v * dt, state[0] * math.sin(bearing)
    state[0] = math.sqrt(x * x + y * y)
    state[1] = (math.atan2(y, x) - omega * dt / 2 + math.pi) % math.tau - math.pi
    state[2], state[3] = v, omega
    if state[0] > ARENA_RADIUS:
        return FAILED
    return REACHED if state[0] <= GOAL_RADIUS else RUNNING
