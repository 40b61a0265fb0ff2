"""A short move straight ahead, to leave behind what the tail would swing into. It is not learned.

The laser cannot see there, so a person who has long walked off would hold the turn up for ever.
"""

from kernel_sarsa_nav.core.records import TrackingState, Velocities

SPEED = 0.08  # m/s; above a base's deadband
TICKS = 14  # of one move, with the wait after a stop, after which the turn is tried again
LEAST_REMAINING = 0.3  # m; nearer to the plan's end, it would be carried out of the tolerance


class Edging:
    """Call `propose` on each tick in which the robot follows a plan."""

    def __init__(self) -> None:
        self._ticks = 0  # left of the present move

    def propose(self, state: TrackingState, tail_is_caught: bool, cap: float) -> Velocities | None:
        """The speeds that are to replace the policy's, at most `cap` m/s, or None."""
        if state.reverse or state.remaining < LEAST_REMAINING:
            self._ticks = 0
        elif tail_is_caught and not self._ticks:
            self._ticks = TICKS
        if not self._ticks:
            return None
        self._ticks -= 1
        return min(SPEED, cap), 0.0
