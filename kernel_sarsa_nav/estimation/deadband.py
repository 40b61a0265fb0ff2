"""Finds the slow commands that a base ignores."""

from collections.abc import Sequence

STALL_TICKS = 3  # beyond the delay, after which a command has been ignored


class Deadband:
    """One axis: forward in m/s, or turning on the spot in rad/s.

    A base that stands through a command is asked for a little more, until it moves. Only then
    is the deadband believed, since frozen odometry stands still too.

    Args:
        stated: The robot file's deadband.
        standing: A slower measured speed is rest.
        step: What is added to a command that was ignored.
        widest: A base that ignores this much is held, and has no deadband.

    Attributes:
        least: The slowest command worth giving.
        ignored: Commands up to this have lately moved nothing.
        proven: Commands below this were ignored by a base that then moved.
    """

    def __init__(self, stated: float, standing: float, step: float, widest: float) -> None:
        self._stated, self._standing, self._step, self._widest = stated, standing, step, widest
        self._peak = 0.0  # the fastest command since the base last stood
        self.forget()

    def forget(self) -> None:
        """Go back to the robot file's."""
        self.least = self.ignored = self.proven = self._stated

    def update(self, speed: float, at_rest: bool, commands: Sequence[float]) -> None:
        """Take the measured speed, and the latest commands, newest first.

        The last `STALL_TICKS` of them have had time to act.
        """
        slowest = min(map(abs, commands[-STALL_TICKS:]))
        if at_rest:
            self._peak = max(map(abs, commands))
            if slowest >= self._widest:
                self.forget()
            elif slowest > 2 * self._standing:
                self.ignored = max(self.ignored, slowest + 1e-6)
                self.least = min(max(self.least, slowest + self._step), self._widest)
        self._peak = max(self._peak, abs(commands[0]))
        if abs(speed) > 2 * self._standing:
            self.proven = self.ignored
            if 0 < self._peak < self.ignored:  # it obeys them after all, so it was only held
                self.forget()
