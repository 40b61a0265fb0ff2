"""The base model, run beside the real base and fitted to it as it drives."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.estimation.base_model import ON_THE_SPOT, BaseModel
from kernel_sarsa_nav.estimation.deadband import STALL_TICKS, Deadband
from kernel_sarsa_nav.estimation.pivot import PivotFit
from kernel_sarsa_nav.estimation.response_fit import HISTORY, LEAST_SAMPLES, ResponseFit

SLIP = 0.1  # share by which a reported speed may stray from the model's, and be mere noise
SPEED_NOISE = 0.015  # m/s or rad/s more, as the wheels drift
STANDING = (0.004, 0.04)  # m/s and rad/s; the base has not set off


class LearnedBase:
    """Call `note_command` with each command, and `observe` with each odometry sample.

    Args:
        robot: Its `base` section is the first estimate.
        adaptive: Whether to fit the delay, the lag and the gains.

    Attributes:
        model: Has had every command, and has the parameters found so far.
        commands: The latest, newest first, in m/s and rad/s.
        deadbands: Forward, and turning on the spot.
        pivot: Takes the steps of the pose.
    """

    def __init__(self, robot: Robot, adaptive: bool = True) -> None:
        stated = robot.base
        self.model = BaseModel(stated)
        self.commands = deque([(0.0, 0.0)] * HISTORY, maxlen=HISTORY)
        self.deadbands = (
            Deadband(stated.deadband, STANDING[0], step=0.03, widest=0.25),
            Deadband(stated.turn_deadband, STANDING[1], step=0.08, widest=0.5),
        )
        self.pivot = PivotFit(stated.pivot_offset)
        self._fit, self._adaptive = ResponseFit(stated, robot.limits), adaptive
        self._stated_gain = stated.linear_gain
        self._parameters: tuple[object, ...] = ()
        self._sample: Odometry | None = None
        self._noted = 0  # commands since that sample
        self._in_step = HISTORY  # ticks for which samples and commands have alternated

    @property
    def response(self) -> BaseResponse:
        """The delay, lag, gains and pivot found so far, with the robot file's deadbands."""
        fitted, pivot = self._fit.response, self.pivot.offset
        return fitted if fitted.pivot_offset == pivot else replace(fitted, pivot_offset=pivot)

    @property
    def identified(self) -> bool:
        """Whether the base has moved enough to correct its robot file."""
        return self._fit.samples >= LEAST_SAMPLES

    @property
    def boldest(self) -> float:
        """The most that the model's distances may be too short by, as a factor.

        A speed that has frozen looks like a low gain, so the robot file's gain is not ruled out.
        """
        return max(self._stated_gain / self._fit.response.linear_gain, 1.0)

    @property
    def stalled(self) -> bool:
        """Whether the base has ignored commands since `forget_deadbands`."""
        stated = self._fit.response
        linear, angular = self.deadbands
        return linear.ignored > stated.deadband or angular.ignored > stated.turn_deadband

    def forget_deadbands(self) -> None:
        """Go back to the robot file's. What held the base may have been no deadband at all."""
        for deadband in self.deadbands:
            deadband.forget()

    def note_command(self, linear: float, angular: float) -> tuple[float, float]:
        """Take a tick's command. Returns the metres and radians expected in that tick."""
        self.commands.appendleft((linear, angular))
        self._noted += 1
        self.model.command(linear, angular)
        return self.model.advance(TICK)

    def observe(self, odometry: Odometry) -> None:
        """Learn from a finite sample. A repeat of the last one changes nothing."""
        last, self._sample = self._sample, odometry
        if last is not None and last.time == odometry.time:
            return
        noted, self._noted = self._noted, 0
        if last is None or abs(odometry.time - last.time - noted * TICK) > TICK / 2:
            # The past commands are in doubt, unless the base and they are at rest.
            moving = abs(odometry.v) + abs(odometry.omega) > 0.05
            self._in_step = 0 if moving or any(self.commands[0]) else HISTORY
            return
        self._in_step += 1
        if self._adaptive and self._in_step > HISTORY // 3:
            self._fit.update(self._obeyed_commands(), odometry.v, odometry.omega)
        self._watch_deadbands((odometry.v, odometry.omega))
        linear, angular = (deadband.proven for deadband in self.deadbands)
        parameters = self._fit.response, self.pivot.offset, linear, angular
        if parameters != self._parameters:
            self._parameters = parameters
            self.model.response = replace(self.response, deadband=linear, turn_deadband=angular)

    def coasting(self) -> tuple[float, float]:
        """The metres and radians that the commands so far have yet to move the base."""
        (v, omega), measured = self.model.speeds, self._sample
        if measured is not None:  # the model's speeds are free of noise, but may be wrong
            v, omega = _within_slip(v, measured.v), _within_slip(omega, measured.omega)
        return self.model.coasting((v, omega))

    def predict(self, pose: Pose) -> Pose:
        """Where a base without delay or lag would now be, if this one is at `pose`."""
        distance, turn = self.coasting()
        return pose.stepped(distance, 0.0, turn)

    def _obeyed_commands(self) -> Sequence[Velocities]:
        """Without the turns that the base has ignored, which the fit would take for a delay."""
        ignored = self.deadbands[1].ignored
        if not ignored:
            return self.commands
        return [
            (v, omega * (abs(omega) >= ignored or abs(v) >= ON_THE_SPOT))
            for v, omega in self.commands
        ]

    def _watch_deadbands(self, speeds: Velocities) -> None:
        at_rest = abs(speeds[0]) <= STANDING[0] and abs(speeds[1]) <= STANDING[1]
        if not (at_rest or self.stalled):
            return
        delay = self._fit.response.delay / TICK
        latest = list(islice(self.commands, math.ceil(delay) + STALL_TICKS))
        for axis, deadband in enumerate(self.deadbands):
            deadband.update(speeds[axis], at_rest, [command[axis] for command in latest])


def _within_slip(modelled: float, measured: float) -> float:
    slip = SLIP * abs(measured) + SPEED_NOISE
    return clamp(modelled, measured - slip, measured + slip)
