"""How much of the robot's way its sensors cover.

A sight is a (2, LANES) array: for lanes across the robot's width, the metres from the base frame
that a sensor sees ahead and behind. It is NaN for a lane that the sensor is not meant to watch.
"""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.sensors import TILTING_LASER, Sensor
from kernel_sarsa_nav.perception.depth import BUMP, DEPTH_RANGE, SLOPE
from kernel_sarsa_nav.perception.rays import Rays
from kernel_sarsa_nav.perception.swept_floor import SweptFloor

LANES = 7
PROBE = 1.0  # m beyond the outline, at which a lane must be in view
SECTOR, LEAST_RAYS = 0.08, 3  # rad to either side of a lane, and the rays there that show it
FACING_AHEAD = 0.5  # cosine of a sensor's heading
NO_ROOM = 1e-3  # m; it may turn, but not drive
NO_SIGHT = np.full((2, LANES), np.nan)


def probes(footprint: Footprint) -> Points:
    """(2, LANES) points in the base frame, ahead and behind, that a sensor has to look at."""
    along, across = footprint.corners.real, footprint.corners.imag
    ends = np.array([[along.max() + PROBE], [along.min() - PROBE]])
    return ends + 1j * np.linspace(across.min(), across.max(), LANES)


class SightInDepth:
    """That of one camera or slanting laser.

    It is meant to watch the way ahead if it faces there, and either way once it has shown it.
    """

    def __init__(self, sensor: Sensor, footprint: Footprint) -> None:
        self._lanes, self._watches = probes(footprint), np.zeros((2, 1), bool)
        self._heading = sensor.pose[5] if sensor.pose else None  # rad
        self._swept = SweptFloor() if sensor.type == TILTING_LASER else None

    def update(self, readings: list[Rays], base: Pose) -> Array:
        """The sight after a tick's placed readings, for a robot that is at `base` in `odom`."""
        if self._heading is None:
            self._heading = _mean_bearing(readings[-1])
        shown = _shown(readings[-1], self._lanes)
        self._watches |= shown.all(axis=1, keepdims=True)
        self._watches[0] |= math.cos(self._heading) > FACING_AHEAD
        sight = np.where(self._watches | (shown > 0), shown, np.nan)
        if self._swept is None:
            return sight
        for rays in readings:
            self._swept.add(rays)
        return np.minimum(sight, self._swept.reach(base))


def _mean_bearing(rays: Rays) -> float:
    """In rad from straight ahead. A camera's own axes do not tell where it looks."""
    x, y, _ = (rays.points - rays.origin).T
    return float(np.angle(np.exp(1j * np.arctan2(y, x)).sum()))


def _shown(rays: Rays, lanes: Points) -> Array:
    """What one reading shows towards the `probes`; 0 where it shows nothing.

    A camera that sees only floor there sees no farther than that floor.
    """
    origin, points = complex(*rays.origin[:2]), rays.points[:: len(rays.points) // 4000 + 1]
    offsets, towards = as_complex(points) - origin, lanes - origin
    turned = offsets * (towards.conj() / np.abs(towards))[..., None]
    inside = np.abs(turned.imag) < SECTOR * turned.real
    floor = np.abs(points[:, 2]) < BUMP + SLOPE * np.abs(offsets)
    reaches = np.where(floor & (not rays.planar), np.abs(offsets), DEPTH_RANGE)
    reach = (inside * reaches).max(axis=-1, initial=0.0).clip(max=DEPTH_RANGE)
    reach += np.array([[origin.real], [-origin.real]])
    return np.where(inside.sum(axis=-1) >= LEAST_RAYS, reach, 0.0)


def shared_sight(
    level: list[Array], depth: list[Array], footprint: Footprint
) -> tuple[float, float]:
    """The metres beyond the outline, ahead and behind, that the robot may drive.

    In each lane, that is what every level laser sees and what the best sensor in depth does.
    Either is 0 if there is a lane that no sensor is meant to look along.
    """
    lanes = np.fmin.reduce([*level, np.fmax.reduce(depth)] if depth else level)
    (ahead, behind), along = lanes.min(axis=1).tolist(), footprint.corners.real
    ahead, behind = max(ahead - along.max(), NO_ROOM), max(behind + along.min(), 0.0)
    return (0.0 if math.isnan(ahead) else ahead), (0.0 if math.isnan(behind) else behind)
