"""The baseline: Regulated Pure Pursuit (Macenski et al., 2023) at Nav2's default settings.

It shares nothing with the learned controller but the limits and the tolerances. Nav2's
slowing near obstacles is left out, as it needs a costmap.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE, YAW_TOLERANCE, Limits
from kernel_sarsa_nav.core.records import Command, Status
from kernel_sarsa_nav.core.settings import Settings, setting

SPACING = 0.05  # m; Nav2's planners give a pose for each costmap cell
REST_SPEED = 0.02  # m/s and rad/s


@dataclass(frozen=True)
class PursuitSettings(Settings):
    lookahead: float = setting(0.6, "Distance to the carrot", "m", (0.15, 5.0))
    rotate_angle: float = setting(0.785, "Turn on the spot beyond this bearing", "rad", (0.1, 3.2))
    min_radius: float = setting(0.9, "Slow down on tighter arcs", "m", (0.01, 10.0))
    min_speed: float = setting(0.25, "But to no less than this", "m/s", (0.0, 2.0))
    approach_distance: float = setting(0.6, "Slow down this far from the end", "m", (0.01, 5.0))
    min_approach_speed: float = setting(0.05, "But to no less than this", "m/s", (0.0, 2.0))


class PurePursuit:
    """Has `Navigator`'s `follow` and `step`, but no guard."""

    def __init__(self, limits: Limits, settings: PursuitSettings | None = None) -> None:
        self.limits = limits
        self.settings = settings or PursuitSettings()
        self._status = Status.IDLE
        self._command = (0.0, 0.0)

    def follow(self, poses: ArrayLike) -> None:
        plan = np.asarray(poses, dtype=float)
        self._final_yaw = float(plan[-1, 2]) if plan.shape[1] == 3 else None
        points = [plan[:1, :2]]
        for start, end in zip(plan[:-1, :2], plan[1:, :2], strict=True):
            count = math.ceil(math.dist(start, end) / SPACING)
            points.append(start + np.outer(np.arange(1, count + 1) / max(count, 1), end - start))
        self._points = np.concatenate(points)
        self._along = np.r_[0.0, np.cumsum(np.hypot(*np.diff(self._points, axis=0).T))]
        self._nearest = 0
        self._at_goal = False
        self._status = Status.FOLLOWING

    def step(self, time: float, x: float, y: float, yaw: float, v: float, omega: float) -> Command:
        wanted = (0.0, 0.0)
        if self._status is Status.FOLLOWING:
            if not self._at_goal:
                wanted = self._track(Pose(x, y, yaw))
            if self._at_goal:
                wanted = self._finish(yaw, v, omega)
        self._command = self.limits.ramp(self._command, *wanted)
        return Command(*self._command, self._status)

    def _track(self, pose: Pose) -> tuple[float, float]:
        self._prune(pose)
        x, y = self._carrot(pose)
        remaining = self._along[-1] - self._along[self._nearest]
        to_goal = math.dist(pose[:2], self._points[-1])
        near_end = remaining < self.settings.approach_distance
        self._at_goal = near_end and to_goal < GOAL_TOLERANCE

        bearing = math.atan2(y, x)
        if abs(bearing) > self.settings.rotate_angle:
            return 0.0, self._turning_speed(bearing)

        # The arc through the carrot has κ = 2y / (x² + y²).
        curvature = 2 * y / max(x * x + y * y, 1e-3)
        speed = self.limits.max_linear_velocity
        tightness = abs(curvature) * self.settings.min_radius
        if tightness > 1:
            speed = min(speed, max(speed / tightness, self.settings.min_speed))
        if near_end:
            approach = speed * to_goal / self.settings.approach_distance
            speed = min(speed, max(approach, self.settings.min_approach_speed))
        return speed, speed * curvature

    def _prune(self, pose: Pose) -> None:
        """Drop the poses already passed. The search is short, so that loops are not skipped."""
        horizon = self._along[self._nearest] + 2 * self.settings.lookahead
        window = self._points[self._nearest : np.searchsorted(self._along, horizon) + 1]
        self._nearest += int(np.hypot(*(window - pose[:2]).T).argmin())

    def _carrot(self, pose: Pose) -> tuple[float, float]:
        """Where the plan first leaves the lookahead circle, or its end; in the base frame."""
        radius = self.settings.lookahead
        inside = None
        for index in range(self._nearest, len(self._points)):
            point = pose.to_local(*self._points[index].tolist())
            if math.hypot(*point) >= radius:
                return point if inside is None else _circle_crossing(inside, point, radius)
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


def _circle_crossing(
    inside: tuple[float, float], outside: tuple[float, float], radius: float
) -> tuple[float, float]:
    """Solves ‖p + t·e‖ = r for t in [0, 1]."""
    (px, py), ex, ey = inside, outside[0] - inside[0], outside[1] - inside[1]
    a, b, c = ex * ex + ey * ey, px * ex + py * ey, px * px + py * py - radius * radius
    t = (math.sqrt(max(b * b - a * c, 0.0)) - b) / a
    return px + t * ex, py + t * ey
