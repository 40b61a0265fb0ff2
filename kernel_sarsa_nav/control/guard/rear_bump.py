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


class RearBump:
    """Call `update` once a tick. It sums distances, so noise in the speeds does not matter."""

    def __init__(self) -> None:
        self._backed = self._driven = self._shortfall = self._swing_shortfall = self._side = 0.0
        self.forget()

    def forget(self) -> None:
        """Whatever held it has gone."""
        self._time_left = 0.0  # s for which it may not reverse
        self._sides_time_left = {-1.0: 0.0, 1.0: 0.0}  # s likewise, by the sign of a turn

    def forbids(self, wanted: Velocities) -> bool:
        """Whether those speeds would press the robot's back into what has lately held it."""
        (v, omega), sides = wanted, self._sides_time_left
        if self._time_left > 0 and v <= 0 and any(wanted):  # a turn would swing a corner into it
            return True
        if v < 0:
            return max(sides.values()) > 0
        return v < TIGHT_TURN * abs(omega) and sides[math.copysign(1.0, omega)] > 0

    def update(self, expected: tuple[float, float], speeds: Velocities) -> None:
        """Take the metres and radians that the commands should have moved it, and its speeds."""
        distance, turn = speeds[0] * TICK, speeds[1] * TICK
        self._backed, self._driven = max(self._backed - distance, 0.0), self._driven + distance
        self._time_left -= TICK
        self._sides_time_left = {side: left - TICK for side, left in self._sides_time_left.items()}
        if self._driven > DRIVEN_ON:
            self.forget()
        self._feel_push(expected[0], distance)
        self._feel_swing(expected[1], turn)

    def _feel_push(self, expected: float, distance: float) -> None:
        shortfall = self._shortfall + distance - SLUGGISH * expected
        self._shortfall = max(shortfall, 0.0) if expected < -1e-3 else 0.0
        if self._shortfall > SLUGGISH * LONGEST_PUSH:
            self._shortfall, self._driven, self._time_left = 0.0, 0.0, MEMORY

    def _feel_swing(self, expected: float, turn: float) -> None:
        """Short tries add up, as the rest of the guard may cut each one short."""
        if abs(expected) < 1e-3:
            return
        side = math.copysign(1.0, expected)
        shortfall = self._swing_shortfall * (side == self._side)
        shortfall += side * (SLUGGISH * expected - turn)
        self._swing_shortfall, self._side = max(shortfall, 0.0) * (self._backed > BACKED), side
        if self._swing_shortfall > SLUGGISH * LONGEST_SWING:
            self._swing_shortfall, self._driven = 0.0, 0.0
            self._sides_time_left[side] = SWING_MEMORY
