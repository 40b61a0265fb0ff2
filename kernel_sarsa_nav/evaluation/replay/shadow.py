"""A policy against a recording, in open loop: at each tick, what would it have commanded?"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.control.greedy_agent import GreedyAgent
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import (
    Cause,
    Command,
    Odometry,
    Phase,
    Status,
    TrackingState,
    Velocities,
)
from kernel_sarsa_nav.core.run import Stop
from kernel_sarsa_nav.evaluation.replay.surroundings import Surroundings
from kernel_sarsa_nav.evaluation.replay.ticks import MAX_MISSES, Tick
from kernel_sarsa_nav.formats.bags.timeline import INSTANT
from kernel_sarsa_nav.task.policy import Policy

AGREEING = 0.02  # m/s and rad/s; a fifth of what one tick may change at the default limits
IDENTICAL = 1e-6
DRIVING = (Phase.TRACK, Phase.SETTLE, Phase.TURN, Phase.UNLOCATED)


class Comparison(NamedTuple):
    """Figures are None where there was nothing to compare, or no decision to make."""

    ticks_compared: int
    agreement: float | None  # share within AGREEING on both axes
    identical: float | None
    linear_rms_m_s: float | None
    angular_rms_rad_s: float | None
    coverage: float | None  # share of decisions near enough to a stored sample
    guard_stops: int


class _WatchedDriver(GreedyAgent):
    """Keeps the coverage of its last decision."""

    last_coverage = math.nan

    def decide(
        self, guidance: TrackingState, odometry: Odometry, command: Velocities, top: Velocities
    ) -> Velocities:
        proposal = super().decide(guidance, odometry, command, top)
        self.last_coverage = self.coverage()
        return proposal


class Shadow:
    """The nodes' own controller, fed a recording."""

    def __init__(self, policy: Policy, limits: Limits, guard: GuardSettings) -> None:
        self._driver = _WatchedDriver(policy)
        self._controller = Controller(self._driver, limits, guard)
        self._halted = False
        self._rows: list[tuple[float, float, float, float]] = []  # time, Δv, Δω, coverage
        self._stops: list[Stop] = []
        self._cause = Cause.NONE

    def restart(self) -> None:
        """For a new run: that the robot was put back before it is no fault."""
        last = self._controller
        self._controller = Controller(self._driver, last.limits, last.settings)
        self._run_stop(self._halted)

    def step(self, tick: Tick, guidance: Guidance, surroundings: Surroundings) -> None:
        """Decide on one tick, and note how that differs from the recorded answer."""
        for halted in surroundings.halts:
            self._run_stop(halted)
        for _ in range(min(tick.missed, MAX_MISSES)):
            self._note(self._controller.miss("odometry"), tick.time)
        applied = tick.sent
        if math.isnan(tick.applied[0]) and max(map(abs, applied)) < AGREEING:
            applied = 0.0, 0.0
        self._driver.last_coverage = math.nan
        command = self._controller.step(guidance, applied)
        self._note(command, tick.time)
        if guidance.tracking.phase in DRIVING:
            standing = not any((*command[:2], *tick.answer))  # agreeing on that proves nothing
            dv, domega = np.subtract(command[:2], math.nan if standing else tick.answer)
            self._rows.append((tick.time, dv, domega, self._driver.last_coverage))

    def stops(self, start: float = -math.inf, end: float = math.inf) -> tuple[Stop, ...]:
        """Where the guard would have stopped, between two times in s."""
        return tuple(stop for stop in self._stops if start <= stop.time <= end + INSTANT)

    def comparison(self, start: float = -math.inf, end: float = math.inf) -> Comparison:
        """The figures between two times in s."""
        first, last = (bisect_left(self._rows, (time,)) for time in (start, end + INSTANT))
        rows = np.array(self._rows[first:last]).reshape(-1, 4)
        differences = np.abs(rows[np.isfinite(rows[:, 1:3]).all(axis=1), 1:3])
        coverages = rows[np.isfinite(rows[:, 3]), 3]
        squares = [_mean(column**2) for column in differences.T]
        linear, angular = (None if square is None else math.sqrt(square) for square in squares)
        return Comparison(
            ticks_compared=len(differences),
            agreement=_mean((differences <= AGREEING).all(axis=1)),
            identical=_mean((differences <= IDENTICAL).all(axis=1)),
            linear_rms_m_s=linear,
            angular_rms_rad_s=angular,
            coverage=_mean(coverages >= self._controller.settings.min_coverage),
            guard_stops=len(self.stops(start, end)),
        )

    def was_overruled(self, tick: Tick) -> bool:
        """Whether the recorded robot drives on in this tick, though the shadow waits for help."""
        command = self._controller.command
        if command.status is not Status.FAILED and command.cause is not Cause.ODOMETRY_FROZEN:
            return False
        if math.isnan(tick.answer[0]):
            return abs(tick.odometry.v) > 5 * AGREEING
        return math.dist(tick.answer, self._controller.limits.ramp(tick.sent, 0.0, 0.0)) > AGREEING

    def _run_stop(self, halted: bool) -> None:
        self._halted = halted
        self._controller.run_stop(halted)
        self._controller.enable(True)  # as the operator must have, if the robot drove on

    def _note(self, command: Command, time: float) -> None:
        cause = command.cause if command.status in (Status.STOPPED, Status.FAILED) else Cause.NONE
        if cause not in (Cause.NONE, self._cause):
            self._stops.append(Stop(time, command.reason))
        self._cause = cause


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
