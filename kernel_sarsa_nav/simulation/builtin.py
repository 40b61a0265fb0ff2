"""The built-in base: a unicycle with delay, lag, gain errors, slip and drifting wheels."""

from dataclasses import replace
from random import Random

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry, Scan
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.contacts import ContactLog
from kernel_sarsa_nav.simulation.drivetrain import Drivetrain
from kernel_sarsa_nav.simulation.wheel_odometry import WheelOdometry

SLIP_SUBSTEPS = round(TICK / SUBSTEP)  # slip is drawn anew this often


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
    """A `Drivetrain` on open floor. It slips at random, and its wheels' odometry drifts."""

    def __init__(self, response: BaseResponse | None = None, seed: int = 0) -> None:
        self._nominal = response or BaseResponse()
        self._model, self._wheels = Drivetrain(self._nominal), WheelOdometry(self._nominal, seed)
        self._random = Random(seed)
        self._substeps = 0
        self.reset(Pose())

    @property
    def response(self) -> BaseResponse:
        """How it answers commands."""
        return self._model.response

    @property
    def contacts(self) -> int:
        """Touches since the last reset, whoever was at fault. Open floor has none."""
        return len(self.contact_log)

    def reset(self, pose: Pose) -> None:
        """Stand at rest at `pose`, with no command pending. Time goes on."""
        self._pose, self._slip = Pose(*pose), (1.0, 1.0)
        self._model, self.contact_log = Drivetrain(self.response), ContactLog()
        self._wheels.reset(self._pose)

    def vary(self) -> None:
        """Draw a new response around the configured one, for a training episode."""
        self._model.response = varied(self._nominal, self._random)

    def command(self, linear: float, angular: float) -> None:
        """Receive a velocity command, in m/s and rad/s. A negative speed reverses."""
        self._model.command(linear, angular)

    def advance(self, seconds: float) -> None:
        """Let a whole number of substeps pass."""
        end, noise = self._substeps + round(seconds / SUBSTEP), self.response.noise
        while self._substeps < end:
            into_tick = self._substeps % SLIP_SUBSTEPS
            if into_tick == 0:
                self._slip = self._random.gauss(1.0, noise), self._random.gauss(1.0, noise)
            substeps = min(SLIP_SUBSTEPS - into_tick, end - self._substeps)
            distance, turn = self._model.advance(substeps * SUBSTEP)
            self._pose = self._model.moved(
                self._pose, distance * self._slip[0], turn * self._slip[1]
            )
            self._substeps += substeps

    def odometry(self) -> Odometry:
        """The state as the wheels count it, in a frame that was the world's at the last reset."""
        return self._wheels.measure(self.true_state())

    def true_state(self) -> Odometry:
        """The state, stamped with the seconds since the base was made."""
        (v, omega), (slip_v, slip_omega) = self._model.speeds, self._slip
        v, omega = v * slip_v, omega * slip_omega
        return Odometry(self._substeps * SUBSTEP, *self._pose, v, omega + self.response.veer * v)

    def scan(self) -> Scan | None:
        """None, as there is nothing to see."""
        return None

    def close(self) -> None:
        """Holds nothing that needs releasing."""
