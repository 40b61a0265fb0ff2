"""The base model, run beside the real base and fitted to it as it drives."""

import math
from collections import deque
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.estimation.base_model import ON_THE_SPOT, BaseModel, motion_weights
from kernel_sarsa_nav.estimation.deadband import STALL_TICKS, Deadband
from kernel_sarsa_nav.estimation.motion_windows import MotionWindows
from kernel_sarsa_nav.estimation.odometry_gate import Step
from kernel_sarsa_nav.estimation.pivot import PivotFit
from kernel_sarsa_nav.estimation.residual_fit import ResidualFit
from kernel_sarsa_nav.estimation.residual_model import LocalResponse
from kernel_sarsa_nav.estimation.response_fit import (
    HISTORY,
    LEAST_SAMPLES,
    SETTLED,
    STRIDE,
    ResponseFit,
)

SLIP = 0.1  # share by which a reported speed may stray from the model's, and be mere noise
SPEED_NOISE = 0.015  # m/s or rad/s more, as the wheels drift
STANDING = (0.004, 0.04)  # m/s and rad/s; the base has not set off
NEW_SLOWNESS = 0.08  # s of change in the delay and the lag, which outdates the residuals
AGED = np.arange(HISTORY) - 1  # moves each row of the history down by one
ESTIMATED = ("delay", "lag", "linear_gain", "angular_gain", "pivot_offset")


class BaseMemory(NamedTuple):
    """What has been learned of a base, to be stored."""

    response: BaseResponse
    top_speeds: Velocities  # the limits by which the kernel's inputs were scaled
    motion: Array  # the sums of `ResidualFit`'s two regressions
    unseen: Array


class LearnedBase:
    """Call `note_command` with each command, and `observe` with each odometry sample.

    With a pose on the map, call `locate` too. What that teaches, and what `recall` brings back,
    serve the steering alone. They never reach `model` or `response`, which the guard works from.

    Args:
        robot: Its `base` section is the first estimate.
        adaptive: Whether to fit the delay, the lag and the gains.

    Attributes:
        model: Has had every command, and has the parameters found so far.
        commands: The latest, newest first, in m/s and rad/s.
        deadbands: Forward, and turning on the spot.
        pivot: Takes the steps of the pose.
        residuals: What the model leaves out.
        revision: Grows whenever `memory` has more in it.
    """

    def __init__(self, robot: Robot, adaptive: bool = True) -> None:
        stated = robot.base
        self.model = self._steered = BaseModel(stated)  # they differ only after `recall`
        self._top = robot.limits.max_linear_velocity, robot.limits.max_angular_velocity
        self.revision, self._unsolved = 0, False
        self.commands = deque([(0.0, 0.0)] * HISTORY, maxlen=HISTORY)
        self.deadbands = (
            Deadband(stated.deadband, STANDING[0], step=0.03, widest=0.25),
            Deadband(stated.turn_deadband, STANDING[1], step=0.08, widest=0.5),
        )
        self.pivot = PivotFit(stated.pivot_offset)
        self.residuals, self._windows = ResidualFit(robot.limits), MotionWindows()
        self._history = np.zeros((HISTORY, 2))  # the commands again; replaced, and never changed
        self._commanded = (0.0, 0.0)  # m and rad in the last tick, at gain 1
        self._slowness = stated.slowness  # that the residuals were fitted with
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
    def estimate(self) -> BaseResponse:
        """As `response`, but the recalled one for as long as that is the better guess."""
        return self.response if self._steered is self.model else self._steered.response

    @property
    def plain(self) -> LocalResponse:
        """The estimate's gains and pivot, without the residuals."""
        response = self._steered.response
        return _plain(response.linear_gain, response.angular_gain, 0.0, 0.0, response.pivot_offset)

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

    def memory(self) -> BaseMemory:
        """A copy of what has been learned."""
        sums = self.residuals.motion.sums.copy(), self.residuals.unseen.sums.copy()
        return BaseMemory(self.estimate, self._top, *sums)

    def recall(self, memory: BaseMemory) -> None:
        """Steer by what was learned before. InputError if that was under other top speeds."""
        if memory.top_speeds != self._top:
            raise InputError(
                f"the base was learned at top speeds of {memory.top_speeds}, not {self._top}; "
                "let it learn anew"
            )
        self._steered = self.model.copy()
        found = {name: getattr(memory.response, name) for name in ESTIMATED}
        self._steered.response = replace(self.response, **found)
        self._slowness = memory.response.slowness
        self.revision += 1
        self.residuals.restore(memory.motion, memory.unseen, self.plain)

    def forget_deadbands(self) -> None:
        """Go back to the robot file's. What held the base may have been no deadband at all."""
        for deadband in self.deadbands:
            deadband.forget()

    def note_command(self, linear: float, angular: float) -> tuple[float, float]:
        """Take a tick's command. Returns the metres and radians expected in that tick."""
        self.commands.appendleft((linear, angular))
        self._noted += 1
        self.model.command(linear, angular)
        self._history = history = self._history.take(AGED, axis=0)
        history[0, 0], history[0, 1] = linear, angular
        expected = distance, turn = self.model.advance(TICK)
        if self._steered is not self.model:
            self._steered.command(linear, angular)
            distance, turn = self._steered.advance(TICK)
        response = self._steered.response
        self._commanded = distance / response.linear_gain, turn / response.angular_gain
        return expected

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
        if self._fit.samples >= SETTLED:
            self._steered = self.model
        self._watch_deadbands((odometry.v, odometry.omega))
        linear, angular = (deadband.proven for deadband in self.deadbands)
        parameters = self._fit.response, self.pivot.offset, linear, angular
        if parameters != self._parameters:
            self._parameters = parameters
            self.model.response = replace(self.response, deadband=linear, turn_deadband=angular)

    def locate(self, pose: Pose | None, step: Step, by_wheels: Step) -> None:
        """Learn from a tick's pose on the map and its `step` in odom, after `observe`.

        None stands for a tick in which that pose, the odometry or the commands are in doubt.
        """
        if pose is None or not self._adaptive or self._in_step <= HISTORY // 3:
            self._windows.interrupt()
        elif window := self._windows.add(pose, (step, by_wheels), self._commanded, self._history):
            slowness = self._steered.response.slowness
            if abs(slowness - self._slowness) > NEW_SLOWNESS:
                self._slowness = slowness
                self.residuals.forget()
            self.residuals.update(window, self.plain)
            self.revision += 1
            stride = 2 if self.residuals.motion.count < SETTLED else STRIDE  # each changes little
            self._unsolved = self.revision % stride == 0 or bool(self.residuals.surprising)
        elif self._unsolved:
            self._unsolved = False
            self.residuals.refine(self.plain)

    def near(self, linear: float, angular: float) -> LocalResponse:
        """How the base answers commands near this one, in m/s and rad/s."""
        return self.residuals.model.at(linear, angular, self.plain)

    def pulse(self) -> Array:
        """(HISTORY,): the share of a tick's command that the base carries out in each tick."""
        response, by_age = self._steered.response, self.residuals.model.by_age
        shares = motion_weights(response.delay, response.lag, TICK, HISTORY)
        return shares if by_age is None else shares + np.diff(by_age, prepend=0.0) / TICK

    def coasting(self) -> tuple[float, float]:
        """The metres and radians that the commands so far have yet to move the base."""
        return self._coasting(self._local())

    def predict(self, pose: Pose, pivot: float = 0.0) -> Pose:
        """Where a base without delay or lag would now be, if this one is at `pose`.

        That pose swings round a point `pivot` m behind it.
        """
        distance, turn = self._coasting(local := self._local())
        return pose.stepped(distance, local.slide * distance + pivot * turn, turn)

    def _local(self) -> LocalResponse:
        return self.near(self._commanded[0] / TICK, self._commanded[1] / TICK)

    def _coasting(self, local: LocalResponse) -> tuple[float, float]:
        model, response, residuals = self._steered, self._steered.response, self.residuals

        def truly(ahead: float, turn: float) -> tuple[float, float]:
            return local.speeds(ahead / response.linear_gain, turn / response.angular_gain)

        distance, turn = truly(*model.coasting(model.speeds))
        if residuals.model.by_age is not None:
            ahead, turned = residuals.model.ringing(self._history)
            return distance - ahead, turn - turned
        if (measured := self._sample) is not None:
            # The model's speeds are free of noise, but may be wrong.
            v, omega = truly(*model.speeds)
            measured_omega = residuals.with_unseen(Step(measured.v, 0.0, measured.omega)).turn
            distance += response.lag * (_within_slip(v, measured.v) - v)
            turn += response.lag * (_within_slip(omega, measured_omega) - omega)
        return distance, turn

    def _obeyed_commands(self) -> Array:
        """Without the turns that the base has ignored, which the fit would take for a delay."""
        ignored = self.deadbands[1].ignored
        if not ignored:
            return self._history
        v, omega = self._history.T
        return np.column_stack([v, omega * ((abs(omega) >= ignored) | (abs(v) >= ON_THE_SPOT))])

    def _watch_deadbands(self, speeds: Velocities) -> None:
        at_rest = abs(speeds[0]) <= STANDING[0] and abs(speeds[1]) <= STANDING[1]
        if not (at_rest or self.stalled):
            return
        delay = self._fit.response.delay / TICK
        latest = list(islice(self.commands, math.ceil(delay) + STALL_TICKS))
        for axis, deadband in enumerate(self.deadbands):
            deadband.update(speeds[axis], at_rest, [command[axis] for command in latest])


_plain = lru_cache(maxsize=1)(LocalResponse)  # it seldom changes


def _within_slip(modelled: float, measured: float) -> float:
    slip = SLIP * abs(measured) + SPEED_NOISE
    return clamp(modelled, measured - slip, measured + slip)
