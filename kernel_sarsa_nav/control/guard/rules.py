"""The guard: fixed rules that can only stop the robot. Nothing here is learned.

Every rule counts ticks and never compares clocks, so an offset between computers is harmless.
"""

import math
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.footprint import Footprint, scan_points, stopping_path
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import (
    MAX_SPEED,
    TICK,
    Cause,
    Odometry,
    Phase,
    Scan,
    TrackingState,
)

MAX_TIME_STEP = 1.0  # s between stamps, beyond the ticks that were missed
MIN_TIME_STEP = 0.75 * TICK  # s; a run of shorter steps would exceed the acceleration limits
HASTY_TICKS = 4  # such steps in a row; thinning odometry of any rate gives two at most
HOLD_TICKS = 10  # a passing fault stops the base for this long, so that it does not stutter
PROGRESS_STEP = 0.05  # m, or rad of the final turn, that count as progress
TURNING_ROUND = 1.5  # rad turned to face the waypoint that count too, but only once in a row


class Fault(NamedTuple):
    cause: Cause
    reason: str


class OdometryWatch:
    """Finds samples that are not finite, not fresh, or not continuous with the last good one."""

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._last: Odometry | None = None
        self._hasty = 0
        self.missed = 0  # ticks in a row without a fresh, finite sample

    def miss(self, what: str) -> Fault:
        self.missed += 1
        return Fault(Cause.STALE, f"no fresh {what}")

    def check(self, odometry: Odometry) -> Fault | None:
        if not odometry.finite or max(abs(odometry.v), abs(odometry.omega)) > MAX_SPEED:
            self.missed += 1
            return Fault(Cause.NOT_FINITE, "the odometry is not finite or is out of range")
        last = self._last
        if last is not None and odometry.time == last.time:
            return self.miss("odometry: its stamp has stopped")
        missed, self.missed, self._last = self.missed, 0, odometry
        if last is None:
            return None
        dt = odometry.time - last.time
        if not 0 < dt <= MAX_TIME_STEP + missed * TICK:
            return Fault(Cause.TIME_JUMP, f"the odometry's time jumped by {dt:+.2f} s")
        self._hasty = self._hasty + 1 if dt < MIN_TIME_STEP else 0
        if self._hasty >= HASTY_TICKS:
            return Fault(Cause.TIME_JUMP, f"the steps come too fast; make one every {TICK} s")
        moved = math.hypot(odometry.x - last.x, odometry.y - last.y)
        turned = abs(wrap_angle(wrap_angle(odometry.yaw) - wrap_angle(last.yaw)))
        if (
            moved > self._settings.jump_distance + max(abs(odometry.v), abs(last.v)) * dt
            or turned > self._settings.jump_angle + max(abs(odometry.omega), abs(last.omega)) * dt
        ):
            return Fault(Cause.POSE_JUMP, f"the pose jumped by {moved:.2f} m and {turned:.2f} rad")
        return None


class PlanWatch:
    """Fails a plan that the robot has left, or on which it is getting nowhere."""

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._closest = math.inf  # m; the least cross-track error so far
        self._progress = 0.0  # m, along the present plan
        self._pose: Pose | None = None
        self.restart_timer()

    def restart_timer(self) -> None:
        self._best_progress, self._best_yaw_error = -math.inf, math.inf
        self._worst_bearing, self._turned = 0.0, False  # since the last progress
        self._ticks = 0
        self._unseen = (0.0, 0.0)  # m and rad that the speeds claim since the pose last changed

    def replan(self, driven: float) -> None:
        """The timer runs on, or a planner that replans every second would hide a stall.

        `driven` is the metres of the tick between the two plans, which neither of them counts.
        """
        self._best_progress -= self._progress + driven
        self._closest, self._progress = math.inf, 0.0

    def check_corridor(self, guidance: TrackingState) -> Fault | None:
        settings, distance = self._settings, guidance.cross_track
        self._closest = min(self._closest, distance)
        # The corridor narrows behind a robot that starts away from the plan.
        if self._closest > settings.max_approach or distance > settings.corridor + self._closest:
            return Fault(Cause.OFF_PLAN, f"the robot is {distance:.2f} m from the plan")
        return None

    def check_pose(self, odometry: Odometry) -> Fault | None:
        """With a frozen pose the base drives blind, so this cannot wait for the progress timer."""
        if odometry.pose != self._pose:
            self._pose, self._unseen = odometry.pose, (0.0, 0.0)
            return None
        moved, turned = self._unseen
        self._unseen = moved, turned = moved + odometry.v * TICK, turned + odometry.omega * TICK
        if abs(moved) > self._settings.jump_distance or abs(turned) > self._settings.jump_angle:
            return Fault(Cause.NO_PROGRESS, "no progress: the odometry has speed but a frozen pose")
        return None

    def check_progress(self, guidance: TrackingState) -> Fault | None:
        """Call on each tick in which the robot is free to move."""
        self._ticks += 1
        self._progress = guidance.progress
        bearing, yaw_error = abs(math.atan2(guidance.y, guidance.x)), abs(guidance.yaw_error)
        if self._progress > self._best_progress + PROGRESS_STEP:
            self._best_progress, self._ticks = self._progress, 0
            self._worst_bearing, self._turned = 0.0, False
        self._worst_bearing = max(self._worst_bearing, bearing)
        if not self._turned and bearing < self._worst_bearing - TURNING_ROUND:
            self._turned, self._ticks = True, 0
        if guidance.phase is Phase.TURN and yaw_error < self._best_yaw_error - PROGRESS_STEP:
            self._best_yaw_error, self._ticks = yaw_error, 0
        if self._ticks * TICK >= self._settings.progress_timeout:
            return Fault(Cause.NO_PROGRESS, f"no progress for {self._ticks * TICK:.0f} s")
        return None


class LaserWatch:
    """Stops the base short of what the laser sees, and while the laser sees nothing."""

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self._settings, self._limits = settings, limits
        self._footprint = Footprint(settings.footprint)
        self._points = np.empty((0, 2))
        self._stamp = math.nan
        self._age = math.inf  # ticks since the last usable scan

    def see(self, scan: Scan, laser: Pose, upside_down: bool) -> None:
        points = scan_points(scan, laser, upside_down)
        if points is not None and scan.time != self._stamp:
            self._points = self._footprint.without_body(points)
            self._stamp, self._age = scan.time, 0

    def tick(self) -> None:
        self._age += 1

    def check(self, *motions: tuple[float, float]) -> Fault | None:
        """Whether the base could stop from each (v, ω)."""
        settings = self._settings
        if not settings.require_scan:
            return None
        unseen = (self._age - 1) * TICK  # s that the base has moved on since the scan
        if unseen >= settings.scan_timeout:
            return Fault(Cause.SCAN_SILENT, "no usable laser scan")
        for v, omega in motions:
            reaction = settings.reaction_time + unseen
            path = stopping_path(v, omega, self._limits, reaction, settings.obstacle_gap)
            gap = self._footprint.first_hit(self._points, path, settings.obstacle_margin)
            if gap is not None:
                return Fault(Cause.OBSTACLE, f"an obstacle is in the way, {gap:.2f} m off")
        return None


class AntiWindup:
    """Keeps one axis of the command near a base that is held, so that release is no lurch."""

    PATIENCE = 10  # ticks; longer than a slow base trails a ramp

    def __init__(self, lead: float) -> None:
        self._lead = lead  # how far the command may run ahead of the measured speed
        self._ticks = 0

    def bound(self, wanted: float, measured: float) -> float:
        allowed = max(measured * math.copysign(1.0, wanted), 0.0) + self._lead
        # The count decays rather than resets: a command that dithers is still winding up.
        if abs(wanted) > allowed:
            self._ticks = min(self._ticks + 1, 2 * self.PATIENCE)
        else:
            self._ticks = max(self._ticks - 1, 0)
        held = self._ticks > self.PATIENCE and abs(wanted) > allowed
        return math.copysign(allowed, wanted) if held else wanted
