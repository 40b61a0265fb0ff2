"""The rule for obstacles: no faster than the base can stop from, along the arc that it drives."""

import math
from enum import Enum
from typing import Any

import numpy as np

from kernel_sarsa_nav.control.guard.states import Fault
from kernel_sarsa_nav.control.guard.stopping import arc, pose_count, stopping_path
from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import Footprint, Points
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Cause, TrackingState, Velocities

# These speeds are those of the fastest part of the outline.
CRAWL = 0.06  # m/s; where even this is too fast, the way is blocked
BRISK = 0.3  # m/s from which the whole margin is kept
CRAWL_ALLOWANCE = 0.02  # m of the margin that a crawl may use up,
LEAST_MARGIN = 0.012  # but for these
BRAKING_SHARE = 0.8  # of the acceleration limits, with which it plans to brake
APPROACH = 0.002  # m by which a point must come closer to count, so that it can pull away
ASIDE = 0.2  # rad; a waypoint this far to one side is worth turning to on the spot
# After a stop the way must be this much freer, for this long, so that noise cannot restart it.
RESTART_MARGIN, RESTART_GAP, RESTART_TICKS = 0.005, 0.04, 5
TAIL_ROOM = 0.25  # m straight ahead, within which a turn that the tail blocks has to come free
SHARES = np.linspace(0.0, 1.0, 33)
WALKING = 1.1  # m/s at which what moves is expected to come
SETTLING = 0.25  # s for which a base still creeps when it has all but stopped
INSIDE = 0.01  # m within the outline, which range noise does not reach
GRAZING = 0.008  # m outside it, where that noise hides whether a point comes closer

IN_THE_WAY = Fault(Cause.OBSTACLE, "an obstacle is in the way")
INTRUDER = Fault(Cause.OBSTACLE, "an obstacle is inside the footprint")


class Tail(Enum):
    """Whether a motion was refused only for what the rear half of the robot would swing into."""

    FREE = "it was not"
    CAUGHT = "it was"
    FREE_FARTHER_ON = "it was, and going straight on would free it"


class CollisionCheck:
    """Slows a command along its arc, as the free distance on that arc shrinks.

    Attributes:
        reach: From the base frame to the farthest point that can matter, in m.
        speed_cap: The top forward speed that is worth proposing in the next tick, in m/s.
        pivot: The base turns about a point this many metres behind its frame.
        tail: In the last motion.
    """

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self._settings, self._limits = settings, limits
        self._footprint = Footprint(settings.footprint)
        margin, top = settings.obstacle_margin, limits.max_linear_velocity
        self._margins = max(margin - CRAWL_ALLOWANCE, LEAST_MARGIN), margin
        braking = self._braking_time(top, limits.max_angular_velocity)
        stop = top * (settings.reaction_time + braking / 2) + settings.obstacle_gap + RESTART_GAP
        self.reach = self._footprint.radius + stop + margin
        self.speed_cap, self.pivot = math.inf, 0.0
        self.tail = Tail.FREE
        self._waiting = 0  # ticks for which the way has yet to be free

    def limit(
        self,
        wanted: Velocities,
        measured: Velocities,
        obstacles: Points,
        movers: Points,
        state: TrackingState,
    ) -> Velocities | Fault:
        """The speeds to make for in place of `wanted`, while the base has those `measured`.

        `obstacles` are in the base frame, and `movers` are those of them that may walk into it.
        """
        (v, omega), self.tail = wanted, Tail.FREE
        if v >= 0 and self._intruded(obstacles):
            self._waiting = RESTART_TICKS
            return INTRUDER
        share = self._safe_share(v, omega, obstacles, state.remaining)
        bearing = math.atan2(state.y, state.x)
        # The policy's own way to a goal swings wide, so it is given up before it ends in a corner.
        hindered = share < 1 if state.final and not state.moving else share == 0
        if hindered and v and omega * bearing > 0 and abs(bearing) > ASIDE:
            turning = self._safe_share(0.0, omega, obstacles, 0.0)
            if turning >= share:
                v, share = 0.0, turning
        if share == 0:
            self.tail = self._tail_of(v, omega, obstacles, state.remaining)
        if len(movers):
            share = min(share, self._yielding_share(v, omega, movers))
        self._update_cap(share * abs(v), slowed=share < 1 or v != wanted[0])

        if share == 0:
            self._waiting = RESTART_TICKS
        elif self._waiting and any(wanted):
            self._waiting -= 1
        if self._waiting:
            return IN_THE_WAY
        if not self._can_stop(*measured, share * v, obstacles):
            return 0.0, 0.0
        return wanted if (share * v, share * omega) == wanted else (share * v, share * omega)

    def _tail_of(self, v: float, omega: float, obstacles: Points, remaining: float) -> Tail:
        """For a motion that is blocked."""
        if v < 0 or self._safe_share(v, omega, obstacles[obstacles.real > 0], remaining) == 0:
            return Tail.FREE
        turns = self._safe_share(0.0, omega, obstacles - TAIL_ROOM, 0.0) > 0
        gets_there = self._safe_share(2 * CRAWL, 0.0, obstacles - TAIL_ROOM / 2, 0.0) > 0
        return Tail.FREE_FARTHER_ON if turns and gets_there else Tail.CAUGHT

    def _intruded(self, obstacles: Points) -> bool:
        """Whether something is inside the front half of the outline. It may only back away."""
        near = obstacles[(np.abs(obstacles) < self._footprint.radius) & (obstacles.real > 0)]
        return len(near) > 0 and bool(self._footprint.outside(near).min() < -INSIDE)

    def _safe_share(self, v: float, omega: float, obstacles: Points, remaining: float) -> float:
        """The greatest share of both speeds from which it could stop; 0 if below a crawl."""
        speed = abs(v) + self._footprint.radius * abs(omega)
        if speed < 1e-9:
            return 1.0
        gap, extra = self._settings.obstacle_gap, 0.0
        if self._waiting:
            gap, extra = gap + RESTART_GAP, RESTART_MARGIN
        # These are seconds at the whole speeds. The gap lies ahead, so a turn needs less of it,
        # and it ends where the plan does.
        reaction, braking = self._settings.reaction_time, self._braking_time(v, omega)
        gap, to_end = gap * abs(v) / speed**2, remaining / max(abs(v), 1e-9)

        def needed(share: Any) -> Any:
            stop = share * (reaction + share * braking / 2)
            return np.maximum(stop, np.minimum(stop + gap, to_end))

        least = CRAWL / speed
        horizon = float(needed(max(least, 1.0)))
        obstacles = self._near(obstacles, v * horizon, omega * horizon, self._margins[1] + extra)
        if len(obstacles) == 0:
            return 1.0
        count = pose_count(speed * horizon)
        times = np.arange(1, count + 1, dtype=np.float64) * (horizon / count)
        now, along = self._clearances(*arc(v, omega, times), obstacles)
        touching = obstacles[(now > -INSIDE) & (now < GRAZING)]
        if abs(v) < speed / 2 and len(touching) and self._grazes(v, omega, horizon, touching):
            return 0.0
        room = np.minimum.accumulate(self._room(now, along))
        shares = least + SHARES * max(1 - least, 0.0)
        margins = np.interp(shares * speed, (CRAWL, BRISK), self._margins) + extra
        safe = np.interp(needed(shares), times, room) >= margins
        return 1.0 if safe[-1] else float(shares[safe].max(initial=0.0))

    def _grazes(self, v: float, omega: float, horizon: float, touching: Points) -> bool:
        """Whether a turn of `horizon` s fails to pull away from the points that it all but touches.

        Its first millimetres are tried too, since a corner passes a thin leg between two poses.
        """
        first = min(APPROACH / (self._footprint.radius * abs(omega)), horizon)
        now, (soon, then) = self._clearances(*arc(v, omega, np.array([first, horizon])), touching)
        return bool(np.any((soon < now) | (then < GRAZING)))

    def _yielding_share(self, v: float, omega: float, movers: Points) -> float:
        """The greatest share of both speeds at which it is at rest before a walker can reach it."""
        speed = abs(v) + self._footprint.radius * abs(omega)
        ahead = movers[movers.real * v >= 0]
        if speed < 1e-9 or len(ahead) == 0:
            return 1.0
        least = CRAWL / speed
        shares = least + SHARES * max(1 - least, 0.0)
        reaction, braking = self._settings.reaction_time, self._braking_time(v, omega)
        braking *= BRAKING_SHARE
        own = shares * abs(v) * (reaction + shares * braking / 2)
        theirs = WALKING * (reaction + shares * braking + SETTLING)
        safe = own + theirs < self._footprint.outside(ahead).min()
        return 1.0 if safe[-1] else float(shares[safe].max(initial=0.0))

    def _can_stop(self, v: float, omega: float, command: float, obstacles: Points) -> bool:
        """Whether the base could brake from its own speeds, which trail the m/s of `command`.

        One that speeds out of a bend is still turning while it gains that speed.
        """
        radius, margin = self._footprint.radius, self._margins[0] / 2
        if abs(v) + radius * abs(omega) < CRAWL:
            return True
        reaction = max(self._settings.reaction_time - TICK / 2, 0.0)
        rise = max(abs(command) - abs(v), 0.0) if command * v > 0 else 0.0
        top = v + math.copysign(rise, v)
        horizon = reaction + self._braking_time(top, omega) / 2
        obstacles = self._near(obstacles, top * horizon, omega * horizon, margin)
        if len(obstacles) == 0:
            return True
        path = stopping_path(v, omega, self._limits, reaction, radius, rise)
        return bool(self._room(*self._clearances(*path, obstacles)).min() >= margin)

    def _near(self, obstacles: Points, length: float, turn: float, margin: float) -> Points:
        return self._footprint.near_path(obstacles, length, turn, margin + abs(self.pivot * turn))

    def _clearances(self, origins: Points, yaws: Array, obstacles: Points) -> tuple[Array, Array]:
        """Of each point in m: now, and at each of those poses."""
        footprint = self._footprint
        if self.pivot:
            origins = origins + self.pivot * (np.exp(1j * yaws) - 1)
        return footprint.outside(obstacles), footprint.clearances(obstacles, origins, yaws)

    def _room(self, now: Array, along: Array) -> Array:
        """At each pose, the clearance in m of the nearest point that has come closer."""
        return np.where(along < now - APPROACH, along, self.reach).min(axis=1)

    def _braking_time(self, v: float, omega: float) -> float:
        limits = self._limits
        slower = max(
            abs(v) / limits.max_linear_acceleration, abs(omega) / limits.max_angular_acceleration
        )
        return slower / BRAKING_SHARE

    def _update_cap(self, allowed: float, slowed: bool) -> None:
        """The cap stays a little above what was allowed, so that it finds out when more is."""
        step = self._limits.max_linear_acceleration * TICK
        cap = max(allowed + step / 2, 2 * CRAWL) if slowed else self.speed_cap + step
        self.speed_cap = cap if cap < self._limits.max_linear_velocity else math.inf
