"""Where the robot has just driven."""

import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry

SPACING = 0.05  # m, or twice as many rad, between two poses
MOST_POSES = 800  # up to 40 m
BREAK = 0.6  # m between two poses that no tick's driving explains


class Trail:
    """The robot's latest poses, in the frame that they are given in."""

    def __init__(self) -> None:
        self._farthest = 0.0  # m driven, before any reversing
        self._poses: deque[tuple[Pose, float]] = deque(maxlen=MOST_POSES)  # with the m driven

    def add(self, odometry: Odometry) -> None:
        """Take a finite sample. Reversing takes the trail up again, and a jump breaks it."""
        pose, poses, driven = odometry.pose, self._poses, self._farthest
        if poses:
            ahead, left, turn = poses[-1][0].step_to(pose)
            moved = abs(complex(ahead, left))
            driven = poses[-1][1] + moved
            if moved > BREAK + abs(odometry.v):
                poses.clear()
                driven = self._farthest
            elif odometry.v < -1e-3:
                while len(poses) > 1 and pose.to_local(*poses[-1][0][:2])[0] > 0:
                    poses.pop()
                return
            elif moved + abs(turn) / 2 < SPACING:
                return
        poses.append((pose, driven))
        self._farthest = max(self._farthest, driven)

    def clear(self) -> None:
        """Forget it all."""
        self._poses.clear()

    def poses(self, reach: float = math.inf) -> Array:
        """(n, 3) x, y and yaw, the newest first, up to `reach` m back from the farthest one.

        Reversing uses that reach up, and driving forwards again restores it.
        """
        poses = [pose for pose, driven in self._poses if driven >= self._farthest - reach]
        return np.array(poses).reshape(-1, 3)[::-1]
