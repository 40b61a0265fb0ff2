"""A robot that reverses blind learns of what is behind it only by being held."""

import math

from kernel_sarsa_nav.core.records import TICK, Velocities

LONGEST_PUSH = 0.15  # m that it has been told to reverse, and has not
LONGEST_SWING = 0.3  # rad that it has been told to turn, and has not
SLUGGISH = 0.5  # share of the expected motion, at which a base still counts as free
DRIVEN_ON = 0.1  # m
BACKED = 0.02  # m, net, after which something unseen may be within the swing of its tail
TIGHT_TURN = 0.3  # m of radius, under which the tail swings out faster than it draws away
MEMORY = 60.0  # s after which whoever it was may have gone
SWING_MEMORY = 300.0  # s; longer, as it may still turn the other way


class _Direction:
    """Feels whether motion one way is held. Short tries add up, as the guard may cut each short."""

    def __init__(self, longest: float, memory: float) -> None:
        self._longest, self._memory = longest, memory
        self.shortfall = self.time_left = 0.0

    @property
    def held(self) -> bool:
        return self.time_left > 0

    def feels(self, expected: float, moved: float) -> bool:
        """Take a tick's motion, positive this way, and say whether it has just been held."""
        self.time_left -= TICK
        if expected > 1e-3:
            self.shortfall = max(self.shortfall + SLUGGISH * expected - moved, 0.0)
        elif expected < -1e-3:
            self.shortfall = 0.0
        if self.shortfall <= SLUGGISH * self._longest:
            return False
        self.shortfall, self.time_left = 0.0, self._memory
        return True


class RearBump:
    """Call `update` once a tick. It sums distances, so noise in the speeds does not matter."""

    def __init__(self) -> None:
        self._backed = self._driven = 0.0
        self._back = _Direction(LONGEST_PUSH, MEMORY)
        self._turns = {side: _Direction(LONGEST_SWING, SWING_MEMORY) for side in (-1.0, 1.0)}

    def forget(self) -> None:
        """Whatever held it has gone."""
        for direction in (self._back, *self._turns.values()):
            direction.time_left = 0.0

    def forbids(self, wanted: Velocities) -> bool:
        """Whether those speeds would press the robot's back into what has lately held it."""
        v, omega = wanted
        if self._back.held and v <= 0 and any(wanted):  # a turn would swing a corner into it
            return True
        if v < 0:
            return any(turn.held for turn in self._turns.values())
        return v < TIGHT_TURN * abs(omega) and self._turns[math.copysign(1.0, omega)].held

    def update(self, expected: tuple[float, float], speeds: Velocities) -> None:
        """Take the metres and radians that the commands should have moved it, and its speeds."""
        distance, angle = speeds[0] * TICK, speeds[1] * TICK
        self._backed, self._driven = max(self._backed - distance, 0.0), self._driven + distance
        if self._driven > DRIVEN_ON:
            self.forget()
        felt = self._back.feels(-expected[0], -distance)
        for side, turn in self._turns.items():
            felt |= turn.feels(side * expected[1], side * angle)
            if self._backed <= BACKED:
                turn.shortfall = 0.0
        if felt:
            self._driven = 0.0
