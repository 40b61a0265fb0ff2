"""Carries what stands round the robot over a restart of the follower, which holds the memory."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guidance import Guidance

MODEL_ERROR = 0.1  # share of the braking, after the last guidance, that the model may miss
LEFT_BEHIND = 1.0  # m from the place of the restart, beyond which the new memory is enough


class Handover:
    """Adds the old follower's marks beside and behind the robot to those of the new one.

    No beam clears them, so they last until the robot has driven away or the operator enables it.
    """

    def __init__(self, footprint: Footprint) -> None:
        self._nose = footprint.corners.real.max()
        self._last: Guidance | None = None
        self._moved = self._place = Pose()  # since the last guidance; of the restart, in odom
        self.forget()

    def forget(self) -> None:
        """Drop the old follower's marks."""
        self._points: Points = np.empty(0, complex)  # m, in the new follower's odom
        self._radii: Array = np.empty(0)

    def miss(self, distance: float, turn: float) -> None:
        """Take the metres and radians that the base model moved in a tick without guidance."""
        self._moved = self._moved.stepped(distance, 0.0, turn)

    def update(self, guidance: Guidance) -> Guidance:
        """A tick's guidance, with any marks that have been handed over."""
        last, pose, moved = self._last, guidance.odometry.pose, self._moved
        if last is not None and last.obstacles is not None and guidance.age < last.age:
            x, y, radii, speeds = last.obstacles.T
            points = moved.points_to_local(x + 1j * y)
            kept = (points.real < self._nose) & (speeds == 0)
            self._points, self._place = pose.points_to_parent(points[kept]), pose
            self._radii = radii[kept] + MODEL_ERROR * math.hypot(moved.x, moved.y)
        if len(self._points) and math.dist(pose[:2], self._place[:2]) > LEFT_BEHIND:
            self.forget()
        if len(self._points):
            points = pose.points_to_local(self._points)
            marks = np.column_stack([points.real, points.imag, self._radii, 0 * self._radii])
            if guidance.obstacles is not None:
                marks = np.vstack([guidance.obstacles, marks])
            guidance = guidance._replace(obstacles=marks)
        self._last, self._moved = guidance, Pose()
        return guidance
