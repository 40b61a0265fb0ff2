"""Estimating the base's delay, lag and gains from how it answers commands while it drives."""

from dataclasses import replace

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.estimation.base_model import speed_weights

DELAYS = np.arange(0.0, 0.601, 0.025)  # s; the bounds of the estimate, and its steps
# With no lag at all, the delays within one tick would all give the same samples.
LAGS = np.array([0.02, 0.04, 0.07, 0.1, 0.125, 0.15, 0.175, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6])
GAINS = (0.6, 1.4)
GAIN_STEP = 0.045  # the least change of a gain that is taken up; wheels miscount by half of it
HISTORY = 32  # ticks of commands that a speed depends on; the slowest base has answered 99%
LEAST_SAMPLES = 4  # before the robot file is doubted
SETTLED, STRIDE = 100, 4  # samples from which it changes slowly, and then between two choices
MEMORY = 300  # informative samples, roughly, that the estimate rests on
# The next three are in shares of the top speeds.
NOISE = 0.05  # of a reported speed
INFORMATIVE = 0.02  # spread between the candidates' predictions, below which a sample tells little
GAIN_PRIOR = 0.3  # Σ speed² that the robot file's gains count for
FILE_PREFERENCE = 0.004  # Σ error² by which a candidate must beat the robot file's own values


class ResponseFit:
    """Runs a grid of delays and lags beside the base, and believes the one that fits best.

    Each candidate has its own least-squares gains. It starts from the robot file's `response`,
    and never leaves DELAYS, LAGS and GAINS except for that.
    """

    def __init__(self, response: BaseResponse, limits: Limits) -> None:
        self.response = self._prior = response
        self.samples = 0  # that the estimate has taken
        delays, lags = np.meshgrid(DELAYS, LAGS)
        self._delays, self._lags = np.append(response.delay, delays), np.append(response.lag, lags)
        self._weights = speed_weights(self._delays, self._lags, TICK, HISTORY).T.copy()
        self._scale = np.array([[limits.max_linear_velocity], [limits.max_angular_velocity]])
        self._prior_gains = np.array([[response.linear_gain], [response.angular_gain]])
        # Σ predicted² and Σ predicted · measured, for each of the two speeds and each candidate.
        self._squares, self._products = np.zeros((2, 2, len(self._delays)))
        self._last = (0.0, 0.0)

    def update(self, commands: Array, v: float, omega: float) -> None:
        """Take the measured speeds, in m/s and rad/s, after (HISTORY, 2) commands, newest first."""
        repeated, self._last = (v, omega) == self._last, (v, omega)
        if repeated:  # frozen, missing or held still: real speeds are never the same twice
            return
        predicted = (commands.T / self._scale) @ self._weights
        measured = np.array([[v], [omega]]) / self._scale
        low, high = predicted.min(axis=1).tolist(), predicted.max(axis=1).tolist()
        if max(high[0] - low[0], high[1] - low[1]) < INFORMATIVE:
            return
        if not all(map(_explicable, measured.ravel().tolist(), low, high)):
            return
        kept = 1 - 1 / MEMORY
        self._squares = kept * self._squares + predicted * predicted
        self._products = kept * self._products + predicted * measured
        self.samples += 1
        if LEAST_SAMPLES <= self.samples < SETTLED or self.samples % STRIDE == 0:
            self._choose()

    def _choose(self) -> None:
        squares = self._squares + GAIN_PRIOR
        products = self._products + GAIN_PRIOR * self._prior_gains
        low, high = np.minimum(GAINS[0], self._prior_gains), np.maximum(GAINS[1], self._prior_gains)
        gains = np.minimum(np.maximum(products / squares, low), high)
        # Σ (gain · predicted − measured)², less Σ measured², which all candidates share.
        errors = (gains * (gains * squares - 2 * products)).sum(axis=0)
        errors[0] -= FILE_PREFERENCE
        best = int(errors.argmin())
        now = self.response
        linear_gain, angular_gain = gains[:, best].tolist()
        found = {
            "delay": round(float(self._delays[best]), 3),
            "lag": float(self._lags[best]),
            "linear_gain": _steadied(linear_gain, now.linear_gain),
            "angular_gain": _steadied(angular_gain, now.angular_gain),
        }
        if any(value != getattr(now, name) for name, value in found.items()):
            self.response = replace(now, **found)


def _steadied(found: float, held: float) -> float:
    """A gain that flickered with the noise would make the commands flicker too."""
    return round(found, 2) if abs(found - held) > GAIN_STEP else held


def _explicable(measured: float, low: float, high: float) -> bool:
    """Whether some base within the bounds would give it. If not, it slipped or was pushed."""
    extremes = [speed * gain for speed in (low, high) for gain in GAINS]
    return min(extremes) - NOISE <= measured <= max(extremes) + NOISE
