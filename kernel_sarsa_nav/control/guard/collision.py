"""The rule for obstacles: no faster than the base can stop from, along the arc that it drives."""

import math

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
SHARES = np.linspace(0.0, 1.0, 33)


class CollisionCheck:
    """Slows a command along its arc, as the free distance on that arc shrinks.

    Attributes:
        reach: From the base frame to the farthest point that can matter, in m.
        speed_cap: The top forward speed that is worth proposing in the next tick, in m/s.
    """

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self._settings, self._limits = settings, limits
        self._footprint = Footprint(settings.footprint)
        margin, top = settings.obstacle_margin, limits.max_linear_velocity
        self._margins = max(margin - CRAWL_ALLOWANCE, LEAST_MARGIN), margin
        braking = self._braking_time(top, limits.max_angular_velocity)
        stop = top * (settings.reaction_time + braking / 2) + settings.obstacle_gap + RESTART_GAP
        self.reach = self._footprint.radius + stop + margin
        self.speed_cap = math.inf
        self._waiting = 0  # ticks for which the way has yet to be free

    def limit(
        self, wanted: Velocities, measured: Velocities, obstacles: Points, state: TrackingState
    ) -> Velocities | Fault:
        """The speeds to make for in place of `wanted`, among `obstacles` in the base frame."""
        obstacles = obstacles[np.abs(obstacles) < self.reach]
        clearances = self._footprint.outside(obstacles)
        v, omega = wanted
        share = self._safe_share(v, omega, obstacles, clearances, state.remaining)
        bearing = math.atan2(state.y, state.x)
        if share == 0 and v and omega * bearing > 0 and abs(bearing) > ASIDE:
            v, share = 0.0, self._safe_share(0.0, omega, obstacles, clearances, 0.0)
        self._update_cap(share * abs(v), slowed=share < 1 or v != wanted[0])

        if share == 0:
            self._waiting = RESTART_TICKS
        elif self._waiting and any(wanted):
            self._waiting -= 1
        if self._waiting:
            return Fault(Cause.OBSTACLE, "an obstacle is in the way")
        if not self._can_stop(*measured, obstacles, clearances):
            return 0.0, 0.0
        return wanted if (share * v, share * omega) == wanted else (share * v, share * omega)

    def _safe_share(
        self, v: float, omega: float, obstacles: Points, clearances: Array, remaining: float
    ) -> float:
        """The greatest share of both speeds from which it could stop; 0 if below a crawl."""
        speed = abs(v) + self._footprint.radius * abs(omega)
        if speed < 1e-9:
            return 1.0
        least = CRAWL / speed
        shares = least + SHARES * max(1 - least, 0.0)
        # At a share s, the base has stopped where it would be after s·reaction + s²·braking / 2
        # seconds at the whole speeds.
        stops = shares * (self._settings.reaction_time + shares * self._braking_time(v, omega) / 2)
        margins = np.interp(shares * speed, (CRAWL, BRISK), self._margins)
        gap = self._settings.obstacle_gap
        if self._waiting:
            gap, margins = gap + RESTART_GAP, margins + RESTART_MARGIN
        if v:  # The gap lies ahead, so a turn needs less of it, and it ends where the plan does.
            to_end = remaining / max(abs(v), 1e-9)
            stops = np.maximum(stops, np.minimum(stops + gap * abs(v) / speed**2, to_end))

        travel = speed * stops[-1]
        count = pose_count(travel)
        times = np.arange(1, count + 1) * (stops[-1] / count)
        room = self._room(*arc(v, omega, times), obstacles, clearances, travel + margins[-1])
        safe = np.interp(stops, times, np.minimum.accumulate(room)) >= margins
        return min(float(shares[safe][-1]), 1.0) if safe[0] else 0.0

    def _can_stop(self, v: float, omega: float, obstacles: Points, clearances: Array) -> bool:
        """Whether the base, which trails its commands, could brake from its own speeds."""
        radius, margin = self._footprint.radius, self._margins[0] / 2
        if abs(v) + radius * abs(omega) < CRAWL:
            return True
        reaction = max(self._settings.reaction_time - TICK / 2, 0.0)
        origins, yaws = stopping_path(v, omega, self._limits, reaction, radius)
        reach = np.abs(origins).max() + radius * abs(yaws[-1]) + margin
        return bool(self._room(origins, yaws, obstacles, clearances, reach).min() >= margin)

    def _room(
        self, origins: Points, yaws: Array, obstacles: Points, clearances: Array, reach: float
    ) -> Array:
        """At each pose, the clearance of the nearest point that has come closer, up to `reach`."""
        near = clearances < reach
        along = self._footprint.clearances(obstacles[near], origins, yaws)
        return np.where(along < clearances[near] - APPROACH, along, reach).min(
            axis=1, initial=reach
        )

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
