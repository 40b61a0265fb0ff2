"""What makes a stopping path clear: no obstacle on it, and in reverse no floor that is unknown."""

import numpy as np

from kernel_sarsa_nav.control.guard.stopping import CRAWL, StoppingPath
from kernel_sarsa_nav.core.arrays import Array, Points, as_complex
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import clamp

BRISK = 0.3  # m/s of the outline's fastest corner, from which the whole margin is kept
CRAWL_ALLOWANCE = 0.02  # m of the margin that a crawl may use up,
LEAST_MARGIN = 0.012  # but for these
APPROACH = 0.002  # m by which a mark must come closer to count, so that the robot can pull away
TOUCHING = 0.005  # m from the outline; it must draw away from such a mark, and not slide along it
SETTLING = 0.25  # s for which a base still creeps when it has all but stopped
INSIDE = 0.01  # m within the outline, which range noise does not reach
WANDER = 0.12  # m to either side of the trail; the laser has seen that strip on the way in
OVERRUN = 0.03  # m beyond the trail, so that it can come back to where it started
STEP_BACK = 0.15  # m off the trail, as after a turn on the spot, where the laser has seen the floor
UNSEEN_POSES = 15  # the trail's oldest 0.75 m or quarter turn, round which it has not seen it


class Obstacles:
    """One tick's marks, as `Guidance` has them, and the metres to keep from them.

    A crawl may use up a part of the `margin`, but none of the `extra`.
    """

    def __init__(self, footprint: Footprint, marks: Array, margin: float, extra: float) -> None:
        self._footprint, self._margin, self._extra = footprint, margin, extra
        self._least = max(margin - CRAWL_ALLOWANCE, LEAST_MARGIN)
        self._points, self._radii = as_complex(marks), marks[:, 2]
        self._speeds, self._now = marks[:, 3], footprint.outside(self._points)

    @property
    def intruded(self) -> bool:
        """Whether something is inside the front half of the outline."""
        return bool(((self._now < -INSIDE) & (self._points.real > 0)).any())

    def are_clear_of(self, path: StoppingPath) -> bool:
        """Whether it keeps the margin from what it nears, and rests before a walker reaches it."""
        ahead = (self._speeds > 0) & (self._points.real * path.distance >= 0)
        reached = abs(path.distance) + self._speeds[ahead] * (path.duration + SETTLING)
        if (self._now[ahead] < reached).any():
            return False

        briskness = clamp((path.speed - CRAWL) / (BRISK - CRAWL), 0.0, 1.0)
        margin = self._least + briskness * (self._margin - self._least) + self._extra
        swing = self._footprint.radius * np.abs(path.yaws).max()
        aside = np.abs(path.origins.imag).max() + swing
        reach = margin + self._radii
        near = self._now < reach + np.abs(path.origins).max() + swing
        near &= np.abs(self._points.imag) < reach + aside + self._footprint.half_width
        if not near.any():
            return True
        now = self._now[near]
        clearances = self._footprint.clearances(self._points[near], path.origins, path.yaws)
        least = clearances.min(axis=0)
        closer = least < now - np.minimum(np.abs(now) / 10, APPROACH)
        closer |= (np.abs(now) < TOUCHING) & (clearances[-1] < now + APPROACH)
        return not (closer & (least < reach[near])).any()


def ends_on_trail(footprint: Footprint, pose: Pose, trail: Array, path: StoppingPath) -> bool:
    """Whether a path from `pose` leaves the robot's back in or by its outline at (n, 3) poses."""

    def off(corners: Points, poses: Array) -> float:
        ends = pose.points_to_parent(path.origins[-1] + corners * np.exp(1j * path.turn))
        outside = footprint.clearances(ends, as_complex(poses), poses[:, 2])
        return float(outside.min(axis=0, initial=np.inf).max())

    back = footprint.corners[footprint.corners.real < 0]
    narrowed = back - 1j * np.clip(back.imag, -WANDER, WANDER)
    return off(narrowed, trail) < OVERRUN or off(back, trail[:-UNSEEN_POSES]) < STEP_BACK
