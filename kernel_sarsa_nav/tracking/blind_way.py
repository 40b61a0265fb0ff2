"""The way that the base was sent without an answer, for a follower that starts later."""

import math
from pathlib import Path

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.pose_answer import POSITION

LONGEST = 100.0  # m; no guard counts so far, so the file is not ours


class BlindWay:
    """Outlives both nodes, so that launching again clears no frozen odometry.

    Args:
        path: A file to hold it, which is mapped into memory: a tick then costs no write, and a
            killed node loses nothing. Raises OSError if that cannot be done.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._numbers = np.zeros(3)  # the way, and the x and y that were reported
        if path is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            self._numbers = np.memmap(path, float, "r+", shape=self._numbers.shape)

    @property
    def way(self) -> float:
        """In m; 0 if it is no more than a sound base leaves."""
        way = float(self._numbers[0])
        return way if POSITION.answer < way < LONGEST else 0.0

    def holds_at(self, pose: Pose) -> bool:
        """Whether the odometry, which reports `pose`, still stands where it stood."""
        return math.dist(pose[:2], self._numbers[1:]) < POSITION.leap

    def keep(self, way: float, pose: Pose) -> None:
        """Take the way in m, and the pose in the odometry's frame that has not shown it."""
        self._numbers[:] = way, pose.x, pose.y
