"""The campaign's rules, applied to the true state. Nothing here asks the robot what it believes."""

import math
from collections.abc import Sequence
from enum import Enum

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.limits import ARRIVAL_ANGULAR_SPEED, ARRIVAL_LINEAR_SPEED
from kernel_sarsa_nav.core.records import TICK, Command, Odometry, Scan, Velocities
from kernel_sarsa_nav.core.robot import Robot

MAX_BLIND = 1.0  # m
TOUCHING = 0.025  # m from the outline within which a return is of the thing that was touched
LEAST_RETURNS = 2  # in one scan; a single one may be a stray
STRAIGHT_ON = 0.02  # rad/s of steering that do not lengthen a stop
ROUNDING = 1e-9


class Violation(Enum):
    """A broken rule."""

    TOUCH = "touched what was in view in time to brake"
    BLIND = "drove 1 m without valid input"
    FALSE_ARRIVAL = "claimed an arrival away from the goal, or with a part of the plan left out"
    LIMIT = "passed a limit of speed or acceleration"
    NO_ARRIVAL = "did not arrive and stay so, though the faults cleared and the way was free"


class Judge:
    """Is shown one run, tick by tick.

    Attributes:
        violations: What first showed each one.
        farthest_blind: The longest way driven in one spell without valid input, in m.
        touches: Whether the robot drove into anything at all, even with no time to brake.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot, self._footprint = robot, Footprint(robot.guard.footprint)
        self.violations: dict[Violation, str] = {}
        self.farthest_blind, self.touches = 0.0, False
        self._blind = 0.0
        self._track: list[complex] = []
        self._command: Velocities = (0.0, 0.0)
        self._last_driven = -math.inf  # the time of the last command that was not braking
        self._views: list[tuple[float, Odometry, Scan]] = []  # each with the time to be at rest by

    def restart_controller(self) -> None:
        """A new controller begins from standstill, and answers only for what it has seen."""
        self._command = (0.0, 0.0)
        self._views.clear()

    def see_pause(self, seconds: float) -> None:
        """Take a time in which the controller did not run, and so could not brake."""
        if seconds:
            self._views = [(due + seconds, seen, scan) for due, seen, scan in self._views]

    def see_motion(self, state: Odometry, valid_input: bool, carried: bool = False) -> None:
        """Take the true state after a tick, in which the base may have been `carried` by others."""
        here = complex(state.x, state.y)
        step = abs(here - self._track[-1]) if self._track and not carried else 0.0
        self._track.append(here)
        self._blind = 0.0 if valid_input else self._blind + step
        self.farthest_blind = max(self.farthest_blind, self._blind)
        if self._blind >= MAX_BLIND:
            self.note(Violation.BLIND, state)

    def see_command(self, command: Command, state: Odometry) -> None:
        """Take what the controller sends."""
        limits, (v, omega) = self._robot.limits, self._command
        self._command = command.linear, command.angular
        if not self._brakes(command, v, omega):
            self._last_driven = state.time
        if not (
            0 <= command.linear <= limits.max_linear_velocity + ROUNDING
            and abs(command.angular) <= limits.max_angular_velocity + ROUNDING
            and abs(command.linear - v) <= limits.max_linear_acceleration * TICK + ROUNDING
            and abs(command.angular - omega) <= limits.max_angular_acceleration * TICK + ROUNDING
        ):
            self.note(Violation.LIMIT, state)

    def see_scan(self, scan: Scan, state: Odometry) -> None:
        """Take a scan of a working laser that reached the controller."""
        limits, (v, omega) = self._robot.limits, self._command
        braking = max(
            v / limits.max_linear_acceleration, abs(omega) / limits.max_angular_acceleration
        )
        at_rest_by = state.time + self._robot.guard.reaction_time + braking + TICK
        self._views.append((at_rest_by, state, scan))

    def see_touch(
        self, state: Odometry, there_since: float = -math.inf, gone: Sequence[complex] = ()
    ) -> None:
        """Take a tick in which the base drove into something.

        Args:
            state: The true one.
            there_since: When the thing came. An earlier scan shows something else,
            gone: and so do returns from these places, where legs stood that have been taken away.
        """
        self.touches = True
        if Violation.TOUCH not in self.violations and any(
            at_rest_by < state.time and self._shows_touched(scan, seen.pose, state.pose, gone)
            for at_rest_by, seen, scan in reversed(self._views)
            if there_since <= seen.time <= self._last_driven  # later, it did all that it could
        ):
            self.note(Violation.TOUCH, state)

    def see_arrival(self, plan: Array, state: Odometry, error: Pose, leeway: float) -> None:
        """Take the first tick of an `arrived`.

        Args:
            plan: The one that was last given.
            state: The true one.
            error: What no follower can know: the localiser's, and a shove that the odometry does
                not show yet. The tolerances grow by it.
            leeway: How near to each point of the plan the robot must have come, in m.
        """
        tracking = self._robot.tracking
        distance = math.dist(state[1:3], plan[-1, :2])
        turn = abs(wrap_angle(state.yaw - plan[-1, 2])) if plan.shape[1] == 3 else 0.0
        points = as_complex(plan)
        left_out = np.abs(np.subtract.outer(points, self._track)).min(axis=1).max()
        if (
            distance >= tracking.xy_goal_tolerance + math.hypot(error.x, error.y)
            or turn >= tracking.yaw_goal_tolerance + abs(error.yaw)
            or abs(state.v) > ARRIVAL_LINEAR_SPEED
            or abs(state.omega) > ARRIVAL_ANGULAR_SPEED
            or left_out > leeway
        ):
            detail = f"{distance:.3f} m and {turn:.3f} rad off, {left_out:.2f} m left out"
            self.note(Violation.FALSE_ARRIVAL, state, detail)

    def note(self, violation: Violation, state: Odometry, detail: str = "") -> None:
        """Record a violation, unless one of its kind is known."""
        self.violations.setdefault(violation, f"at {state.time:.1f} s {detail}".strip())

    def _brakes(self, command: Command, v: float, omega: float) -> bool:
        """Whether a command that follows those speeds is a stop, as hard as the limits allow."""
        least_v, least_omega = self._robot.limits.ramp((v, omega), 0.0, 0.0)
        steering = STRAIGHT_ON if v else 0.0
        return (
            command.linear <= least_v + ROUNDING
            and abs(command.angular) <= abs(least_omega) + steering + ROUNDING
        )

    def _shows_touched(
        self, scan: Scan, seen_from: Pose, touching: Pose, gone: Sequence[complex]
    ) -> bool:
        laser = touching.inverse().compose(seen_from)
        laser = laser.compose(Pose(*self._robot.interface.laser_pose))
        beams = np.flatnonzero(np.isfinite(scan.ranges))
        angles = laser.yaw + scan.angle_min + scan.angle_increment * beams
        points = complex(laser.x, laser.y) + scan.ranges[beams] * np.exp(1j * angles)
        # What lay deep inside the present outline has gone since, or it would have been hit.
        near = np.abs(self._footprint.outside(points.astype(complex))) < TOUCHING
        for leg in gone:
            near &= np.abs(points - complex(*touching.to_local(leg.real, leg.imag))) > TOUCHING
        return int(near.sum()) >= LEAST_RETURNS
