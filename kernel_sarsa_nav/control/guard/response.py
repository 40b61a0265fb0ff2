"""The rule for a base that shows no answer to its commands.

Either it is held, or it is moving and all of its odometry is frozen. The odometry cannot tell
which. So the commands stop, but for a few short nudges that let a freed base show itself.
"""

import math

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities

NUDGE_PAUSES = (5,) * 5 + (15,) * 10  # ticks before each nudge: about 25 s in all
DELIBERATE_TICKS = 50  # a plan that comes after this long without one earns one more nudge


class ResponseAxis:
    """Forward motion or turning, in m or rad.

    Args:
        unanswered: How far the base may be sent with no answer.
        answer: A change of the pose by this much is an answer, as is half of it a second in speed.
        nudge: The length of a nudge.
        nudge_speed: Its top speed, which is above a base's deadband.
    """

    def __init__(self, unanswered: float, answer: float, nudge: float, nudge_speed: float) -> None:
        self._patience, self._answer = unanswered, answer
        self._nudge, self._nudge_speed = nudge, nudge_speed
        self.top = math.inf  # the speed that may be commanded
        self._speed = self._sent = 0.0  # at the last answer, and the way commanded since
        self._nudges = self._waited = 0

    @property
    def spent(self) -> bool:
        """Whether the nudges are over."""
        return self._nudges >= len(NUDGE_PAUSES)

    def grant_nudge(self) -> None:
        """Allow one more, if they are over."""
        if self.spent:
            self._nudges, self._waited = len(NUDGE_PAUSES) - 1, NUDGE_PAUSES[-1]

    def update(self, moved: float, speed: float, command: float) -> bool:
        """Take the pose's change since the last answer. Returns whether this is another."""
        if moved > self._answer or abs(speed - self._speed) > self._answer / 2:
            self.top, self._speed, self._sent, self._nudges = math.inf, speed, 0.0, 0
            return True
        if self.top == math.inf:
            if abs(command) > self._answer:  # less may only be making up for a pull to one side
                self._sent += command * TICK
            if abs(self._sent) > self._patience:
                self.top, self._waited = 0.0, 0
        elif self.top:
            self._sent += abs(command) * TICK
            if self._sent > 0.99 * self._nudge:
                self.top, self._waited, self._nudges = 0.0, 0, self._nudges + 1
        elif not (command or self.spent):
            self._waited += 1
            if self._waited >= NUDGE_PAUSES[self._nudges]:
                self.top, self._sent = self._nudge_speed, 0.0
        return False


class ResponseWatch:
    """Bounds how far the base is sent while its odometry shows nothing of it."""

    def __init__(self) -> None:
        self._linear = ResponseAxis(unanswered=0.33, answer=0.05, nudge=0.02, nudge_speed=0.1)
        self._angular = ResponseAxis(unanswered=1.2, answer=0.15, nudge=0.08, nudge_speed=0.4)
        self._x = self._y = self._yaw = 0.0
        self._ticks_of_plan = 0

    @property
    def spent(self) -> bool:
        """Whether it has given up nudging."""
        return self._linear.spent or self._angular.spent

    def update(self, odometry: Odometry, command: Velocities) -> None:
        """Take a fresh, finite sample, and the command that was sent before it."""
        _, x, y, yaw, v, omega = odometry
        self._ticks_of_plan += 1
        if self._linear.update(math.hypot(x - self._x, y - self._y), v, command[0]):
            self._x, self._y = x, y
        if self._angular.update(abs(wrap_angle(yaw - self._yaw)), omega, command[1]):
            self._yaw = yaw

    def new_plan(self) -> None:
        """Take the start of another attempt. A stream of plans changes nothing."""
        if self._ticks_of_plan >= DELIBERATE_TICKS:
            self._linear.grant_nudge()
            self._angular.grant_nudge()
        self._ticks_of_plan = 0

    def limit(self, wanted: Velocities) -> Velocities:
        """`wanted`, slowed along its arc to what is allowed."""
        (v, omega), top_v, top_omega = wanted, self._linear.top, self._angular.top
        if abs(v) <= top_v and abs(omega) <= top_omega:
            return wanted
        share = min(top_v / abs(v) if v else 1.0, top_omega / abs(omega) if omega else 1.0)
        return share * v, share * omega
