"""What the base model leaves out, as a sparse kernel expansion over the commanded speeds.

With u = (v, ω), the commands after the delay and the lag, each of the base's three speeds
(ahead, left, turning) is

    v · Σ a_j k_j(u) + ω · Σ b_j k_j(u).

k_0 is 1, and the others are Gaussians on a grid over |v| and |ω|. So a base at rest stays so, and
a left turn teaches the right turn too. Ringing adds Σ c_j h_j to the heading, where h_j is the sum
of the past turning commands under a Gaussian over their age.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK, Velocities
from kernel_sarsa_nav.estimation.motion_windows import MAX_VEER, TURN_SHARES, MotionWindow
from kernel_sarsa_nav.estimation.response_fit import HISTORY

# Stored files rely on these numbers. Speeds are in shares of the top speeds.
GRID, WIDTH = list(product((0, 0.45, 0.75, 1), (0, 0.33, 0.67, 1))), 0.35
CENTRES = np.array([0, *(complex(*at) for at in GRID)])
DECAYS = np.array([0, *[-1 / WIDTH**2] * len(GRID)])
AGES, AGE_WIDTH = np.arange(0.0, 2.8, 0.25), 0.25  # s
BY_AGE = TICK * np.exp(-(((TICK * np.arange(HISTORY) - AGES[:, None]) / AGE_WIDTH) ** 2))

KERNELS = len(CENTRES)
V, V_KERNELS = range(0, 1), range(1, KERNELS)  # the features, in their order
OMEGA, OMEGA_KERNELS = range(KERNELS, KERNELS + 1), range(KERNELS + 1, 2 * KERNELS)
RINGING = range(2 * KERNELS, 2 * KERNELS + len(AGES))
FEATURES = RINGING.stop
AHEAD, LEFT, TURN = range(3)  # the outputs

FORWARD_GAINS = (0.6, 1.4)
MAX_SLIDE, MAX_PIVOT, MAX_RINGING = 0.15, 0.5, 0.3  # m/m, m, and m or rad


class LocalResponse(NamedTuple):
    """How the base moves under commands near a given one, once it has settled."""

    linear_gain: float = 1.0
    angular_gain: float = 1.0
    veer: float = 0.0  # rad/m to the left
    slide: float = 0.0  # m/m to the left
    pivot: float = 0.0  # m behind the base frame

    def speeds(self, linear: float, angular: float) -> Velocities:
        """The m/s and rad/s that a command leads to."""
        v = self.linear_gain * linear
        return v, self.angular_gain * angular + self.veer * v

    def command(self, v: float, omega: float) -> Velocities:
        """The inverse of `speeds`."""
        return v / self.linear_gain, (omega - self.veer * v) / self.angular_gain

    def reversed(self) -> "LocalResponse":
        """The same, in the base frame turned by half a turn."""
        return self._replace(veer=-self.veer, pivot=-self.pivot)


class ResidualModel:
    """The expansion, for a robot of these `limits`.

    Attributes:
        weights: (3, FEATURES), by output. A row is zero until the data prove something in it,
            and from then on it has the base model's own gain or pivot in it too.
        learned: For each output, whether its row is in use.
    """

    def __init__(self, limits: Limits) -> None:
        self._scales = 1 / limits.max_linear_velocity, 1 / limits.max_angular_velocity
        self.weights, self.learned = np.zeros((3, FEATURES)), [False] * 3
        self.by_age: Array | None = None  # rad of heading for each rad/s of a past command

    def adopt(self, output: int, weights: Array | None) -> None:
        """Set one output's weights, or leave it to the base model."""
        self.learned[output] = weights is not None
        self.weights[output] = 0.0 if weights is None else weights
        ringing = self.weights[TURN, RINGING.start :]
        self.by_age = ringing @ BY_AGE if ringing.any() else None

    def features(self, window: MotionWindow) -> Array:
        """(FEATURES,): their product with an output's weights is its m or rad in the window."""
        steps, (before, after) = window.commanded, window.histories
        kernels = self._kernels(*(steps.T[:, :, None] / TICK))
        return np.concatenate([(steps.T @ kernels).ravel(), BY_AGE @ (after[:, 1] - before[:, 1])])

    def at(self, linear: float, angular: float, plain: LocalResponse) -> LocalResponse:
        """The response near a command in m/s and rad/s, within bounds. `plain` is the model's."""
        if not any(self.learned):
            return plain
        rows = self.weights[:, : RINGING.start].reshape(3, 2, KERNELS)
        ahead, left, turn = (rows @ self._kernels(linear, angular)).tolist()
        linear_gain, angular_gain, veer, slide, pivot = plain
        if self.learned[AHEAD]:
            linear_gain = _bounded(ahead[0], FORWARD_GAINS, linear_gain)
        if self.learned[TURN]:
            angular_gain = _bounded(turn[1], TURN_SHARES, angular_gain)
            veer = clamp(turn[0] / linear_gain, -MAX_VEER, MAX_VEER)
        if self.learned[LEFT]:
            pivot = clamp(left[1] / angular_gain, -MAX_PIVOT, MAX_PIVOT)
            slide = clamp(left[0] / linear_gain - pivot * veer, -MAX_SLIDE, MAX_SLIDE)
        return LocalResponse(linear_gain, angular_gain, veer, slide, pivot)

    def ringing(self, history: Array) -> tuple[float, float]:
        """The m and rad by which the base leads the base model, after these commands.

        The same wheels drive and turn, so what the heading has shown holds for the distance too.
        """
        if self.by_age is None:
            return 0.0, 0.0
        distance, turn = (self.by_age @ history).tolist()
        return clamp(distance, -MAX_RINGING, MAX_RINGING), clamp(turn, -MAX_RINGING, MAX_RINGING)

    def _kernels(self, v: Array | float, omega: Array | float) -> Array:
        point = np.abs(v) * self._scales[0] + 1j * self._scales[1] * np.abs(omega)
        return np.exp(np.abs(point - CENTRES) ** 2 * DECAYS)


def _bounded(gain: float, bounds: tuple[float, float], stated: float) -> float:
    """A robot file may state a gain beyond the bounds."""
    return clamp(gain, min(bounds[0], stated), max(bounds[1], stated))
