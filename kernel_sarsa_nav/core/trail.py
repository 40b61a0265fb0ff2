"""Where the robot has just driven."""

from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry

SPACING = 0.05  # m, or twice as many rad, between two poses
LENGTH = 800  # poses: up to 40 m
BREAK = 0.6  # m between two poses that no tick's driving explains


class Trail:
    """The robot's latest poses, in the frame that they are given in."""

    def __init__(self) -> None:
        self._poses: deque[Pose] = deque(maxlen=LENGTH)

    def add(self, odometry: Odometry) -> None:
        """Take a finite sample. Reversing takes the trail up again, and a jump breaks it."""
        pose, poses = odometry.pose, self._poses
        if poses:
            ahead, left, turn = poses[-1].step_to(pose)
            moved = abs(complex(ahead, left))
            if moved > BREAK + abs(odometry.v):
                poses.clear()
            elif odometry.v < -1e-3:
                while len(poses) > 1 and poses[-1].to_local(pose.x, pose.y)[0] < 0:
                    poses.pop()
                return
            elif moved + abs(turn) / 2 < SPACING:
                return
        poses.append(pose)

    def clear(self) -> None:
        """Forget it all."""
        self._poses.clear()

    def poses(self) -> Array:
        """(n, 3) x, y and yaw, the newest first."""
        return np.array(self._poses).reshape(-1, 3)[::-1]
