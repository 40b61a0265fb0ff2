"""The built-in base: a unicycle with delay, lag, gain errors, slip and a command timeout."""

import math
from collections import deque
from dataclasses import replace
from random import Random

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT, TICK, Odometry, Scan
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.base import SUBSTEP

SLIP_SUBSTEPS = round(TICK / SUBSTEP)  # slip is drawn anew this often
TIMEOUT_SUBSTEPS = round(COMMAND_TIMEOUT / SUBSTEP)
ON_THE_SPOT = 0.05  # m/s, below which the turning deadband holds


def varied(response: BaseResponse, random: Random) -> BaseResponse:
    """A response for one training episode, so that a policy does not fit one base only."""
    slowness = random.uniform(0.4, 1.5)
    return replace(
        response,
        delay=min(response.delay * slowness * random.uniform(0.8, 1.2), 1.0),
        lag=min(response.lag * slowness * random.uniform(0.8, 1.2), 2.0),
        linear_gain=min(max(response.linear_gain * random.uniform(0.95, 1.05), 0.2), 2.0),
        angular_gain=min(max(response.angular_gain * random.uniform(0.95, 1.05), 0.2), 2.0),
        noise=min(response.noise * random.uniform(0.0, 1.5), 0.5),
    )


class BuiltinBase:
    """speed′ = (gain · command(t − delay) − speed) / lag, and the base moves at speed · slip.

    Its odometry is exact, as if localisation were perfect. It stands on open floor.
    """

    def __init__(self, response: BaseResponse | None = None, seed: int = 0) -> None:
        self._nominal = self.response = response or BaseResponse()
        self._random = Random(seed)
        self._substeps = 0
        self.reset(Pose())

    @property
    def contacts(self) -> int:
        """None, as there is nothing to touch."""
        return 0

    def reset(self, pose: Pose) -> None:
        """Stand at rest at `pose`, with no command pending. Time goes on."""
        self._pose = tuple(pose)
        self._speeds = self._target = (0.0, 0.0)
        self._slip = (1.0, 1.0)
        self._pending: deque[tuple[int, float, float]] = deque()  # substep due, v, ω
        self._commanded_at = self._substeps

    def vary(self) -> None:
        """Draw a new response around the configured one, for a training episode."""
        self.response = varied(self._nominal, self._random)

    def command(self, linear: float, angular: float) -> None:
        """Receive a velocity command, in m/s and rad/s. A negative speed reverses."""
        self._commanded_at = self._substeps
        self._enqueue(linear, angular)

    def advance(self, seconds: float) -> None:
        """Let a whole number of substeps pass."""
        response, pending, gauss = self.response, self._pending, self._random.gauss
        # The lag's exact solution over one substep: what is left of an error, and its mean.
        left = math.exp(-SUBSTEP / response.lag) if response.lag else 0.0
        mean = (1 - left) * response.lag / SUBSTEP
        (x, y, yaw), (v, omega) = self._pose, self._speeds
        (target_v, target_omega), (slip_v, slip_omega) = self._target, self._slip
        for _ in range(round(seconds / SUBSTEP)):
            now = self._substeps
            if now == self._commanded_at + TIMEOUT_SUBSTEPS:
                self._enqueue(0.0, 0.0)
            while pending and pending[0][0] <= now:
                _, target_v, target_omega = pending.popleft()
            if now % SLIP_SUBSTEPS == 0:
                slip_v, slip_omega = gauss(1.0, response.noise), gauss(1.0, response.noise)
            distance = (target_v + mean * (v - target_v)) * slip_v * SUBSTEP
            turn = (target_omega + mean * (omega - target_omega)) * slip_omega * SUBSTEP
            x += distance * math.cos(yaw + turn / 2)
            y += distance * math.sin(yaw + turn / 2)
            yaw += turn
            v = target_v + left * (v - target_v)
            omega = target_omega + left * (omega - target_omega)
            self._substeps = now + 1
        if response.pivot_offset:  # the pivot went as above, and the frame swung round it
            x += response.pivot_offset * (math.cos(yaw) - math.cos(self._pose[2]))
            y += response.pivot_offset * (math.sin(yaw) - math.sin(self._pose[2]))
        self._pose, self._speeds = (x, y, wrap_angle(yaw)), (v, omega)
        self._target, self._slip = (target_v, target_omega), (slip_v, slip_omega)

    def odometry(self) -> Odometry:
        """The state, stamped with the seconds since the base was made."""
        (x, y, yaw), (v, omega), (slip_v, slip_omega) = self._pose, self._speeds, self._slip
        return Odometry(self._substeps * SUBSTEP, x, y, yaw, v * slip_v, omega * slip_omega)

    def true_state(self) -> Odometry:
        """The same as the odometry."""
        return self.odometry()

    def scan(self) -> Scan | None:
        """None, as there is nothing to see."""
        return None

    def close(self) -> None:
        """Holds nothing that needs releasing."""

    def _enqueue(self, linear: float, angular: float) -> None:
        response = self.response
        if abs(linear) < response.deadband:
            linear = 0.0
        if abs(angular) < response.turn_deadband and abs(linear) < ON_THE_SPOT:
            angular = 0.0
        due = self._substeps + round(response.delay / SUBSTEP)
        self._pending.append((due, linear * response.linear_gain, angular * response.angular_gain))
