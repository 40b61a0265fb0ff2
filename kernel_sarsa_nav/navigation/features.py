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
        return np.ones(5)

    def points(self, d: float, theta: float, v: float, omega: float, top: Velocities) -> Array:
        points = np.empty((len(self._dv), 5))
        v2 = np.minimum(np.maximum(v + self._dv, 0), top[0])
        w2 = np.minimum(np.maximum(omega + self._domega, -top[1]), top[1])
        z = d * np.exp(1j * (theta - 0.15 * w2)) - 0.3 * v2
        moving = abs(d - self._lookahead) < 1e-6
        points[:, 0] = -8 if moving else 2 * np.log1p(np.minimum(np.abs(z), 3) / 0.2)
        points[:, 1] = v2 / (1.2 * self._top[0])
        x, y = np.arcsinh((np.angle(z) - 0.15 * w2) / 0.3) / 0.8, w2 / self._top[1]
        s = 1 / np.sqrt(x * x + y * y + 0.09)
        points[:, 2] = (x * x - y * y) * s / 2
        points[:, 3] = x * y * s
        points[:, 4] = (x * x + y * y) * s * 0.866
        return points

    def states(self, samples: Array) -> Array:
        d = np.where(samples[:, 0] < 0, self._lookahead, 0.2 * np.expm1(samples[:, 0] / 2))
        h = samples[:, 4] / 0.866
        r = np.sqrt((h * h + np.sqrt(h**4 + 0.36 * h * h)) / 2)
        phi = np.arctan2(samples[:, 3], samples[:, 2]) / 2
        theta = 0.3 * np.sinh(0.8 * r * np.cos(phi))
        v = samples[:, 1] * 1.2 * self._top[0]
        return np.column_stack([d, theta, v, r * np.sin(phi) * self._top[1]])


FEATURES: dict[str, type[Afterstate | UnitCube]] = {"afterstate": Afterstate, "unit_cube": UnitCube}
