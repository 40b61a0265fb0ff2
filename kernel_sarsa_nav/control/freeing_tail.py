"""Short moves for when only the tail of the robot holds a turn up. They are not learned.

The laser cannot see there, so a person who has long walked off would block the turn for ever.
"""

import math

from kernel_sarsa_nav.control.guard.collision import Tail
from kernel_sarsa_nav.core.records import Phase, TrackingState, Velocities

EDGING_SPEED = 0.08  # m/s; above a base's deadband
EDGING_TICKS = 14  # of one move, with the wait after a stop, after which the turn is tried again
LEAST_REMAINING = 0.3  # m; nearer to the plan's end, it would be carried out of the tolerance
LOOKING_SPEED = 0.4  # rad/s; likewise
LOOKING_TICKS = 30  # enough to bring a rear corner's surroundings into view


class FreeingTail:
    """On its way the robot edges straight on. At the goal it turns back to look, once.

    One of these serves one attempt.
    """

    def __init__(self) -> None:
        self._phase, self._ticks = Phase.IDLE, 0  # in which the present move began; ticks left
        self._looked = False

    def propose(self, state: TrackingState, tail: Tail, top: Velocities) -> Velocities | None:
        """The speeds for this tick, no faster than `top`, or None if no such move is due."""
        if state.phase != self._phase:
            self._phase, self._ticks = state.phase, 0
        if state.phase == Phase.TURN:
            if tail is not Tail.FREE and not self._looked:
                self._ticks, self._looked = LOOKING_TICKS, True
            move = 0.0, -math.copysign(min(LOOKING_SPEED, top[1]), state.yaw_error)
        else:
            if state.reverse or state.remaining < LEAST_REMAINING:
                self._ticks = 0
            elif tail is Tail.FREE_FARTHER_ON and not self._ticks:
                self._ticks = EDGING_TICKS
            move = min(EDGING_SPEED, top[0]), 0.0
        if not self._ticks:
            return None
        self._ticks -= 1
        return move
