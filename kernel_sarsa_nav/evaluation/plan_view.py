"""What the listed sensors return, as seen from above, for a report's playback."""

from collections.abc import Iterable

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.records import Cloud, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.sensors import mount_matrix
from kernel_sarsa_nav.perception.depth import BUMP, SLOPE
from kernel_sarsa_nav.perception.rays import NEAREST, sample_of

CELL = 0.08  # m; each keeps one return
REACH = 8.0  # m


def plan_view(readings: Iterable[Scan | Cloud], robot: Robot) -> Points:
    """The returns that are neither floor nor over the robot, as x + iy in m in the base frame."""
    placed = [np.empty((0, 3))]
    for reading in readings:
        if pose := reading.pose or robot.sensors[reading.source].pose:
            mount = mount_matrix(pose)
            placed.append(_returns(reading) @ mount[:3, :3].T + mount[:3, 3])
    x, y, z = np.vstack(placed).T
    shown = (np.abs(z) > BUMP + SLOPE * np.hypot(x, y)) & (z < robot.guard.height)
    points = (x + 1j * y)[shown].astype(np.complex64)
    return points[np.unique((points / CELL).round(), return_index=True)[1]]


def _returns(reading: Scan | Cloud) -> Array:
    """(n, 3) in the sensor's frame."""
    if isinstance(reading, Cloud):
        points = np.reshape(reading.points, (-1, 3))
        points = points[sample_of(len(points))].astype(float)
        sizes = np.abs(points).max(axis=1, initial=0.0)
        return np.asarray(points[(sizes > NEAREST) & (sizes < REACH)])
    ranges = np.asarray(reading.ranges, float)
    beams = np.flatnonzero((ranges >= reading.range_min) & (ranges < min(reading.range_max, REACH)))
    level = ranges[beams] * np.exp(1j * (reading.angle_min + reading.angle_increment * beams))
    return np.column_stack([level.real, level.imag, np.zeros(len(level))])
