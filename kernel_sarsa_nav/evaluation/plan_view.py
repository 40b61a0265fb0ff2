"""What the listed sensors return, as seen from above, for a report's playback."""

from collections.abc import Iterable

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.records import Cloud, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.sensors import mount_matrix
from kernel_sarsa_nav.perception.beams import scan_ranges
from kernel_sarsa_nav.perception.depth import BUMP, SLOPE
from kernel_sarsa_nav.perception.rays import cloud_returns, scan_returns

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
    """(n, 3) in the sensor's frame, within `REACH`."""
    if isinstance(reading, Cloud):
        points = cloud_returns(reading.points)
    else:
        ranges = scan_ranges(reading)
        points = np.empty((0, 3)) if ranges is None else scan_returns(reading, ranges)
    return np.asarray(points[np.linalg.norm(points, axis=1) < REACH])
