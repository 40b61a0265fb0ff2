"""Keeps a command near the speed of a base that does not follow it."""

import math

PATIENCE = 10  # ticks; longer than a slow base trails a ramp


class AntiWindup:
    """One axis, so that a base which was held back does not lurch when it is let go.

    Args:
        lead: How far the command may run ahead of the measured speed, in m/s or rad/s.
    """

    def __init__(self, lead: float) -> None:
        self._lead = lead
        self._ticks = 0

    def bound(self, wanted: float, measured: float) -> float:
        """Take a tick, and return `wanted` or, if it has long run ahead, what is allowed."""
        along = measured if wanted >= 0 else -measured
        allowed = self._lead + along if along > 0 else self._lead
        # The count decays rather than resets: a command that dithers is still winding up.
        if -allowed <= wanted <= allowed:
            if self._ticks:
                self._ticks -= 1
            return wanted
        self._ticks = min(self._ticks + 1, 2 * PATIENCE)
        return math.copysign(allowed, wanted) if self._ticks > PATIENCE else wanted
