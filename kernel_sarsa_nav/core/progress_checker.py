"""The one test of whether the robot is getting anywhere."""

import math


class ProgressChecker:
    """Adds up the time for which the distance to go has not fallen below its least so far.

    It knows nothing of plans, so a plan that is replaced or sent again buys no time.

    Args:
        timeout: The seconds without progress after which it has `expired`.
        step: The least fall in the distance, in m, that counts as progress.

    Attributes:
        stalled: The seconds without progress.
    """

    def __init__(self, timeout: float, step: float) -> None:
        self._timeout, self._step = timeout, step
        self.restart()

    @property
    def expired(self) -> bool:
        """Whether the time is up."""
        return self.stalled >= self._timeout - 1e-9

    def restart(self) -> None:
        """Forget the time and the distance."""
        self.stalled, self._least = 0.0, math.inf

    def update(self, remaining: float, elapsed: float) -> None:
        """Take the metres to go, and the seconds to count unless they are progress."""
        if remaining < self._least - self._step:
            self.stalled, self._least = 0.0, remaining
        self.stalled = max(self.stalled + elapsed, 0.0)
