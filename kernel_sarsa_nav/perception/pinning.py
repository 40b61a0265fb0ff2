"""Pins old marks to the map, so that they neither drift with `odom` nor grow without end.

A robot that waits among people turns to and fro for minutes. Whatever it cannot see anew would
swell meanwhile, and shut it in. While the scans fix its pose on the map, the drift is known, and
can be undone. Young marks are left alone, as over a short way `odom` is the better of the two.
"""

import math

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.estimation.motion_estimator import LEVER
from kernel_sarsa_nav.perception.memory import SETTLED_RADIUS, ObstacleMemory


class Pinning:
    """Call `fix` after each scan that has fixed the pose on the map, and `release` on losing it."""

    def __init__(self, memory: ObstacleMemory) -> None:
        self._memory = memory
        self._last: tuple[Pose, float] | None = None  # `odom` on the map, and the uncertainty

    def fix(self, on_map: Pose, in_odom: Pose, uncertainty: float) -> None:
        """Take the base's pose in both frames, and the `uncertainty` of the second, in m."""
        odom = on_map.compose(in_odom.inverse())
        last, self._last = self._last, (odom, uncertainty)
        if last is None:
            return
        drift, growth = odom.inverse().compose(last[0]), uncertainty - last[1]
        ahead, left, turn = in_odom.step_to(drift.compose(in_odom))
        shift = math.hypot(ahead, left) + LEVER * abs(turn)
        if max(growth, shift) < SETTLED_RADIUS:
            self._memory.correct_old_marks(drift, growth, uncertainty)
        else:  # too much at once to say which marks have drifted, or whether the map is right
            self._memory.correct_old_marks(Pose(), min(growth - shift, 0.0), uncertainty)

    def release(self) -> None:
        """The next fix says nothing of how far `odom` has drifted."""
        self._last = None
