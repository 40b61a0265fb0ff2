"""Many robots at once in the learned model, each on a stretch of a plan: the place to practise.

It is `Steering.along` and a policy that obeys the moving goal, written for arrays and in the
reference's own frame. That makes it some hundred times quicker than the follower itself.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.residual_model import LocalResponse
from kernel_sarsa_nav.tracking import steering
from kernel_sarsa_nav.tracking.correction import Correction, activations, features, signals
from kernel_sarsa_nav.tracking.moving_goal import PIVOT_SPEED
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.reference import STRETCH, Reference

SPACING, MARGIN = 0.02, 3.0  # m: between a table's entries, and beyond each stretch's ends
GRID = 21  # commands along each axis, at which the base's response is tabulated


class LaneTick(NamedTuple):
    """One tick of all lanes, which are the first axis unless noted."""

    signals: Array  # scaled, as the correction saw them
    kernels: Array
    features: Array  # (2, lanes, n)
    offset: Array  # m from the plan, after the tick
    steering: Array  # rad/s by which the turning command changed
    progress: Array  # m


class Lanes:
    """Tables of the references of `plans`, and of the `base`, for a policy with these `limits`."""

    def __init__(
        self, plans: Sequence[Array], base: LearnedBase, robot: Robot, limits: Limits
    ) -> None:
        self._limits, self._slip = limits, robot.base.noise
        self._top = min(limits.max_linear_velocity, robot.guard.speed_cap)
        self._gain = steering.heading_gain(limits)
        self._pulse = base.pulse()
        self._coasting = 1 - self._pulse.cumsum()  # the share of each command that has yet to act
        shares = np.linspace(0.0, 1.0, GRID)
        speeds, turns = shares * limits.max_linear_velocity, shares * limits.max_angular_velocity
        self._responses = np.array([base.near(v, omega) for v in speeds for omega in turns]).T

        rows: list[tuple[float, float, float]] = []
        spans = []
        for plan in map(Plan, plans):
            for s in np.arange(0.0, plan.length - STRETCH / 2, STRETCH).tolist():
                line = Reference(plan, s, plan.length, limits, robot.tracking.path_tolerance)
                spans.append((len(rows) * SPACING + MARGIN, line.length))
                rows += [
                    (line.heading(arc), line.gap(arc), line.speed(arc) * (arc < line.length))
                    for arc in np.arange(-MARGIN, line.length + MARGIN, SPACING).tolist()
                ]
        self._headings, self._gaps, self._speeds = np.array(rows).T.copy()
        self._spans = np.array(spans)

    def drive(
        self, correction: Correction, noise: Array, random: np.random.Generator
    ) -> Iterator[LaneTick]:
        """From rest, for `noise` of (ticks, 2, lanes) on the actions.

        The second half of the lanes has the same starts and the same slip as the first.
        """
        limits, half = self._limits, noise.shape[2] // 2
        first, length = self._spans[np.arange(half) % len(self._spans)].T
        spare = np.maximum(length - len(noise) * TICK * self._top, 0.0)
        arc = np.tile(first + spare * random.random(half), 2)
        offset, yaw = np.zeros_like(arc), _read(self._headings, arc)
        commands = np.zeros((2, len(self._pulse), len(arc)))  # newest first
        acting = self._response(*commands[:, 0])
        for exploration in noise:
            local = self._response(*commands[:, 0])
            distance, turn = acting.speeds(*(TICK * self._coasting @ commands))
            predicted = self._moved(arc, offset, yaw, distance, turn, local)
            speed, omega, raw = self._steer(*predicted, local, commands)
            z, kernels = activations(raw, speed, limits)
            inputs = features(z, kernels)
            more, slowing = correction.actions(inputs, exploration)
            wanted = (
                speed * (1 - slowing),
                omega * (1 - slowing) + more * limits.max_angular_velocity,
            )

            commands[:, 1:] = commands[:, :-1].copy()
            commands[:, 0] = self._obey(*local.command(*wanted), *commands[:, 1])
            lagged = self._pulse @ commands
            acting, slip = self._response(*lagged), random.normal(1.0, self._slip, (2, half))
            distance, turn = acting.speeds(*(TICK * lagged * np.tile(slip, 2)))
            before, (arc, offset, yaw) = arc, self._moved(arc, offset, yaw, distance, turn, acting)
            change = np.abs(commands[1, 0] - commands[1, 1])
            yield LaneTick(
                z, kernels, inputs, offset + _read(self._gaps, arc), change, arc - before
            )

    def _response(self, v: Array, omega: Array) -> Any:
        """A `LocalResponse` of arrays. They are interpolated, as steps would show as steering."""
        limits, table = self._limits, self._responses
        shares = np.abs([v / limits.max_linear_velocity, omega / limits.max_angular_velocity])
        (a, b), (row, column) = np.modf(np.minimum(shares, 0.999) * (GRID - 1))
        at = (row * GRID + column).astype(int)
        here = table.take(at, 1)
        rises = a * (table.take(at + GRID, 1) - here) + b * (table.take(at + 1, 1) - here)
        return LocalResponse(*(here + rises))

    def _moved(
        self, arc: Array, offset: Array, yaw: Array, ahead: Array, turn: Array, local: Any
    ) -> tuple[Array, Array, Array]:
        heading = _read(self._headings, arc + ahead / 2)
        bend = 2 * (heading - _read(self._headings, arc))
        left = local.slide * ahead + local.pivot * turn
        step = (ahead + 1j * left) * np.exp(1j * (yaw + turn / 2 - heading))
        return arc + step.real + bend * offset, offset + step.imag, yaw + turn

    def _steer(
        self, arc: Array, offset: Array, yaw: Array, local: Any, commands: Array
    ) -> tuple[Array, Array, Array]:
        limits, gain, (v, omega) = self._limits, self._gain, local.speeds(*commands[:, 0])

        def yaw_at(at: Array) -> Array:
            parts = (w * _read(self._headings, at - local.pivot * t) for t, w in steering.LAGUERRE)
            return sum(parts, -local.slide)

        askew = yaw - yaw_at(arc)
        offset = offset - np.minimum(local.pivot, 0.0) * np.sin(askew)
        error = -askew - np.arctan(offset * gain / steering.DAMPING / v.clip(steering.LEAST_AIM))
        size, step = np.abs(error), limits.max_linear_acceleration * TICK
        aligned = (steering.ON_THE_SPOT - size) / (steering.ON_THE_SPOT - steering.ALIGNED)
        speed = _read(self._speeds, arc + v * TICK / 2) * aligned.clip(0.0, 1.0)
        speed = speed.clip(v - step, v + step).clip(0.0)
        middle, half = arc + speed * steering.BEND_LEAD, speed * steering.BEND_WINDOW / 2
        bend = (yaw_at(middle + half) - yaw_at(middle - half)) / steering.BEND_WINDOW
        braking = steering.TURN_BRAKING * limits.max_angular_acceleration
        stoppable = np.sqrt(2 * braking * np.minimum(local.angular_gain, 1.0) * size)
        turn = bend + np.copysign(np.minimum(gain * size, stoppable), error)
        turn = turn.clip(-limits.max_angular_velocity, limits.max_angular_velocity)
        errors = offset, askew, turn - omega
        raw = signals(yaw_at, lambda at: _read(self._gaps, at), arc, speed, errors, commands[1])
        return speed, turn, raw

    def _obey(self, speed: Array, turn: Array, v: Array, omega: Array) -> tuple[Array, Array]:
        """The command after (v, ω), as `ArcFollowing` rewards it."""
        limits, curvature = self._limits, turn / (speed + PIVOT_SPEED)
        dv, domega = limits.max_linear_acceleration * TICK, limits.max_angular_acceleration * TICK
        radius, top = 1 / (np.abs(curvature) + 1e-9), limits.max_angular_velocity
        fastest = np.minimum(np.minimum(v + domega * radius, top * radius - PIVOT_SPEED), speed)
        v = fastest.clip(0.0, self._top).clip(v - dv, v + dv)
        turn = (curvature * (np.minimum(v, speed) + PIVOT_SPEED)).clip(-top, top)
        return v, turn.clip(omega - domega, omega + domega)


def _read(table: Array, arc: Array) -> Array:
    share, index = np.modf(arc / SPACING)
    below = table.take(index := index.astype(int), mode="clip")
    return below + share * (table.take(index + 1, mode="clip") - below)
