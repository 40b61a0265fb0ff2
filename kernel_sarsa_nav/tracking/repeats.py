"""Tells a plan that is published again and again from one that is sent once more."""

from collections import deque

LATENESS = 1.25  # of the period, and
SLACK = 12  # this many ticks more, by which the next repeat may be late


class Repeats:
    """The rhythm in which the plan in force has come. Time is counted in ticks."""

    def __init__(self) -> None:
        self._gaps: deque[int] = deque(maxlen=3)
        self._since = 0

    def tick(self) -> None:
        """Count one tick."""
        self._since += 1

    def restart(self) -> None:
        """A new plan has come, or the old one is driven anew."""
        self._gaps.clear()
        self._since = 0

    def note(self) -> None:
        """The plan in force has come again."""
        self._gaps.append(self._since)
        self._since = 0

    @property
    def going_on(self) -> bool:
        """Whether a copy that came now would keep the rhythm."""
        return self._since <= LATENESS * max(self._gaps, default=0) + SLACK
