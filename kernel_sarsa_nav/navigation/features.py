"""What the kernel compares. Stored policies name these maps, so a released one never changes."""

import math

import numpy as np

from kernel_sarsa_nav.arrays import Array

Velocities = tuple[float, float]


class UnitCube:
    """The paper's: the state scaled to the unit cube, with a column of weights for each action."""

    def __init__(self, changes: Array, top: Velocities, lookahead: float, max_distance: float):
        self.columns = len(changes)
        self._low = np.array([0.0, -math.pi, 0.0, -top[1]])
        self._span = np.array([max_distance, math.tau, top[0], 2 * top[1]])

    def kernel_widths(self, widths: tuple[float, ...]) -> Array:
        return np.array(widths)

    def points(self, d: float, theta: float, v: float, omega: float, top: Velocities) -> Array:
        return (np.array([[d, theta, v, omega]]) - self._low) / self._span

    def states(self, samples: Array) -> Array:
        return self._low + samples * self._span


class Afterstate:
    def __init__(self, changes: Array, top: Velocities, lookahead: float, max_distance: float):
        self.columns = 1
        self._dv, self._domega = changes.T.copy()
        self._top, self._lookahead, self._max_distance = top, lookahead, max_distance

    def kernel_widths(self, widths: tuple[float, ...]) -> Array:
        return np.array(widths)

    def points(self, d: float, theta: float, v: float, omega: float, top: Velocities) -> Array:
        points = np.empty((len(self._dv), 4))
        side = -1 if theta < 0 else 1
        points[:, 0] = (
            -3 if abs(d - self._lookahead) < 1e-6 else math.sqrt(min(d, self._max_distance))
        )
        points[:, 1] = math.asinh(side * theta / 0.3)
        points[:, 2] = np.clip(v + self._dv, 0, top[0]) / self._top[0]
        points[:, 3] = np.clip(omega + self._domega, -top[1], top[1]) * (side / self._top[1])
        return points

    def states(self, samples: Array) -> Array:
        d = np.where(samples[:, 0] < 0, self._lookahead, samples[:, 0] ** 2)
        return np.column_stack([d, 0.3 * np.sinh(samples[:, 1]), samples[:, 2:] * self._top])


FEATURES: dict[str, type[Afterstate | UnitCube]] = {"afterstate": Afterstate, "unit_cube": UnitCube}
