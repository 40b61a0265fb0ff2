"""How a base answers velocity commands. Each of its two speeds follows

    speed′ = (gain · command(t − delay) − speed) / lag,

where a command inside the deadband, or older than the base's timeout, counts as zero. The
simulator, the motion estimator, the follower and the guard step this model, and the two fits
use its closed form, `speed_weights`.
"""

import copy
import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT, Velocities
from kernel_sarsa_nav.core.robot import BaseResponse

ON_THE_SPOT = 0.05  # m/s, below which the turning deadband holds
ROUNDING = 1e-9  # s


def speed_weights(delay: Array, lag: Array, period: float, count: int) -> Array:
    """(len(delay), count): the share of each past command, newest first, in the speed now.

    Commands are `period` seconds apart, and the oldest stands for all that came before it. The
    shares are the differences of the step response, 1 − exp(−(t − delay) / lag).
    """
    since = np.maximum(period * np.arange(count + 1) - delay[:, None] - ROUNDING, 0.0)
    step_response = -np.expm1(-since / np.maximum(lag[:, None], 1e-6))
    step_response[:, -1] = 1.0
    return np.diff(step_response, axis=1)


def motion_weights(delay: float, lag: float, period: float, count: int) -> Array:
    """(count,): as `speed_weights`, for the mean speed over the last period.

    After a step of the command, the base has gone t − lag (1 − exp(−t / lag)), from the delay on.
    """
    since = np.maximum(period * np.arange(-1, count + 1) - delay, 0.0)
    return np.diff(since + lag * np.expm1(-since / max(lag, 1e-6)), 2) / period


class BaseModel:
    """A base at rest. Give it commands, and let time pass.

    Attributes:
        response: Its parameters, which may be replaced at any time.
        speeds: Forward in m/s, and turning in rad/s.
    """

    def __init__(self, response: BaseResponse) -> None:
        self.response = response
        self.speeds: Velocities = (0.0, 0.0)
        self._acting: Velocities = (0.0, 0.0)  # the command whose delay is over
        self._pending: deque[tuple[float, Velocities]] = deque()  # with the times they came at
        self._time, self._times_out = 0.0, math.inf

    def copy(self) -> "BaseModel":
        """The same base, to try commands on."""
        twin = copy.copy(self)
        twin._pending = self._pending.copy()
        return twin

    def command(self, linear: float, angular: float) -> None:
        """Receive a command, in m/s and rad/s."""
        self._pending.append((self._time, (linear, angular)))
        self._times_out = self._time + COMMAND_TIMEOUT

    def steady_speeds(self, linear: float, angular: float) -> Velocities:
        """The speeds that a command leads to in the end."""
        response = self.response
        if abs(linear) < response.deadband:
            linear = 0.0
        if abs(angular) < response.turn_deadband and abs(linear) < ON_THE_SPOT:
            angular = 0.0
        return linear * response.linear_gain, angular * response.angular_gain

    def advance(self, seconds: float) -> tuple[float, float]:
        """Let time pass. Returns the metres driven and the radians turned."""
        end, pending = self._time + seconds, self._pending
        if self._times_out < end - ROUNDING:
            pending.append((self._times_out, (0.0, 0.0)))
            self._times_out = math.inf
        delay, lag = self.response.delay, self.response.lag
        (v, omega), distance, turn = self.speeds, 0.0, 0.0
        while self._time < end - ROUNDING:
            while pending and pending[0][0] + delay <= self._time + ROUNDING:
                self._acting = pending.popleft()[1]
            until = min(pending[0][0] + delay, end) if pending else end
            dt, self._time = until - self._time, until
            # Under a steady command, the error of the speed decays as exp(−t / lag).
            target_v, target_omega = self.steady_speeds(*self._acting)
            left = math.exp(-dt / lag) if lag else 0.0
            distance += target_v * dt + (v - target_v) * lag * (1 - left)
            turn += target_omega * dt + (omega - target_omega) * lag * (1 - left)
            v, omega = (
                target_v + left * (v - target_v),
                target_omega + left * (omega - target_omega),
            )
        self.speeds = v, omega
        return distance, turn

    def coasting(self, speeds: Velocities) -> tuple[float, float]:
        """The metres and radians that it would still move from `speeds`, if told to stop now.

        A lag owes lag · speed, and the commands within the delay have yet to act.
        """
        delay, lag = self.response.delay, self.response.lag
        distance, turn = lag * speeds[0], lag * speeds[1]
        command, since = self._acting, self._time - delay
        for time, following in (*self._pending, (self._time, (0.0, 0.0))):
            if time > since:
                v, omega = self.steady_speeds(*command)
                distance, turn = distance + v * (time - since), turn + omega * (time - since)
                since = time
            command = following
        return distance, turn

    def moved(self, pose: Pose, distance: float, turn: float) -> Pose:
        """`pose` after the pivot has driven an arc of `distance` m and `turn` rad."""
        half = turn / 2
        ahead = distance * math.sin(half) / half if half else distance
        left = 2 * self.response.pivot_offset * math.sin(half)  # the frame swings round the pivot
        return pose.stepped(ahead, left, turn)
