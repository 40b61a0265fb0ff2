"""The rule for odometry whose stamps go on while its pose does not."""

import cmath
import math
from collections import deque

from kernel_sarsa_nav.control.guard.states import Fault
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.jumps import is_jump
from kernel_sarsa_nav.core.pose_answer import AxisAnswer, PoseAnswer
from kernel_sarsa_nav.core.records import TICK, Cause, Odometry, Velocities

# A part of the pose is frozen if its speed adds up to CLAIMED while it stays within MOVED. The
# latter is more than a localiser's jitter.
CLAIMED_DISTANCE, MOVED_DISTANCE = 0.3, 0.1  # m
CLAIMED_TURN, MOVED_TURN = 0.6, 0.15  # rad
# A leap of either part by this much shows the whole pose to have come back.
CATCHING_UP_DISTANCE, CATCHING_UP_TURN = 0.15, 0.1  # m and rad
AT_REST = 0.03  # m/s or rad/s
COASTING_TICKS = 20  # after the last command, by when every base has come to rest
# A speed was stuck if it kept within this share of itself for these ticks, and then collapsed.
STUCK, STUCK_TICKS, COLLAPSED = 0.05, 3, 1 / 3

FROZEN = Fault(Cause.ODOMETRY_FROZEN, "the odometry has speed but a frozen pose")


class FreezeDetector:
    """Watches the position, or the heading: either may freeze while the other goes on.

    Args:
        claimed: How far the speed may say that the robot went, in m or rad,
        moved: while the pose has not changed by this much.
        answer: Tells this part's motion from its jitter.

    Attributes:
        frozen: The verdict.
        revived: Whether there has been evidence against it since. It counts once the base rests.
    """

    def __init__(self, claimed: float, moved: float, answer: AxisAnswer) -> None:
        self._most_claimed, self._least_moved, self._answer = claimed, moved, answer
        self._speeds: deque[complex] = deque(maxlen=STUCK_TICKS)
        self._thaw()

    def _thaw(self) -> None:
        self.frozen = self.revived = False
        self._claimed = 0j
        self._coasting = 0  # ticks for which it has had speed, frozen and with no command

    def update(self, moved: float, speed: complex, command: float) -> bool:
        """Take the pose's distance from a mark. Returns whether to put the mark at the pose.

        `speed` is a vector in the pose's frame, so that going to and fro claims nothing.
        """
        came_unstuck = self._came_unstuck(speed)
        if self.frozen:
            moves = self._answer.motion.plain or moved > 1.5 * self._least_moved
            self.revived |= came_unstuck or moves
            return self._thaws(abs(speed), command)
        if moved > self._least_moved or came_unstuck:
            self._claimed = 0j
            return True
        if command and abs(speed) > AT_REST:  # a gyro's bias is no claim
            self._claimed += speed * TICK
            self.frozen, self.revived = abs(self._claimed) > self._most_claimed, False
        return False

    def _thaws(self, speed: float, command: float) -> bool:
        if speed > AT_REST:
            self._coasting += not command
        elif self.revived or self._coasting > COASTING_TICKS:
            self._thaw()
        return not self.frozen

    def _came_unstuck(self, speed: complex) -> bool:
        """A true speed falls by degrees, and one that was stuck comes back all at once."""
        last = self._speeds[-1] if self._speeds else 0j
        collapsed = abs(last) > AT_REST and (speed / last).real < COLLAPSED
        unstuck = collapsed and all(abs(each / last - 1) < STUCK for each in self._speeds)
        self._speeds.append(speed)
        return unstuck


class FrozenPoseWatch:
    """Objects from when the pose freezes until the odometry shows that it is alive again.

    Should that evidence mislead, the way without an `answer` is still bounded by its own rule.
    """

    def __init__(self, answer: PoseAnswer) -> None:
        self._position = FreezeDetector(CLAIMED_DISTANCE, MOVED_DISTANCE, answer.position)
        self._heading = FreezeDetector(CLAIMED_TURN, MOVED_TURN, answer.heading)
        self._x = self._y = math.inf
        self._yaw = 0.0
        self._last: Odometry | None = None

    def check(self, odometry: Odometry, command: Velocities) -> Fault | None:
        """Take a believed sample, and the command that was sent before it."""
        _, x, y, yaw, v, omega = odometry
        last, self._last = self._last, odometry
        if self._frozen and last is not None and _leaps(last, odometry):
            self._position.revived = self._heading.revived = True
        moved = math.hypot(x - self._x, y - self._y)
        if self._position.update(moved, cmath.rect(v, yaw), command[0]):
            self._x, self._y = x, y
        if self._heading.update(abs(wrap_angle(yaw - self._yaw)), omega, command[1]):
            self._yaw = yaw
        return FROZEN if self._frozen else None

    @property
    def _frozen(self) -> bool:
        return self._position.frozen or self._heading.frozen


def _leaps(last: Odometry, now: Odometry) -> bool:
    step, turn = math.dist(last[1:3], now[1:3]), abs(wrap_angle(now.yaw - last.yaw))
    far = is_jump(step, abs(now.v), TICK, CATCHING_UP_DISTANCE)
    return bool(far or is_jump(turn, abs(now.omega), TICK, CATCHING_UP_TURN))
