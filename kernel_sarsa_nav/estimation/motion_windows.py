"""Cuts the driving into half-second windows, and passes on those that are fit to learn from."""

from collections import deque
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.estimation.odometry_gate import Step

WINDOW_TICKS = 5
PROBATION = 2  # windows before and after a bad one that are dropped too, as trouble shows late
LEAST_MOTION = 0.02  # m or rad in a window that tells something
MOVING = 0.01  # m or rad in a tick, from which a pose that stays the same is frozen or held
# What any base within the bounds could do. The slack is in m or rad.
FORWARD_SHARES, FORWARD_SLACK = (0.5, 1.5), 0.05
TURN_SHARES, TURN_SLACK, MAX_VEER = (0.3, 1.6), 0.07, 0.25
CORRECTION = 0.1  # m or rad; a localiser that moves the pose further has found it anew
MISCOUNT = 0.3  # share of the motion by which the wheels may be wrong besides
LEAST_CORRECTION, LONGEST_DRIFT = 1e-3, 1.0  # rad that show a localiser's update; m between two


class MotionWindow(NamedTuple):
    """Motions are (ahead, left, turn) in m and rad."""

    commanded: Array  # (WINDOW_TICKS, 2): m and rad of each tick, delayed and lagged, at gain 1
    histories: tuple[Array, Array]  # the commands before its start, and before its end
    counted: Array  # the motion by the estimator in odom
    located: Array  # the motion of the pose on the map


class MotionWindows:
    """Call `add` once a tick."""

    def __init__(self) -> None:
        self._pose: Pose | None = None
        self._rows: list[tuple[float, ...]] = []
        self._history = np.empty(0)
        self._waiting: deque[MotionWindow] = deque()
        self._distrust = 0  # windows that are yet to be dropped
        self._drifted = 0.0  # m since the localiser's last correction

    def interrupt(self) -> None:
        """Take a tick that cannot be learned from, in place of `add`."""
        self._pose, self._rows, self._distrust = None, [], PROBATION
        self._waiting.clear()

    def add(
        self, pose: Pose, steps: tuple[Step, Step], commanded: tuple[float, float], history: Array
    ) -> MotionWindow | None:
        """Take a tick. Returns a window once it has proved sound.

        Args:
            pose: On the map.
            steps: In odom: as estimated, and by the wheels alone.
            commanded, history: As in `MotionWindow`.
        """
        last, self._pose = self._pose, pose
        if last is None:
            self._history = history
            return None
        located = Step(*last.step_to(pose))
        ahead, turn = commanded
        stuck = abs(ahead) > MOVING and abs(located.ahead) < 1e-6
        if stuck or (abs(turn) > MOVING and abs(located.turn) < 1e-9):
            self.interrupt()
            return None
        self._rows.append((*commanded, *steps[0], *self._smoothed(located, steps[1])))
        if len(self._rows) < WINDOW_TICKS:
            return None
        rows, self._rows = np.array(self._rows), []
        total = rows.sum(axis=0)
        window = MotionWindow(rows[:, :2], (self._history, history), total[2:5], total[5:])
        self._history = history
        return self._judge(window, *total.tolist())

    def _smoothed(self, located: Step, by_wheels: Step) -> Step:
        """A heading that a localiser corrects has been wrong by half as much, on average, since
        its last correction. The sideways error that this has caused is no slide.
        """
        self._drifted = clamp(self._drifted + by_wheels.ahead, -LONGEST_DRIFT, LONGEST_DRIFT)
        correction = located.turn - by_wheels.turn
        if abs(correction) < LEAST_CORRECTION:
            return located
        drifted, self._drifted = self._drifted - by_wheels.ahead, 0.0
        return located._replace(left=located.left - correction * drifted / 2)

    def _judge(
        self, window: MotionWindow, ahead: float, turn: float, *motions: float
    ) -> MotionWindow | None:
        counted, located = Step(*motions[:3]), Step(*motions[3:])
        allowed = CORRECTION + MISCOUNT * abs(counted.turn)
        if not (
            _within(counted.ahead, ahead, FORWARD_SHARES, FORWARD_SLACK)
            and _within(counted.turn, turn, TURN_SHARES, TURN_SLACK + MAX_VEER * abs(ahead))
            and all(abs(a - b) < allowed for a, b in zip(counted, located, strict=True))
        ):
            self.interrupt()
        elif self._distrust:
            self._distrust -= 1
        else:
            self._waiting.append(window)
            if len(self._waiting) > PROBATION:
                oldest = self._waiting.popleft()
                return oldest if np.abs(oldest.commanded).sum() > LEAST_MOTION else None
        return None


def _within(moved: float, commanded: float, shares: tuple[float, float], slack: float) -> bool:
    low, high = sorted(share * commanded for share in shares)
    return low - slack <= moved <= high + slack
