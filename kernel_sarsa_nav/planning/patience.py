"""How long a robot has been hindered, and when that is long enough to act or to give up."""

import math

PATIENCE = 30.0  # s without a way, after which a journey fails
STUCK = 3.0  # s of being held by the guard, after which the robot makes room
SECOND_LOOK = 5.0  # s without a way, after which it doubts what it has not seen for as long
HEADWAY = 1.0  # m nearer to the goal than wherever it was hindered, which renews the patience
FORGIVING = 0.1  # s of waiting that a second's driving makes up for, on a long way round


class Patience:
    """Adds up the hindrances of one journey.

    Only headway renews it whole, so a robot that shuffles, or goes to and fro between two
    blocked corridors, gives up in the end.

    Attributes:
        waited: Seconds lost since it was renewed.
        held: Seconds for which the guard has lately been holding the robot.
    """

    def __init__(self) -> None:
        self.waited = self.held = 0.0
        self._nearest = math.inf  # m of way that were left at a hindrance
        self._looked_again = False

    def lose(self, seconds: float, remaining: float) -> None:
        """Count time without a way, with `remaining` metres still to go."""
        self.waited += seconds
        self._nearest = min(self._nearest, remaining)

    def drive(self, seconds: float, remaining: float) -> None:
        """Count time in motion, with `remaining` metres still to go."""
        self.held = max(self.held - seconds, 0.0)
        self.waited = max(self.waited - FORGIVING * seconds, 0.0)
        if remaining < self._nearest - HEADWAY:
            self.waited, self._looked_again = 0.0, False

    def take_second_look(self) -> bool:
        """Whether it is time to doubt old obstacles. True only once until it is renewed."""
        due = self.waited >= SECOND_LOOK and not self._looked_again
        self._looked_again |= due
        return due
