"""How much of the robot's way its sensors cover.

A sensor's sight is a (2, LANES) array: for lanes across the robot's width, the metres from the base
frame that it sees ahead and behind. It is inf for a lane that the sensor does not look along.
"""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.footprint import Footprint

LANES = 7
PROBE = 1.0  # m beyond the outline, at which a lane must be in view
NO_SIGHT = np.full((2, LANES), np.inf)


def probes(footprint: Footprint) -> Points:
    """(2, LANES) points in the base frame, ahead and behind, that a sensor has to look at."""
    along, across = footprint.corners.real, footprint.corners.imag
    ends = np.array([[along.max() + PROBE], [along.min() - PROBE]])
    return ends + 1j * np.linspace(across.min(), across.max(), LANES)


def shared_sight(sights: list[Array], footprint: Footprint) -> tuple[float, float]:
    """The metres beyond the outline, ahead and behind, that all who look there can see.

    Either is 0 if there is a lane that no sensor looks along.
    """
    lanes, along = np.minimum.reduce(sights), footprint.corners.real
    ahead, behind = np.where(lanes.max(axis=1) < np.inf, lanes.min(axis=1), 0.0).tolist()
    return max(ahead - along.max(), 0.0), max(behind + along.min(), 0.0)
