"""The rule for odometry whose stamps go on while its pose does not."""

import cmath
import math

from kernel_sarsa_nav.control.guard.states import Fault
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.jumps import is_jump
from kernel_sarsa_nav.core.records import TICK, Cause, Odometry, Velocities

# A part of the pose is frozen if its speed adds up to CLAIMED while it stays within MOVED. The
# latter is more than a localiser's jitter.
CLAIMED_DISTANCE, MOVED_DISTANCE = 0.3, 0.1  # m
CLAIMED_TURN, MOVED_TURN = 0.6, 0.15  # rad
CATCHING_UP = 0.2  # m; a leap of the position that shows the whole pose to have come back
AT_REST = 0.03  # m/s or rad/s
COASTING_TICKS = 20  # after the last command, by when every base has come to rest

FROZEN = Fault(Cause.ODOMETRY_FROZEN, "the odometry has speed but a frozen pose")


class FreezeDetector:
    """Watches the position, or the heading: either may freeze while the other goes on.

    Args:
        claimed: How far the speed may say that the robot went, in m or rad,
        moved: while the pose has not changed by this much.
    """

    def __init__(self, claimed: float, moved: float) -> None:
        self._most_claimed, self._least_moved = claimed, moved
        self.frozen = False
        self._claimed = 0j
        self._farthest = 0.0  # from the mark, while frozen
        self._coasting = 0  # ticks for which it has had speed, frozen and with no command

    def update(self, moved: float, speed: complex, command: float) -> bool:
        """Take the pose's distance from a mark. Returns whether to put the mark at the pose.

        `speed` is a vector in the pose's frame, so that going to and fro claims nothing.
        """
        if self.frozen:
            return self._thaws(moved, speed, command)
        if moved > self._least_moved:
            self._claimed = 0j
            return True
        if command and abs(speed) > AT_REST:  # a gyro's bias is no claim
            self._claimed += speed * TICK
            self.frozen = abs(self._claimed) > self._most_claimed
        return False

    def _thaws(self, moved: float, speed: complex, command: float) -> bool:
        """The evidence is that the pose has moved, or that a speed which was stuck has fallen."""
        self._farthest = max(self._farthest, moved)  # it may coast back to the mark
        if abs(speed) > AT_REST:
            self._coasting += not command
            return False
        if self._farthest > 1.5 * self._least_moved or self._coasting > COASTING_TICKS:
            self.frozen, self._claimed, self._farthest, self._coasting = False, 0j, 0.0, 0
        return not self.frozen


class FrozenPoseWatch:
    """Objects from when the pose freezes until the odometry shows that it is alive again."""

    def __init__(self) -> None:
        self._position = FreezeDetector(CLAIMED_DISTANCE, MOVED_DISTANCE)
        self._heading = FreezeDetector(CLAIMED_TURN, MOVED_TURN)
        self._x = self._y = math.inf
        self._yaw = 0.0
        self._last = (math.nan, math.nan)  # position

    def check(self, odometry: Odometry, command: Velocities) -> Fault | None:
        """Take a fresh, finite sample, and the command that was sent before it."""
        _, x, y, yaw, v, omega = odometry
        last, self._last = self._last, (x, y)
        if self._heading.frozen and is_jump(math.dist(last, (x, y)), abs(v), TICK, CATCHING_UP):
            self._heading = FreezeDetector(CLAIMED_TURN, MOVED_TURN)
        moved = math.hypot(x - self._x, y - self._y)
        if self._position.update(moved, cmath.rect(v, yaw), command[0]):
            self._x, self._y = x, y
        if self._heading.update(abs(wrap_angle(yaw - self._yaw)), omega, command[1]):
            self._yaw = yaw
        return FROZEN if self._position.frozen or self._heading.frozen else None
