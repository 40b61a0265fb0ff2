"""Regulated Pure Pursuit (Macenski et al., 2023), as Nav2 Jazzy runs it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE, YAW_TOLERANCE, Limits
from kernel_sarsa_nav.core.records import Command, Scan, Status
from kernel_sarsa_nav.core.settings import Settings, setting

REST_SPEED = 0.02  # m/s and rad/s
NOMINAL_SPEED = 0.55  # m/s; the settings are used as they stand up to this top speed


@dataclass(frozen=True)
class PursuitSettings(Settings):
    """Nav2's parameters and their defaults, which suit a robot of `NOMINAL_SPEED`."""

    lookahead: float = setting(0.6, "Distance to the carrot", "m", (0.15, 5.0))
    rotate_angle: float = setting(0.785, "Turn on the spot beyond this bearing", "rad", (0.1, 3.2))
    min_radius: float = setting(0.9, "Slow down on tighter arcs", "m", (0.01, 10.0))
    min_speed: float = setting(0.25, "But to no less than this", "m/s", (0.0, 2.0))
    approach_distance: float = setting(0.6, "Slow down this far from the end", "m", (0.01, 5.0))
    min_approach_speed: float = setting(0.05, "But to no less than this", "m/s", (0.0, 2.0))


class PurePursuit:
    """Steers along the arc through a point ahead on the plan, the carrot.

    It has `Navigator`'s `follow` and `step`, but no guard. A robot faster than `NOMINAL_SPEED` gets
    what its user would set in Nav2: a lookahead that grows with the speed of the moment
    (`use_velocity_scaled_lookahead_dist`), and a least radius that grows with the top speed.
    """

    _spacing = 0.05  # m at most between poses; Nav2's planners give one for each costmap cell

    def __init__(self, limits: Limits, settings: PursuitSettings | None = None) -> None:
        self.limits = limits
        self.settings = settings or PursuitSettings()
        top_speed = limits.max_linear_velocity
        self._min_radius = self.settings.min_radius * _stretch(top_speed)
        # Slowing in proportion to the distance left, over D, takes a braking of v² / D at first.
        self._approach_distance = max(
            self.settings.approach_distance, top_speed**2 / limits.max_linear_acceleration
        )
        self._status = Status.IDLE
        self._command = (0.0, 0.0)

    def follow(self, poses: ArrayLike) -> None:
        """Start on a plan: (N, 2) x and y in m, or (N, 3) with a final yaw to turn to."""
        plan = np.asarray(poses, dtype=float)
        self._final_yaw = float(plan[-1, 2]) if plan.shape[1] == 3 else None
        points = [plan[:1, :2]]
        for start, end in zip(plan[:-1, :2], plan[1:, :2], strict=True):
            count = math.ceil(math.dist(start, end) / self._spacing)
            points.append(start + np.outer(np.arange(1, count + 1) / max(count, 1), end - start))
        self._points = np.concatenate(points)
        self._along = np.r_[0.0, np.cumsum(np.hypot(*np.diff(self._points, axis=0).T))]
        self._nearest = 0
        self._at_goal = False
        self._status = Status.FOLLOWING

    def step(
        self,
        time: float,
        x: float,
        y: float,
        yaw: float,
        v: float,
        omega: float,
        scan: Scan | None = None,
    ) -> Command:
        """The command for this tick, from the pose in the plan's frame and the velocities.

        The arguments are `Navigator.step`'s, in s, m and rad. The time and the scan are not used.
        """
        wanted = (0.0, 0.0)
        if self._status is Status.FOLLOWING:
            if not self._at_goal:
                wanted = self._track(Pose(x, y, yaw), v)
            if self._at_goal:
                wanted = self._finish(yaw, v, omega)
        self._command = self.limits.ramp(self._command, *wanted)
        return Command(*self._command, self._status)

    def _track(self, pose: Pose, v: float) -> tuple[float, float]:
        lookahead = self.settings.lookahead * _stretch(min(v, self.limits.max_linear_velocity))
        self._prune(pose, lookahead)
        x, y = self._carrot(pose, lookahead)
        remaining = self._along[-1] - self._along[self._nearest]
        to_goal = math.dist(pose[:2], self._points[-1])
        near_end = remaining < self._approach_distance
        self._at_goal = near_end and to_goal < GOAL_TOLERANCE

        bearing = math.atan2(y, x)
        if abs(bearing) > self.settings.rotate_angle:
            return 0.0, self._turning_speed(bearing)

        # The arc through the carrot has κ = 2y / (x² + y²).
        curvature = 2 * y / max(x * x + y * y, 1e-3)
        speed = self.limits.max_linear_velocity
        tightness = abs(curvature) * self._min_radius
        if tightness > 1:
            speed = min(speed, max(speed / tightness, self.settings.min_speed))
        if near_end:
            approach = speed * to_goal / self._approach_distance
            speed = min(speed, max(approach, self.settings.min_approach_speed))
        return self._velocities(speed, curvature)

    def _velocities(self, speed: float, curvature: float) -> tuple[float, float]:
        """The linear and angular velocity to ask for, given the regulated speed and the arc."""
        return speed, speed * curvature

    def _prune(self, pose: Pose, lookahead: float) -> None:
        """Drop the poses already passed. The search is short, so that loops are not skipped."""
        horizon = self._along[self._nearest] + 2 * lookahead
        window = self._points[self._nearest : np.searchsorted(self._along, horizon) + 1]
        self._nearest += int(np.hypot(*(window - pose[:2]).T).argmin())

    def _carrot(self, pose: Pose, lookahead: float) -> tuple[float, float]:
        """Where the plan first leaves the lookahead circle, or its end; in the base frame."""
        inside = None
        for index in range(self._nearest, len(self._points)):
            point = pose.to_local(*self._points[index].tolist())
            if math.hypot(*point) >= lookahead:
                return point if inside is None else _circle_crossing(inside, point, lookahead)
            inside = point
        return point

    def _finish(self, yaw: float, v: float, omega: float) -> tuple[float, float]:
        error = 0.0 if self._final_yaw is None else wrap_angle(self._final_yaw - yaw)
        if abs(error) >= YAW_TOLERANCE:
            return 0.0, self._turning_speed(error)
        if max(abs(v), abs(omega)) < REST_SPEED and self._command == (0.0, 0.0):
            self._status = Status.ARRIVED
        return 0.0, 0.0

    def _turning_speed(self, angle: float) -> float:
        """The fastest turn that can stop within `angle`: ω² = 2αθ."""
        return math.copysign(
            math.sqrt(2 * self.limits.max_angular_acceleration * abs(angle)), angle
        )


def _stretch(speed: float) -> float:
    """The factor on a length that keeps the time to drive it at `speed`; never less than 1."""
    return max(speed / NOMINAL_SPEED, 1.0)


def _circle_crossing(
    inside: tuple[float, float], outside: tuple[float, float], radius: float
) -> tuple[float, float]:
    """Solves ‖p + t·e‖ = r for t in [0, 1]."""
    (px, py), ex, ey = inside, outside[0] - inside[0], outside[1] - inside[1]
    a, b, c = ex * ex + ey * ey, px * ex + py * ey, px * px + py * py - radius * radius
    t = (math.sqrt(max(b * b - a * c, 0.0)) - b) / a
    return px + t * ex, py + t * ey
