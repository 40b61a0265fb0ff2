"""The built-in base's delay, lag and gains, from a recording's commands and odometry."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import fftconvolve

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.estimation.base_model import speed_weights
from kernel_sarsa_nav.evaluation.replay.commands import commands_at
from kernel_sarsa_nav.evaluation.replay.ticks import breaks
from kernel_sarsa_nav.formats.bags.recording import Recording
from kernel_sarsa_nav.simulation.base import SUBSTEP

MAX_DURATION = 600.0  # s; of a longer recording, the liveliest stretch is fitted
LAGS_KEPT = 20  # time constants, after which a command is forgotten
MAX_SAMPLES = 12_000
MEMORY = 2.0  # s for which an unknown command, or a reset, still shows in the speeds
NOISE_FLOOR = 0.002  # m/s and rad/s; no odometry is believed to be better than this
MIN_COMMAND = 0.05  # m/s or rad/s; an axis that is never asked for more tells nothing
MAX_TIME_ERROR = 0.04  # s, the largest standard error of delay or lag that is a result
MAX_GAIN_ERROR = 0.05
MIN_EXPLAINED = 0.5
BOUNDS = ([0.0, 0.0], [1.0, 2.0])  # s, of delay and lag
STARTS = [(d, lag) for d in (0.02, 0.1, 0.2, 0.35, 0.55, 0.8) for lag in (0.03, 0.15, 0.4, 1.0)]
GAINS = ("linear_gain", "angular_gain")
TOO_GENTLE = "the run is too gentle to tell; record one with brisk starts, stops and turns"
TOO_QUICK = "the base answers within 0.1 s, and only faster odometry can show how much sooner"


class Fit(NamedTuple):
    """The base's response as a recording shows it, and how far that can be trusted."""

    response: BaseResponse | None  # None if the recording cannot tell
    errors: dict[str, float]  # the standard error of each setting that was fitted
    explained: float | None  # share of the measured speeds' variance
    remark: str  # why there is no response, or what was not fitted


class _Model:
    """The base model's speeds, at the sample times."""

    def __init__(self, commands: Array, times: Array) -> None:
        self._times = times
        self._grid = np.arange(times[0] - MEMORY - 1.0, times[-1] + 2 * SUBSTEP, SUBSTEP)
        # The mean command of each substep, so that times between substeps are not rounded.
        knots = np.r_[commands[:, 0], max(commands[-1, 0], self._grid[-1]) + 1.0]
        areas = np.cumsum(commands[:, 1:] * np.diff(knots)[:, None], axis=0)
        self._inputs = [
            np.diff(np.interp(self._grid, knots, np.r_[0.0, area]), prepend=np.nan) / SUBSTEP
            for area in areas.T
        ]

    def speeds(self, delay: float, lag: float) -> Array:
        count = math.ceil(LAGS_KEPT * lag / SUBSTEP) + 1
        weights = speed_weights(np.zeros(1), np.array([lag]), SUBSTEP, count)[0]
        lagged = (fftconvolve(np.nan_to_num(u), weights)[: len(u)] for u in self._inputs)
        return np.column_stack([np.interp(self._times - delay, self._grid, y) for y in lagged])


def fit_base(recording: Recording, configured: BaseResponse) -> Fit:
    """What the recording does not show, the deadband for one, stays as configured."""
    commands = recording.commands[np.isfinite(recording.commands).all(axis=1)]
    if len(commands) == 0:
        return Fit(None, {}, None, "the bag has no commands")
    samples = _usable_samples(recording, commands)
    if len(samples) < 20:
        return Fit(None, {}, None, TOO_GENTLE)
    model, measured = _Model(commands, samples[:, 0]), samples[:, 4:6]
    commanded = model.speeds(0.0, 0.0)
    axes = np.flatnonzero(np.abs(commanded).max(axis=0) >= MIN_COMMAND)
    if len(axes) == 0:
        return Fit(None, {}, None, TOO_GENTLE)
    measured = measured[:, axes]

    def solve(times: Array) -> tuple[Array, Array]:
        """For a delay and a lag: the best gains, and the speeds at a gain of one."""
        unit = model.speeds(*times)[:, axes]
        return (unit * measured).sum(axis=0) / np.maximum((unit**2).sum(axis=0), 1e-12), unit

    def residuals(times: Array, scale: Array) -> Array:
        gains, unit = solve(times)
        return ((measured - gains * unit) / scale).T.ravel()

    scale = np.ones(len(axes))
    times = np.array(min(STARTS, key=lambda start: np.sum(residuals(np.array(start), scale) ** 2)))
    for _ in range(2):  # the second time, each axis is weighted by how noisy it is
        result = least_squares(residuals, times, bounds=BOUNDS, args=(scale,), ftol=1e-5)
        times = result.x
        gains, unit = solve(times)
        scale = np.maximum((measured - gains * unit).std(axis=0), NOISE_FLOOR)

    errors = measured - gains * unit
    inflation = _inflation((errors / scale).T.ravel())
    spread, hidden = _time_errors(lambda trial: residuals(trial, scale) / inflation, times)
    gain_spread = inflation * scale / np.maximum(np.linalg.norm(unit, axis=0), 1e-9)
    explained = 1 - float((errors**2).sum() / max(measured.var(axis=0).sum() * len(errors), 1e-12))

    found = {"delay": (times[0], spread[0]), "lag": (times[1], spread[1])}
    for axis, gain, error in zip(axes, gains, gain_spread, strict=True):
        if error < MAX_GAIN_ERROR:
            found[GAINS[axis]] = gain, error
    follows = all(0.2 <= found[name][0] <= 2.0 for name in GAINS if name in found)
    lively = (commanded.std(axis=0) > MIN_COMMAND).any()
    if not follows or (lively and explained < MIN_EXPLAINED):
        remark = "the odometry does not follow these commands; is --command-topic the right one?"
        return Fit(None, {}, max(explained, 0.0), remark)
    if (spread.max() > MAX_TIME_ERROR and not hidden) or len(found) == 2:
        return Fit(None, {}, max(explained, 0.0), TOO_GENTLE)
    values = {name: round(float(value), 3) for name, (value, _) in found.items()}
    response = replace(configured, **values, noise=_slip(errors, gains * unit))
    remarks = [
        f"the run does not show {g}, which stays as configured" for g in GAINS if g not in found
    ]
    remark = "; ".join(remarks + [TOO_QUICK] * hidden)
    return Fit(response, {name: float(e) for name, (_, e) in found.items()}, explained, remark)


def _time_errors(residuals: Callable[[Array], Array], times: Array) -> tuple[Array, bool]:
    """The standard errors of delay and lag, and whether the response hides between samples."""

    def slopes(step: float) -> Array:
        moved = np.column_stack([residuals(times + change) for change in step * np.eye(2)])
        return (moved - residuals(times)[:, None]) / step

    jacobian = slopes(SUBSTEP)  # a whole substep: the model is only piecewise smooth within one
    spread = np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian + 1e-6 * np.eye(2))))
    # At 10 Hz all that is over within a tick looks alike, though a tick more would show plainly.
    bounded = np.linalg.norm(slopes(TICK), axis=0).min() * MAX_TIME_ERROR > 1
    hidden = bool(spread.max() > MAX_TIME_ERROR and times.sum() < TICK and bounded)
    return (np.full(2, TICK / 2) if hidden else spread), hidden


def _usable_samples(recording: Recording, commands: Array) -> Array:
    """The odometry whose commands are known, from the stretch in which they vary most."""
    odometry, times = recording.odometry, recording.odometry[:, 0]
    moving = np.abs(odometry[:, 4:6]).max(axis=1) > MIN_COMMAND
    silent = np.isnan(commands_at(commands, times)[:, 0])
    last = np.searchsorted(commands[:, 0], times, side="right") - 1
    # In silence, the base may have timed out, or have been driven by someone else.
    unknown = silent & (moving | ((last >= 0) & commands[last, 1:].any(axis=1)))
    unknown[0] |= moving[0]
    after = breaks(recording).astype(int)
    unknown[after] |= moving[after - 1] | moving[after]
    since = times - np.maximum.accumulate(np.where(unknown, times, -np.inf))
    usable = odometry[since > MEMORY]
    activity = np.cumsum(np.abs(np.diff(commands[:, 1:], axis=0, prepend=0.0)).sum(axis=1))
    ahead = np.interp(commands[:, 0] + MAX_DURATION, commands[:, 0], activity) - activity
    start = commands[ahead.argmax(), 0] if times[-1] > MAX_DURATION else times[0]
    usable = usable[(usable[:, 0] >= start) & (usable[:, 0] <= start + MAX_DURATION)]
    return usable[:: len(usable) // MAX_SAMPLES + 1]


def _inflation(errors: Array) -> float:
    """How much larger standard errors are because neighbouring errors are alike."""
    alike = float(errors[1:] @ errors[:-1]) / max(float(errors @ errors), len(errors))
    alike = min(max(alike, 0.0), 0.99)
    return math.sqrt((1 + alike) / (1 - alike))


def _slip(errors: Array, speeds: Array) -> float:
    """A robust deviation of the relative error, at the higher speeds."""
    fast = np.abs(speeds) > np.abs(speeds).max(axis=0) / 2
    return round(min(1.4826 * float(np.median(np.abs(errors[fast] / speeds[fast]))), 0.5), 3)
