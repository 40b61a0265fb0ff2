"""When the learner's ticks are due. Time is an argument, in seconds on any one clock."""

import math

from kernel_sarsa_nav.core.records import TICK

DISCOVERY_TIME = 3.0  # s after start-up in which silence is no news
LATE = 1.5 * TICK  # s after one tick, at which the next counts as missed
BACKLOG_TIME = TICK / 2  # s in which a queue that built up during a silence has drained
MOST_MISSED = 500  # ticks; more than the slowest braking takes


class Watchdog:
    """Counts the ticks that do not come, from a start at `now`."""

    def __init__(self, now: float) -> None:
        self._due = now + DISCOVERY_TIME
        self._resumed_at = -math.inf

    def missed(self, now: float) -> int:
        """Ticks that have fallen due since the last call, and have not come.

        Several, if this process was held up. The base has timed out meanwhile, so the command
        must go on from where braking would have brought it, not from full speed.
        """
        if now < self._due - 2 * DISCOVERY_TIME:  # simulated time has jumped back
            self._due = now
        count = max(math.floor((now - self._due) / TICK) + 1, 0)
        self._due += count * TICK
        return min(count, MOST_MISSED)

    def admit(self, now: float, after_silence: bool) -> bool:
        """Whether to act on a tick that has come.

        A network that recovers delivers its backlog at once. Acting on all of it would run
        through a whole ramp in an instant, and steer by where the robot used to be.
        """
        if 0 <= now - self._resumed_at < BACKLOG_TIME:
            return False
        self._due = now + LATE
        if after_silence:
            self._resumed_at = now
        return True
