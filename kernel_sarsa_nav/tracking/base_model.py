"""Where the commands that are still on their way will take the base."""

import math
from collections import deque
from itertools import islice

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.tracking.base_estimator import HISTORY, BaseEstimator, speed_weights

SLIP = 0.1  # share by which a reported speed may stray from the model's, and be mere noise
STANDING = (0.004, 0.04)  # m/s and rad/s; the base has not set off
STALL_STEPS = (0.03, 0.08)  # m/s and rad/s that are added to a command that was ignored
MAX_DEADBANDS = (0.25, 0.5)


def along_arc(pose: Pose, distance: float, turn: float) -> Pose:
    """`pose` after driving `distance` m while turning steadily through `turn` rad."""
    half = turn / 2
    chord = distance * math.sin(half) / half if half else distance
    heading = pose.yaw + half
    return Pose(
        pose.x + chord * math.cos(heading), pose.y + chord * math.sin(heading), pose.yaw + turn
    )


class BaseModel:
    """The commands lately sent, and the base's response to them.

    Call `predict` with each odometry sample, and `note_command` with what answered it. With
    `adaptive`, the response is estimated while driving; otherwise it is the robot file's.

    Attributes:
        deadbands: The least m/s, and rad/s on the spot, that are thought to move the base.
        stalled: Whether it has ignored commands since `forget_deadbands`.
    """

    def __init__(self, robot: Robot, adaptive: bool = True) -> None:
        self.estimator = BaseEstimator(robot.base, robot.limits)
        self._adaptive = adaptive
        self._commands = deque([(0.0, 0.0)] * HISTORY, maxlen=HISTORY)  # newest first
        self._noted = 0  # commands since the last sample
        self._time: float | None = None
        self._in_step = HISTORY  # ticks for which samples and commands have alternated
        self._weights = self.response, self._speed_weights()
        self.forget_deadbands()

    @property
    def response(self) -> BaseResponse:
        """The delay, lag and gains in force."""
        return self.estimator.response

    @property
    def command(self) -> Velocities:
        """The last command, in m/s and rad/s."""
        return self._commands[0]

    def note_command(self, linear: float, angular: float) -> None:
        """Take a command, in m/s and rad/s, that was sent to the base."""
        self._commands.appendleft((linear, angular))
        self._noted += 1

    def forget_deadbands(self) -> None:
        """Go back to the robot file's. What held the base may have been no deadband at all."""
        self.deadbands: Velocities = self.response.deadband, self.response.turn_deadband
        self.stalled = False

    def predict(self, odometry: Odometry) -> Pose:
        """The pose at which a base without delay or lag would now be, after the same commands.

        A first-order lag trails its input by lag · speed, so that much is added first. Then
        come the commands within the delay, which the base has yet to begin on.
        """
        self._take(odometry)
        response = self.response
        v, omega = self._speeds(odometry)
        pose = along_arc(odometry.pose, response.lag * v, response.lag * omega)
        for age in reversed(range(math.ceil(response.delay / TICK - 1e-9))):
            linear, angular = self._commands[age]
            seconds = min(response.delay - age * TICK, TICK)
            pose = along_arc(
                pose,
                response.linear_gain * linear * seconds,
                response.angular_gain * angular * seconds,
            )
        return pose

    def _speeds(self, odometry: Odometry) -> Velocities:
        """The model's speeds, which are free of noise, as far as the measured ones agree."""
        response = self.response
        if self._weights[0] is not response:
            self._weights = response, self._speed_weights()
        v = omega = 0.0
        for weight, (linear, angular) in zip(self._weights[1], self._commands, strict=False):
            v, omega = v + weight * linear, omega + weight * angular
        return (
            _within_slip(response.linear_gain * v, odometry.v),
            _within_slip(response.angular_gain * omega, odometry.omega),
        )

    def _speed_weights(self) -> list[float]:
        """Of the past commands, as far back as they matter."""
        delay, lag = self.response.delay, self.response.lag
        weights = speed_weights(np.array([delay]), np.array([lag]))[0]
        return list(weights[: math.ceil((delay + 6 * lag) / TICK) + 1].tolist())

    def _watch_for_stall(self, odometry: Odometry) -> None:
        """Commands that have had time to act, and have moved nothing, are within a deadband."""
        if abs(odometry.v) > STANDING[0] or abs(odometry.omega) > STANDING[1]:
            return
        waited = math.ceil(self.response.delay / TICK) + 3
        linear, angular = (
            min(abs(command[axis]) for command in islice(self._commands, waited)) for axis in (0, 1)
        )
        if linear >= MAX_DEADBANDS[0] or angular >= MAX_DEADBANDS[1]:
            self.forget_deadbands()  # something holds it
        elif linear > 2 * STANDING[0] or angular > 2 * STANDING[1]:
            self.stalled = True
            self.deadbands = (
                _widened(self.deadbands[0], linear, 0),
                _widened(self.deadbands[1], angular, 1),
            )

    def _take(self, odometry: Odometry) -> None:
        last, self._time = self._time, odometry.time
        noted, self._noted = self._noted, 0
        if last == odometry.time and not noted:
            return
        if not noted:  # nobody said what was sent, and the speeds are the best guess
            self._commands.appendleft((odometry.v, odometry.omega))
        moving = abs(odometry.v) + abs(odometry.omega) > 0.05
        if last is None or abs(odometry.time - last - noted * TICK) > TICK / 2:
            # The past commands are in doubt, unless the base and they are at rest.
            self._in_step = 0 if moving or any(self.command) else HISTORY
            return
        self._in_step += 1
        self._watch_for_stall(odometry)
        if self._adaptive and self._in_step > HISTORY // 3:
            self.estimator.update(self._commands, odometry.v, odometry.omega)


def _within_slip(modelled: float, measured: float) -> float:
    slip = SLIP * abs(measured)
    return clamp(modelled, measured - slip, measured + slip)


def _widened(deadband: float, ignored: float, axis: int) -> float:
    """A little beyond a command that was ignored, and no further until that is ignored too."""
    if ignored <= 2 * STANDING[axis]:
        return deadband
    return min(max(deadband, ignored + STALL_STEPS[axis]), MAX_DEADBANDS[axis])
