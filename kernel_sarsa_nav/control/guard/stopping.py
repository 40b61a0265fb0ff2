"""The stopping rule: a command is safe if the base could obey it for a tick, and then stop."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK, Velocities
from kernel_sarsa_nav.estimation.base_model import BaseModel

BRAKING_SHARE = 0.7  # of the acceleration limits; the rest makes up for an error of the model
CRAWL = 0.06  # m/s of the outline's fastest corner; where even this is too fast, it is blocked
BISECTIONS = 4
SPACING = 0.025  # m that any part of the outline moves between two poses of a path
LEAST_POSES, MOST_POSES = 12, 64


class StoppingPath(NamedTuple):
    """Where the base goes from now until it rests, in the present base frame."""

    origins: Points  # m
    yaws: Array  # rad
    distance: float  # m, negative in reverse
    turn: float  # rad
    duration: float  # s until it has all but stopped
    speed: float  # m/s of the outline's fastest corner, under the command
    linear: float  # m/s of the base frame, likewise
    times: Array  # s from now to each pose


def stopping_path(
    base: BaseModel,
    command: Velocities,
    hold: float,
    limits: Limits,
    radius: float,
    gap: float = 0.0,
    end: float = math.inf,
) -> StoppingPath:
    """Roll `base` forward under `command` for `hold` seconds, and then under a braking ramp.

    The path goes on along the command's arc for `gap` metres, or less in a bend, but not
    beyond `end` metres from its start. `radius` is the footprint's, in m.
    """
    base, (v, omega), seconds = base.copy(), command, hold
    dv = BRAKING_SHARE * limits.max_linear_acceleration * TICK
    domega = BRAKING_SHARE * limits.max_angular_acceleration * TICK
    steps, duration, times = [(0.0, 0.0)], base.response.slowness, [0.0]
    while v or omega or len(steps) == 1:
        base.command(v, omega)
        dt = min(seconds, TICK)
        steps.append(base.advance(dt))
        times.append(times[-1] + dt)
        duration, seconds = duration + dt, seconds - dt
        if seconds < 1e-9:
            v, omega, seconds = v - clamp(v, -dv, dv), omega - clamp(omega, -domega, domega), TICK
    base.command(0.0, 0.0)
    steps += [base.advance(base.response.slowness / 2) for _ in range(2)]
    steps.append(base.coasting(base.speeds))

    distance, speed = sum(step[0] for step in steps), abs(command[0]) + radius * abs(command[1])
    if command[0]:
        beyond = clamp(end - abs(distance), 0.0, gap * (command[0] / speed) ** 2)
        steps.append((math.copysign(beyond, command[0]), beyond * command[1] / abs(command[0])))

    distances, turns = np.array(steps).T
    travel = (np.abs(distances) + radius * np.abs(turns)).cumsum()
    count = int(clamp(travel[-1] / SPACING, LEAST_POSES, MOST_POSES))
    even = np.arange(count + 1) * (travel[-1] / count)
    along, yaws = (np.interp(even, travel, part.cumsum()) for part in (distances, turns))
    pivots = ((along[1:] - along[:-1]) * np.exp(0.5j * (yaws[1:] + yaws[:-1]))).cumsum()
    origins = pivots + base.response.pivot_offset * (np.exp(1j * yaws[1:]) - 1)
    at = np.interp(even[1:], travel, times + [duration] * (len(steps) - len(times)))
    turn = float(yaws[-1])
    return StoppingPath(origins, yaws[1:], distance, turn, duration, speed, abs(command[0]), at)


class StoppingRule(NamedTuple):
    """One tick's circumstances, as `stopping_path` takes them."""

    base: BaseModel  # in the state that the real base is in
    previous: Velocities  # the last command
    hold: float
    limits: Limits
    radius: float

    def longest_stop(self, wanted: Velocities) -> float:
        """A quick upper bound on the metres of any stopping path on the way to `wanted`."""
        speed = max(abs(wanted[0]), abs(self.previous[0]), abs(self.base.speeds[0]))
        braking = speed / (BRAKING_SHARE * self.limits.max_linear_acceleration) / 2
        seconds = self.hold + self.base.response.slowness + braking + 2 * TICK
        return speed * seconds * max(self.base.response.linear_gain, 1.0)

    def largest_share(
        self,
        wanted: Velocities,
        is_clear: Callable[[StoppingPath], bool],
        gap: float = 0.0,
        end: float = math.inf,
    ) -> float | None:
        """The largest share of `wanted` to ramp towards, whose stopping path is clear.

        It is 0 if the base must brake first, and None if not even a crawl from rest is clear.
        """
        speed = abs(wanted[0]) + self.radius * abs(wanted[1])
        if speed < 1e-9:
            return 1.0

        def allows(share: float, base: BaseModel, previous: Velocities) -> bool:
            command = self.limits.ramp_either_way(previous, share * wanted[0], share * wanted[1])
            path = stopping_path(base, command, self.hold, self.limits, self.radius, gap, end)
            return is_clear(path)

        # Slower than a crawl, each tick would gain too little to be seen, and it would creep in.
        low, high, now = CRAWL / speed, 1.0, (self.base, self.previous)
        if allows(max(low, high), *now):
            return 1.0
        if low >= high or not allows(low, *now):
            crawl = low * wanted[0], low * wanted[1]
            return 0.0 if allows(low, BaseModel(self.base.response), crawl) else None
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if allows(middle, *now) else (low, middle)
        return low
