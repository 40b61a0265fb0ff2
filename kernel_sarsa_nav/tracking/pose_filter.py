"""Blending a localiser's small corrections in, so that they do not jerk the wheel."""

import math
from collections import deque

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.records import Odometry

BLEND_TIME = 2.5  # s; the time constant with which a correction takes effect
MAX_SHIFT = 0.12  # m; a larger correction is news of where the robot is, and counts at once
MAX_TWIST = 0.1  # rad
MAX_GAP = 0.35  # s between samples, beyond which dead reckoning is guesswork
LEAST_CORRECTION = 0.004  # m or rad; below it, a correction cannot be told from slip
SLIP = 0.12  # share of a tick's motion by which reported speeds may be off

Innovation = tuple[float, float, float]  # m ahead, m to the left, rad


class PoseFilter:
    """Holds back the steps that a localiser puts into the pose, and lets them fade in.

    A step shows as an innovation, a motion that the reported speeds do not explain. A pose
    without steps passes unchanged, so exact localisation loses nothing.
    """

    def __init__(self) -> None:
        self._last: Odometry | None = None
        self._held_back = (0.0, 0.0, 0.0)  # m, m and rad in the plan's frame
        self._recent: deque[Innovation] = deque([(0.0, 0.0, 0.0)] * 3, maxlen=3)

    def update(self, odometry: Odometry) -> Odometry:
        """A finite sample in the plan's frame, with the pose that is to be steered from."""
        last, self._last = self._last, odometry
        if last is None or not 0 <= odometry.time - last.time <= MAX_GAP:
            self._held_back = (0.0, 0.0, 0.0)
        elif odometry.time > last.time:
            self._advance(last, odometry)
        x, y, yaw = self._held_back
        if not (x or y or yaw):
            return odometry
        return odometry._replace(x=odometry.x - x, y=odometry.y - y, yaw=odometry.yaw - yaw)

    def _advance(self, last: Odometry, now: Odometry) -> None:
        elapsed = now.time - last.time
        step, turn = (last.v + now.v) / 2 * elapsed, (last.omega + now.omega) / 2 * elapsed
        cos, sin = math.cos(last.yaw + turn / 2), math.sin(last.yaw + turn / 2)
        dx, dy = now.x - last.x - step * cos, now.y - last.y - step * sin
        dyaw = wrap_angle(now.yaw - last.yaw - turn)
        innovation = dx * cos + dy * sin, dy * cos - dx * sin, dyaw

        x, y, yaw = self._held_back
        if self._stands_out(innovation, (SLIP * abs(step), 0.0, SLIP * abs(turn))):
            x, y, yaw = x + dx, y + dy, yaw + dyaw
        self._recent.append(innovation)
        small = math.hypot(x, y) < MAX_SHIFT and abs(yaw) < MAX_TWIST
        kept = math.exp(-elapsed / BLEND_TIME) if small else 0.0
        self._held_back = x * kept, y * kept, yaw * kept

    def _stands_out(self, innovation: Innovation, slip: Innovation) -> bool:
        """An innovation that lasts is a trait of the base, such as a pivot off its centre."""
        for value, allowed, *recent in zip(innovation, slip, *self._recent, strict=True):
            gate = LEAST_CORRECTION + allowed
            if abs(value) > gate and abs(value - sorted(recent)[1]) > gate:
                return True
        return False
