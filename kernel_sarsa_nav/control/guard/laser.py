"""The rules that need the laser."""

import math

import numpy as np

from kernel_sarsa_nav.control.guard.states import Fault
from kernel_sarsa_nav.core.footprint import Footprint, scan_points, stopping_path
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Cause, Odometry, Scan, TrackingState, Velocities


class LaserGuard:
    """Stops the base short of what the laser sees, and while the laser sees nothing."""

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self._settings, self._limits = settings, limits
        self._footprint = Footprint(settings.footprint)
        self._points = np.empty((0, 2))
        self._stamp = math.nan
        self._age = math.inf  # ticks since the last usable scan
        self._in_use = settings.require_scan
        self._measured = (0.0, 0.0)
        self.speed_cap = math.inf

    def see(self, scan: Scan, laser: Pose, upside_down: bool) -> None:
        """Take a scan from a laser at `laser` in the base frame."""
        self._in_use = True
        points = scan_points(scan, laser, upside_down)
        if points is not None and scan.time != self._stamp:
            self._points = self._footprint.without_body(points)
            self._stamp, self._age = scan.time, 0

    def update(self, odometry: Odometry | None, sent: Velocities) -> None:
        """Let a tick pass."""
        self._age += 1
        self._measured = sent if odometry is None else (odometry.v, odometry.omega)

    def limit(self, wanted: Velocities, state: TrackingState) -> Velocities | Fault:
        """`wanted`, if the base could stop from it."""
        settings = self._settings
        if not self._in_use:
            return wanted
        unseen = (self._age - 1) * TICK  # s that the base has moved on since the scan
        if unseen >= settings.scan_timeout:
            return Fault(Cause.SCAN_SILENT, "no usable laser scan")
        for (v, omega), ahead in ((wanted, settings.obstacle_gap), (self._measured, 0.0)):
            path = stopping_path(v, omega, self._limits, settings.reaction_time + unseen, ahead)
            gap = self._footprint.first_hit(self._points, path, settings.obstacle_margin)
            if gap is not None:
                return Fault(Cause.OBSTACLE, f"an obstacle is in the way, {gap:.2f} m off")
        return wanted
