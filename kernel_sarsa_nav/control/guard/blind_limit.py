"""The health rule: the base must be able to stop close to its last known place."""

import math

from kernel_sarsa_nav.core.guidance import FROZEN, Guidance
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Fault, Velocities

LIMITS = (0.8, 2.0)  # m and rad; the first leaves room to 1 m for a base that overshoots its model
ROOM_TO_CONFIRM = (0.2, 0.4)  # beyond its stop from top speed, for a base too fast for those
UNKNOWN_PAST = 0.35  # m that the base may have braked for, unseen, before this node started
SPENT = (0.01, 0.03)  # of room, at which the robot has stopped


class BlindLimit:
    """Slows the base as its unconfirmed motion nears the limit, and holds it there.

    Attributes:
        fault: Why it is held, until the odometry shows motion or the operator vouches for it.
    """

    def __init__(self, limits: Limits) -> None:
        self._tops = limits.max_linear_velocity, limits.max_angular_velocity
        self._accelerations = limits.max_linear_acceleration, limits.max_angular_acceleration
        self.fault: Fault | None = None
        self._speeds = math.inf, math.inf
        # m unconfirmed: in all, and by earlier nodes, which may have died with the base braking
        self._distance = self._inherited = UNKNOWN_PAST
        self._confirmed, self._age = False, 0

    def forget(self) -> None:
        """Drop what an earlier follower left unconfirmed."""
        self._inherited = 0.0

    def miss(self, sent: Velocities) -> None:
        """Take a tick without guidance, and the command that was sent before it."""
        self._distance += abs(sent[0]) * TICK

    def update(self, guidance: Guidance) -> None:
        """Take a tick's guidance."""
        distance, turn = guidance.unconfirmed
        if guidance.confirmed:
            self._inherited = 0.0
        elif guidance.age <= self._age:  # the follower has restarted, and counts from nothing
            self._inherited = self._distance
            if self._confirmed and self.fault is None:
                self._inherited = min(self._distance, LIMITS[0] - ROOM_TO_CONFIRM[0] / 2)
        self._distance = distance + self._inherited
        self._confirmed, self._age = guidance.confirmed, guidance.age

        speeds, spent = [], False
        for axis, used in enumerate((self._distance, turn)):
            top, a = self._tops[axis], self._accelerations[axis]
            stop = top * (TICK + guidance.response.slowness) + top**2 / (2 * a)
            room = max(max(LIMITS[axis], stop + ROOM_TO_CONFIRM[axis]) - used, 0.0)
            # The speed v for which v · TICK + v² / 2a = room.
            speeds.append(math.sqrt((a * TICK) ** 2 + 2 * a * room) - a * TICK)
            spent |= room < (ROOM_TO_CONFIRM[axis] / 4 if self.fault else SPENT[axis])
        self._speeds, self.fault = (speeds[0], speeds[1]), FROZEN if spent else None

    def share(self, wanted: Velocities) -> float:
        """The share of a command that stays within the limit."""
        pairs = zip(self._speeds, map(abs, wanted), strict=True)
        return min((top / speed for top, speed in pairs if speed > top), default=1.0)
