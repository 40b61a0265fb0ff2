"""The rules that fail a plan: the robot has left it, or is getting nowhere on it."""

import math

from kernel_sarsa_nav.control.guard.states import Fault, GuardEvent
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, Cause, Phase, TrackingState

PROGRESS_STEP = 0.05  # m, or rad of the final turn, that count as progress
TURNING_ROUND = 1.5  # rad turned one way that count too, but only once in a row
LAST_CHANCE = 15  # ticks before the timeout; enough for a nudged base to gain PROGRESS_STEP


class CorridorCheck:
    """Fails a plan that is too far from the robot. One of these serves one attempt."""

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._closest = math.inf  # m; the least cross-track error so far

    def check(self, state: TrackingState) -> Fault | None:
        """Take a tick in which the robot is free to move."""
        settings, distance = self._settings, state.cross_track
        self._closest = min(self._closest, distance)
        # The corridor narrows behind a robot that starts away from the plan.
        if self._closest > settings.max_approach or distance > settings.corridor + self._closest:
            return _failure(Cause.OFF_PLAN, f"the robot is {distance:.2f} m from the plan")
        if state.final and state.remaining > settings.max_goal_distance:
            return _failure(
                Cause.OFF_PLAN,
                f"the goal is {state.remaining:.0f} m away, "
                f"and max_goal_distance is {settings.max_goal_distance:g} m",
            )
        return None


class ProgressChecker:
    """Fails a plan on which the robot has been free to move for long, and has gained nothing."""

    def __init__(self, settings: GuardSettings) -> None:
        self._timeout = settings.progress_timeout
        self._progress = 0.0  # m, along the present plan
        self.restart()

    @property
    def last_chance(self) -> bool:
        """Whether this is the last tick from which a base at rest could still make progress."""
        return self._ticks + LAST_CHANCE == round(self._timeout / TICK)

    def restart(self) -> None:
        """Start the timer anew."""
        self._best_progress, self._best_yaw_error = -math.inf, math.inf
        self._turn, self._turned = 0.0, False  # since the last progress
        self._ticks = 0

    def replan(self, driven: float) -> None:
        """Keep the timer running, or a planner that replans every second would hide a stall.

        `driven` is the metres of the tick between the two plans, which neither of them counts.
        """
        self._best_progress -= self._progress + driven
        self._progress = 0.0

    def check(self, state: TrackingState, omega: float) -> Fault | None:
        """Take a tick in which the robot is free to move, and turns at `omega` rad/s."""
        self._ticks += 1
        self._progress = state.progress
        yaw_error = abs(state.yaw_error)
        if self._progress > self._best_progress + PROGRESS_STEP:
            self._best_progress, self._ticks = self._progress, 0
            self._turn, self._turned = 0.0, False
        self._turn += omega * TICK
        if not self._turned and abs(self._turn) > TURNING_ROUND:
            self._turned, self._ticks = True, 0
        if state.phase is Phase.TURN and yaw_error < self._best_yaw_error - PROGRESS_STEP:
            self._best_yaw_error, self._ticks = yaw_error, 0
        if self._ticks * TICK >= self._timeout:
            return _failure(Cause.NO_PROGRESS, f"no progress for {self._ticks * TICK:.0f} s")
        return None


def _failure(cause: Cause, reason: str) -> Fault:
    return Fault(cause, reason, GuardEvent.PLAN_FAILS)
