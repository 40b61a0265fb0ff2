"""The rule for a base that shows no answer to its commands.

Either it is held, or it is moving and all of its odometry is frozen. The odometry cannot tell
which. So the commands stop, but for a few short nudges that let a freed base show itself.
"""

import cmath
import math
from typing import NamedTuple

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities

NUDGE_PAUSES = (5, 5, 5, 5, 15, 30, 45, 55, 60)  # ticks before each nudge: about 25 s in all
HINT_NUDGES = 4  # nudges' worth of way that a base earns when it seems to begin to move
POSE_HINTS, SPEED_HINTS = 1, 2  # that are believed; jitter must not use up those of the speed
UNWATCHED = 0.12  # m; more than one missed tick's driving
WARY_SPEED, WARY_WAY, WARY_NUDGES = 0.2, 0.25, 4  # m/s, m, and the last of the nudges
DELIBERATE_TICKS = 50  # a plan that comes after this long without one earns more nudges


class ResponseScale(NamedTuple):
    """The sizes for one axis, in m and m/s or in rad and rad/s."""

    unanswered: float  # how far the base may be sent without an answer
    answer: float  # a change of the pose that is more than a localiser's jitter
    hint: float  # a gain in pose or speed that may be the beginning of an answer
    nudge: float  # the length of a nudge
    nudge_speed: float  # above a base's deadband
    trim: float  # slower commands may only be making up for a pull to one side


LINEAR = ResponseScale(0.33, 0.1, 0.03, 0.02, 0.1, 0.0)
ANGULAR = ResponseScale(1.2, 0.15, 0.07, 0.08, 0.4, 0.15)


class ResponseAxis:
    """Forward motion, or turning.

    Only the pose can answer. A hint may be noise, so few are believed, and the way driven without
    an answer stays bounded.

    Attributes:
        top: The speed that may be commanded.
        wary_top: A further limit, from `be_wary` until the next answer.
    """

    def __init__(self, scale: ResponseScale) -> None:
        self._scale = scale
        self._answered(0.0)

    def _answered(self, speed: float) -> None:
        self.top = self.wary_top = math.inf
        self._sent, self._allowed = 0j, self._scale.unanswered
        self._farthest, self._fastest = 0.0, speed  # at the last hint
        self._nudges = self._waited = 0
        self._pose_hints, self._speed_hints = POSE_HINTS, SPEED_HINTS

    @property
    def spent(self) -> bool:
        """Whether the nudges are over."""
        return not self.top and self._nudges >= len(NUDGE_PAUSES)

    def grant_nudges(self) -> None:
        """Allow two more, if they are over. With a hint, that is enough for an answer."""
        if self.spent:
            self._nudges, self._waited = len(NUDGE_PAUSES) - 2, NUDGE_PAUSES[-1]
            self._speed_hints = 1

    def be_wary(self) -> None:
        """The base may have moved unseen already, so it is sent less far, and slowly."""
        self.wary_top, self._allowed = WARY_SPEED, min(self._allowed, WARY_WAY)
        self._nudges = max(self._nudges, len(NUDGE_PAUSES) - WARY_NUDGES)

    def end_pause(self) -> None:
        """Bring the next nudge forward."""
        self._waited = max(NUDGE_PAUSES)

    def update(self, moved: float, speed: float, command: complex) -> bool:
        """Take the pose's change since a mark, and return whether to put the mark at the pose.

        `command` is the speed that was sent, as a vector in the pose's frame.
        """
        scale = self._scale
        if moved > scale.answer:
            self._answered(abs(speed))
            return True
        if self.top and abs(command) > scale.trim:
            self._sent += command * TICK
        if self._hinted(moved, abs(speed)):
            self._farthest = max(moved, self._farthest)
            self._fastest = max(abs(speed), self._fastest)
            self._allowed += HINT_NUDGES * scale.nudge
            self.top = max(self.top, 3 * scale.nudge_speed)
        if self.top:
            if abs(self._sent) > 0.99 * self._allowed:
                first = self.top == math.inf
                self.top, self._sent, self._allowed, self._waited = 0.0, 0j, 0.0, 0
                if first:  # or jitter would complete an answer that was begun before the fault
                    self._farthest = 0.0
                    return True
        elif not (command or self.spent):
            self._waited += 1
            if self._waited >= NUDGE_PAUSES[self._nudges]:
                self.top, self._allowed = scale.nudge_speed, scale.nudge
                self._fastest, self._nudges = abs(speed), self._nudges + 1
        return False

    def _hinted(self, moved: float, speed: float) -> bool:
        nudging = self.top < math.inf  # until then, the pose's gain may be from before a fault
        due = nudging or abs(self._sent) > 0.99 * self._allowed
        if due and self._speed_hints and speed > self._fastest + self._scale.hint:
            self._speed_hints -= 1
            return True
        if nudging and self._pose_hints and moved > self._farthest + self._scale.hint:
            self._pose_hints -= 1
            return True
        return False


class ResponseWatch:
    """Bounds how far the base is sent while its odometry shows nothing of it."""

    def __init__(self) -> None:
        self._linear, self._angular = ResponseAxis(LINEAR), ResponseAxis(ANGULAR)
        self._x = self._y = self._yaw = 0.0
        self._ticks_of_plan = 0
        self._unwatched: float | None = None  # m sent since the last sample, if there was one

    @property
    def spent(self) -> bool:
        """Whether it has given up nudging."""
        return self._linear.spent or self._angular.spent

    def update(self, odometry: Odometry, command: Velocities, under_way: bool = False) -> None:
        """Take a fresh, finite sample, and the command that was sent before it.

        If the plan is already `under_way` at the first sample, the controller has restarted.
        """
        _, x, y, yaw, v, omega = odometry
        self._ticks_of_plan += 1
        moved = math.hypot(x - self._x, y - self._y)
        if self._linear.update(moved, v, cmath.rect(command[0], yaw)):
            self._x, self._y = x, y
        if self._angular.update(abs(wrap_angle(yaw - self._yaw)), omega, command[1]):
            self._yaw = yaw
        drove_unwatched = under_way if self._unwatched is None else self._unwatched > UNWATCHED
        if drove_unwatched:
            self._linear.be_wary()
        self._unwatched = 0.0

    def miss(self, command: Velocities) -> None:
        """Take a tick without a sample to believe, and the command that was sent before it."""
        if self._unwatched is not None:
            self._unwatched += abs(command[0]) * TICK

    def end_pause(self) -> None:
        """Nudge now, so that a base that has been let go is not failed for waiting."""
        self._linear.end_pause()
        self._angular.end_pause()

    def new_plan(self) -> None:
        """Take the start of another attempt. A stream of plans changes nothing."""
        if self._ticks_of_plan >= DELIBERATE_TICKS:
            self._linear.grant_nudges()
            self._angular.grant_nudges()
        self._ticks_of_plan = 0

    def limit(self, wanted: Velocities) -> Velocities:
        """`wanted`, slowed along its arc to what is allowed."""
        v, omega = wanted
        top_v, top_omega = min(self._linear.top, self._linear.wary_top), self._angular.top
        if abs(v) <= top_v and abs(omega) <= top_omega:
            return wanted
        share = min(top_v / abs(v) if v else 1.0, top_omega / abs(omega) if omega else 1.0)
        return share * v, share * omega
