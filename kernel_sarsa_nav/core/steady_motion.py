"""Tells the motion of a reported pose from its jitter, along one axis.

A frozen pose need not stand still: it may be noisy, and a localiser may shift it. Neither makes
several even steps the way that the base was sent.
"""

import math
from collections import deque
from itertools import islice

from kernel_sarsa_nav.core.records import TICK

STEADY_TICKS = 4  # steps in a row; white noise takes so many one way once in 120 ticks
EVEN = 0.25  # share of the longest of them that the shortest must reach
BRIDGED_TICKS = 1  # of a localiser's correction, across which a steady motion goes on
HALT_TICKS = 3  # of standing, which show that a motion has ended
AGREEING, AGREEING_TICKS = 0.3, 2  # steps within this share of what the reported speed would give
PLAIN = 20  # times the jitter, which is still rising just after a noise has begun
JITTER_TICKS = 20  # over which the noise is averaged
COMMAND_TICKS = 12  # within which a command has had its effect


class SteadyMotion:
    """Call `send` once a tick, and then `see` if there is a sample. Steps are in m or in rad.

    Args:
        creep: A shorter step is none.
        brisk: A step from which a free base cannot halt at once.

    Attributes:
        commands: The last speeds that were sent, the newest first.
        steady: Whether the last sample carried on a steady motion.
        halted: Whether it showed a brisk motion to have ended at once, against the commands.
        jitter: About 0.6 of the standard deviation of the pose's white noise.
    """

    def __init__(self, creep: float, brisk: float = math.inf) -> None:
        self._creep, self._brisk = creep, brisk
        self.commands: deque[float] = deque(maxlen=COMMAND_TICKS)
        self.steady = self.halted = False
        self.jitter = 0.0
        self._steps: deque[float] = deque(maxlen=STEADY_TICKS)  # the newest first
        self._pace, self._pace_age = 0.0, COMMAND_TICKS  # the last steady step, and the ticks since
        self._agreed = 0  # ticks in a row

    @property
    def agrees(self) -> bool:
        """Whether the pose moves as its own speed says, which a short move can show too."""
        return self._agreed >= AGREEING_TICKS

    @property
    def plain(self) -> bool:
        """Whether it is steady, or agrees with its speed by steps too long for its noise."""
        return self.steady or (self.agrees and abs(self._steps[0]) > PLAIN * self.jitter)

    @property
    def stirring(self) -> bool:
        """Whether the last step could be the beginning of a motion."""
        return bool(self._steps) and abs(self._steps[0]) > self._creep / 2

    @property
    def pace(self) -> float:
        """The last step, if it was steady or agreed with its speed, and else 0."""
        return self._steps[0] if self._steps and (self.steady or self.agrees) else 0.0

    def send(self, speed: float) -> None:
        """Take a tick's command."""
        self.commands.appendleft(speed)
        self._pace_age += 1
        self.steady = self.halted = False

    def see(self, step: float | None, speed: float) -> None:
        """Take the pose's step, or None after a gap, and the speed that was reported for it."""
        if step is None:
            self._steps.clear()
            self._agreed = 0
            return
        self._steps.appendleft(step)
        agrees = abs(step) > self._creep and abs(step - speed * TICK) < AGREEING * abs(step)
        self._agreed = self._agreed + 1 if agrees else 0
        self.steady = self._is_steady()
        self.jitter += (self._zigzag() - self.jitter) / JITTER_TICKS
        if self.steady:
            self._pace, self._pace_age = step, 0
        elif HALT_TICKS <= self._pace_age < 2 * HALT_TICKS and abs(self._pace) > self._brisk:
            self.halted = self._has_halted()

    def _is_steady(self) -> bool:
        step = self._steps[0]
        if abs(step) <= self._creep or all(step * sent <= 0 for sent in self.commands):
            return False
        if self._pace_age <= BRIDGED_TICKS + 1 and 0.5 < self._pace / step < 2:
            return True
        steps = [each if step > 0 else -each for each in self._steps]
        return len(steps) == STEADY_TICKS and min(steps) > max(self._creep, EVEN * max(steps))

    def _zigzag(self) -> float:
        """How much the steps go up and down by turns, which no motion or correction does."""
        if len(self._steps) < STEADY_TICKS:
            return 0.0
        a, b, c, d = self._steps
        by_turns = (a - b) * (b - c) < 0 and (b - c) * (c - d) < 0
        return min(abs(a - b), abs(b - c), abs(c - d)) if by_turns else 0.0

    def _has_halted(self) -> bool:
        """One step of those since the motion may be a localiser's."""
        steps = islice(self._steps, self._pace_age)
        stands = sum(abs(step) < EVEN * abs(self._pace) for step in steps) >= HALT_TICKS
        sent = min(speed * TICK / self._pace for speed in islice(self.commands, 2 * HALT_TICKS))
        return stands and sent > 2 * EVEN
